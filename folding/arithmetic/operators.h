#pragma once

#include <vector>

#include "folding/parameters.h"
#include "reference/operators/operator.h"

// What folding/arithmetic/evaluate.h does for each neutral operator.

namespace tensorcheck {

/// Thrown to leave an operator unfolded.
struct Declined {};

inline void need(bool condition) {
  if (!condition) throw Declined{};
}

/// Bounds the time for one fold to a few seconds, loops included. The unit is one multiplication
/// inside a matrix product, and the other weights are rough multiples of it.
class Budget {
 public:
  void spend(double work) {
    left_ -= work;
    need(left_ >= 0);
  }
  void spend_on_elements(double count) { spend(16 * count); }
  void spend_on_node() { spend(1 << 14); }

 private:
  double left_ = 0x1p33;
};

using Inputs = std::vector<const Tensor*>;

// Each fills in `y`, which has the shape that the operator's rule gives and at least one element,
// or throws Declined.

// In elementwise.cpp.
void fold(const Unary& op, const Inputs& in, Tensor& y);
void fold(const Binary& op, const Inputs& in, Tensor& y);
void fold(const Remainder& op, const Inputs& in, Tensor& y);
void fold(const Cast& op, const Inputs& in, Tensor& y);

// In fixed_point.cpp.
void fold(const ShiftedProduct& op, const Inputs& in, Tensor& y);
void fold(const Rescale& op, const Inputs& in, Tensor& y);
void fold(const Table& op, const Inputs& in, Tensor& y);
/// TOSA's apply_scale_32.
Int scale_32(WideInt value, Int multiplier, Int shift, bool double_round);

// In movement.cpp.
void fold(const Reshape& op, const Inputs& in, Tensor& y);
void fold(const Transpose& op, const Inputs& in, Tensor& y);
void fold(const Reverse& op, const Inputs& in, Tensor& y);
void fold(const Slice& op, const Inputs& in, Tensor& y);
void fold(const Tile& op, const Inputs& in, Tensor& y);
void fold(const Pad& op, const Inputs& in, Tensor& y);
void fold(const Concat& op, const Inputs& in, Tensor& y);
void fold(const Select& op, const Inputs& in, Tensor& y);
void fold(const Gather& op, const Inputs& in, Tensor& y);
void fold(const Scatter& op, const Inputs& in, Tensor& y);

// In products.cpp.
void fold(const Conv& op, const Inputs& in, Tensor& y, Budget& budget);
void fold(const MatMul& op, const Inputs& in, Tensor& y, Budget& budget);
void fold(const InnerProduct& op, const Inputs& in, Tensor& y, Budget& budget);
void fold(const Fourier& op, const Inputs& in, Tensor& real, Tensor& imaginary, Budget& budget);

// In reductions.cpp.
void fold(const Reduce& op, const Inputs& in, Tensor& y, Budget& budget);
void fold(const ArgMax& op, const Inputs& in, Tensor& y, Budget& budget);
void fold(const Pool& op, const Inputs& in, Tensor& y, Budget& budget);
void fold(const FixedPointAverage& op, const Inputs& in, Tensor& y, Budget& budget);
void fold(const Resize& op, const Inputs& in, Tensor& y);
void fold(const Normalization& op, const Inputs& in, Tensor& y);
void fold(const Softmax& op, const Inputs& in, Tensor& y);

// In numbers.cpp.
/// Declines a value that overflows the tensor's type.
void store_integer(Tensor& tensor, Int i, WideInt value);
/// Stores a number that the tensor's type holds, or a float to be rounded.
void store_number(Tensor& tensor, Int i, Number value);
WideInt saturate(WideInt value, DType type);
/// Declines a product that a WideInt does not hold.
WideInt exact_product(WideInt a, WideInt b);
/// Of the two zeros, the positive one is the larger.
Number larger(Number a, Number b, NanMode nan_mode);
Number smaller(Number a, Number b, NanMode nan_mode);

/// The sizes after the batch and the channels.
inline Shape plane_of(const Tensor& tensor) {
  return dims(tensor.shape(), 2, rank(tensor.shape()));
}

}  // namespace tensorcheck
