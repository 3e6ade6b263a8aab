#include "properties/kernels/shrinker.h"

#include <algorithm>
#include <utility>

#include "properties/kernels/aimed_values.h"
#include "properties/kernels/generators/constrained.h"
#include "properties/kernels/generators/families.h"
#include "properties/kernels/generators/formulas.h"
#include "properties/kernels/simpler_calls.h"
#include "properties/kernels/stretch_plan.h"
#include "properties/kernels/value_plan.h"

namespace tensorcheck {
namespace {

constexpr std::size_t most_simplified_earlier_cases = 4;

/// Calls `visit(type, layout, rank)` for every tensor.
template <class Visit>
void for_each_tensor(Primitive& primitive, Visit visit) {
  for (TensorSpec& tensor : primitive.operands)
    visit(tensor.dtype, tensor.layout, rank(tensor.shape));
  for (TensorSpec& tensor : primitive.results)
    visit(tensor.dtype, tensor.layout, rank(tensor.shape));
  for (PostOp& step : primitive.post_ops) {
    if (auto* binary = std::get_if<BinaryPostOp>(&step))
      visit(binary->dtype, binary->layout, rank(primitive.results[0].shape));
  }
}

/// Tries `edit` on all tensors, then on those that share a layout or a type, then on each alone.
template <class Edit>
void edit_tensors(Variants& variants, Edit edit) {
  const auto edit_where = [&](auto chosen) {
    variants.add([&](Primitive& primitive) {
      Int position = 0;
      for_each_tensor(primitive, [&](DType& dtype, Layout& layout, Int rank) {
        if (chosen(position++, dtype, layout)) edit(dtype, layout, rank);
      });
    });
  };
  const TensorSpec& source = variants.original().operands[0];
  edit_where([](Int, DType, const Layout&) { return true; });
  edit_where([&](Int, DType, const Layout& layout) { return layout == source.layout; });
  edit_where([&](Int, DType dtype, const Layout&) { return dtype == source.dtype; });
  for (Int i = 0; i < std::ssize(variants.original().arguments()); ++i) {
    edit_where([&](Int position, DType, const Layout&) { return position == i; });
  }
}

void simplify_coefficients(Variants& variants, bool remove) {
  const Primitive& original = variants.original();
  for (Int i = 0; i <= std::ssize(original.operands); ++i) {
    const auto spec_in = [i](auto& primitive) -> auto& {
      return i < std::ssize(primitive.operands) ? primitive.operands[i] : primitive.results[0];
    };
    for (Coefficients TensorSpec::* member : {&TensorSpec::scale, &TensorSpec::zero_point}) {
      const Coefficients& now = spec_in(original).*member;
      if (now.empty()) continue;
      const auto set = [&](const Coefficients& next) {
        variants.add([&](Primitive& primitive) { spec_in(primitive).*member = next; });
      };
      set(remove ? Coefficients() : Coefficients{{member == &TensorSpec::scale ? 2.0 : 1.0}});
      if (!remove) set({now.values, now.mask, now.groups});
    }
  }
}

void remove_features(Variants& variants) {
  simplify_coefficients(variants, true);
  variants.add([](Primitive& primitive) { primitive.in_place = false; });
  variants.add([](Primitive& primitive) {
    for (TensorSpec& operand : primitive.operands) operand.runtime_dims = 0;
    primitive.results[0].runtime_dims = 0;
  });
  variants.add([](Primitive& primitive) { primitive.modes = {}; });
  variants.add([](Primitive& primitive) { primitive.modes.float_math = FloatMath::strict; });
  if (variants.original().has_bias())
    variants.add([](Primitive& primitive) { primitive.operands.pop_back(); });
  if (variants.original().pass == Pass::training)
    variants.add([](Primitive& primitive) { primitive.pass = Pass::inference; });
  if (variants.original().pass == Pass::backward)
    variants.add([](Primitive& primitive) { primitive.pass = Pass::backward_data; });
}

void simplify_post_ops(Variants& variants) {
  const std::vector<PostOp>& steps = variants.original().post_ops;
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const auto set = [&](const PostOp& step) {
      variants.add([&](Primitive& primitive) { primitive.post_ops[k] = step; });
    };
    if (const auto* sum = std::get_if<SumPostOp>(&steps[k])) {
      set(SumPostOp{sum->scale, sum->zero_point});
      set(SumPostOp{sum->scale, 0, sum->dtype});
      set(SumPostOp{1, sum->zero_point, sum->dtype});
    } else if (const auto* binary = std::get_if<BinaryPostOp>(&steps[k])) {
      set(BinaryPostOp{BinaryFunction::add, binary->dtype, binary->mask, binary->layout});
      set(BinaryPostOp{binary->function, binary->dtype, 0, binary->layout});
      for (Int bit = 1; bit <= binary->mask; bit *= 2)
        set(BinaryPostOp{binary->function, binary->dtype, binary->mask & ~bit, binary->layout});
    } else {
      set(Unary());
      if (std::get<Unary>(steps[k]).function != UnaryFunction::relu)
        set(Unary{UnaryFunction::linear, 2, 1});
    }
  }
}

void simplify_tensors(Variants& variants) {
  edit_tensors(variants, [](DType&, Layout& layout, Int) { layout = {}; });
  edit_tensors(variants, [](DType&, Layout& layout, Int) { layout.gaps.clear(); });
  edit_tensors(variants, [](DType&, Layout& layout, Int rank) {
    if (!layout.blocks.empty() || !layout.order.empty()) layout = Layout::channels_last(rank);
  });
  edit_tensors(variants, [](DType& dtype, Layout&, Int) { dtype = DType::f32; });
}

KernelCase without_post_op(KernelCase test, Int k) {
  Primitive primitive = test.problem.primitive();
  std::vector<PostOp>& steps = primitive.post_ops;
  steps.erase(steps.begin() + k);
  test.problem = primitive;
  // The later tensors keep their values under their new names.
  for (Int i = k; i < std::ssize(steps); ++i) {
    const auto moved = test.fills.find("post" + std::to_string(i + 1));
    if (moved != test.fills.end()) test.fills["post" + std::to_string(i)] = moved->second;
  }
  return test;
}

bool is_constant(const Fill& fill) {
  return fill.distribution == Distribution::literal && fill.values.size() == 1;
}

std::vector<Problem> simpler_primitives(const Primitive& primitive) {
  Variants variants(primitive);
  remove_features(variants);
  generator_of(family_of(primitive)).simplify(variants);
  simplify_tensors(variants);
  simplify_post_ops(variants);
  simplify_coefficients(variants, false);
  return {variants.list().begin(), variants.list().end()};
}

/// Nothing says which of its sizes belong together, so only its buffers get simpler.
std::vector<Problem> simpler_graphs(const KernelGraph& graph) {
  std::vector<Problem> problems;
  if (graph.in_place) {
    KernelGraph apart = graph;
    apart.in_place.reset();
    problems.emplace_back(std::move(apart));
    return problems;
  }
  for (std::size_t i = 0; i < graph.arguments.size(); ++i) {
    if (graph.arguments[i].layout == Layout()) continue;
    KernelGraph plainer = graph;
    plainer.arguments[i].layout = {};
    problems.emplace_back(std::move(plainer));
  }
  return problems;
}

std::vector<Problem> simpler_problems(const Problem& problem) {
  if (problem.formula() != nullptr) return simpler_calls_of(*problem.formula());
  return problem.is_primitive() ? simpler_primitives(problem.primitive())
                                : simpler_graphs(problem.graph());
}

/// Without its stretches and its kinds of NaN, or with only one, which then needs no certain place.
std::vector<Fill> plainer_fills(const Fill& fill) {
  std::vector<Fill> fills;
  if (!fill.stretches.empty()) {
    fills.emplace_back(fill).stretches.clear();
    fills.back().rows = {};
  }
  if (!fill.nans.empty()) fills.emplace_back(fill).nans.clear();
  for (const Stretch& stretch : fill.stretches) {
    if (fill.stretches.size() > 1 && stretch.begin != stretch.end)
      fills.emplace_back(fill).stretches = {stretch};
  }
  for (const NanKind kind : fill.nans) {
    if (fill.nans.size() > 1) fills.emplace_back(fill).nans = {kind};
  }
  if (fill.stretches.size() != 1) return fills;
  for (Int Stretch::* end : {&Stretch::begin, &Stretch::end}) {
    for (const Int place : smaller_sizes(fill.stretches[0].*end)) {
      Stretch earlier = fill.stretches[0];
      earlier.*end = place;
      if (earlier.begin != earlier.end) fills.emplace_back(fill).stretches = {earlier};
    }
  }
  return fills;
}

}  // namespace

KernelCase with_problem(KernelCase test, Problem problem) {
  const Problem before = std::exchange(test.problem, std::move(problem));
  const KernelGraph& graph = test.problem.graph();
  for (Int i = 0; i < std::ssize(graph.arguments); ++i) {
    if (!graph.arguments[i].read) continue;
    Fill& fill = test.fills.try_emplace(graph.arguments[i].name, Fill::literal({1})).first->second;
    if (graph.regroups || test.problem.formula() != nullptr) {
      const auto old =
          std::ranges::find(before.arguments(), graph.arguments[i].name, &Argument::name);
      refit_stretches(fill, old->type.shape, graph.arguments[i].type.shape);
    } else if (!fill.stretches.empty()) {
      fill.rows = rows_of(graph, i);
    }
  }
  keep_within_ranges(test.fills, graph);
  for (PlannedCall& call : test.execution.calls) keep_within_ranges(call.other_values, graph);
  return test;
}

std::vector<KernelCase> simpler_cases(const KernelCase& test) {
  std::vector<KernelCase> cases = with_fewer_earlier_cases(test);
  // Each candidate holds a copy of them, and must run them all.
  if (test.earlier.size() > most_simplified_earlier_cases) return cases;
  for (const std::vector<PlannedCall>& calls : simpler_calls(test.execution.calls))
    cases.emplace_back(test).execution.calls = calls;
  for (const Int threads : smaller_sizes(test.execution.threads))
    cases.emplace_back(test).execution.threads = threads;
  // A case that fails on AVX2 can be replayed on nearly every machine.
  if (test.execution.isa.starts_with("avx512") || test.execution.isa.starts_with("avx2_"))
    cases.emplace_back(test).execution.isa = "avx2";
  if (test.values != ValueFamily::exact)
    plan_values(cases.emplace_back(test), ValueFamily::exact, 0);
  const Problem& problem = test.problem;
  const KernelGraph& graph = problem.graph();
  const Int post_ops = problem.is_primitive() ? std::ssize(problem.primitive().post_ops) : 0;
  for (Int k = post_ops - 1; k >= 0; --k) cases.push_back(without_post_op(test, k));
  for (const Argument& argument : test.problem.arguments()) {
    if (!argument.read) continue;
    for (const Fill& fill : plainer_fills(test.fills.at(argument.name)))
      cases.emplace_back(test).fills[argument.name] = fill;
  }

  for (Problem& simpler : simpler_problems(problem)) {
    cases.push_back(with_problem(test, std::move(simpler)));
    // Aimed values were chosen for the sizes that they had.
    if (!graph.regroups || test.values == ValueFamily::special) continue;
    KernelCase anew = cases.back();
    plan_values(anew, test.values, test.fills.begin()->second.seed);
    cases.push_back(std::move(anew));
  }

  // Constants hide misplaced elements, so they come only when nothing else helps.
  for (Int i = 0; i < std::ssize(graph.arguments); ++i) {
    const Argument& argument = graph.arguments[i];
    if (!argument.read || is_constant(test.fills.at(argument.name))) continue;
    // 2 is even, as the weights of a signed 8-bit product may have to be.
    const std::optional<Use> use = graph.use_of(i);
    const double plain = use && graph.sums_integers(*use->node) && use->position == 1 ? 2 : 1;
    cases.emplace_back(test).fills[argument.name] = Fill::literal({plain});
    keep_within_ranges(cases.back().fills, graph);
  }
  for (std::size_t i = 0; i < test.earlier.size(); ++i) {
    for (KernelCase& simpler : simpler_cases(test.earlier[i]))
      cases.emplace_back(test).earlier[i] = std::move(simpler);
  }
  return cases;
}

std::vector<KernelCase> smaller_declared_cases(const KernelCase& test, const BackendInfo& backend) {
  std::vector<KernelCase> cases;
  if (test.earlier.size() > most_simplified_earlier_cases || !test.problem.is_primitive())
    return cases;
  const Primitive& primitive = test.problem.primitive();
  for (const Scope& scope : backend.scopes) {
    if (!scope.limits_sizes() || scope.family != family_of(primitive) ||
        !scope.objection(primitive).empty())
      continue;
    for (const Primitive& smaller : with_smaller_allowed_sizes(scope, primitive))
      cases.push_back(with_problem(test, smaller));
  }
  return cases;
}

std::vector<KernelCase> thoroughly_simpler_cases(const KernelCase& test) {
  if (test.earlier.size() > most_simplified_earlier_cases) return {};
  if (const FormulaCall* const call = test.problem.formula()) {
    std::vector<KernelCase> cases;
    for (Problem& simpler : simpler_calls_of(*call, true))
      cases.push_back(with_problem(test, std::move(simpler)));
    return cases;
  }
  if (!test.problem.is_primitive()) return {};
  Variants variants(test.problem.primitive(), true);
  generator_of(family_of(variants.original())).simplify(variants);
  std::vector<KernelCase> cases;
  for (const Primitive& primitive : variants.list()) cases.push_back(with_problem(test, primitive));
  for (KernelCase& other : simpler_cases(test)) {
    if (std::ranges::count(variants.list(), other.problem.primitive()) == 0)
      cases.push_back(std::move(other));
  }
  return cases;
}

KernelCase focused_on(const KernelCase& test, const Index& index) {
  KernelCase focused = test;
  const std::vector<Argument>& arguments = test.problem.arguments();
  const Shape& result = arguments[test.problem.graph().main_output()].type.shape;
  const std::vector<Tensor> inputs = test.inputs();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Shape& shape = arguments[i].type.shape;
    Index at = index;
    bool lines_up = arguments[i].read && rank(shape) == rank(result) && rank(shape) == rank(index);
    for (Int d = 0; d < rank(shape) && lines_up; ++d) {
      lines_up = shape[d] == 1 || (shape[d] == result[d] && at[d] < shape[d]);
      if (shape[d] == 1) at[d] = 0;
    }
    if (!lines_up) continue;
    Fill& fill = focused.fills[arguments[i].name];
    fill = {.values = {inputs[i].at(flat_index(shape, at))}, .nans = fill.nans};
  }
  return focused;
}

}  // namespace tensorcheck
