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

auto lists_of(const Scope& scope) {
  return std::tuple(scope.family, scope.functions, scope.signatures, scope.ranks, scope.layouts,
                    scope.inputs, scope.where,
                    scope.is_listed() ? scope.features : std::vector<Feature>());
}

/// A library's scopes for one family become one.
std::vector<Scope> scopes_of_either(const std::vector<Scope>& base,
                                    const std::vector<Scope>& head) {
  std::vector<Scope> scopes = head;
  for (const Scope& scope : base) {
    const auto like = std::ranges::find(head, lists_of(scope), lists_of);
    if (like == head.end()) {
      scopes.push_back(scope);
    } else if (!scope.is_listed()) {
      Scope& both = scopes[like - head.begin()];
      both.breadth = std::min(both.breadth, scope.breadth);
      if (scope.has(Feature::threads) && !both.has(Feature::threads))
        both.features.push_back(Feature::threads);
      if (!scope.has(Feature::compression)) std::erase(both.features, Feature::compression);
    }
  }
  return scopes;
}

}  // namespace

BackendInfo common_ground(const Pair<BackendInfo>& backends) {
  const BackendInfo& base = backends.base;
  const BackendInfo& head = backends.head;
  BackendInfo common = head;
  common.scopes = scopes_of_either(base.scopes, head.scopes);
  // A side that has only formulas would decline all else.
  const auto has_only_formulas = [](const BackendInfo& side) {
    return side.scopes.empty() && !side.formulas.empty();
  };
  if (has_only_formulas(base) || has_only_formulas(head)) common.scopes.clear();
  for (const FormulaScope& scope : base.formulas) {
    const auto is_like = [&](const FormulaScope& other) {
      return other.formula == scope.formula && other.where == scope.where &&
             other.layouts == scope.layouts && other.features == scope.features;
    };
    if (std::ranges::none_of(head.formulas, is_like)) common.formulas.push_back(scope);
  }
  common.contract = head.contract.on_values_of(base.contract);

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
