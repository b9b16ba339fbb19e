// The osgcuda command, for tests.
#pragma once

#include "support/Catch.h"
#include "support/Host.h"

#include <osgCuda/Files>

using Words = std::vector<std::string>;

inline Ran osgcuda(Words words)
{
    words.insert(words.begin(), "osgcuda");
    return run(words);
}

/// With nothing on standard error.
inline void succeed(const Words& words)
{
    const Ran ran = osgcuda(words);
    INFO(ran.err);
    CHECK(ran.err.empty());
    REQUIRE(ran.status == 0);
}

template <class T> std::vector<T> pixelsOf(const std::string& file)
{
    return valuesOf<T>(*osgCuda::readImage(file));
}

/// A file below tests/.
inline std::string testFile(const std::string& name)
{
    return dataFile("../tests/" + name);
}
