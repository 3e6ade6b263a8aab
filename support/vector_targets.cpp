#include "support/vector_targets.h"

#include <algorithm>
#include <string>

#include "support/cpu_info.h"

namespace tensorcheck {
namespace {

std::vector<std::int64_t> usable_targets() {
  // What hwy/ops/set_macros-inl.h lets the compiler use. Each target includes the one before it.
  const std::vector<std::pair<std::int64_t, std::vector<std::string>>> needs{
      {HWY_SSE4, {"ssse3", "sse4_1", "sse4_2"}},
      {HWY_AVX2, {"avx", "avx2", "bmi1", "bmi2", "fma", "f16c"}},
      {HWY_AVX3, {"avx512f", "avx512vl", "avx512dq", "avx512bw"}}};
  const std::vector<std::string> flags = cpu_flags();
  const auto has = [&](const std::string& flag) { return std::ranges::count(flags, flag) > 0; };
  std::vector<std::int64_t> targets{HWY_STATIC_TARGET};
  for (const auto& [target, needed] : needs) {
    if (!std::ranges::all_of(needed, has)) break;
    if ((target & HWY_TARGETS & ~HWY_STATIC_TARGET) != 0) targets.insert(targets.begin(), target);
  }
  return targets;
}

}  // namespace

const std::vector<std::int64_t>& vector_targets() {
  static const std::vector<std::int64_t> targets = usable_targets();
  return targets;
}

hwy::ChosenTarget& chosen_vector_target() {
  static hwy::ChosenTarget chosen;
  if (!chosen.IsInitialized()) chosen.Update(vector_targets().front());
  return chosen;
}

}  // namespace tensorcheck
