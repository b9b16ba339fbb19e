#pragma once

#include "base/Errors.h"

#include <toml++/toml.h>

#include <optional>
#include <vector>

namespace osgCuda::detail {

/// Throws Error.
toml::table parseToml(const std::string& text, const std::string& path);

/// A value in a TOML file. Each conversion throws Error at its line, naming its key.
class Field
{
public:
    Field(const toml::node& node, std::string key, const std::string& file)
        : _node(&node), _key(std::move(key)), _file(&file)
    {
    }

    const std::string& key() const { return _key; }
    Origin origin() const { return {*_file, static_cast<int>(_node->source().begin.line)}; }
    /// Of a string's first line, which for ''' may be the next.
    Origin textOrigin() const;
    bool isTable() const { return _node->is_table(); }
    bool isArray() const { return _node->is_array(); }
    bool isString() const { return _node->is_string(); }
    bool isBoolean() const { return _node->is_boolean(); }
    bool isNumber() const { return _node->is_number(); }

    bool boolean() const;
    double number() const;
    long long integer(long long low, long long high) const;
    std::string string() const;
    /// A string as it is, or a number or boolean spelt out.
    std::string word() const;
    /// The position among `choices` of a string.
    std::size_t choice(std::initializer_list<const char*> choices) const;

    /// An array's items, or the value alone.
    std::vector<Field> items() const;
    std::vector<double> numbers() const;

    std::vector<Field> members() const;
    std::optional<Field> find(const std::string& key) const;
    /// Refuses a table with any other key.
    void allowKeys(const std::vector<std::string>& keys) const;

private:
    [[noreturn]] void expected(const std::string& what) const { refuse(origin(), "'{}' must be {}", _key, what); }

    const toml::node* _node;
    std::string _key;
    const std::string* _file;
};

} // namespace osgCuda::detail
