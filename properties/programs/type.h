#pragma once

// The types and the numbers of drawn programs.

#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/tensor/tensor.h"

namespace tensorcheck::programs {

/// Holds every float and every integer of up to 64 bits exactly.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);
using Numbers = std::vector<Number>;
using List = std::vector<Int>;

constexpr bool has_bit(Int mask, Int bit) { return ((mask >> bit) & 1) != 0; }

template <class Enum>
class SetOf {
 public:
  constexpr SetOf() = default;
  constexpr SetOf(std::initializer_list<Enum> members) {
    for (const Enum member : members) bits_ |= 1 << static_cast<int>(member);
  }
  constexpr bool has(Enum member) const { return has_bit(bits_, static_cast<int>(member)); }
  constexpr SetOf operator|(SetOf other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  Int bits_ = 0;
};

enum class Container { tensor, vector, scalar };
using Containers = SetOf<Container>;
using Types = SetOf<DType>;

/// A stored integer q stands for scale * (q - zero_point).
struct Quantization {
  std::vector<double> scales;  ///< Repeated along `axis` as often as needed.
  Int zero_point = 0;
  std::optional<Int> axis;
  std::string_view range;  ///< Such as "<-127:127>", if it is not that of the storage.

  bool operator==(const Quantization&) const = default;
};

/// The type of a value, with the sizes that it was drawn for.
struct Type {
  /// For an integer of an odd width the next wider one, and for `index` s64.
  DType dtype = DType::f32;
  Shape shape;  ///< Empty for a scalar.
  Container container = Container::tensor;
  int odd_width = 0;  ///< Of an integer that does not fill `dtype`.
  bool is_index = false;
  std::optional<Quantization> quantized;

  int width() const { return odd_width != 0 ? odd_width : bit_width(dtype); }
  /// The scalar type of its elements.
  Type element() const { return {dtype, {}, Container::scalar, odd_width, is_index, quantized}; }
  /// The same container and shape, with the elements of `other`.
  Type with_element(const Type& other) const;
  Type with_shape(Shape other) const;
  bool operator==(const Type&) const = default;
};

// These are scalar types.
/// For 1 to 64 bits. One bit is a truth value, 0 or 1, and all others are signed.
Type integer_type(int bits);
Type index_type();

Number lowest_value(const Type& type);
Number highest_value(const Type& type);
/// The nearest element of `type`. Integers saturate.
Number fitted(Number value, const Type& type);

/// The element type as MLIR spells it: "i1", "i5", "ui8", "index", "f32".
std::string element_name(const Type& type);
/// "tensor<2x?xf32>", "vector<4xi8>" or "i32", for a mask of dynamic dimensions.
std::string type_text(const Type& type, Int dynamic = 0);
/// A literal of MLIR, without its type.
std::string element_text(Number value, const Type& type);
/// An attribute with its type: "dense<[1, 2]> : tensor<2xi8>", "3 : i32" or "true". The values are
/// repeated as often as needed.
std::string constant_text(const Type& type, const Numbers& values);

}  // namespace tensorcheck::programs
