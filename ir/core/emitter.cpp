#include "ir/core/emitter.h"

#include <mlir/IR/TypeUtilities.h>

#include <algorithm>

#include "ir/constants.h"
#include "reference/tensor/limits.h"

namespace tensorcheck::core {
namespace {

/// Nothing where an element is poison, or there are more than a shape has.
std::optional<Tensor> computed(const WordOperation& operation, const Tensor* a, const Tensor* b) {
  if (a == nullptr || b == nullptr) return std::nullopt;
  const Shape shape = broadcast_shape(a->shape(), b->shape());
  if (element_count(shape) > usual_max_rank) return std::nullopt;
  Tensor result(TensorType{word_type(operation.result_bits), shape});
  const auto left = broadcast_offsets(a->shape(), shape);
  const auto right = broadcast_offsets(b->shape(), shape);
  for (Int i = 0; i < result.size(); ++i) {
    const auto element = word_value(operation, a->integer_at(left[i]), b->integer_at(right[i]));
    if (!element) return std::nullopt;
    result.set_integer(i, *element);
  }
  return result;
}

}  // namespace

int bits_of(mlir::Type type) {
  const mlir::Type element = mlir::getElementTypeOrSelf(type);
  return element.isIndex() ? index_bits : static_cast<int>(element.getIntOrFloatBitWidth());
}

ValueId Emitter::value(mlir::OpFoldResult of) const {
  if (const auto computed = mlir::dyn_cast<mlir::Value>(of)) return value(computed);
  return index(mlir::cast<mlir::IntegerAttr>(mlir::cast<mlir::Attribute>(of)).getInt());
}

Results Emitter::values(mlir::ValueRange of) const {
  Results all;
  for (const mlir::Value one : of) all.push_back(value(one));
  return all;
}

Results Emitter::values(llvm::ArrayRef<mlir::OpFoldResult> of) const {
  Results all;
  for (const mlir::OpFoldResult one : of) all.push_back(value(one));
  return all;
}

std::optional<Int> Emitter::known(ValueId scalar) const {
  const Tensor* const tensor = builder.known(scalar);
  if (tensor == nullptr || tensor->size() != 1) return std::nullopt;
  return static_cast<Int>(tensor->integer_at(0));
}

Int Emitter::size(ValueId scalar) const {
  const std::optional<Int> number = known(scalar);
  if (!number) throw Unsupported("a size rests on what the program computes from its data");
  require(*number >= 0, "a size is negative");
  if (*number > max_parameter) throw LimitError("a size is over " + std::to_string(max_parameter));
  return *number;
}

Shape Emitter::sizes(const Results& scalars) const {
  Shape shape;
  for (const ValueId scalar : scalars) shape.push_back(size(scalar));
  return shape;
}

Shape Emitter::shape_from(mlir::Type type, mlir::ValueRange dynamic) const {
  Shape shape = to_declared(type).shape.value_or(Shape());
  std::size_t next = 0;
  for (Int& extent : shape) {
    if (extent == dynamic_size) extent = size(value(dynamic[next++]));
  }
  return shape;
}

ValueId Emitter::word(const WordOperation& operation, const Results& of) const {
  if (auto tensor = computed(operation, builder.known(of.front()), builder.known(of.back())))
    return builder.constant(*std::move(tensor));
  return builder.apply(operation, of, word_type(operation.result_bits));
}

ValueId Emitter::word(WordFunction function, int bits, const Results& of) const {
  return word({function, bits, compares(function) ? 1 : bits}, of);
}

ValueId Emitter::select(ValueId condition, ValueId if_true, ValueId if_false) const {
  if (const std::optional<Int> taken = known(condition)) return *taken != 0 ? if_true : if_false;
  return builder.apply(Select{}, {if_true, if_false, condition});
}

ValueId Emitter::negation(ValueId condition) const {
  return word(WordFunction::bitwise_xor, 1, {condition, builder.integer(DType::boolean, 1)});
}

void Emitter::presume(ValueId condition, const char* cause) const {
  const std::optional<Int> holds = known(condition);
  if (holds == 1) return;
  require(!holds || nesting().conditional, cause);
  if (nesting().active)
    condition = select(*nesting().active, condition, builder.integer(DType::boolean, 1));
  builder.apply(Precondition{}, {condition});
}

void Emitter::presume_defined(ValueId condition) const {
  if (builder.known(condition) != nullptr) return;
  if (nesting().active)
    condition = select(*nesting().active, condition, builder.integer(builder.dtype(condition), 1));
  builder.apply(Precondition{.any_value = true}, {condition}, DType::boolean);
}

ValueId Emitter::unspecified(const TensorType& type) const {
  const ValueId contents = builder.declare(type);
  builder.append(Unwritten{}, {}, {contents});
  return contents;
}

void Emitter::check_length() const {
  if (std::ssize(builder.graph().types) > 2 * limit(Limit::operations))
    throw LimitError("with its loops unrolled, the function is " + past_limit(Limit::operations));
}

Results Emitter::body(unsigned number, const Results& arguments) const {
  check_length();
  Results yielded = importer.import_region(op, number, arguments);
  importer.note_origin(op);
  return yielded;
}

Results Emitter::body_at_points(const Shape& shape) const {
  Results point;
  for (Int axis = 0; axis < rank(shape); ++axis) point.push_back(coordinates(shape, axis));
  Nesting inner = nesting();
  inner.points = shape;
  return within(inner, [&] { return body(0, point); });
}

}  // namespace tensorcheck::core
