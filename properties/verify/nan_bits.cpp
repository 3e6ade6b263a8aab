#include "properties/verify/nan_bits.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "properties/verify/agreement.h"

namespace tensorcheck {
namespace {

struct NanPattern {
  bool negative;
  bool largest;  ///< All the bits of its fraction are set, and not only the lowest.
};

/// The nodes that read the bits of an argument, as it came or moved.
std::set<const Node*> bit_readers(const Graph& graph) {
  std::set<ValueId> given(graph.body.arguments.begin(), graph.body.arguments.end());
  std::set<const Node*> readers;
  for_each_node(graph.body, [&](const Node& node) {
    if (node.op() == nullptr || node.operands.size() != 1 || !given.contains(node.operands[0]))
      return;
    if (is_movement(*node.op())) given.insert(node.results[0]);
    const DType type = graph.types[node.operands[0]].dtype;
    if (std::holds_alternative<Reinterpret>(*node.op()) && is_float(type) &&
        float_format(type).has_infinity)
      readers.insert(&node);
  });
  return readers;
}

bool has_nan(const ProgramInterpreter::Shared& argument) {
  const BoundsView elements = *argument;
  for (Int i = 0; i < elements.size(); ++i) {
    if (elements[i].nan) return true;
  }
  return false;
}

std::vector<ProgramInterpreter::Shared> results_with(NanPattern pattern, const Graph& graph,
                                                     const Numerics& numerics,
                                                     const Arguments& arguments) {
  const std::set<const Node*> readers = bit_readers(graph);
  std::optional<ProgramInterpreter> run;
  run = arguments.start(graph, numerics, [&](const Node& node, StoredBounds& result) {
    if (!readers.contains(&node)) return;
    const BoundsView floats = *(*run)[node.operands[0]];
    const WideInt ones = max_integer(result.type().dtype);
    const WideInt fraction = (WideInt{1} << (float_format(floats.type.dtype).precision - 1)) - 1;
    const WideInt bits =
        (pattern.largest ? ones : ones - fraction + 1) - (pattern.negative ? ones + 1 : 0);
    for (Int i = 0; i < floats.size(); ++i) {
      if (!floats[i].has_numbers()) editable(result)[i] = Bound::exactly_integer(bits);
    }
  });
  run->finish();
  return run->read(graph.body.results);
}

}  // namespace

std::optional<Difference> differs_by_nan_bits(const Changes& changes, const Numerics& numerics,
                                              const Arguments& arguments) {
  const Graph& before = *changes.source.graph;
  const Graph& after = *changes.rewritten.graph;
  if (!(before.numerics.has_poison || after.numerics.has_poison) || !numerics.non_finite ||
      std::ranges::none_of(arguments.values, has_nan) ||
      (bit_readers(before).empty() && bit_readers(after).empty()))
    return std::nullopt;
  for (const NanPattern pattern :
       {NanPattern{false, true}, {false, false}, {true, true}, {true, false}}) {
    const auto expected = results_with(pattern, before, numerics, arguments);
    const auto actual = results_with(pattern, after, numerics, arguments);
    for (std::size_t k = 0; k < expected.size(); ++k) {
      const Agreement found = agreement(*expected[k], *actual[k], false);
      if (found.wrong == 0) continue;
      return Difference{
          .mismatch = mismatch_of(changes.outputs[k].name, *expected[k], *actual[k], found),
          .detail = fmt::format("where the NaN is {}, with {} of its fraction set",
                                pattern.negative ? "negative" : "positive",
                                pattern.largest ? "all the bits" : "only the lowest bit"),
          .non_finite = true};
    }
  }
  return std::nullopt;
}

}  // namespace tensorcheck
