#include "properties/verify/lost_precision.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ir/dialect.h"
#include "properties/values/fill.h"
#include "properties/verify/agreement.h"
#include "properties/verify/nodes.h"
#include "reference/bounds/arithmetic.h"

namespace tensorcheck {
namespace {

/// Whether IEEE 754 fixes the result, so that doing it in a wider type first changes nothing.
bool is_correctly_rounded(const Node& node) {
  const auto* binary = kernel_if<Binary>(*node.op());
  const auto* unary = kernel_if<Unary>(*node.op());
  return (binary != nullptr && binary->function <= BinaryFunction::div) ||
         (unary != nullptr && unary->function == UnaryFunction::sqrt) ||
         (kernel_if<Cast>(*node.op()) != nullptr && !node.slack);
}

/// The coarsest step behind `result` that `counts`, among those of which this side has more.
template <class Predicate>
std::pair<int, const Node*> coarsest_surplus(const ComparedGraph& side, ValueId result,
                                             Predicate counts) {
  const Graph& graph = *side.graph;
  const std::vector<bool> behind = values_behind(graph, result);
  std::pair<int, const Node*> coarsest{exact_bits, nullptr};
  for_each_node(graph.body, [&](const Node& node) {
    if (!side.changed(node) || side.surplus[node.results[0]] < 0 || !counts(node)) return;
    if (std::ranges::none_of(node.results, [&](ValueId id) { return behind[id]; })) return;
    if (kept_bits(graph, node) < coarsest.first) coarsest = {kept_bits(graph, node), &node};
  });
  return coarsest;
}

enum class Work { sum, function, other };

Work work_of(const Graph& graph, const Node& node) {
  if (summed_terms(graph, node) > 0) return Work::sum;
  return rounds(graph, node) && !is_correctly_rounded(node) ? Work::function : Work::other;
}

/// A step that the rewrite added behind `output`, and that is coarser than the `declared` type and
/// than all that it removed; or null. With `only`, other work is not looked at.
const Node* narrowing_step(const Changes& changes, const Output& output,
                           std::optional<DType> declared, std::optional<Work> only) {
  const Graph& source = *changes.source.graph;
  const Graph& rewritten = *changes.rewritten.graph;
  const auto was_removed = [&](const Node& node) {
    // The source's casts only end what it computes in a wider type, and a folded constant says
    // nothing about the steps that follow it.
    return (!only || work_of(source, node) == only) &&
           (node.slack || !narrows_float(source, node)) &&
           (changes.source.varies[node.results[0]] || !changes.source.varies[output.source]);
  };
  const int removed = coarsest_surplus(changes.source, output.source, was_removed).first;
  const auto was_added = [&](const Node& node) {
    if (only && work_of(rewritten, node) != only) return false;
    // Arithmetic that takes the place of none is not narrower than anything.
    if (removed == exact_bits && rounds(rewritten, node)) return false;
    if (!declared) return true;
    return is_float(*declared) ? kept_bits(rewritten, node) < float_format(*declared).precision
                               : !is_inexact_rescale(node);
  };
  const auto [added, step] = coarsest_surplus(changes.rewritten, output.rewritten, was_added);
  return added < removed ? step : nullptr;
}

/// An execution that rounds to nearest, except that each result of the nodes which `err` takes one
/// end of its bound. An odd seed takes the other ends than the even one before it.
template <class Predicate>
ProgramInterpreter execution(const Graph& graph, const Numerics& numerics,
                             const Arguments& arguments, std::uint64_t seed, Predicate err) {
  ProgramInterpreter run =
      arguments.start(graph, numerics, [=](const Node& node, StoredBounds& bounds) {
        BoundTensor& result = editable(bounds);
        const DType type = result.type.dtype;
        const bool errs = err(node);
        const auto end_of = [&](const Bound& bound, Int i) {
          return (mix(mix(seed / 2, node.results[0]), i) + seed) % 2 == 0 ? bound.high : bound.low;
        };
        for (Int i = 0; i < result.size(); ++i) {
          Bound& element = result[i];
          const bool has_choice = element.low < element.high;
          if (errs && has_choice && is_float(type) && std::isfinite(element.value)) {
            const double largest = float_format(type).max_finite;
            element = Bound::exactly(std::clamp(end_of(element, i), -largest, largest));
          } else if (errs && has_choice && !element.unpredictable && !is_float(type)) {
            element = Bound::exactly_integer(std::llround(end_of(element, i)));
          } else if (element.nan && element.has_numbers()) {
            // No one execution stands for both.
            element.unpredictable = true;
          } else {
            element = settled(element, type);
          }
        }
      });
  run.finish();
  return run;
}

double largest_distance(const BoundTensor& a, const BoundsView& b) {
  double largest = 0;
  for (Int i = 0; i < a.size(); ++i) {
    if (!a[i].finite()) continue;
    largest = std::max(largest, b[i].finite() ? std::abs(a[i].value - b[i].value) : infinity);
  }
  return largest;
}

/// `nearest`, allowing twice the source's own `error` and two neighbours on each side.
BoundTensor with_margin(BoundTensor nearest, double error) {
  const DType type = nearest.type.dtype;
  for (Bound& element : nearest.elements) {
    if (!element.finite()) continue;
    element = widened(element, 2 * (error + (is_float(type) ? ulp(element.value, type) : 0)));
  }
  return nearest;
}

bool states_full_precision(const Graph& graph, const Node& node) {
  return node.accumulator == graph.types[node.results[0]].dtype;
}

}  // namespace

PrecisionCheck::PrecisionCheck(const Changes& changes, const Tolerance& tolerance)
    : changes_(&changes), numerics_(tolerance.numerics) {
  for (const Output& output : changes.outputs) {
    if (changes.untouched(output)) continue;
    const Node* step = narrowing_step(changes, output, tolerance.narrows_to, std::nullopt);
    // A narrow bias that is fused into a sum is no reason to narrow the sum.
    for (const Work work : {Work::sum, Work::function}) {
      if (step == nullptr) step = narrowing_step(changes, output, tolerance.narrows_to, work);
    }
    if (step != nullptr) narrowings_.push_back({&output, step});
  }
}

std::optional<Difference> PrecisionCheck::judge(const Arguments& arguments) const {
  if (narrowings_.empty()) return std::nullopt;
  const ComparedGraph& source = changes_->source;
  const ComparedGraph& rewritten = changes_->rewritten;
  const ProgramInterpreter nearest =
      execution(*source.graph, numerics_, arguments, 0, [](const Node&) { return false; });
  const ProgramInterpreter coarse = execution(
      *rewritten.graph, numerics_, arguments, 0,
      [&](const Node& node) { return rewritten.changed(node) && !is_correctly_rounded(node); });
  for (const auto& [output, step] : narrowings_) {
    const BoundTensor expected = unpacked(*nearest[output->source]);
    const BoundsView actual = *coarse[output->rewritten];
    BoundTensor allowed = with_margin(expected, 0);
    Agreement found = agreement(allowed, actual, true);
    // The errors of one execution may cancel, but hardly those of all.
    constexpr std::uint64_t executions = 8;
    double error = 0;
    for (std::uint64_t seed = 0; seed < executions && found.wrong > 0; ++seed) {
      const ProgramInterpreter own =
          execution(*source.graph, numerics_, arguments, seed,
                    [&](const Node& node) { return source.changed(node); });
      error = std::max(error, largest_distance(expected, *own[output->source]));
      allowed = with_margin(expected, error);
      found = agreement(allowed, actual, true);
    }
    if (found.wrong == 0) continue;
    const std::string loss =
        is_inexact_rescale(*step)
            ? "may round either way"
            : fmt::format("keeps only {} bits", kept_bits(*rewritten.graph, *step));
    return Difference{
        mismatch_of(output->name, allowed, actual, found),
        fmt::format("precision is lost: the rewritten program allows that, since\n  {} {}",
                    rewritten.graph->place(*step), loss)};
  }
  return std::nullopt;
}

std::vector<DType> likely_narrowings(const Graph& source, const Graph& rewritten) {
  using enum DType;
  std::map<DType, Int> gained;
  for (const Graph* graph : {&source, &rewritten}) {
    const Int sign = graph == &rewritten ? 1 : -1;
    for (const TensorType& type : graph->types) gained[type.dtype] += sign;
    for_each_node(graph->body, [&](const Node& node) {
      const int bits = kept_bits(*graph, node);
      if (bits > 0 && bits < float_format(f32).precision)
        gained[bits < float_format(f16).precision ? bf16 : f16] += sign;
    });
  }
  std::vector<DType> types;
  for (const DType type : {f32, f16, bf16, s32, s16, s8, u8}) {
    const auto is_wider = [&](const TensorType& old) {
      return bit_width(old.dtype) > bit_width(type) &&
             (is_float(old.dtype) == is_float(type) || !rewritten.quantizations.empty());
    };
    // An accumulator is no value of the graph.
    const bool has_wider =
        type == f16 || type == bf16 || std::ranges::any_of(source.types, is_wider);
    if (gained[type] > 0 && has_wider) types.push_back(type);
  }
  return types;
}

std::string dropped_precision_request(const Changes& changes) {
  Int requests_lost = 0;
  Int open_gained = 0;
  const Node* open = nullptr;
  for (const ComparedGraph* side : {&changes.source, &changes.rewritten}) {
    const Graph& graph = *side->graph;
    const Int sign = side == &changes.rewritten ? 1 : -1;
    std::vector<bool> coarse(graph.types.size());
    for_each_node(graph.body, [&](const Node& node) {
      if (node.op() == nullptr) return;
      const ValueId result = node.results[0];
      const bool fed_coarsely =
          std::ranges::any_of(node.operands, [&](ValueId id) { return coarse[id]; });
      coarse[result] =
          (node.slack && narrows_float(graph, node)) || (is_movement(*node.op()) && fed_coarsely);
      // Only in f32 do accelerators cut the operands short by default.
      if (!is_product_sum(&node) || graph.types[result].dtype != DType::f32 ||
          !side->varies[result]) {
        return;
      }
      const Dialect* const dialect = find_dialect(graph.origins[node.origin].op);
      if (dialect == nullptr || !dialect->leaves_precision_open) return;
      if (states_full_precision(graph, node) && !fed_coarsely) requests_lost -= sign;
      if (node.accumulator) return;
      open_gained += sign;
      if (sign > 0) open = &node;
    });
  }
  if (requests_lost <= 0 || open_gained <= 0) return "";
  return "precision is lost: the source asks for all the bits of f32, but\n  " +
         changes.rewritten.graph->place(*open) + " leaves that to the implementation";
}

std::optional<Mismatch> far_wider(const Output& output, const OutputBounds& bounds, Int terms) {
  const DType type = bounds.source->type().dtype;
  if (!is_float(type) || bounds.source == bounds.rewritten) return std::nullopt;
  const BoundsView source = *bounds.source;
  const BoundsView rewritten = *bounds.rewritten;
  // The condition number that `largest_rounding_gap` grants in f32, times the most that the order
  // of a sum may cost.
  constexpr double condition = 256;
  const Arithmetic arithmetic(type, {});
  const double factor = condition * arithmetic.gamma(terms) / arithmetic.unit_roundoff();
  const double least = ulp(std::max(scale_of(source), 1.0), type);
  Agreement found;
  Int inexact = 0;
  for (Int i = 0; i < source.size(); ++i) {
    if (!source[i].finite() || !rewritten[i].finite() || rewritten[i].definite()) continue;
    ++inexact;
    if (width(rewritten[i]) <= factor * (width(source[i]) + least)) continue;
    found.add_wrong(i, source.size());
  }
  if (2 * found.wrong <= inexact) return std::nullopt;
  BoundTensor ends = unpacked(*bounds.rewritten);
  ends[found.first_wrong] = Bound::exactly(rewritten[found.first_wrong].high);
  return mismatch_of(output.name, source, ends, found);
}

}  // namespace tensorcheck
