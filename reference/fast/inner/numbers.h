#pragma once

// Arrays of doubles, and the ways to move their elements.

#include <memory>
#include <span>
#include <vector>

#include "reference/fast/box.h"

namespace tensorcheck::fast {

/// The elements of a row-major tensor. They are written once, and copies then share them.
class Numbers {
 public:
  Numbers() = default;
  /// Still to be written.
  explicit Numbers(Shape shape);
  Numbers(Shape shape, double each);

  const Shape& shape() const { return shape_; }
  Int size() const { return size_; }
  const double* data() const { return elements_.get(); }
  double* data() { return elements_.get(); }
  std::span<const double> span() const { return {data(), static_cast<std::size_t>(size_)}; }
  double operator[](Int i) const { return data()[i]; }

  /// The same elements in a shape of as many.
  Numbers reshaped(Shape shape) const;
  /// Some that lie together, without a copy.
  Numbers stretch(Int first, Shape shape) const;

 private:
  Shape shape_;
  Int size_ = 0;
  std::shared_ptr<double> elements_;
};

/// The elements of `shape` in stretches, along which each of some tensors moves evenly.
struct Runs {
  /// Tensor t moves by `strides[t]` along the dimensions of `shape`.
  Runs(const Shape& shape, const std::vector<std::vector<Int>>& strides);

  Int count() const { return std::ssize(starts[0]); }

  Int length = 1;
  std::vector<Int> steps;                ///< For each tensor.
  std::vector<std::vector<Int>> starts;  ///< For each tensor, where each run begins.
};

enum class NonFinite {
  kept,  ///< But each NaN becomes the plain one.
  unpredictable,
};

/// A 64-bit integer is rounded.
Numbers numbers_in(const Tensor& tensor, const Box& box, NonFinite non_finite = NonFinite::kept);

/// The element at `index` is that of `x` at `first` plus the index times `strides`.
Numbers strided(const Numbers& x, const Shape& shape, const std::vector<Int>& strides,
                Int first = 0);
Numbers expanded(const Numbers& x, const Shape& shape);
Numbers cut(const Numbers& x, const Box& box);
Numbers transposed(const Numbers& x, const std::vector<Int>& permutation);
/// Position i along `axis` is position `sources[i]` of `x`, or `padding` where that is negative.
Numbers taken_along(const Numbers& x, Int axis, const std::vector<Int>& sources,
                    double padding = 0);
/// Writes `part` into `whole` from `start` on.
void place(const Numbers& part, const Index& start, Numbers& whole);

}  // namespace tensorcheck::fast
