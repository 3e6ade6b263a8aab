// The operators of the tensor dialect that read or write a part of a tensor.

#include <mlir/Dialect/Tensor/IR/Tensor.h>

#include <algorithm>
#include <array>

#include "ir/core/emitter.h"

namespace tensorcheck::core {
namespace {

struct Part {
  Results offsets;
  Shape sizes;
  Results strides;
};

Part part_of(const Emitter& emit, mlir::Operation* op) {
  auto slice = mlir::cast<mlir::OffsetSizeAndStrideOpInterface>(op);
  return {emit.values(slice.getMixedOffsets()), emit.sizes(emit.values(slice.getMixedSizes())),
          emit.values(slice.getMixedStrides())};
}

bool all_known(const Emitter& emit, const Results& scalars) {
  return std::ranges::all_of(scalars, [&](ValueId one) { return emit.known(one).has_value(); });
}

/// For each dimension, the indices of the part's elements.
Results indices_in(const Emitter& emit, const Part& part) {
  using enum WordFunction;
  Results indices;
  for (Int d = 0; d < rank(part.sizes); ++d) {
    const ValueId steps = emit.word({.function = mul, .bits = index_bits, .no_signed_wrap = true},
                                    {emit.coordinates(part.sizes, d), part.strides[d]});
    indices.push_back(emit.on_indices(add, part.offsets[d], steps));
  }
  return indices;
}

/// `sizes` without the dimensions that a slice of the reduced `type` lacks.
Shape reduced_shape(const Shape& sizes, llvm::ArrayRef<Int> written, mlir::Type type) {
  const auto dropped =
      mlir::computeRankReductionMask(written, mlir::cast<mlir::ShapedType>(type).getShape());
  if (!dropped) throw Unsupported("its type does not follow from its sizes");
  Shape shape;
  for (unsigned d = 0; d < sizes.size(); ++d) {
    if (!dropped->contains(d)) shape.push_back(sizes[d]);
  }
  return shape;
}

Results extracted_slice(const Emitter& emit) {
  auto op = mlir::cast<mlir::tensor::ExtractSliceOp>(emit.op);
  const Part part = part_of(emit, op);
  ValueId x = emit.operands[0];
  if (all_known(emit, joined(part.offsets, part.strides))) {
    for (Int d = 0; d < rank(part.sizes); ++d) {
      x = emit.strided(x, d, *emit.known(part.offsets[d]), part.sizes[d],
                       *emit.known(part.strides[d]));
    }
  } else {
    if (element_count(part.sizes) > 0) x = emit.gathered(x, indices_in(emit, part));
    x = emit.broadcast(x, part.sizes);
  }
  return {emit.builder.reshape(x, reduced_shape(part.sizes, op.getStaticSizes(), op.getType()))};
}

/// `whole` with the dense `block` at `offsets`. Before `axis`, the two have the same sizes.
ValueId spliced(const Emitter& emit, ValueId whole, ValueId block, const Results& offsets,
                Int axis) {
  if (axis == std::ssize(offsets)) return block;
  const Int first = *emit.known(offsets[axis]);
  const Int count = emit.builder.shape(block)[axis];
  const ValueId band = emit.strided(whole, axis, first, count);
  const Int rest = emit.builder.shape(whole)[axis] - first - count;
  return emit.joined_along(
      {emit.strided(whole, axis, 0, first), spliced(emit, band, block, offsets, axis + 1),
       emit.strided(whole, axis, first + count, rest)},
      axis);
}

Results inserted_slice(const Emitter& emit) {
  return {with_slice(emit, emit.op, emit.operands[1])};
}

Results extracted(const Emitter& emit) {
  return {emit.gathered(emit.operands[0], dims(emit.operands, 1, std::ssize(emit.operands)))};
}

Results inserted(const Emitter& emit) {
  const Results indices = dims(emit.operands, 2, std::ssize(emit.operands));
  if (!all_known(emit, indices) || emit.nesting().conditional)
    return {emit.scattered(emit.operands[1], indices, emit.operands[0])};
  const ValueId block = emit.builder.reshape(emit.operands[0], Shape(indices.size(), 1));
  return {spliced(emit, emit.operands[1], block, indices, 0)};
}

/// The slices of a gather or a scatter: their shape side by side, and their elements' indices.
std::pair<Shape, Results> slices_at(const Emitter& emit, Shape whole, std::size_t operand,
                                    const std::vector<Int>& axes) {
  const Shape list = emit.shape(operand);
  const Shape batch = dims(list, 0, rank(list) - 1);
  for (const Int axis : axes) whole[axis] = 1;
  const Shape shape = joined(batch, whole);
  Results indices;
  for (Int d = 0; d < rank(whole); ++d) indices.push_back(emit.coordinates(shape, rank(batch) + d));
  const int bits = bits_of(emit.op->getOperand(operand).getType());
  for (Int k = 0; k < std::ssize(axes); ++k) {
    const ValueId column =
        emit.builder.reshape(emit.strided(emit.operands[operand], rank(batch), k, 1),
                             joined(batch, Shape(whole.size(), 1)));
    indices[axes[k]] = emit.word({WordFunction::resize_signed, bits, index_bits}, {column});
  }
  return {shape, indices};
}

Results gathered_slices(const Emitter& emit) {
  const std::vector<Int> axes = emit.list("gather_dims");
  auto [shape, indices] = slices_at(emit, emit.shape(), 1, axes);
  const ValueId slices = emit.broadcast(emit.gathered(emit.operands[0], indices), shape);
  if (rank(*emit.results[0].shape) == rank(shape)) return {slices};
  const Int batch = rank(emit.shape(1)) - 1;
  for (const Int axis : llvm::reverse(axes)) shape.erase(shape.begin() + batch + axis);
  return {emit.builder.reshape(slices, shape)};
}

Results scattered_slices(const Emitter& emit) {
  GraphBuilder& builder = emit.builder;
  const auto [shape, indices] = slices_at(emit, emit.shape(1), 2, emit.list("scatter_dims"));
  const Int count = element_count(shape);
  if (count == 0) return {emit.operands[1]};
  // Where the indices are unique, each element reads its own number back.
  const ValueId numbers = builder.reshape(emit.coordinates({count}, 0), shape);
  const ValueId written =
      emit.scattered(emit.broadcast(emit.index(0), emit.shape(1)), indices, numbers);
  emit.presume(emit.on_indices(WordFunction::eq, emit.gathered(written, indices), numbers),
               "its indices are not unique");
  return {emit.scattered(emit.operands[1], indices, builder.reshape(emit.operands[0], shape))};
}

constexpr auto slice_table = std::to_array<Rule>({
    {"tensor.extract", extracted},
    {"tensor.extract_slice", extracted_slice},
    {"tensor.gather", gathered_slices},
    {"tensor.insert", inserted},
    {"tensor.insert_slice", inserted_slice},
    {"tensor.scatter", scattered_slices},
});

}  // namespace

std::span<const Rule> slice_rules() { return slice_table; }

std::vector<Int> inserted_positions(const Emitter& emit, mlir::Operation* insertion,
                                    const Shape& shape) {
  const Part part = part_of(emit, insertion);
  if (element_count(part.sizes) == 0) return {};
  if (!all_known(emit, joined(part.offsets, part.strides)))
    throw Unsupported("where its threads write rests on what the program computes from its data");
  std::vector<Int> strides = row_major_strides(shape);
  Int first = 0;
  for (Int d = 0; d < rank(shape); ++d) {
    const Int offset = *emit.known(part.offsets[d]);
    const Int step = part.sizes[d] == 1 ? 0 : *emit.known(part.strides[d]);
    const WideInt last = offset + WideInt{part.sizes[d] - 1} * step;
    require(offset >= 0 && offset < shape[d] && last >= 0 && last < shape[d],
            "it goes out of bounds");
    first += offset * strides[d];
    strides[d] *= step;
  }
  std::vector<Int> positions = strided_offsets(part.sizes, strides);
  for (Int& position : positions) position += first;
  return positions;
}

ValueId with_slice(const Emitter& emit, mlir::Operation* insertion, ValueId destination) {
  const Part part = part_of(emit, insertion);
  const mlir::Value source = insertion->getOperand(0);
  const auto written = mlir::cast<mlir::OffsetSizeAndStrideOpInterface>(insertion).getStaticSizes();
  require(emit.builder.shape(emit.value(source)) ==
              reduced_shape(part.sizes, written, source.getType()),
          "its sizes are not those of its source");
  if (element_count(part.sizes) == 0) return destination;
  const ValueId block = emit.builder.reshape(emit.value(source), part.sizes);
  bool dense = all_known(emit, joined(part.offsets, part.strides));
  for (Int d = 0; d < rank(part.sizes); ++d) {
    const std::optional<Int> stride = emit.known(part.strides[d]);
    if (part.sizes[d] == 1) continue;
    require(stride != 0, "it writes several elements to one place");
    dense = dense && stride == 1;
  }
  return dense ? spliced(emit, destination, block, part.offsets, 0)
               : emit.scattered(destination, indices_in(emit, part), block);
}

}  // namespace tensorcheck::core
