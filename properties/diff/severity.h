#pragma once

// Where both sides fail, is one of them much worse?

#include <array>
#include <optional>
#include <string>

#include "properties/diff/sides.h"
#include "reference/bounds/bound.h"

namespace tensorcheck::diff {

/// How `verdict` is graver than the `other` side's, if it is. A wrong result is the least grave,
/// then an error that is reported, then a crash, a hang or a stray access.
std::optional<std::string> graver_verdict(Verdict verdict, Verdict other);

/// Weighs the wrong elements that the sides give for the same inputs.
///
/// An error counts as a share of the right value. Two faults of one size scatter differently over
/// the elements, so no single element decides that errors have grown; and garbage is garbage
/// whatever its size, so errors are capped. The factors are criteria, and no bounds.
class ErrorScale {
 public:
  /// Takes in one result. Both sides' tensors have the type of `expected`.
  void add(const std::string& name, const BoundTensor& expected, const Pair<const Tensor&>& actual);

  /// How `side` is much worse than the other side, if it is. It is so when
  /// - for some size, it has `many` times as many errors of that size as the other side has of a
  ///   size that is `far` smaller, or larger; or
  /// - it has `many` times as many gross errors where the other side's is `far` smaller, as the
  ///   other side has the other way round.
  std::optional<std::string> much_worse(Side side) const;

 private:
  /// Errors are counted by their binary exponent. So `far` is 16, the four bits that the trend of
  /// accuracy takes for a great loss too.
  static constexpr int far = 4;
  static constexpr Int many = 4;
  static constexpr int gross = -2;
  static constexpr int largest = 2;
  static constexpr int smallest = -64;
  using Histogram = std::array<Int, largest - smallest + 1>;

  struct Errors {
    Histogram wrong{};
    Histogram far_out{};  ///< Those that are `far` beyond what rounding allows.
    Int newly_gross = 0;
    int widest_gap = 0;  ///< To the other side's error, which is at `example`.
    std::string example;
  };

  static int exponent_of(double share);

  Pair<Errors> errors_;
};

}  // namespace tensorcheck::diff
