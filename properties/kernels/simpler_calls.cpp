#include "properties/kernels/simpler_calls.h"

#include <algorithm>

namespace tensorcheck {
namespace {

using Calls = std::vector<PlannedCall>;

/// Calls that shared their buffers still do.
Calls moved(Calls calls, const Addresses& from, const Addresses& to) {
  for (PlannedCall& call : calls) {
    if (call.addresses == from) call.addresses = to;
  }
  return calls;
}

}  // namespace

Addresses gentle_addresses() { return {.offsets = {0}}; }

std::vector<Calls> simpler_calls(const Calls& calls) {
  const Calls gentle{{gentle_addresses()}};
  if (calls.empty()) return {};
  if (calls == gentle) return {Calls()};
  std::vector<Calls> list;
  const auto add = [&](Calls simpler) {
    if (simpler != calls && std::ranges::count(list, simpler) == 0 && !simpler.empty() &&
        simpler.back().judged())
      list.push_back(std::move(simpler));
  };
  add(gentle);
  for (const PlannedCall& call : calls) add({call});
  for (Int i = 0; i < std::ssize(calls); ++i) {
    Calls fewer = calls;
    fewer.erase(fewer.begin() + i);
    add(fewer);
  }
  for (const PlannedCall& call : calls) add(moved(calls, call.addresses, gentle_addresses()));
  for (std::size_t i = 0; i < calls.size(); ++i) {
    for (std::size_t k = 0; k < calls[i].addresses.offsets.size(); ++k) {
      Addresses aligned = calls[i].addresses;
      aligned.offsets[k] = 0;
      add(moved(calls, calls[i].addresses, aligned));
    }
    for (const auto& [argument, fill] : calls[i].other_values) {
      Calls alike = calls;
      alike[i].other_values.erase(argument);
      add(alike);
    }
  }
  return list;
}

std::vector<KernelCase> with_fewer_earlier_cases(const KernelCase& test) {
  constexpr Int most_parts = 16;
  const std::vector<KernelCase>& all = test.earlier;
  const Int count = std::ssize(all);
  std::vector<KernelCase> cases;
  if (count < 2) return cases;
  KernelCase alone = test;
  alone.earlier.clear();
  // State mostly comes from the last call, or from the first of all.
  cases.emplace_back(alone).earlier = {all.back()};
  cases.emplace_back(alone).earlier = {all.front()};
  for (Int parts = 2; parts <= most_parts && parts / 2 < count && count > 2; parts *= 2) {
    for (Int part = 0; part < parts; ++part) {
      const auto begin = all.begin() + part * count / parts;
      const auto end = all.begin() + (part + 1) * count / parts;
      if (begin == end) continue;
      std::vector<KernelCase>& rest = cases.emplace_back(alone).earlier;
      rest.assign(all.begin(), begin);
      rest.insert(rest.end(), end, all.end());
    }
  }
  return cases;
}

}  // namespace tensorcheck
