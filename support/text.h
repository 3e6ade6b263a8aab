#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tensorcheck {

/// The pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// These read the whole of `text` or throw InputError.
std::int64_t parse_integer(std::string_view text);
double parse_real(std::string_view text);
/// "45s", "2m", "1.5h", "500ms", or bare seconds.
std::chrono::duration<double> parse_duration(std::string_view text);

/// `word` as one literal argument of a POSIX shell command.
std::string shell_quote(std::string_view word);
/// `text` with control characters other than newlines and tabs escaped, safe for a terminal.
std::string printable(std::string_view text);
/// `text` without the control sequences by which a program such as grep colours it.
std::string without_colours(std::string_view text);

/// Whether `text` fits a shell-style pattern, or any of several joined by '|'.
bool matches(std::string_view pattern, const std::string& text);

/// Eight hexadecimal digits that depend on `text` alone, for file names.
std::string short_hash(std::string_view text);

}  // namespace tensorcheck
