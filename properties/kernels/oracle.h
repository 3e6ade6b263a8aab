#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "properties/kernels/kernel_case.h"
#include "reference/bounds/bound.h"
#include "reference/fast/magnitude_range.h"
#include "reports/result.h"

namespace tensorcheck {

namespace fast {
class Expectation;
}

/// The inputs of a case. The factors of a product are scanned for its oracle as they are drawn,
/// which spares a pass over memory.
struct DrawnInputs {
  explicit DrawnInputs(const KernelCase& test);

  std::vector<Tensor> tensors;  ///< As `KernelCase::inputs` gives them.
  std::vector<fast::MagnitudeScanner> scanners;
};

/// How a result differs from what is allowed.
struct Objection {
  enum class Kind { element, errors_together, total };

  std::optional<Mismatch> mismatch;
  std::string detail;
  Kind kind = Kind::element;
};

/// Judges the outputs of one case, for any number of implementations. It computes what it needs
/// when it is asked, so one thread at a time may use it. Outputs follow `Problem::arguments()`.
///
/// A large case is judged by the short cuts of reference/fast, but only the naive kernels
/// call an element wrong.
class Oracle {
 public:
  /// `inputs` must outlive this, and so must their `scanners`, if given.
  Oracle(const KernelCase& test, const std::vector<Tensor>& inputs, const Numerics& numerics,
         std::span<const fast::MagnitudeScanner> scanners = {});
  Oracle(const KernelCase& test, std::vector<Tensor>&& inputs, const Numerics& numerics) = delete;
  Oracle(const Oracle&) = delete;
  Oracle& operator=(const Oracle&) = delete;
  ~Oracle();

  const Numerics& numerics() const { return numerics_; }
  /// False when the bounds would accept anything.
  bool informative() const;
  std::optional<Objection> judge(const std::vector<Tensor>& outputs) const;
  /// For each of several results in one pass: of the elements whose bound is finite and not exact.
  std::vector<ErrorDistribution> errors(
      const std::vector<const std::vector<Tensor>*>& results) const;
  /// All bounds at once, which takes 40 bytes for each element.
  std::vector<BoundTensor> expected() const;

 private:
  bool naive_kernels_agree(const Objection& objection, const std::vector<Tensor>& outputs) const;

  Problem problem_;
  const std::vector<Tensor>& inputs_;
  Numerics numerics_;
  bool sign_symmetric_;
  mutable std::unique_ptr<fast::Expectation> expectation_;
  mutable std::optional<bool> informative_;
};

}  // namespace tensorcheck
