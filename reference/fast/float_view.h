#pragma once

#include <span>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck::fast {

/// The elements of a tensor as floats, without a copy if it has that type. An f64, or an integer
/// past 2^24, is rounded.
class FloatView {
 public:
  /// `tensor` must outlive this.
  explicit FloatView(const Tensor& tensor);
  explicit FloatView(std::vector<float> numbers) : copy_(std::move(numbers)) {}

  std::span<const float> numbers() const { return copy_.empty() ? borrowed_ : copy_; }
  /// A copy that may be changed, and that `numbers` shows from then on.
  std::span<float> own();

 private:
  std::span<const float> borrowed_;
  std::vector<float> copy_;
};

}  // namespace tensorcheck::fast
