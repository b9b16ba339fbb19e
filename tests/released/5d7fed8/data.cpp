// Plain data and files.
#include "Rig.h"

#include <osgCuda/Error.h>
#include <osgCuda/Export.h>
#include <osgCuda/Files.h>
#include <osgCuda/Pass.h>
#include <osgCuda/PassContext.h>
#include <osgCuda/Pipeline.h>
#include <osgCuda/Value.h>

#include <osgDB/Options>

using osgCuda::Error;
using osgCuda::Origin;
using osgCuda::Pass;
using osgCuda::Pipeline;
using osgCuda::Value;
using Names = std::vector<std::string>;

namespace {

void checkValues()
{
    expect(Value().size() == 1 && Value()[0] == 0 && Value(2) == 2.0F && Value(2) != 3.0);
    expect(Value(osg::Vec2f(1, 2)) == osg::Vec2i(1, 2) && Value(osg::Vec3d(1, 2, 3)) == Value({1, 2, 3}));
    expect(Value(osg::Vec4i(1, 2, 3, 4)).size() == 4 && Value(osg::Matrixd::translate(1, 2, 3))[13] == 2);
    expect(Value(osg::Matrixf()) == osg::Matrixd() && refuses([] { return Value(std::vector<double>(5)); }));
    int memory = 0;
    expect(Value::devicePointer(&memory).pointer() == &memory && Value::devicePointer(&memory).size() == 0);
}

void checkErrors()
{
    expect(Origin::here().line == __LINE__ && Origin::here().file == __FILE__ && Origin().line == 0);
    const Error error(Error::Kind::Runtime, "cause", Origin::here("file", 3));
    const std::runtime_error& base = error;
    expect(error.kind() == Error::Kind::Runtime && base.what() == std::string("file:3: cause"));
    expect(Error(Error::Kind::Input, "cause").kind() == Error::Kind::Input);
}

void checkSpecs()
{
    using Kind = Pass::Spec::Kind;
    using Wrap = osgCuda::Sampling::Wrap;
    const Origin place = Origin::here("file", 3);
    osgCuda::Sampling sampling;
    expect(!sampling.normalizedRead && !sampling.linearFilter && !sampling.normalizedCoordinates);
    expect(sampling.wrap == Wrap::Clamp && Wrap::Repeat != Wrap::Mirror);
    sampling.wrap = Wrap::Border;

    Pass pass = osgCuda::kernel("k.cu", "k", place);
    pass.args({"a", "b"}).output("a").output({"b", "c"}).over("a").block(2, 3, 4).grid({"5", "a.height"});
    pass.sharedBytes(64).texture("b", sampling).constant("weights", "w").define("ON").define("N", "3").includeDir("i");
    Pass::Spec spec = Pass(pass.spec()).spec();
    expect(spec.kind == Kind::Kernel && spec.source == "k.cu" && spec.kernel == "k" && spec.origin.line == 3);
    expect(spec.args == Names{"a", "b"} && spec.outputs == Names{"a", "b", "c"} && spec.over == "a");
    expect(spec.block == std::vector<unsigned>{2, 3, 4} && spec.grid == Names{"5", "a.height"});
    expect(spec.sharedBytes == 64 && spec.textures.at("b").wrap == Wrap::Border && spec.constants.at("weights") == "w");
    expect(spec.defines.at("ON") == "1" && spec.defines.at("N") == "3" && spec.includeDirs == Names{"i"});
    expect(spec.lines.count("no such key") == 0 && !spec.callbackRunsOnCpu);

    spec = osgCuda::filter("f", place).input("a").setting("n", 2).setting("range", 1, 2).setting("s", "name").spec();
    expect(spec.kind == Kind::Filter && spec.filter == "f" && spec.input == "a" && spec.origin.line == 3);
    expect(std::get<Value>(spec.settings.at("n")) == 2 && std::get<Value>(spec.settings.at("range"))[1] == 2);
    expect(std::get<std::string>(spec.settings.at("s")) == "name");

    spec = osgCuda::callback([](osgCuda::PassContext&) {}, place).runsOnCpu().spec();
    expect(spec.kind == Kind::Callback && spec.callback != nullptr && spec.callbackRunsOnCpu && spec.origin.line == 3);
    expect(osgCuda::pixel("1", place).spec().kind == Kind::Pixel && osgCuda::pixel("1").spec().origin.line == __LINE__);
    expect(osgCuda::kernelCode("text", "k", place).spec().code == "text");
}

} // namespace

void checkData()
{
    checkValues();
    checkErrors();
    checkSpecs();
}

void checkFiles()
{
    const osg::ref_ptr<osg::Image> ramp = osgCuda::readImage(folder + "/ramp.npy");
    osgCuda::writeImage(*ramp, "ramp.npy");
    osgCuda::writeImage(*ramp, "ramp.png");
    expect(ramp->s() == 4 && ramp->t() == 2 && osgCuda::readImage("ramp.npy")->getColor(2, 1).r() == 6);
    expect(near(osgCuda::readImage("ramp.png")->getColor(2, 1).r(), 1));
    osgCuda::writeArray(*osgCuda::readArray(folder + "/floats.npy"), "floats.npy");
    expect(dynamic_cast<osg::FloatArray&>(*osgCuda::readArray("floats.npy")).asVector() == std::vector<float>{1, 2, 3});
    expect(refuses([] { osgCuda::readImage("missing.png"); }));

    const osg::ref_ptr<osgDB::Options> options = new osgDB::Options;
    options->setDatabasePath(folder);
    osgCuda::writePipeline(osgCuda::readPipeline("kernels.osgcuda", options), "copy.osgcuda");
    const Pipeline pipeline = osgCuda::readPipeline("copy.osgcuda");
    expect(pipeline.passes.size() == 21 && pipeline.display == "grey");

    const Pipeline::Scene& scene = pipeline.scene;
    expect(scene.model.find("wall.obj") != std::string::npos && scene.format == "rgba16f" && scene.samples == 4);
    expect(scene.clear == osg::Vec4(0.25, 0.5, 0.75, 1) && scene.origin.file == pipeline.origin.file);

    const Pipeline::Image& trail = pipeline.images.at("trail");
    expect(trail.format == "r32f" && trail.width == 1 && trail.height == 1 && trail.persistent);
    expect(trail.initial == osg::Vec4d(6, 6, 6, 6) && trail.origin.line > 0);
    expect(pipeline.images.at("stretched").scale == 0.5 && pipeline.images.at("ramp").data->s() == 4);

    const Pipeline::Buffer& kept = pipeline.buffers.at("kept");
    expect(kept.type == "int" && kept.count == 1 && kept.persistent && kept.initial == 5 && kept.origin.line > 0);
    expect(pipeline.buffers.at("records").stride == 8 && pipeline.buffers.at("floats").data->getNumElements() == 3);

    const Pipeline::Parameter& gain = pipeline.parameters.at("gain");
    expect(gain.value == 2.5 && gain.min == 0 && gain.max == 4 && gain.origin.line > 0);
}
