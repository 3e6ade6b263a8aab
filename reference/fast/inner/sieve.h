#pragma once

#include <optional>
#include <vector>

#include "reference/fast/inner/inner_graph.h"

namespace tensorcheck::fast {

/// What inner bounds leave open about the outputs of one call.
struct Residue {
  std::vector<OutputBox> doubtful;  ///< They do not overlap. All outside them is right.
  /// A few small boxes whose bounds are likely to refuse a zero.
  std::vector<OutputBox> probes;
};

/// Sifts outputs through the inner bounds of a graph.
class Sieve {
 public:
  /// With `together`, the errors of sums are judged together too.
  static bool takes(const Call& call, bool together);

  /// `shares` are the `independent_boxes`. With `keeps`, their inner bounds are computed once.
  Sieve(const Call& call, std::vector<OutputBox> shares, bool together, bool keeps);

  /// Nothing where all elements must be looked at, since they are judged together.
  std::optional<Residue> sift(const std::vector<Tensor>& outputs);

 private:
  Residue sift_share(Int share, const std::vector<Tensor>& outputs, bool probes);
  bool has_usual_errors(const OutputBox& sums, const Tensor& actual) const;

  Call call_;
  InnerGraph graph_;
  std::vector<OutputBox> shares_;
  bool judges_together_;
  std::vector<std::vector<InnerPiece>> kept_;  ///< For each share, or none.
};

}  // namespace tensorcheck::fast
