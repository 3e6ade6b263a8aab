#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reference/fast/parts.h"
#include "reports/result.h"

namespace tensorcheck {

/// The elements of one output that a test refuses, gathered from pieces in any order.
class Refusals {
 public:
  explicit Refusals(const Tensor& actual) : actual_(&actual) {}

  /// `usual_error` is given by the test of the errors taken together.
  void add(Int offset, const Bound& bound, std::optional<double> usual_error = std::nullopt);
  Int count() const { return count_; }
  bool has(Int offset) const { return count_ > 0 && refused_[offset]; }
  /// About the first of them. There must be one.
  Mismatch mismatch(const std::string& name) const;

 private:
  const Tensor* actual_;
  Int count_ = 0;
  std::vector<bool> refused_;
  Int first_ = 0;
  Bound first_bound_;
  std::optional<double> first_usual_error_;
};

/// The judgement of one output, which must outlive this.
struct Tally {
  explicit Tally(const Tensor& output) : actual(&output), wrong(output), unusual(output) {}

  void add(const fast::Piece& piece, bool together);

  const Tensor* actual;
  Refusals wrong;
  Refusals unusual;  ///< Of those that are judged together.
  Int judged_together = 0;
};

}  // namespace tensorcheck
