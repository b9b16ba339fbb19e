#include "files/Places.h"

#include <osgDB/FileUtils>

#include <algorithm>

namespace osgCuda::detail {

Setting settingOf(const Field& field)
{
    if (field.isString())
        return field.string();
    return at(field, [numbers = field.isBoolean() ? std::vector{field.boolean() ? 1.0 : 0.0} : field.numbers()] {
        return Value(numbers);
    });
}

std::string fileNameOf(const Field& field)
{
    std::string name = field.string();
    std::replace(name.begin(), name.end(), '\\', '/');
    if (name.empty())
        refuse(field.origin(), "'{}' is empty", field.key());
    return name;
}

std::string Places::pathOf(const Field& field) const
{
    const std::string name = fileNameOf(field);
    // A model's name may end in options for a pseudo-loader, as in "cow.osgt.2.scale".
    std::error_code ignored;
    for (std::filesystem::path stem = folder / name;; stem.replace_extension()) {
        if (std::filesystem::exists(stem, ignored) && (stem == folder / name || stem.has_extension()))
            return folder / name;
        if (!stem.has_extension())
            break;
    }
    const std::string found = osgDB::findDataFile(name, options);
    return found.empty() ? name : found;
}

const std::string* Places::attached(const Field& field) const
{
    const auto found = text.attachments.find(field.string());
    return found != text.attachments.end() ? &found->second : nullptr;
}

} // namespace osgCuda::detail
