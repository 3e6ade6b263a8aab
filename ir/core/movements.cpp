// The members of `Emitter` that move elements.

#include <algorithm>

#include "ir/constants.h"
#include "ir/core/emitter.h"

namespace tensorcheck::core {

ValueId Emitter::broadcast(ValueId x, const Shape& to) const {
  const Shape from = with_rank(builder.shape(x), rank(to));
  if (element_count(to) == 0) return builder.constant(Tensor(TensorType{builder.dtype(x), to}));
  Shape multiples;
  for (Int d = 0; d < rank(to); ++d) multiples.push_back(to[d] / from[d]);
  x = builder.reshape(x, from);
  return from == to ? x : builder.apply(Tile{std::move(multiples)}, {x});
}

ValueId Emitter::transposed(ValueId x, const std::vector<Int>& permutation) const {
  return std::ranges::is_sorted(permutation) ? x : builder.apply(Transpose{permutation}, {x});
}

ValueId Emitter::strided(ValueId x, Int axis, Int offset, Int count, Int stride) const {
  Shape shape = builder.shape(x);
  const Int extent = std::exchange(shape[axis], count);
  if (count == 0) return broadcast(x, shape);
  const WideInt last = offset + WideInt{count - 1} * stride;
  require(offset >= 0 && offset < extent && last >= 0 && last < extent, "it goes out of bounds");
  if (element_count(shape) == 0) return broadcast(x, shape);
  if (stride == 1 || count == 1) {
    Index start(shape.size());
    start[axis] = offset;
    return count == extent ? x : builder.apply(Slice{start, shape}, {x});
  }
  if (stride < 1) {
    const ValueId rising =
        strided(x, axis, static_cast<Int>(last), stride == 0 ? 1 : count, -stride);
    return stride == 0 ? broadcast(rising, shape) : builder.apply(Reverse{axis}, {rising});
  }
  // The elements are one column of rows of `stride`, where there is room for whole rows.
  const Int span = count * stride;
  if (span > extent) {
    return joined_along(
        {strided(x, axis, offset, count - 1, stride), strided(x, axis, static_cast<Int>(last), 1)},
        axis);
  }
  const Int start = std::min(offset, extent - span);
  const Shape rows{element_count(dims(shape, 0, axis)), count, stride,
                   element_count(dims(shape, axis + 1, rank(shape)))};
  const ValueId folded = builder.reshape(strided(x, axis, start, span), rows);
  return builder.reshape(strided(folded, 2, offset - start, 1), shape);
}

ValueId Emitter::joined_along(const Results& parts, Int axis) const {
  Results filled = parts;
  std::erase_if(filled, [&](ValueId part) { return builder.shape(part)[axis] == 0; });
  if (filled.size() > 1) return builder.apply(Concat{axis}, filled);
  return filled.empty() ? parts[0] : filled[0];
}

ValueId Emitter::coordinates(const Shape& shape, Int axis) const {
  Shape line(shape.size(), 1);
  line[axis] = shape[axis];
  check_constant_size(line);
  Tensor numbers(TensorType{DType::s64, line});
  for (Int i = 0; i < numbers.size(); ++i) numbers.set_integer(i, i);
  return builder.constant(std::move(numbers));
}

ValueId Emitter::positions(const Shape& shape, const Results& indices) const {
  using enum WordFunction;
  ValueId position = index(0);
  for (Int d = 0; d < rank(shape); ++d) {
    const ValueId extent = index(shape[d]);
    presume(on_indices(lt_unsigned, indices[d], extent), "an index is out of bounds");
    position = d == 0 ? indices[0] : on_indices(add, on_indices(mul, position, extent), indices[d]);
  }
  return position;
}

ValueId Emitter::gathered(ValueId x, const Results& indices) const {
  const Int count = element_count(builder.shape(x));
  const ValueId position = positions(builder.shape(x), indices);
  const Shape shape = builder.shape(position);
  if (count == 0 || element_count(shape) == 0) return unspecified({builder.dtype(x), shape});
  const std::optional<Int> at = known(position);
  if (!at || *at < 0 || *at >= count) {
    const ValueId row = builder.reshape(position, {element_count(shape)});
    return builder.reshape(builder.apply(Take{}, {builder.reshape(x, {count}), row}), shape);
  }
  if (const Tensor* const table = builder.known(x); table != nullptr && !is_float(table->dtype()))
    return builder.integer(table->dtype(), table->integer_at(*at));
  return builder.reshape(strided(builder.reshape(x, {count}), 0, *at, 1), shape);
}

ValueId Emitter::scattered(ValueId x, const Results& indices, ValueId updates) const {
  const Shape shape = builder.shape(x);
  const Shape block = builder.shape(updates);
  if (element_count(block) == 0) return x;
  const ValueId position = broadcast(positions(shape, indices), block);
  if (element_count(shape) == 0) return x;
  const Shape row{element_count(block)};
  return builder.reshape(
      builder.apply(Put{}, {builder.reshape(x, {element_count(shape)}),
                            builder.reshape(position, row), builder.reshape(updates, row)}),
      shape);
}

}  // namespace tensorcheck::core
