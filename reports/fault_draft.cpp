#include "reports/fault_draft.h"

#include <algorithm>

#include "support/text.h"

namespace tensorcheck {
namespace {

void keep_common(std::vector<std::string>& patterns, const std::vector<std::string>& others) {
  std::erase_if(patterns,
                [&](const std::string& one) { return std::ranges::count(others, one) == 0; });
}

void add_alternatives(std::string& pattern, const std::string& more) {
  for (const std::string& alternative : split(more, '|')) {
    if (std::ranges::count(split(pattern, '|'), alternative) == 0) pattern += "|" + alternative;
  }
}

}  // namespace

void FaultDraft::widen(const FaultDraft& other) {
  keep_common(ops, other.ops);
  keep_common(features, other.features);
  keep_common(trigger, other.trigger);
  symptoms.resize(std::min(symptoms.size(), other.symptoms.size()));
  for (std::size_t i = 0; i < symptoms.size(); ++i)
    add_alternatives(symptoms[i], other.symptoms[i]);
}

}  // namespace tensorcheck
