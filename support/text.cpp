#include "support/text.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "reference/tensor/error.h"
#include "support/short_hash.h"

namespace tensorcheck {
namespace {

template <class Number>
Number parse_number(std::string_view text, std::string_view kind) {
  const std::string_view digits = text.starts_with('+') ? text.substr(1) : text;
  Number value{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error == std::errc::result_out_of_range) {
    throw InputError(fmt::format("'{}' is out of range", text));
  }
  if (error != std::errc() || end != digits.end()) {
    throw InputError(fmt::format("'{}' is not {}", text, kind));
  }
  return value;
}

}  // namespace

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (auto at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    pieces.emplace_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  pieces.emplace_back(text);
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::int64_t parse_integer(std::string_view text) {
  return parse_number<std::int64_t>(text, "an integer");
}

double parse_real(std::string_view text) { return parse_number<double>(text, "a number"); }

std::chrono::duration<double> parse_duration(std::string_view text) {
  constexpr double a_year = 365 * 86400.0;
  const auto unit_at = std::min(text.find_first_not_of("0123456789."), text.size());
  for (const auto& [unit, seconds] :
       {std::pair{"", 1.0}, {"ms", 1e-3}, {"s", 1.0}, {"m", 60.0}, {"min", 60.0}, {"h", 3600.0}}) {
    if (unit_at == 0 || text.substr(unit_at) != unit) continue;
    const double total = parse_real(text.substr(0, unit_at)) * seconds;
    if (total > 0 && total <= a_year) return std::chrono::duration<double>(total);
  }
  throw InputError(
      fmt::format("'{}' is not a duration up to a year, such as 45s, 10m or 2h", text));
}

std::string shell_quote(std::string_view word) {
  const auto harmless = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=/.,:@%").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, harmless)) return std::string(word);
  return fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''"));
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::iscntrl(static_cast<unsigned char>(c)) != 0 && c != '\n' && c != '\t') {
      result += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result;
}

std::string without_colours(std::string_view text) {
  // ECMA-48, 5.4: after the introducer come bytes from ' ' to '?', and one more ends the sequence.
  constexpr std::string_view introducer = "\x1B[";
  std::string plain;
  for (auto at = text.find(introducer); at != std::string_view::npos; at = text.find(introducer)) {
    plain += text.substr(0, at);
    text.remove_prefix(at + introducer.size());
    while (!text.empty() && text[0] >= ' ' && text[0] <= '?') text.remove_prefix(1);
    if (!text.empty() && text[0] >= '@' && text[0] <= '~') text.remove_prefix(1);
  }
  return plain.append(text);
}

bool matches(std::string_view pattern, const std::string& text) {
  // fnmatch would take the first NUL for the end of the text.
  if (text.find('\0') != std::string::npos) return matches(pattern, printable(text));
  return std::ranges::any_of(split(pattern, '|'), [&](const std::string& choice) {
    return fnmatch(choice.c_str(), text.c_str(), 0) == 0;
  });
}

std::string short_hash(std::string_view text) {
  ShortHash hash;
  hash.add(text);
  return hash.digits();
}

}  // namespace tensorcheck
