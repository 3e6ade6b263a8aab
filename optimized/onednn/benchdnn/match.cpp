#include "optimized/onednn/benchdnn/match.h"

#include <regex>

#include "reference/tensor/error.h"

namespace tensorcheck::benchdnn {

Matcher matcher_for(const std::string& pattern) {
  std::string plain = pattern;
  for (const std::string_view escaped : {"\\|", "\\(", "\\)", "\\{", "\\}"}) {
    for (auto at = plain.find(escaped); at != std::string::npos; at = plain.find(escaped, at))
      plain.erase(at, 1);
  }
  // A leading ".*" changes nothing in a search but its cost.
  if (plain.starts_with(".*") && !plain.starts_with(".*?")) plain.erase(0, 2);
  auto syntax = std::regex::ECMAScript | std::regex::nosubs;
#ifdef __GLIBCXX__
  syntax |= std::regex_constants::__polynomial;  // No pattern can then backtrack without end.
#endif
  try {
    return [expression = std::regex(plain, syntax)](const std::string& text) {
      return std::regex_search(text, expression);
    };
  } catch (const std::regex_error&) {
    throw InputError("--match=" + pattern + " is not a regular expression");
  }
}

}  // namespace tensorcheck::benchdnn
