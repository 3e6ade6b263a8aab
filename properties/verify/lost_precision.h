#pragma once

// The bounds of a program that computes in a narrower type include those of its source, so they
// never contradict them. Their widths say little too, since a reordering may widen them without
// limit. So the graphs must show that something was narrowed, and an execution that it matters.

#include <vector>

#include "properties/verify/judge.h"

namespace tensorcheck {

class PrecisionCheck {
 public:
  /// `changes` must outlive it.
  PrecisionCheck(const Changes& changes, const Tolerance& tolerance);

  /// An execution that the rewritten program allows, and that is far from those of the source.
  std::optional<Difference> judge(const Arguments& arguments) const;

 private:
  /// An output behind which the rewrite added a step that is coarser than all that it removed.
  struct Narrowing {
    const Output* output;
    const Node* step;
  };

  const Changes* changes_;
  Numerics numerics_;
  std::vector<Narrowing> narrowings_;
};

/// The types that `rewritten` has more values or sums in than the source, and that are narrower
/// than one of the source's; the widest first.
std::vector<DType> likely_narrowings(const Graph& source, const Graph& rewritten);

/// Says which product of the rewritten graph leaves its precision to the implementation, where the
/// source's asked for that of its type; or "".
std::string dropped_precision_request(const Changes& changes);

/// Whether the bounds of `output` are wider once rewritten than any order of sums of `terms` terms
/// explains, for inputs near 1. This needs no narrower type, as in x -> (x + 1e6) - 1e6.
std::optional<Mismatch> far_wider(const Output& output, const OutputBounds& bounds, Int terms);

}  // namespace tensorcheck
