#include "support/Command.h"

TEST_CASE("A program's own GLEW and the library's leave each other alone")
{
    const Ran ran = run(GENERATE(Words{"glew"}, Words{"glew", "first"}));
    CHECK(ran.out == "untouched 0 255 255");
    CHECK(ran.status == 0);
}
