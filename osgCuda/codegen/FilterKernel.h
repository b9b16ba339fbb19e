#pragma once

#include "base/Errors.h"
#include "codegen/GeneratedKernel.h"
#include "program/FilterSettings.h"

namespace osgCuda::detail {

/// One kernel of a filter, from an image to an image or buffer.
class FilterKernel : public GeneratedKernel
{
public:
    FilterKernel(const Target& target, const Call& pass)
        : GeneratedKernel(target, pass), _target(target), _pass(pass.pass), _parameters(pass.settings)
    {
    }

    /// The setting as an expression. A number is written into the code, where the compiler can use it.
    std::string setting(const std::string& key, const Value& usual = 0)
    {
        const auto found = _pass.settings.find(key);
        const std::string type = key == "range"                                         ? "float2"
                                 : key == "radius" || key == "channel" || isSwitch(key) ? "int"
                                                                                        : "float";
        if (const auto named = _parameters.find(key); named != _parameters.end())
            return parameter(type, named->second);
        const Value& value = found != _pass.settings.end() ? std::get<Value>(found->second) : usual;
        return value.size() == 2 ? fmt::format("make_float2({:a}, {:a})", value[0], value[1])
                                 : fmt::format("{}({:a})", type, value[0]);
    }

    std::string radius()
    {
        const bool follows = _pass.settings.count("radius") == 0 && _pass.settings.count("sigma") > 0;
        return follows ? fmt::format("int(ceilf(3 * {}))", setting("sigma")) : setting("radius", 1);
    }

    /// The first two arguments of most kernels. Those that only compare or copy pixels read them as an Output's bits.
    std::string images(const Operand& in, const Operand& out, bool bits)
    {
        const std::string first = parameter(bits ? "osgCuda::Output" : "osgCuda::Input", in);
        writes(out, Access::Replace);
        return first + ", " + parameter("osgCuda::Output", out);
    }

    /// Each thread makes `tile` pixels of `out`.
    void coverWithTiles(const Operand& out, Size2 tile, Size2 threads = {16, 8})
    {
        cover(_target.shapeOf(out), threads, {threads[0] * tile[0], threads[1] * tile[1]});
    }

    template <class... Values> void run(const char* file, fmt::format_string<Values...> call, Values&&... values)
    {
        finish(fmt::format("#include <osgCuda/kernels/filters/{}.cuh>\n", file),
               fmt::format(call, std::forward<Values>(values)...) + ";");
    }

private:
    const Target& _target;
    const Pass::Spec& _pass;
    const std::map<std::string, Operand>& _parameters;
};

} // namespace osgCuda::detail
