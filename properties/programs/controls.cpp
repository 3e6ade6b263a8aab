#include "properties/programs/controls.h"

#include <algorithm>

#include "properties/programs/features.h"
#include "properties/programs/shrinker.h"

namespace tensorcheck::programs {
namespace {

/// They take one call of the optimizer, whose start costs more than they do.
constexpr std::size_t most_controls = 6;

}  // namespace

std::vector<Program> controls_for(const Program& program, const KnownFault& fault,
                                  const std::vector<DType>& dtypes) {
  const auto has_trigger = [&](const std::vector<std::string>& features) {
    // An entry that names nothing but operators is tried without any of them.
    if (fault.trigger && fault.features.empty()) {
      return std::ranges::any_of(
          fault.ops, [&](const std::string& op) { return holds(op, operators_in(features)); });
    }
    return fault.trigger
               ? all_hold(*fault.trigger, features)
               : all_hold(fault.ops, operators_in(features)) && all_hold(fault.features, features);
  };
  std::vector<Program> variants = simpler_programs(program);
  const auto is_left_out = [&](const Step& step) {
    const auto has_type = [&](const Step& own) { return own.type.dtype == step.type.dtype; };
    return !dtypes.empty() && std::ranges::count(dtypes, step.type.dtype) == 0 &&
           std::ranges::none_of(program.steps, has_type);
  };
  std::erase_if(variants, [&](const Program& variant) {
    return std::ranges::any_of(variant.steps, is_left_out);
  });
  std::ranges::stable_sort(variants, std::greater(), operation_count);
  std::vector<Program> controls;
  for (Program& variant : variants) {
    if (controls.size() == most_controls) break;
    // The first test is far cheaper, and settles most.
    if (!has_trigger(features_of(variant)) && !has_trigger(folded_features_of(variant)))
      controls.push_back(std::move(variant));
  }
  return controls;
}

FaultDraft draft_for(const Finding& failure, const std::vector<std::string>& features,
                     const std::string& subject, const std::string& version) {
  FaultDraft draft = draft_of(failure, subject, version);
  // Which elements are wrong depends on the inputs.
  if (failure.verdict == Verdict::wrong) draft.symptoms.clear();
  draft.ops = operators_in(features);
  draft.features = features;
  for (const std::string& feature : features) {
    if (feature.find(':') == std::string::npos) draft.trigger.push_back(feature);
  }
  return draft;
}

}  // namespace tensorcheck::programs
