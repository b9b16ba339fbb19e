// Our values as TOML's.
#pragma once

#include <osgCuda/Pass.h>

#include <toml++/toml.h>

namespace osgCuda::detail {

template <class Items> toml::array arrayOf(const Items& items)
{
    toml::array array;
    for (const auto& item : items)
        array.push_back(item);
    return array;
}

template <class Vector> toml::array numbersOf(const Vector& vector, std::size_t count)
{
    toml::array array;
    for (std::size_t i = 0; i < count; ++i)
        array.push_back(static_cast<double>(vector[static_cast<unsigned>(i)]));
    return array;
}

inline void put(toml::table& table, const std::string& key, const Value& value)
{
    if (value.size() == 1)
        table.insert(key, value[0]);
    else
        table.insert(key, numbersOf(value, value.size()));
}

template <class Item> void putUnlessEmpty(toml::table& table, const char* key, const Item& item)
{
    if (!item.empty())
        table.insert(key, item);
}

inline toml::table inlined(toml::table table)
{
    table.is_inline(true);
    return table;
}

inline void putSetting(toml::table& table, const std::string& key, const std::optional<Setting>& setting)
{
    if (setting && std::holds_alternative<std::string>(*setting))
        table.insert(key, std::get<std::string>(*setting));
    else if (setting)
        put(table, key, std::get<Value>(*setting));
}

} // namespace osgCuda::detail
