#pragma once

// Plain f32 kernels, as a person would first write them. They share no arithmetic with the
// reference. Each `call.has(...)` is the place where one fault of faults.h departs from them.

#include <cmath>
#include <limits>
#include <span>

#include "optimized/backend.h"
#include "tests/mutants/kernels/variant.h"

namespace tensorcheck::mutants {

inline constexpr float infinite = std::numeric_limits<float>::infinity();
inline constexpr Int vector_width = 8;

using Floats = std::vector<float>;

/// Dense and row-major.
struct Array {
  explicit Array(Shape sizes) : shape(std::move(sizes)), data(element_count(shape)) {}

  Int size() const { return std::ssize(data); }
  /// The elements from dimension `d` on.
  Int size_from(Int d) const { return element_count(dims(shape, d, rank(shape))); }
  float& operator[](Int i) { return data[i]; }
  float operator[](Int i) const { return data[i]; }

  Shape shape;
  Floats data;
};
using Arrays = std::vector<Array>;

struct Call : Variant {
  const Primitive& problem;
  Int threads;

  DType source_type() const { return problem.operands[0].dtype; }
  float multiply_add(float a, float b, float c) const {
    return fma ? std::fma(a, b, c) : a * b + c;
  }
};

// memory.cpp
Array load(const Call& call, const Buffer& buffer);
void store(const Call& call, const Array& array, const Buffer& buffer);
/// `value` in the stored type.
double narrowed(const Call& call, float value, DType type);
/// To the nearest number with so many significant bits.
float with_precision(float value, int bits);

// state.cpp
/// Where the kernel reads an operand.
Buffer as_addressed(const Call& call, Int operand, std::span<const Buffer> buffers);
/// What it then works on, where it has a cache.
Array as_cached(const Call& call, Int operand, const Buffer& buffer, Array loaded);
void leave_modes(const Call& call);

// sums.cpp
float sum(const Call& call, std::span<const float> terms);
float dot(const Call& call, std::span<const float> a, std::span<const float> b);
/// As `dot`, in the accumulator of the problem's operand types.
float accumulated(const Call& call, std::span<const float> a, std::span<const float> b);

// functions.cpp
float maximum(float a, float b);
float minimum(float a, float b);
float value_of(const Call& call, const Unary& op, float x);
float value_of(const Call& call, BinaryFunction function, float a, float b);
float slope_of(const Call& call, const Unary& op, float point);

// The operators, without bias, scales and post-ops. `out` comes with its shapes, and zero.
void run(const Call& call, const Conv& op, const Arrays& in, Arrays& out);
void run(const Call& call, const MatMul& op, const Arrays& in, Arrays& out);
void run(const Call& call, const InnerProduct& op, const Arrays& in, Arrays& out);
void run(const Call& call, const Pool& op, const Arrays& in, Arrays& out);
void run(const Call& call, const Resample& op, const Arrays& in, Arrays& out);
void run(const Call& call, const Softmax& op, const Arrays& in, Arrays& out);
void run(const Call& call, const Normalization& op, const Arrays& in, Arrays& out);
void run(const Call& call, const LocalResponse& op, const Arrays& in, Arrays& out);
void run(const Call& call, const Shuffle& op, const Arrays& in, Arrays& out);
void run(const Call& call, const Reduce& op, const Arrays& in, Arrays& out);
void run(const Call& call, const Unary& op, const Arrays& in, Arrays& out);
void run(const Call& call, const Binary& op, const Arrays& in, Arrays& out);
void run(const Call& call, const Select& op, const Arrays& in, Arrays& out);
void run(const Call& call, const Cast& op, const Arrays& in, Arrays& out);
void run(const Call& call, const WeightedSum& op, const Arrays& in, Arrays& out);
void run(const Call& call, const Concat& op, const Arrays& in, Arrays& out);

// An inner product is a convolution whose kernel is the whole plane, so these serve both.
void data_gradient(const Call& call, const Array& dy, const Array& w, Array& dx);
void weights_gradient(const Call& call, const Array& dy, const Array& x, Array& dw);

// The other gradients. `in` has dy and then what else is read, and `out` starts as for `run`.
void run_backward(const Call& call, const Pool& op, const Arrays& in, Arrays& out);
void run_backward(const Call& call, const Resample& op, const Arrays& in, Arrays& out);
void run_backward(const Call& call, const Softmax& op, const Arrays& in, Arrays& out);
void run_backward(const Call& call, const Normalization& op, const Arrays& in, Arrays& out);
void run_backward(const Call& call, const LocalResponse& op, const Arrays& in, Arrays& out);
void run_backward(const Call& call, const Shuffle& op, const Arrays& in, Arrays& out);
void run_backward(const Call& call, const Binary& op, const Arrays& in, Arrays& out);

// reductions.cpp
using Members = std::vector<std::vector<Int>>;
/// The elements of `shape` that each element of `kept` is broadcast to.
Members slices_of(const Shape& shape, const Shape& kept);
Members populations_of(const Call& call, const Normalization& op, const Array& x);
Floats picked(const Array& x, const std::vector<Int>& places);

/// The whole call, from the buffers to the buffers.
void execute(const Call& call, std::span<const Buffer> buffers);

}  // namespace tensorcheck::mutants
