#include "optimized/formula_scope.h"

#include <utility>

namespace tensorcheck {
namespace {

bool takes(const FormulaScope& scope, const Layout& given) {
  const Layout layout = given.normalized();
  if (layout.any || !layout.blocks.empty()) return false;
  if (scope.has(Arrangement::strided) || layout == Layout()) return true;
  const auto dimensions = static_cast<Int>(std::max(layout.order.size(), layout.gaps.size()));
  if (!layout.gaps.empty() &&
      (!scope.has(Arrangement::padded) || layout.gaps[layout.full_order(dimensions).back()] != 0))
    return false;
  return layout.order.empty() ||
         (scope.has(Arrangement::transposed) &&
          layout.order == layout_of(Arrangement::row_major, dimensions, true).order);
}

}  // namespace

FormulaScope FormulaScope::of(Formula formula, std::string where) {
  Constraints constraints = formula.inputs().constraints(where);
  return {std::move(formula), std::move(where), std::move(constraints)};
}

std::string FormulaScope::name() const {
  return family ? tensorcheck::name(*family) : formula_name;
}

DType FormulaScope::dtype() const {
  return type_named(formula.inputs().list()[0].type.word).value_or(DType::f32);
}

FormulaCall FormulaScope::at(NamedSizes sizes) const {
  return {
      .formula = formula, .where = where, .sizes = std::move(sizes), .op = family ? name() : ""};
}

void FormulaScope::check() const {
  formula.check(constraints);
  if (!has(Feature::in_place)) return;
  const KernelGraph graph = formula.graph(constraints.smallest());
  if (graph.arguments[0].type != graph.arguments[graph.main_output()].type)
    throw InputError("features: in_place needs a first result that is like the first input");
}

std::string FormulaScope::objection(const FormulaCall& call) const {
  if (call.formula != formula) return "the formula is not declared";
  if (!constraints.hold(call.sizes)) return "the sizes do not satisfy " + where;
  if (call.in_place && !has(Feature::in_place)) return "the feature in_place is not declared";
  const auto is_taken = [&](const auto& entry) { return takes(*this, entry.second); };
  return std::ranges::all_of(call.layouts, is_taken) ? "" : "the layout is not declared";
}

std::vector<FormulaScope> formulas_within(std::vector<FormulaScope> scopes,
                                          const std::vector<std::string>& ops,
                                          const std::vector<DType>& dtypes) {
  const std::vector<Selector> selectors = selectors_named(ops);
  const bool all = ops.empty() || std::ranges::count(ops, formula_name) > 0;
  std::erase_if(scopes, [&](const FormulaScope& scope) {
    const auto selects = [&](const Selector& selector) {
      return selector.family == scope.family &&
             (selector.function.empty() ||
              (!scope.function.empty() &&
               selector.holds({operator_for(selector.family, scope.function)})));
    };
    return (!all && std::ranges::none_of(selectors, selects)) ||
           (!dtypes.empty() && std::ranges::count(dtypes, scope.dtype()) == 0);
  });
  return scopes;
}

}  // namespace tensorcheck
