#include <osgCuda/Pass.h>
#include <osgCuda/PassContext.h>
#include <osgCuda/Pipeline.h>

namespace osgCuda {

Pass& Pass::args(std::vector<std::string> entries)
{
    _spec.args = std::move(entries);
    return *this;
}

Pass& Pass::output(std::string name)
{
    _spec.outputs.push_back(std::move(name));
    return *this;
}

Pass& Pass::output(std::initializer_list<std::string> names)
{
    _spec.outputs.insert(_spec.outputs.end(), names);
    return *this;
}

Pass& Pass::over(std::string name)
{
    _spec.over = std::move(name);
    return *this;
}

Pass& Pass::block(unsigned x, unsigned y, unsigned z)
{
    _spec.block = {x, y, z};
    return *this;
}

Pass& Pass::grid(std::vector<std::string> entries)
{
    _spec.grid = std::move(entries);
    return *this;
}

Pass& Pass::sharedBytes(std::size_t bytes)
{
    _spec.sharedBytes = bytes;
    return *this;
}

Pass& Pass::texture(const std::string& image, const Sampling& sampling)
{
    _spec.textures[image] = sampling;
    return *this;
}

Pass& Pass::constant(const std::string& variable, std::string buffer)
{
    _spec.constants[variable] = std::move(buffer);
    return *this;
}

Pass& Pass::define(const std::string& macro, std::string value)
{
    _spec.defines[macro] = std::move(value);
    return *this;
}

Pass& Pass::includeDir(std::string folder)
{
    _spec.includeDirs.push_back(std::move(folder));
    return *this;
}

Pass& Pass::input(std::string image)
{
    _spec.input = std::move(image);
    return *this;
}

Pass& Pass::setting(const std::string& key, double number)
{
    _spec.settings[key] = Value(number);
    return *this;
}

Pass& Pass::setting(const std::string& key, double low, double high)
{
    _spec.settings[key] = Value(std::vector{low, high});
    return *this;
}

Pass& Pass::setting(const std::string& key, std::string parameter)
{
    _spec.settings[key] = std::move(parameter);
    return *this;
}

Pass& Pass::runsOnCpu()
{
    _spec.callbackRunsOnCpu = true;
    return *this;
}

Pass& Pass::repeat(unsigned count)
{
    _spec.repeat = Value(count);
    return *this;
}

Pass& Pass::repeat(std::string parameter)
{
    _spec.repeat = std::move(parameter);
    return *this;
}

Pass& Pass::swap(std::string first, std::string second)
{
    _spec.swaps.emplace_back(std::move(first), std::move(second));
    return *this;
}

Pass& Pass::when(std::string parameter)
{
    _spec.when = std::move(parameter);
    return *this;
}

Pass& Pass::once()
{
    _spec.once = true;
    return *this;
}

Pass& Pass::bind(const std::string& inner, std::string entry)
{
    _spec.bindings[inner] = std::move(entry);
    return *this;
}

Pass& Pass::bind(const std::string& inner, const Value& value)
{
    _spec.bindings[inner] = value;
    return *this;
}

Pass kernel(std::string file, std::string name, Origin origin)
{
    Pass::Spec spec;
    spec.source = std::move(file);
    spec.kernel = std::move(name);
    spec.origin = std::move(origin);
    return Pass(std::move(spec));
}

Pass kernelCode(std::string code, std::string name, Origin origin)
{
    Pass::Spec spec;
    spec.code = std::move(code);
    spec.kernel = std::move(name);
    spec.origin = std::move(origin);
    return Pass(std::move(spec));
}

Pass pixel(std::string code, Origin origin)
{
    Pass::Spec spec;
    spec.kind = Pass::Spec::Kind::Pixel;
    spec.code = std::move(code);
    spec.origin = std::move(origin);
    return Pass(std::move(spec));
}

Pass filter(std::string name, Origin origin)
{
    Pass::Spec spec;
    spec.kind = Pass::Spec::Kind::Filter;
    spec.filter = std::move(name);
    spec.origin = std::move(origin);
    return Pass(std::move(spec));
}

Pass nested(Pipeline pipeline, std::string name, Origin origin)
{
    Pass::Spec spec;
    spec.kind = Pass::Spec::Kind::Nested;
    spec.pipeline = std::make_shared<Pipeline>(std::move(pipeline));
    spec.name = std::move(name);
    spec.origin = std::move(origin);
    return Pass(std::move(spec));
}

Pass callback(std::function<void(PassContext&)> function, Origin origin)
{
    Pass::Spec spec;
    spec.kind = Pass::Spec::Kind::Callback;
    spec.callback = std::move(function);
    spec.origin = std::move(origin);
    return Pass(std::move(spec));
}

} // namespace osgCuda
