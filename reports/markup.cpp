#include "reports/markup.h"

#include <unicode/utf8.h>

#include "support/text.h"
#include "support/unicode.h"

namespace tensorcheck {

std::string well_formed(std::string_view text) {
  std::string result = printable(valid_utf8(text));
  for (const std::string_view forbidden : {"\uFFFE", "\uFFFF"}) {
    for (std::size_t at = 0; (at = result.find(forbidden, at)) != std::string::npos;)
      result.replace(at, forbidden.size(), "\uFFFD");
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
  while (U8_IS_TRAIL(result[bytes])) --bytes;
  return result.substr(0, bytes) + "…";
}

}  // namespace tensorcheck
