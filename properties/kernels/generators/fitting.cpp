#include "properties/kernels/generators/fitting.h"

#include <algorithm>

#include "properties/kernels/generators/constrained.h"
#include "properties/kernels/generators/families.h"

namespace tensorcheck {
namespace {

using namespace draw;

/// Libraries have code of their own for 0 and 1. An alpha of 0 goes with finite values alone, and
/// no post-op stands for a beta of 0.
void add_gemm_factors(const Scope& scope, const CaseChoices& choices, Primitive& primitive) {
  const auto signed_factor = [&] { return choices.factor() * one_of({1, 1, -1}); };
  if (scope.has(Feature::alpha) && percent(55))
    primitive.operands[1].scale.values = {choices.exact && percent(20) ? 0 : signed_factor()};
  if (scope.has(Feature::beta) && percent(55))
    primitive.post_ops.emplace_back(SumPostOp{percent(35) ? 1 : signed_factor()});
}

void fit_to(const Scope& scope, const CaseChoices& choices, Primitive& primitive) {
  const std::string function = one_of(scope.functions);
  primitive = {.op = primitive.op, .operands = primitive.operands};
  for (TensorSpec& operand : primitive.operands) operand = {.shape = operand.shape};
  if (const auto own = generator_of(scope.family).fit) own({scope, choices, primitive, function});
  primitive.derive_results();
  const TypeSignature signature = one_of(scope.signatures);
  const bool last =
      scope.has(Arrangement::channels_last) && (!scope.has(Arrangement::row_major) || percent(50));
  const bool plain = percent(35);
  for (const PrimitiveArgument& argument : primitive.arguments()) {
    TensorSpec& tensor = (argument.read ? primitive.operands : primitive.results)[argument.index];
    tensor.dtype = signature.of(primitive, argument);
    if (is_side_tensor(primitive, argument)) continue;
    const Arrangement base = last ? Arrangement::channels_last : Arrangement::row_major;
    tensor.layout =
        plain ? layout_of(base, rank(tensor.shape)) : draw_layout(scope.layouts, base, argument);
  }
  if (scope.has(Feature::in_place)) CaseChoices::maybe_in_place(primitive);
  add_gemm_factors(scope, choices, primitive);
}

}  // namespace

Layout draw_layout(const std::vector<Arrangement>& offered, Arrangement base,
                   const Argument& argument) {
  const auto has = [&](Arrangement layout) { return std::ranges::count(offered, layout) > 0; };
  const Int dimensions = rank(argument.type.shape);
  const bool strided = has(Arrangement::strided);
  Layout result =
      layout_of(base, dimensions, has(Arrangement::transposed) && argument.read && percent(40));
  if (strided && percent(60)) result.order = permutation(dimensions);
  const Int spaced = strided ? dimensions : has(Arrangement::padded) ? dimensions - 1 : 0;
  if (spaced > 0 && percent(45)) {
    result.gaps.assign(dimensions, 0);
    result.gaps[result.full_order(dimensions)[between(0, spaced - 1)]] = one_of<Int>({1, 3, 8, 16});
  }
  return result.normalized();
}

bool Fitting::wants(Feature always, Feature optional) const {
  return scope.has(optional) ? percent(50) : scope.has(always);
}

void Fitting::set_bias(const Shape& bias) const {
  primitive.operands.resize(2);
  if (wants(Feature::bias, Feature::optional_bias)) primitive.operands.push_back({.shape = bias});
}

Primitive draw_within(const Scope& scope, CaseChoices choices, std::optional<Growth> growth) {
  choices.family = scope.family;
  choices.dtypes = {choices.dtype};
  // The rarest rank is drawn one time in thirteen, so only a fault of ours gets to the end.
  constexpr Int most_attempts = 10000;
  for (Int attempt = 0; attempt < most_attempts; ++attempt) {
    Primitive primitive = generator_of(scope.family).draw(choices);
    try {
      fit_to(scope, choices, primitive);
      primitive.validate();
    } catch (const ShapeError&) {
      continue;  // With less padding, no window may fit.
    }
    if (!scope.objection_of_lists(primitive).empty()) continue;
    if (growth) enlarge(primitive, *growth);
    const std::optional<Primitive> sized =
        scope.limits_sizes() ? with_allowed_sizes(scope, primitive) : primitive;
    if (sized && scope.objection(*sized).empty()) return *sized;
  }
  if (scope.limits_sizes())
    throw InputError((scope.where.empty() ? "inputs" : "where") +
                     std::string(", column 1: no case of ") + name(scope.family) +
                     " was found that satisfies it");
  throw Unsupported("no case of " + name(scope.family) + " could be drawn within the declaration");
}

}  // namespace tensorcheck
