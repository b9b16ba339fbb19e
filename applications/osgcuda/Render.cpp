// `osgcuda render` and `osgcuda test`.
#include "OutputFiles.h"
#include "Session.h"

#include <osgCuda/Files>

#include <osgDB/FileNameUtils>

#include <iostream>
#include <sstream>

namespace {

namespace fs = std::filesystem;

/// An image or buffer, and the file or files for it.
struct Named
{
    std::string name;
    FilePattern pattern;

    bool isDue(unsigned frame, const Job& job) const { return pattern.isNumbered() || frame + 1 == job.frames; }
};

std::vector<Named> namedBy(const char* option, const std::vector<std::string>& assignments)
{
    std::vector<Named> all;
    for (const std::string& assignment : assignments) {
        const auto [name, file] = splitAssignment(option, assignment);
        all.push_back({name, FilePattern(file)});
    }
    return all;
}

void write(const osg::BufferData& data, const std::string& file)
{
    if (data.asImage() != nullptr)
        osgCuda::writeImage(*data.asImage(), file);
    else
        osgCuda::writeArray(*data.asArray(), file);
}

Verdict compareWith(const osg::BufferData& data, unsigned lanes, const std::string& file, const Limits& limits)
{
    if (data.asImage() == nullptr)
        return compare(*data.asArray(), lanes, *osgCuda::readArray(file), limits);
    const osg::ref_ptr<osg::Image> reference = osgCuda::readImage(file);
    if (reference->isCompressed() || osg::Image::isPackedType(reference->getDataType()))
        badUsage(file + " is compressed or packed; a reference needs plain pixels, as in a .png or .npy");
    return compare(*data.asImage(), *reference, osgDB::getLowerCaseFileExtension(file) == "npy", limits);
}

/// Returns whether it passed. What goes to `onceWritten` is true only after the files are committed.
bool expect(const Job& job, Session& session, const std::string& name, const std::string& file, OutputFiles& files,
            std::ostream& onceWritten)
{
    const osg::ref_ptr<const osg::BufferData> data = session.result(name);
    const unsigned lanes = session.lanesOf(name);
    if (job.update) {
        files.write(file, [&](const std::string& draft) {
            write(*data, draft);
            if (const Verdict own = compareWith(*data, lanes, draft, job.limits); !own.passed)
                badUsage(file + " cannot hold '" + name + "': " + own.summary + ". Use a .npy");
        });
        onceWritten << file << ": updated from '" << name << "'\n";
        return true;
    }
    const Verdict verdict = compareWith(*data, lanes, file, job.limits);
    if (verdict.passed) {
        std::cout << file << ": '" << name << "' matches: " << verdict.summary << '\n';
        return true;
    }
    std::cerr << file << ": '" << name << "' differs: " << verdict.summary << '\n';
    if (verdict.difference) {
        fs::path picture = fs::path(file).replace_extension(name + ".diff.png");
        picture = job.diffFolder.empty() ? picture : job.diffFolder / picture.filename();
        files.write(picture, [&](const std::string& draft) { osgCuda::writeImage(*verdict.difference, draft); });
        std::cerr << picture.string() << ": shows where\n";
    }
    return false;
}

} // namespace

bool render(const Job& job)
{
    std::vector<Named> saves = namedBy("--save", job.saves);
    const std::vector<Named> expects = namedBy("--expect", job.expects);
    for (const Named& each : expects)
        if (const std::string file = each.pattern.forFrame(0); !job.update && !fs::exists(file))
            throw osgCuda::Error(osgCuda::Error::Kind::Input, "there is no such reference; --update writes it",
                                 {file, 0});
    if (!job.output.empty())
        saves.push_back({Session::frame, FilePattern(job.output)});
    if (saves.empty() && expects.empty() && !job.timings)
        badUsage("render needs -o FILE, --save NAME=FILE or --timings");
    std::vector<std::string> names;
    for (const std::vector<Named>* list : {&std::as_const(saves), &expects})
        for (const Named& named : *list)
            names.push_back(named.name);

    OutputFiles files;
    Session session(job, names);
    std::ostringstream onceWritten;
    bool passed = true;
    for (unsigned frame = 0; frame < job.frames; ++frame) {
        session.draw(frame);
        OutputFiles::checkForInterrupt();
        for (const Named& save : saves)
            if (save.isDue(frame, job))
                files.write(save.pattern.forFrame(frame),
                            [&](const std::string& draft) { write(*session.result(save.name), draft); });
        for (const Named& each : expects)
            if (each.isDue(frame, job))
                passed = expect(job, session, each.name, each.pattern.forFrame(frame), files, onceWritten) && passed;
    }
    files.commit();
    std::cout << onceWritten.str();
    if (job.timings)
        session.printTimings();
    return passed;
}
