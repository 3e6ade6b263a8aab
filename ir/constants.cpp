#include "ir/constants.h"

#include <mlir/IR/TypeUtilities.h>

#include <algorithm>

#include "reference/operators/words.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

Tensor constant_tensor(mlir::Attribute elements, DType dtype) {
  if (const auto integer = mlir::dyn_cast<mlir::IntegerAttr>(elements)) {
    Tensor scalar(TensorType{dtype, {}});
    scalar.set_integer(0, integer.getValue().getSExtValue());
    return scalar;
  }
  if (const auto real = mlir::dyn_cast<mlir::FloatAttr>(elements)) {
    return Tensor({dtype, {}}, {real.getValueAsDouble()});
  }
  const auto dense = mlir::dyn_cast<mlir::DenseIntElementsAttr>(elements);
  if (dense && narrow_bits_of(dense.getType()) > 0) {
    Tensor tensor(
        TensorType{word_type(narrow_bits_of(dense.getType())), dense.getType().getShape().vec()});
    Int i = 0;
    for (const llvm::APInt& bits : dense) tensor.set_integer(i++, bits.getSExtValue());
    return tensor;
  }
  if (const auto small = mlir::dyn_cast<mlir::DenseFPElementsAttr>(elements);
      small && small_float_of(small.getType())) {
    Tensor tensor(TensorType{dtype, small.getType().getShape().vec()});
    Int i = 0;
    for (const llvm::APFloat& number : small) tensor.set(i++, number.convertToDouble());
    return tensor;
  }
  if (mlir::isa<mlir::SparseElementsAttr>(elements)) throw Unsupported("its elements are sparse");
  Tensor tensor = to_tensor(elements);
  if (tensor.dtype() == dtype || is_float(dtype) || is_float(tensor.dtype()) ||
      bit_width(tensor.dtype()) != bit_width(dtype)) {
    return tensor;
  }
  // An unsigned quantized constant is written as signless.
  Tensor retyped(TensorType{dtype, tensor.shape()});
  std::ranges::copy(tensor.bytes(), retyped.bytes().begin());
  return retyped;
}

}  // namespace

int narrow_bits_of(mlir::Type type) {
  const mlir::Type element = mlir::getElementTypeOrSelf(type);
  if (!element.isSignlessInteger() || find_dtype(element)) return 0;
  const unsigned bits = element.getIntOrFloatBitWidth();
  return bits < 64 ? static_cast<int>(bits) : 0;
}

std::optional<DType> small_float_of(mlir::Type type) {
  const mlir::Type element = mlir::getElementTypeOrSelf(type);
  if (mlir::isa<mlir::Float8E4M3FNType>(element)) return DType::f8_e4m3;
  return mlir::isa<mlir::Float8E5M2Type>(element) ? std::optional(DType::f8_e5m2) : std::nullopt;
}

bool has_4_bits(mlir::Type type) {
  const auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
  return shaped && shaped.getElementType().isSignlessInteger(4);
}

void check_constant_size(const Shape& shape) {
  const Int most = program_element_limit();
  if (element_count(shape) > most)
    throw LimitError("a constant is " + past_limit(Limit::elements, most));
}

Tensor decode_constant(mlir::Attribute elements, DType dtype) {
  // A few characters can spell a huge constant, so its size is checked before it takes memory.
  if (const auto shaped = mlir::dyn_cast<mlir::ElementsAttr>(elements))
    check_constant_size(shaped.getShapedType().getShape().vec());
  return constant_tensor(elements, dtype);
}

}  // namespace tensorcheck
