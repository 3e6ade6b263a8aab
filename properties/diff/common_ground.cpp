#include "properties/diff/common_ground.h"

#include <algorithm>
#include <tuple>

namespace tensorcheck::diff {
namespace {

bool has_caps(const BackendInfo& backend) { return !backend.isas.back().name.empty(); }

/// What `backend` runs as under a cap, or null if it lacks that one of its caps.
const Isa* under(const BackendInfo& backend, const std::string& cap) {
  if (!has_caps(backend)) return &backend.isas.back();
  const auto found = std::ranges::find(backend.isas, cap, &Isa::name);
  return found == backend.isas.end() ? nullptr : &*found;
}

bool sums_int8_exactly(const BackendInfo& backend, const Isa& isa) {
  return isa.exact_int8 || backend.contract.exact_int8_implementations.empty();
}

Isa joined(const std::string& cap, const Pair<BackendInfo>& backends, const Isa& base,
           const Isa& head) {
  Isa isa{cap, base.dtypes,
          sums_int8_exactly(backends.base, base) && sums_int8_exactly(backends.head, head),
          base.validated && head.validated};
  for (const DType dtype : head.dtypes) {
    if (std::ranges::count(isa.dtypes, dtype) == 0) isa.dtypes.push_back(dtype);
  }
  return isa;
}

auto words_of(const DeclaredKernel& kernel) {
  return std::tie(kernel.op, kernel.functions, kernel.dtypes, kernel.ranks, kernel.layouts,
                  kernel.features);
}

}  // namespace

BackendInfo common_ground(const Pair<BackendInfo>& backends) {
  const BackendInfo& base = backends.base;
  const BackendInfo& head = backends.head;
  BackendInfo common = head;
  common.threaded = base.threaded || head.threaded;
  common.general = base.general && head.general;
  for (const DeclaredKernel& kernel : base.declared) {
    if (std::ranges::count(head.declared, words_of(kernel), words_of) == 0)
      common.declared.push_back(kernel);
  }

  Contract& contract = common.contract;
  contract.bf16_flushes |= base.contract.bf16_flushes;
  if (contract.exact_int8_implementations.empty())
    contract.exact_int8_implementations = base.contract.exact_int8_implementations;
  Numerics& numerics = contract.numerics;
  numerics.non_finite &= base.contract.numerics.non_finite;
  numerics.integers_wrap &= base.contract.numerics.integers_wrap;
  numerics.subnormals = std::max(numerics.subnormals, base.contract.numerics.subnormals);

  common.isas.clear();
  for (const Isa& cap : (has_caps(head) ? head : base).isas) {
    const Isa* const of_base = under(base, cap.name);
    const Isa* const of_head = under(head, cap.name);
    if (of_base != nullptr && of_head != nullptr)
      common.isas.push_back(joined(cap.name, backends, *of_base, *of_head));
  }
  if (common.isas.empty())
    common.isas.push_back(joined("", backends, base.isas.back(), head.isas.back()));
  return common;
}

}  // namespace tensorcheck::diff
