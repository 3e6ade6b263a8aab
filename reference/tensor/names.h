#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/tensor/error.h"

namespace tensorcheck {

/// An enum whose namespace has `spellings(Enum)`: its enumerators' names, in order, with a space
/// between them. The names appear in stored files and on the command line, so they never change.
template <class Enum>
concept Named = requires(Enum value) { std::string_view(spellings(value)); };

template <Named Enum>
const std::vector<std::string_view>& names() {
  static const std::vector<std::string_view> words = [] {
    std::vector<std::string_view> result;
    std::string_view rest = spellings(Enum{});
    for (auto space = rest.find(' '); space != std::string_view::npos; space = rest.find(' ')) {
      result.push_back(rest.substr(0, space));
      rest.remove_prefix(space + 1);
    }
    result.push_back(rest);
    return result;
  }();
  return words;
}

template <Named Enum>
std::string name(Enum value) {
  return std::string(names<Enum>().at(static_cast<std::size_t>(value)));
}

template <Named Enum>
std::vector<Enum> every() {
  std::vector<Enum> values;
  values.reserve(names<Enum>().size());
  for (std::size_t i = 0; i < names<Enum>().size(); ++i) values.push_back(static_cast<Enum>(i));
  return values;
}

template <Named Enum>
std::optional<Enum> find_named(std::string_view word) {
  for (std::size_t i = 0; i < names<Enum>().size(); ++i) {
    if (names<Enum>()[i] == word) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

/// Throws InputError, listing the choices, when `word` names no enumerator.
template <Named Enum>
Enum parse_named(std::string_view word) {
  if (const auto value = find_named<Enum>(word)) return *value;
  throw InputError("'" + std::string(word) + "' is not one of: " + spellings(Enum{}));
}

}  // namespace tensorcheck
