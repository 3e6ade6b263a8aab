#include "properties/diff/programs/worsening.h"

#include <algorithm>

#include "properties/diff/severity.h"
#include "properties/verify/bound_results.h"
#include "properties/verify/inputs.h"
#include "properties/verify/value_numbering.h"

namespace tensorcheck::diff {
namespace {

constexpr Int most_instances = 4;
/// Of each family. An input drawer has been through its ranges and extremes by then.
constexpr Int most_rounds = 12;
/// In units of `Graph::work`, about a second.
constexpr double work_budget = 0x1p26;

/// Of all that `rewritten` allows, what is nearest to `source`. So rounding counts as no error.
Tensor at_its_best(BoundTensor rewritten, const BoundTensor& source) {
  for (Int i = 0; i < source.size() && is_float(source.type.dtype); ++i) {
    Bound& bound = rewritten[i];
    if (bound.unpredictable) continue;
    if (bound.nan && source[i].nan) {
      bound.value = std::nan("");
    } else if (bound.has_numbers() && !std::isnan(source[i].value)) {
      bound.value = std::clamp(source[i].value, bound.low, bound.high);
    }
  }
  return rewritten.values();
}

/// Nothing if it does not take these arguments, or gives results of other types.
std::optional<Graph> in_place_of(const Graph& source, const Function& rewritten) {
  const auto result_types = [](const Graph& graph) {
    std::vector<TensorType> types;
    types.reserve(graph.body.results.size());
    for (const ValueId result : graph.body.results) types.push_back(graph.types[result]);
    return types;
  };
  try {
    Graph graph = rewritten.import_like(source);
    if (result_types(graph) == result_types(source)) return graph;
  } catch (const ShapeError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

void weigh(const Graph& source, const Pair<Graph>& rewritten, const CompareOptions& options,
           ErrorScale& scale) {
  for (const Graph* graph : {&source, &rewritten.base, &rewritten.head}) check_limits(*graph);
  Numerics numerics = source.numerics;
  numerics.subnormals = Subnormals::may_flush;
  const InputDrawer drawer(source, rewritten.head, options.seed, options.assume_finite);
  const auto affordable = static_cast<Int>(work_budget / std::max(source.work(), 1.0));
  const Int rounds =
      source.body.arguments.empty() ? 1 : std::clamp<Int>(affordable, 1, most_rounds);
  for (const ValueFamily family : options.values.empty() ? every<ValueFamily>() : options.values) {
    for (Int round = 0; round < rounds; ++round) {
      const std::vector<Tensor> inputs = drawer.draw(family, round);
      const auto expected = bound_results(source, numerics, inputs);
      const auto base = bound_results(rewritten.base, numerics, inputs);
      const auto head = bound_results(rewritten.head, numerics, inputs);
      for (std::size_t i = 0; i < expected.size(); ++i) {
        BoundTensor bounds = *expected[i];
        for (Int k = 0; k < bounds.size() && options.assume_finite; ++k) {
          if (!bounds[k].finite() || !(*base[i])[k].finite() || !(*head[i])[k].finite())
            bounds[k] = Bound::anything();
        }
        scale.add("result " + std::to_string(i), bounds,
                  {at_its_best(*base[i], bounds), at_its_best(*head[i], bounds)});
      }
    }
  }
}

std::optional<std::string> larger_errors(const Function& source,
                                         const Pair<const Function&>& rewritten,
                                         const CompareOptions& options) {
  ErrorScale scale;
  try {
    for (const Graph& instance :
         draw_instances(source, source.signature(), options.seed, most_instances)) {
      const Pair<std::optional<Graph>> graphs{in_place_of(instance, rewritten.base),
                                              in_place_of(instance, rewritten.head)};
      if (graphs.base && !graphs.head)
        return "the base fails too, but its results have the right types and shapes";
      if (graphs.base && !is_same_computation(*graphs.base, *graphs.head))
        weigh(instance, {*graphs.base, *graphs.head}, options, scale);
    }
  } catch (const LimitError&) {
    // A loop is too long for some input. Those before it have been weighed.
    return scale.much_worse(Side::head);
  } catch (const Unsupported&) {
    return std::nullopt;
  }
  return scale.much_worse(Side::head);
}

}  // namespace

std::optional<std::string> worsening(const std::string& source, const std::string& function,
                                     const Pair<FailedRewrite>& rewrites,
                                     const CompareOptions& options) {
  if (rewrites.base.verdict != Verdict::wrong || rewrites.head.verdict != Verdict::wrong)
    return graver_verdict(rewrites.head.verdict, rewrites.base.verdict);
  const Module before({source}, Unread::any);
  const Module of_base({rewrites.base.text}, Unread::foreign);
  const Module of_head({rewrites.head.text}, Unread::foreign);
  const std::vector<Function> sources = functions_of(before);
  const Pair<std::vector<Function>> functions{functions_of(of_base), functions_of(of_head)};
  const Pair<std::vector<const Function*>> others{counterparts(sources, functions.base),
                                                  counterparts(sources, functions.head)};
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (sources[i].name() != function || !others.base[i] || !others.head[i]) continue;
    if (auto how = larger_errors(sources[i], {*others.base[i], *others.head[i]}, options))
      return how;
  }
  return std::nullopt;
}

}  // namespace tensorcheck::diff
