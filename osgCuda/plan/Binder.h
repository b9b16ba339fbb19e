#pragma once

#include "base/Errors.h"
#include "plan/Plan.h"

namespace osgCuda::detail {

/// Binds one operand; each refusal names the pass, the place, the operand and the declared type.
class Binder
{
public:
    /// `place` is "argument 2", say. `textureName` is the key of its settings.
    Binder(const Program& program, const Call& call, const Operand& operand, std::string place, std::string textureName)
        : _program(program), _call(call), _operand(operand), _place(std::move(place)),
          _textureName(std::move(textureName))
    {
    }

    Argument toParameter(const Type& type);
    /// Precompiled code has no types, so the entry's prefix is the declaration.
    Argument toOwnType();
    Argument toCallback() const;

    template <class... Values> [[noreturn]] void reject(fmt::format_string<Values...> cause, Values&&... values) const
    {
        refuse(_operand.origin, "{}, {} ('{}'{}): {}", _call.label, _place, _operand.name,
               _type ? " as " + typeName(*_type) : "", fmt::format(cause, std::forward<Values>(values)...));
    }

private:
    using Form = Argument::Form;

    bool isImage() const { return _program.imageOf(_operand) != nullptr; }
    bool hasSlices() const { return isImage() && _program.imageOf(_operand)->kind != ImageKind::Flat; }
    Format format() const { return _program.imageOf(_operand)->shape.format; }
    bool untyped() const { return _operand.prefix == "raw" || _operand.prefix == "pointer"; }

    Form bindForm() const;
    Form bindImage() const;
    Form bindBuffer() const;
    Form bindValue() const;
    Form bindReference() const;
    Argument finish(Form form) const;
    Format formatOfTable() const;
    void checkSampling(const Sampling& sampling, Format format) const;

    const Program& _program;
    const Call& _call;
    const Operand& _operand;
    std::string _place;
    std::string _textureName;
    std::optional<Type> _type;
};

} // namespace osgCuda::detail
