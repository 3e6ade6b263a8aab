#pragma once

// A plugin's text and code, neither of which can be trusted.

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

#include "support/unicode.h"

namespace tensorcheck::plugin {

inline constexpr std::size_t most_text_bytes = 2000;

/// A plugin's text as UTF-8, which results must be.
inline std::string text_of(const char* text) {
  if (text == nullptr) return "";
  return valid_utf8({text, strnlen(text, most_text_bytes)});
}

/// For a formula and what goes with it, which would mean something else if it were cut short.
inline std::string whole_text_of(const char* text) {
  return text == nullptr ? "" : valid_utf8(text);
}

/// For what stands in headlines and tables.
inline std::string line_of(const char* text) {
  std::string line = text_of(text);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

/// Calls a plugin's code, whatever that throws, and however often it returns.
template <class Function>
auto enter(Function function) {
  static const pid_t worker = getpid();
  try {
    const auto result = function();
    if (getpid() != worker) _exit(0);
    return result;
  } catch (const std::exception& error) {
    throw std::runtime_error("it threw: " + text_of(error.what()));
  } catch (...) {
    throw std::runtime_error("it threw something that is no std::exception");
  }
}

}  // namespace tensorcheck::plugin
