#include "properties/kernels/generators/variants.h"

#include <algorithm>
#include <set>

namespace tensorcheck {
namespace {

Int without_bit(Int mask, Int bit) {
  return (mask & ((Int{1} << bit) - 1)) | (mask >> (bit + 1) << bit);
}

}  // namespace

bool try_edit(Primitive& primitive, const std::function<void(Primitive&)>& edit) {
  Primitive edited = primitive;
  try {
    edit(edited);
    edited.derive_results();
    edited.validate();
  } catch (const InputError&) {
    return false;
  }
  primitive = std::move(edited);
  return true;
}

std::vector<Int> smaller_sizes(Int size) {
  const std::set<Int> sizes{1,         2,        size % 8, size % 16, size / 2, size - size / 4,
                            size - 16, size - 8, size - 1};
  return {sizes.lower_bound(1), sizes.lower_bound(std::max<Int>(size, 1))};
}

std::vector<Int> sizes_below(Int size, bool thorough) {
  if (!thorough) return smaller_sizes(size);
  // Whatever the width of a tile, up to this, one of these has the same tail and one tile fewer.
  constexpr Int widest_tile = 128;
  std::vector<Int> sizes;
  for (Int smaller = 1; smaller < size; ++smaller) {
    if (smaller <= widest_tile || smaller >= size - widest_tile) sizes.push_back(smaller);
  }
  return sizes;
}

void Variants::add(const std::function<void(Primitive&)>& edit) {
  Primitive primitive = original_;
  if (!try_edit(primitive, edit)) return;
  if (primitive != original_ && std::ranges::find(list_, primitive) == list_.end())
    list_.push_back(std::move(primitive));
}

void Variants::resize(const std::vector<OperandAxis>& places,
                      const std::function<void(Primitive&)>& then) {
  Int size = 0;
  for (const OperandAxis& place : places)
    size = std::max(size, shape(place.operand)[place.dimension]);
  for (const Int smaller : sizes_below(size)) {
    add([&](Primitive& primitive) {
      for (const OperandAxis& place : places) {
        Int& extent = primitive.operands[place.operand].shape[place.dimension];
        extent = std::min(extent, smaller);
      }
      if (then) then(primitive);
    });
  }
}

void Variants::resize_all(Int dimension, const std::function<void(Primitive&)>& then) {
  std::vector<OperandAxis> places;
  for (Int i = 0; i < std::ssize(original_.operands); ++i) {
    if (rank(shape(i)) == rank(shape(0))) places.push_back({i, dimension});
  }
  resize(places, then);
}

void Variants::drop_dimension(Int dimension, const std::function<void(Primitive&)>& then) {
  // Blocks would move to another dimension, and make a layout that has faults of its own.
  for (const Argument& argument : original_.arguments()) {
    const auto moves = [&](const Block& block) { return block.dimension > dimension; };
    if (std::ranges::any_of(argument.layout.blocks, moves)) return;
  }
  const bool from_result = rank(original_.results[0].shape) == rank(shape(0));
  add([&](Primitive& primitive) {
    for (std::vector<TensorSpec>* tensors : {&primitive.operands, &primitive.results}) {
      for (TensorSpec& tensor : *tensors) {
        if (from_result) {
          tensor.scale.mask = without_bit(tensor.scale.mask, dimension);
          tensor.zero_point.mask = without_bit(tensor.zero_point.mask, dimension);
        }
        if (rank(tensor.shape) != rank(shape(0))) continue;
        tensor.shape.erase(tensor.shape.begin() + dimension);
        tensor.layout = tensor.layout.without(dimension);
        tensor.runtime_dims = without_bit(tensor.runtime_dims, dimension);
      }
    }
    for (PostOp& step : primitive.post_ops) {
      auto* const binary = std::get_if<BinaryPostOp>(&step);
      if (binary == nullptr || !from_result) continue;
      binary->mask = without_bit(binary->mask, dimension);
      binary->layout = binary->layout.without(dimension);
    }
    if (then) then(primitive);
  });
}

void Variants::shrink_elementwise(Int least_rank) {
  for (Int d = 0; d < rank(shape(0)) && rank(shape(0)) > least_rank; ++d) drop_dimension(d);
  for (Int d = 0; d < rank(shape(0)); ++d) resize_all(d);
}

void Variants::undo_broadcast(Int operand, Int dimensions) {
  const Shape& result = original_.results[0].shape;
  if (rank(shape(operand)) != rank(result)) return;
  add([&](Primitive& primitive) {
    std::copy_n(result.begin(), dimensions, primitive.operands[operand].shape.begin());
  });
}

}  // namespace tensorcheck
