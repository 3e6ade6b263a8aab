#include "properties/kernels/sizes/named_problem.h"

#include <algorithm>
#include <utility>

#include "optimized/size_rules.h"

namespace tensorcheck::sizes {

NamedProblem::NamedProblem(Problem problem, const BackendInfo& backend,
                           const std::string& implementation)
    : problem_(std::move(problem)) {
  const auto is_its = [&](const auto& scope) {
    return implementation.empty() || scope.implementation.empty() ||
           scope.implementation == implementation;
  };
  if (const FormulaCall* const call = problem_.formula()) {
    const auto own = std::ranges::find_if(backend.formulas, [&](const FormulaScope& scope) {
      return is_its(scope) && scope.objection(*call).empty();
    });
    constraints_ = std::make_shared<const Constraints>(call->formula.inputs().constraints(
        own == backend.formulas.end() ? call->where : own->where));
  } else if (problem_.is_primitive()) {
    const Primitive& primitive = problem_.primitive();
    const auto own = std::ranges::find_if(backend.scopes, [&](const Scope& scope) {
      return scope.is_listed() && is_its(scope) && scope.family == family_of(primitive) &&
             scope.objection(primitive).empty();
    });
    if (own != backend.scopes.end()) scope_ = &*own;
  }
  read_sizes();
}

void NamedProblem::read_sizes() {
  names_.clear();
  keys_.clear();
  values_.clear();
  if (const FormulaCall* const call = problem_.formula()) {
    names_ = keys_ = call->formula.inputs().size_names();
    for (const std::string& name : names_) values_.push_back(call->sizes.at(name));
  } else if (scope_ != nullptr) {
    for (const auto& [name, size] : SizeRules(*scope_, problem_.primitive()).shown_sizes()) {
      names_.push_back(name);
      keys_.push_back(size.name);
      values_.push_back(size.value);
    }
  }
}

std::optional<NamedProblem> NamedProblem::nearest(const Point& wanted) const {
  std::vector<Wish> wishes;
  for (const bool changes : {true, false}) {
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if ((wanted[i] != values_[i]) == changes)
        wishes.push_back({keys_[i], std::min(wanted[i], largest_named_size)});
    }
  }
  NamedProblem resized = *this;
  if (scope_ != nullptr) {
    const SizeRules rules(*scope_, problem_.primitive());
    for (const Wish& size : rules.sizes()) {
      if (std::ranges::count(keys_, size.name) == 0) wishes.push_back(size);
    }
    const std::optional<Primitive> primitive = rules.nearest(wishes);
    if (!primitive || !scope_->objection(*primitive).empty()) return std::nullopt;
    resized.problem_ = *primitive;
  } else {
    const std::optional<NamedSizes> sizes = constraints_->nearest(wishes);
    if (!sizes) return std::nullopt;
    FormulaCall call = *problem_.formula();
    call.sizes = *sizes;
    try {
      resized.problem_ = call;
    } catch (const InputError&) {
      return std::nullopt;  // They are past the limits.
    }
  }
  resized.read_sizes();
  return resized;
}

}  // namespace tensorcheck::sizes
