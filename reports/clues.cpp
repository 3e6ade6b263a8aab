#include "reports/clues.h"

#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "support/text.h"

namespace tensorcheck {
namespace {

std::string ulps_text(double ulps) {
  return fmt::format("{:.0f} ulp{}", ulps, ulps == 1 ? "" : "s");
}

/// "1..4 8 16 ... 4096".
std::string size_list(const std::vector<Int>& sizes) {
  constexpr std::size_t most_shown = 8;
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < sizes.size(); first = ++last) {
    while (last + 1 < sizes.size() && sizes[last + 1] == sizes[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(sizes[first])
                                 : fmt::format("{}..{}", sizes[first], sizes[last]));
  }
  if (runs.size() > most_shown) {
    runs.erase(runs.begin() + most_shown - 1, runs.end() - 1);
    runs.end()[-2] = "...";
  }
  return join(runs, " ");
}

std::string finding_of(const SizeDependence& found) {
  if (found.passed == 0) return "at every size tried";
  if (found.condition.empty()) return "at some sizes, which follow no simple rule";
  if (found.passed_within == 0) return "only when " + found.condition;
  return fmt::format("only when {}, and then at {} of {} sizes", found.condition, found.failed,
                     found.failed + found.passed_within);
}

}  // namespace

std::string error_in_ulps(const Mismatch& mismatch) {
  if (!mismatch.ulps) return "";
  const auto& [dtype, error, allowed] = *mismatch.ulps;
  const std::string limit = std::isfinite(allowed) ? ulps_text(allowed) : "any number of ulps";
  if (!std::isfinite(error)) return fmt::format("not finite, with {} of {} allowed", limit, dtype);
  return fmt::format("{} of {}, with {} allowed", ulps_text(error), dtype, limit);
}

std::string describe(const Provenance& inputs) {
  std::string text;
  const InputElement* last = nullptr;
  for (const InputElement& element : inputs.elements) {
    if (last != nullptr) text += last->tensor == element.tensor ? ", " : "\n";
    text +=
        fmt::format("{}[{}] = {}", element.tensor, fmt::join(element.index, ", "), element.value);
    last = &element;
  }
  return inputs.partial && !text.empty() ? text + "\nand others, which stand out less" : text;
}

std::string describe(const SizeDependence& dependence) {
  std::string text = finding_of(dependence);
  std::vector<std::string> largest;
  for (const SizeTrials& size : dependence.sizes) {
    largest.push_back(fmt::format("{} = {}", size.name, size.largest));
    if (size.failing.empty() || size.passing.empty()) continue;
    text += fmt::format("\n{} fails at {}, and passes at {}", size.name, size_list(size.failing),
                        size_list(size.passing));
  }
  return fmt::format("{}\ntried {} sizes, up to {}; {} fail", text,
                     dependence.failed + dependence.passed, join(largest, ", "), dependence.failed);
}

}  // namespace tensorcheck
