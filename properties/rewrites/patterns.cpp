#include "properties/rewrites/patterns.h"

#include <array>

namespace tensorcheck::rewrites {
namespace {

struct DialectPatterns {
  std::string_view dialect;
  std::vector<Pattern> (*patterns)();
};

constexpr auto dialects = std::to_array<DialectPatterns>({
    {"tf", tf_patterns},
    {"tfl", tfl_patterns},
    {"stablehlo", stablehlo_patterns},
    {"pd", paddle_patterns},
});

}  // namespace

std::vector<std::string_view> dialects_with_patterns() {
  std::vector<std::string_view> names;
  names.reserve(dialects.size());
  for (const DialectPatterns& entry : dialects) names.push_back(entry.dialect);
  return names;
}

std::vector<Pattern> patterns_of(std::string_view dialect) {
  std::string names = "tosa";
  for (const DialectPatterns& entry : dialects) {
    if (entry.dialect == dialect) return entry.patterns();
    names += " " + std::string(entry.dialect);
  }
  throw InputError("--dialect: '" + std::string(dialect) + "' is not one of: " + names);
}

}  // namespace tensorcheck::rewrites
