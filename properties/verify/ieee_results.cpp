#include "properties/verify/ieee_results.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "properties/verify/agreement.h"
#include "properties/verify/nodes.h"

namespace tensorcheck {
namespace {

/// 1 or -1 for a bound that allows just one of the zeros; else 0.
int zero_sign(const Bound& x) {
  if (!x.definite() || x.low != 0 || std::signbit(x.low) != std::signbit(x.high)) return 0;
  return std::signbit(x.low) ? -1 : 1;
}

/// A result that `rewritten` allows and `source` does not.
std::optional<double> added_result(const Bound& source, const Bound& rewritten, DType type,
                                   std::uint8_t gained) {
  if (!source.finite() || !rewritten.finite()) return std::nullopt;
  if (zero_sign(source) != 0 && rewritten.definite() && zero_sign(rewritten) == 0)
    return (gained & may_ignore_zero_sign) != 0 ? std::optional(-source.low) : std::nullopt;
  for (const double end : {rewritten.low, rewritten.high}) {
    const double nearest = round_to(end, type);
    if (rewritten.contains(nearest) && !source.contains(nearest)) return nearest;
  }
  return std::nullopt;
}

std::string flag_list(std::uint8_t liberties) {
  constexpr std::array flags{"reassoc", "contract", "arcp", "afn", "nsz (or maxnumf, minnumf)"};
  std::vector<const char*> names;
  for (std::size_t bit = 0; bit < flags.size(); ++bit) {
    if ((liberties >> bit & 1) != 0) names.push_back(flags[bit]);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

/// Leaves out the liberties `of_any_sum` where a sum has them.
std::uint8_t liberties_but(const Graph& graph, ValueId result, std::uint8_t of_any_sum) {
  const std::vector<bool> behind = values_behind(graph, result);
  std::uint8_t liberties = 0;
  for_each_node(graph.body, [&](const Node& node) {
    if (node.op() != nullptr && behind[node.results[0]])
      liberties |= node.liberties & ~(summed_terms(graph, node) > 0 ? of_any_sum : 0);
  });
  return liberties;
}

}  // namespace

std::uint8_t liberties_behind(const Graph& graph, ValueId result) {
  return liberties_but(graph, result, 0);
}

void adopt_reassociation(Graph& rewritten, const Graph& source) {
  if (source.body.results.size() != rewritten.body.results.size()) return;
  // A step that another result shares is held to that one's rules.
  std::vector<bool> fixed(rewritten.types.size());
  bool any = false;
  for (std::size_t k = 0; k < source.body.results.size(); ++k) {
    if ((liberties_behind(source, source.body.results[k]) & may_reassociate) != 0) {
      any = true;
      continue;
    }
    const std::vector<bool> behind = values_behind(rewritten, rewritten.body.results[k]);
    for (std::size_t id = 0; id < fixed.size(); ++id) fixed[id] = fixed[id] || behind[id];
  }
  edit_nodes(rewritten.body, [&](Node& node) {
    if (any && node.ieee && !fixed[node.results[0]] && rounds(rewritten, node)) node.ieee = false;
  });
}

IeeeCheck::IeeeCheck(const Changes& changes) : changes_(&changes), gained_(changes.outputs.size()) {
  const Graph& source = *changes.source.graph;
  if (source.numerics.determinacy != Determinacy::rounding) return;
  for (std::size_t k = 0; k < gained_.size(); ++k) {
    const Output& output = changes.outputs[k];
    // A reduction has no order, also where the source's body was too odd to be taken for one.
    gained_[k] =
        liberties_but(*changes.rewritten.graph, output.rewritten, may_reassociate | may_contract) &
        ~liberties_behind(source, output.source);
  }
}

std::optional<Difference> IeeeCheck::judge(const Judgement& judgement) const {
  if (changes_->source.graph->numerics.determinacy == Determinacy::none) return std::nullopt;
  for (std::size_t k = 0; k < judgement.outputs.size(); ++k) {
    const auto& [before, after] = judgement.outputs[k];
    if (before == after || !is_float(before->type().dtype)) continue;
    const BoundsView source = *before;
    const BoundsView rewritten = *after;
    const std::string& name = changes_->outputs[k].name;
    Agreement found;
    for (Int i = 0; i < source.size(); ++i) {
      if (const int sign = zero_sign(source[i]); sign != 0 && zero_sign(rewritten[i]) == -sign)
        found.add_wrong(i, source.size());
    }
    if (found.wrong > 0)
      return Difference{mismatch_of(name, source, rewritten, found), "the sign of a zero differs"};
    for (Int i = 0; gained_[k] != 0 && i < source.size(); ++i) {
      const auto added = added_result(source[i], rewritten[i], source.type.dtype, gained_[k]);
      if (!added) continue;
      found.add_wrong(i, source.size());
      Mismatch mismatch = mismatch_of(name, source, rewritten, found);
      mismatch.actual = number_text(*added, source.type.dtype);
      return Difference{std::move(mismatch),
                        "the rewritten program allows that, by fast-math flags that the source "
                        "lacks: " +
                            flag_list(gained_[k])};
    }
  }
  return std::nullopt;
}

}  // namespace tensorcheck
