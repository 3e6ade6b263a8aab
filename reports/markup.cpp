#include "reports/markup.h"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace tensorcheck {
namespace {

bool continues(unsigned char byte) { return (byte & 0xC0) == 0x80; }

/// The bytes of the first character, or 0 if it is malformed or not allowed.
std::size_t allowed_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return (lead >= ' ' && lead != 0x7F) || lead == '\n' || lead == '\t' ? 1 : 0;
  const std::size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7F >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if (!continues(byte)) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  // Below these lie the overlong forms, and the second block of control characters.
  constexpr std::array<char32_t, 3> least{0xA0, 0x800, 0x10000};
  const bool is_character =
      (code < 0xD800 || code > 0xDFFF) && code != 0xFFFE && code != 0xFFFF && code <= 0x10FFFF;
  return code >= least[length - 2] && is_character ? length : 0;
}

}  // namespace

std::string well_formed(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = allowed_length(text);
    result += text.substr(0, length);
    if (length == 0) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : well_formed(text)) {
    switch (c) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      default: result += c;
    }
  }
  return result;
}

std::string clipped(std::string_view text, std::size_t bytes) {
  std::string result = well_formed(text);
  if (result.size() <= bytes) return result;
  while (continues(result[bytes])) --bytes;
  return result.substr(0, bytes) + "…";
}

}  // namespace tensorcheck
