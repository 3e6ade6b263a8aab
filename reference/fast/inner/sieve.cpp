#include "reference/fast/inner/sieve.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>
#include <utility>

#include "reference/fast/inner/loops.h"
#include "reference/fast/operator_part.h"
#include "reference/fast/steps.h"
#include "reference/fast/together.h"
#include "support/spare_cores.h"

namespace tensorcheck::fast {
namespace {

/// At 16 bytes each.
constexpr Int most_kept_ends = 1 << 23;
constexpr Int most_probes = 16;

/// Whether the naive kernels say what went into the sums of `argument`.
bool shows_sums(const Call& call, Int argument) {
  if (!call.graph.arguments[argument].written) return false;
  const Chain chain = call.graph.chain_to(argument);
  const auto* reduce = kernel_if<Reduce>(*chain.head->op());
  return reduce != nullptr && reduce->kind == ReduceKind::sum && keeps_errors_of_sums(chain) &&
         call.graph.arguments[argument].type.dtype == DType::f32 &&
         FusedArithmetic(call.graph, call.numerics)
             .has_only_own_errors(call.graph.stored_in(argument));
}

/// The one whose ends lie furthest from zero, for their distance from each other.
std::optional<Index> most_telling(const InnerPiece& piece) {
  std::optional<Int> best;
  double least_blur = 1;
  for (Int i = 0; i < piece.ends.size() && least_blur > 0x1p-16; ++i) {
    const Ends ends = piece.ends.view()[i];
    const double blur = std::abs(ends.high - ends.low) / least_size(ends);
    if (!(blur < least_blur)) continue;
    least_blur = blur;
    best = i;
  }
  return best ? std::optional(piece.output.box.index_of(*best)) : std::nullopt;
}

}  // namespace

bool Sieve::takes(const Call& call, bool together) {
  const KernelGraph& graph = call.graph;
  if (!InnerGraph::takes(graph)) return false;
  // Else a probe would be all that the naive kernels do.
  const Shape& shape = graph.arguments[graph.main_output()].type.shape;
  if (box_around(graph, graph.main_output(), Index(shape.size())).box.size == shape) return false;
  for (Int i = 0; together && i < std::ssize(graph.arguments); ++i) {
    // Only the errors of a plain sum of a buffer are followed.
    if (shows_sums(call, i) && (graph.body.nodes.size() > 1 || graph.body.results.size() > 1))
      return false;
  }
  return true;
}

Sieve::Sieve(const Call& call, std::vector<OutputBox> shares, bool together, bool keeps)
    : call_(call),
      graph_(call),
      shares_(std::move(shares)),
      judges_together_(together && shows_sums(call, call.graph.main_output())),
      kept_(keeps && call.graph.output_elements() <= most_kept_ends ? shares_.size() : 0) {}

std::optional<Residue> Sieve::sift(const std::vector<Tensor>& outputs) {
  const Int count = std::ssize(shares_);
  std::vector<Residue> of_shares(count);
  share_work(count, [&](Int i) {
    of_shares[i] = sift_share(i, outputs, i % (1 + count / most_probes) == 0);
  });
  Residue all;
  for (Residue& own : of_shares) {
    std::ranges::move(own.doubtful, std::back_inserter(all.doubtful));
    std::ranges::move(own.probes, std::back_inserter(all.probes));
  }
  if (judges_together_ && !all.doubtful.empty()) return std::nullopt;
  return all;
}

Residue Sieve::sift_share(Int share, const std::vector<Tensor>& outputs, bool probes) {
  const OutputBox& wanted = shares_[share];
  std::vector<InnerPiece> computed;
  std::vector<InnerPiece>& pieces = kept_.empty() ? computed : kept_[share];
  try {
    if (pieces.empty()) pieces = graph_.evaluate(wanted);
  } catch (const LimitError&) {
    return {{wanted}};  // The naive kernels may need less memory.
  }
  if (judges_together_ && !has_usual_errors(wanted, outputs[wanted.argument])) return {{wanted}};

  std::vector<Int> elements = doubtful_elements(pieces[0], outputs[wanted.argument]);
  for (const InnerPiece& follower : pieces | std::views::drop(1)) {
    const auto& [argument, box] = follower.output;
    for (const Int position : doubtful_elements(follower, outputs[argument])) {
      const Box around = box_around(call_.graph, argument, box.index_of(position)).box;
      elements.push_back(flat_index(wanted.box.size, relative_to(around, wanted.box).start));
    }
  }
  Residue residue;
  if (!elements.empty()) residue.doubtful = cheapest_cover(call_.graph, wanted, elements);
  if (const std::optional<Index> index = probes ? most_telling(pieces[0]) : std::nullopt)
    residue.probes.push_back(box_around(call_.graph, wanted.argument, *index));
  return residue;
}

bool Sieve::has_usual_errors(const OutputBox& sums, const Tensor& actual) const {
  const KernelGraph& graph = call_.graph;
  const Node& node = graph.main_node();
  const Numbers terms = numbers_in(call_.inputs[*graph.loaded_from(node.operands[0])],
                                   part_of(graph, node, sums.box).operands[0]);
  const Numbers values = folded<Plus>(terms, sums.box.size);
  const Numbers squares = folded<Plus>(terms.shape(), sums.box.size,
                                       [x = terms.data()](Int i, Int) { return x[i] * x[i]; });
  const Numbers outputs = numbers_in(actual, sums.box);
  for (Int i = 0; i < outputs.size(); ++i) {
    const double usual =
        usual_error({.terms = terms.size() / outputs.size(), .squares = squares[i]});
    if (!(std::abs(outputs[i] - values[i]) <= usable_share * usual)) return false;
  }
  return true;
}

}  // namespace tensorcheck::fast
