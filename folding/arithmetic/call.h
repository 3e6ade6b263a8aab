#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "folding/parameters.h"

// The folder's own arithmetic, after the pseudocode of TOSA 1.0.1. It shares no kernel with the
// reference, which judges it. Floats are computed in f64 and rounded once.

namespace tensorcheck {

/// Thrown to leave an operator unfolded: its result is unpredictable, it is too much work, or its
/// operands do not fit.
struct Declined {};

inline void need(bool condition) {
  if (!condition) throw Declined{};
}

template <class T>
T known(std::optional<T> value) {
  need(value.has_value());
  return *std::move(value);
}

/// Bounds the time for one fold to a few seconds, loops included. The unit is one multiplication
/// inside a matrix product, and the other weights are rough multiples of it.
class Budget {
 public:
  void spend(double work) {
    left_ -= work;
    need(left_ >= 0);
  }
  void spend_on_elements(double count) { spend(32 * count); }
  void spend_on_operator() { spend(1 << 16); }

 private:
  double left_ = 0x1p33;
};

/// One operator on known operands.
struct Call {
  mlir::Operation* op;
  std::vector<Tensor> inputs;
  /// Of the declared types, and zero until the operator is evaluated.
  std::vector<Tensor> results;
  Budget& budget;

  Tensor& result() { return results[0]; }
  std::vector<Int> list(ListParameter parameter, Int length) const {
    return known(list_of(op, parameter, length));
  }
  bool flag(std::string_view name) const { return bool_attribute(op, name).value_or(false); }
  /// The attribute `axis`, which lies within the first input's rank.
  Int axis() const;
  /// A zero point, which is 0 for floats.
  Int zero_point(std::string_view name, unsigned operand) const;
};

/// Fills in the results. Throws Declined.
void evaluate(Call& call);

struct Evaluator {
  /// Without "tosa.", with spaces between them.
  std::string_view operators;
  void (*evaluate)(Call&);
};

/// Each result element of these depends on the operands' elements at its own index alone.
std::span<const Evaluator> elementwise_evaluators();
std::span<const Evaluator> movement_evaluators();
std::span<const Evaluator> reduction_evaluators();
std::span<const Evaluator> product_evaluators();
std::span<const Evaluator> scaling_evaluators();
std::span<const Evaluator> all_evaluators();
std::string operator_names(std::span<const Evaluator> evaluators);

bool is_splat(const Tensor& tensor);
/// Declines a value that overflows the tensor's type.
void store_integer(Tensor& tensor, Int i, WideInt value);
/// Stores a number that the tensor's type holds, or a float to be rounded.
void store_number(Tensor& tensor, Int i, Number value);
WideInt saturate(WideInt value, DType type);
/// The larger or smaller of two numbers, with TOSA's rules for NaN.
Number larger(Number a, Number b, bool ignore_nan);
Number smaller(Number a, Number b, bool ignore_nan);
/// The specification's apply_scale_32.
Int scale_32(WideInt value, Int multiplier, Int shift, bool double_round);

}  // namespace tensorcheck
