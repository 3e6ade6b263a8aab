#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "reference/tensor/dtype.h"
#include "reference/tensor/shape.h"

namespace tensorcheck {

struct TensorType {
  DType dtype = DType::f32;
  Shape shape;
  bool operator==(const TensorType&) const = default;
};

/// "2x3xf32".
std::string to_string(const TensorType& type);

/// Dense row-major elements in their native representation. Elements are addressed by flat index.
class Tensor {
 public:
  Tensor() : Tensor(TensorType{DType::f32, {0}}) {}
  /// All zeros. Throws LimitError when too large.
  explicit Tensor(TensorType type);
  /// `values`, each rounded to the type. Throws ShapeError unless the count fits.
  Tensor(TensorType type, const std::vector<double>& values);
  /// Passes over memory once: `produce` sets all of `part`, which has one dimension and stays in
  /// the cache, to the elements from `first` on. The parts come in order.
  static Tensor from_parts(TensorType type,
                           const std::function<void(Int first, Tensor& part)>& produce);

  const TensorType& type() const { return type_; }
  DType dtype() const { return type_.dtype; }
  const Shape& shape() const { return type_.shape; }
  Int size() const { return size_; }

  /// Exact, but for 64-bit integers past 2^53.
  double at(Int i) const;
  /// For bool and integer types.
  WideInt integer_at(Int i) const;
  /// Rounds as `round_to` does.
  void set(Int i, double value);
  /// For bool and integer types; wraps.
  void set_integer(Int i, WideInt value);

  std::vector<double> values() const;
  /// The shortest text that reads back as element `i`.
  std::string text_at(Int i) const;

  std::span<std::byte> bytes() { return bytes_; }
  std::span<const std::byte> bytes() const { return bytes_; }

  /// Bitwise.
  bool operator==(const Tensor& other) const;

 private:
  TensorType type_;
  Int size_;
  std::vector<std::byte> bytes_;
};

/// Whether all elements have the same bits. There must be one.
bool is_splat(const Tensor& tensor);

/// The shortest text that reads back as `value` in `type`.
std::string number_text(double value, DType type = DType::f64);

}  // namespace tensorcheck
