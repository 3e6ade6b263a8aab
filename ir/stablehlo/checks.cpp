// The assertions of StableHLO's tests. The defaults are those of its interpreter.

#include <algorithm>
#include <array>

#include "ir/import.h"
#include "ir/stablehlo/lowering.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

struct Check {
  std::string_view name;
  Assertion as_operator;
  Assertion as_custom_call;
};

constexpr Assertion near_by_default{.kind = AssertionKind::near, .tolerance = 1e-4};

constexpr auto checks = std::to_array<Check>({
    {"expect_almost_eq", near_by_default, {.kind = AssertionKind::near, .tolerance = 1e-3}},
    {"expect_almost_eq_const", near_by_default, {}},
    {"expect_close",
     {.kind = AssertionKind::close, .most_ulps = 1},
     {.kind = AssertionKind::close, .most_ulps = 3}},
    {"expect_eq", {}, {}},
    {"expect_eq_const", {}, {}},
});

const Check* find_check(std::string_view name) {
  const auto* found = std::ranges::find_if(
      checks, [&](const Check& check) { return name == "check." + std::string(check.name); });
  return found == checks.end() ? nullptr : found;
}

Results record(const OperationSite& site, Assertion assertion, ValueId expected) {
  Graph& graph = site.builder.graph();
  const TensorType& type = graph.types[site.operands[0]];
  if (type != graph.types[expected]) {
    throw ShapeError("it compares " + to_string(type) + " with " +
                     to_string(graph.types[expected]));
  }
  assertion.actual = site.operands[0];
  assertion.expected = expected;
  assertion.origin = std::ssize(graph.origins) - 1;
  graph.assertions.push_back(assertion);
  return {};
}

ValueId stated_value(const OperationSite& site) {
  const auto elements = mlir::dyn_cast_if_present<mlir::ElementsAttr>(attribute(site.op, "value"));
  if (!elements) throw InputError("the attribute 'value' is missing");
  if (element_count(elements.getShapedType().getShape().vec()) > program_element_limit()) {
    throw LimitError(past_limit(Limit::elements, program_element_limit()));
  }
  return site.builder.constant(to_tensor(elements));
}

/// `@check.eq` also gives whether it holds. That is computed, so that `verify` can compare it.
Results lower_check_eq(const OperationSite& site) {
  using enum BinaryFunction;
  site.require_counts(2, 2);
  GraphBuilder& builder = site.builder;
  record(site, near_by_default, site.operands[1]);
  const auto test = [&](BinaryFunction function, ValueId left, ValueId right) {
    return builder.apply(Binary{function}, {left, right}, DType::boolean);
  };
  const ValueId a = site.operands[0];
  const ValueId b = site.operands[1];
  ValueId holds = test(eq, a, b);
  if (is_float(site.dtype())) {
    const ValueId gap =
        builder.apply(Unary{UnaryFunction::abs}, {builder.apply(Binary{sub}, {a, b})});
    const ValueId tolerance =
        builder.constant(Tensor({site.dtype(), {}}, {near_by_default.tolerance}));
    holds = test(logical_or, holds, test(le, gap, tolerance));
    holds = test(logical_or, holds, test(logical_and, test(ne, a, a), test(ne, b, b)));
  }
  const Int count = element_count(site.shape());
  if (count == 0) return {builder.integer(DType::boolean, 1)};
  holds = builder.apply(Reduce{ReduceKind::min, {0}}, {builder.reshape(holds, {count})});
  return {builder.reshape(holds, {})};
}

}  // namespace

Results stablehlo::lower_check(const OperationSite& site) {
  const Check* const check = find_check(site.name);
  if (check == nullptr) throw Unsupported("tensorcheck lacks this operator");
  const std::size_t operands = site.name.ends_with("_const") ? 1 : 2;
  site.require_counts(operands, operands, 0);
  Assertion assertion = check->as_operator;
  assertion.tolerance = real_attribute(site.op, "tolerance").value_or(assertion.tolerance);
  assertion.least_ulps = integer_attribute(site.op, "min_ulp_difference").value_or(0);
  assertion.most_ulps =
      integer_attribute(site.op, "max_ulp_difference").value_or(assertion.most_ulps);
  return record(site, assertion, operands == 1 ? stated_value(site) : site.operands[1]);
}

std::vector<DialectOperator> stablehlo::check_operators() {
  std::vector<DialectOperator> operators;
  operators.reserve(checks.size());
  for (const Check& check : checks)
    operators.push_back(
        {"check." + std::string(check.name), OperatorRole::computation, SideEffects::any});
  return operators;
}

Results stablehlo::lower_custom_call(const OperationSite& site) {
  const std::string target = word_attribute(site.op, "call_target_name").value_or("");
  if (target == "check.eq") return lower_check_eq(site);
  const Check* const check = find_check(target);
  if (check == nullptr || target.ends_with("_const")) {
    throw Unsupported("the target @" + target + " has no meaning in the specification");
  }
  site.require_counts(2, 2, 0);
  return record(site, check->as_custom_call, site.operands[1]);
}

}  // namespace tensorcheck
