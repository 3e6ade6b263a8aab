#pragma once

#include <optional>
#include <string>
#include <vector>

#include "properties/kernels/kernel_case.h"
#include "reference/bounds/bound.h"
#include "reports/result.h"

namespace tensorcheck {

/// How a result differs from what is allowed.
struct Objection {
  std::optional<Mismatch> mismatch;
  std::string detail;
};

/// Judges the outputs of one case, for any number of implementations.
class Oracle {
 public:
  Oracle(const KernelCase& test, const std::vector<Tensor>& inputs, const Numerics& numerics);

  /// False when the bounds would accept anything.
  bool informative() const;
  /// `outputs` follows `Problem::arguments()`.
  std::optional<Objection> judge(const std::vector<Tensor>& outputs) const;

  /// Of the elements whose bound is finite and not exact.
  ErrorDistribution errors(const std::vector<Tensor>& outputs) const;

  const std::vector<BoundTensor>& expected() const { return expected_; }

 private:
  std::vector<Argument> arguments_;
  std::vector<BoundTensor> expected_;
  bool sign_symmetric_;
};

}  // namespace tensorcheck
