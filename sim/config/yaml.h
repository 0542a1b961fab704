#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/tree.h"

namespace farheap {

/// Parses one YAML document. Repeated keys, cycles and a second document are InputErrors.
/// If `origin` has no line, as for a command-line option, no node has one.
Tree parse_yaml(std::string text, const Location& origin);
/// Parses a file that holds a map. `named_at` is where another file asks for it, if one does.
Tree read_yaml(const std::string& path, const Location& named_at = {});

std::string write_yaml(const Tree& node);
/// On one line; a scalar as its bare text.
std::string inline_yaml(const Tree& node);

/// The text of a scalar, or nothing for an empty value. Anything else is an InputError about `key`.
const std::string& scalar_text(const Tree& node, const std::string& key);
/// Throws an InputError unless `node` is a map or empty. With `keys`, it may have no others.
void expect_map(const Tree& node, const std::string& name, const std::vector<std::string>& keys = {});
InputError repeated_key(const std::string& key, const Location& where, int first_line);
/// The path in a scalar, which is relative to the file that holds it.
std::filesystem::path path_in(const Tree& node);

}  // namespace farheap
