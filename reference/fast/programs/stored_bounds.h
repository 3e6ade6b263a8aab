#pragma once

#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "reference/fast/programs/packed_bounds.h"
#include "reference/operators/operator.h"
#include "reference/tensor/numerics.h"

namespace tensorcheck {

/// The bounds of a value of a program, as the kernel that computed them left them.
class StoredBounds {
 public:
  explicit StoredBounds(BoundTensor tensor) : form_(std::move(tensor)) {}
  explicit StoredBounds(fast::PackedBounds bounds) : form_(std::move(bounds)) {}

  const TensorType& type() const { return plain() != nullptr ? plain()->type : packed()->type; }
  // One of these is null.
  const BoundTensor* plain() const { return std::get_if<BoundTensor>(&form_); }
  const fast::PackedBounds* packed() const { return std::get_if<fast::PackedBounds>(&form_); }

  friend BoundTensor unpacked(const StoredBounds& bounds);
  /// Leaves it unpacked.
  friend BoundTensor& editable(StoredBounds& bounds);
  friend bool has_unpredictable(const StoredBounds& bounds);

 private:
  std::variant<BoundTensor, fast::PackedBounds> form_;
};

/// Whether they have the same type, and the same bits in each element.
bool identical(const StoredBounds& a, const StoredBounds& b);

/// Reads the elements of either form. What it is made from must outlive it.
class BoundsView {
 public:
  BoundsView(const BoundTensor& tensor) : type(tensor.type), plain_(&tensor) {}
  BoundsView(const StoredBounds& bounds);

  const Shape& shape() const { return type.shape; }
  Int size() const { return size_; }
  Bound operator[](Int i) const {
    if (plain_ != nullptr) return (*plain_)[i];
    Bound element = elements_[i];
    if (holds_truths_) element.integer = element.value != 0 ? 1 : 0;
    return element;
  }
  /// Null unless they are floats that vector code can read.
  const fast::Stretch* stretch() const { return planes_ && !holds_truths_ ? &elements_ : nullptr; }
  /// As `BoundTensor::values`.
  Tensor values() const;

  const TensorType& type;

 private:
  const BoundTensor* plain_;
  Int size_ = element_count(type.shape);
  bool holds_truths_ = type.dtype == DType::boolean;
  std::shared_ptr<const fast::Planes> planes_;
  fast::Stretch elements_;
};

enum class Kernels {
  naive,
  /// Those of vector_kernels.h, for the operators and sizes that suit them.
  vectorized,
};

/// What a program promises, and what computes its bounds.
struct BoundSemantics {
  Numerics numerics;
  Kernels kernels = Kernels::naive;
};

/// Exactly the elements of `tensor`.
StoredBounds stored(const BoundSemantics& semantics, const Tensor& tensor);

/// As the `evaluate` of reference/kernels/graph_kernels.h.
std::vector<StoredBounds> evaluate(const Operator& op,
                                   const std::vector<const StoredBounds*>& operands,
                                   DType result_type, const BoundSemantics& semantics,
                                   std::optional<DType> accumulator = std::nullopt);

}  // namespace tensorcheck
