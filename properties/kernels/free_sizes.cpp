#include "properties/kernels/free_sizes.h"

#include <algorithm>
#include <utility>

#include "properties/kernels/generators/families.h"

namespace tensorcheck {

FreeSize::Kind SizeList::kind_of(Int dimension) {
  using enum FreeSize::Kind;
  return dimension == 0 ? batch : dimension == 1 ? channels : extent;
}

std::vector<OperandAxis> SizeList::in_all_operands(Int dimension) const {
  std::vector<OperandAxis> places(primitive.operands.size());
  for (Int i = 0; i < std::ssize(places); ++i) places[i] = {i, dimension};
  return places;
}

void SizeList::add(FreeSize::Kind kind, std::vector<OperandAxis> places, bool broadcasts) {
  const auto shape = [&](OperandAxis place) -> const Shape& {
    return primitive.operands[place.operand].shape;
  };
  Int value = 0;
  std::erase_if(places, [&](OperandAxis place) {
    return place.operand >= std::ssize(primitive.operands) || -place.dimension > rank(shape(place));
  });
  for (OperandAxis& place : places) {
    if (place.dimension < 0) place.dimension += rank(shape(place));
    value = std::max(value, shape(place)[place.dimension]);
  }
  if (broadcasts && value > 1)
    std::erase_if(places, [&](OperandAxis place) { return shape(place)[place.dimension] == 1; });
  list.push_back({kind, value, [places](Primitive& edited, Int size) {
                    for (const OperandAxis& place : places)
                      edited.operands[place.operand].shape[place.dimension] = size;
                  }});
}

void SizeList::add_batch_and_extents() {
  for (Int d = 0; d < rank(source()); ++d) {
    if (d != 1) add(kind_of(d), {{0, d}});
  }
}

void add_shared_sizes(SizeList& sizes) {
  const Int dimensions = rank(sizes.primitive.results[0].shape);
  for (Int d = 0; d < dimensions; ++d)
    sizes.add(dimensions == 1 ? FreeSize::Kind::extent : SizeList::kind_of(d),
              sizes.in_all_operands(d - dimensions), true);
}

std::vector<FreeSize> free_sizes(const Primitive& primitive) {
  SizeList sizes{primitive};
  generator_of(family_of(primitive)).add_free_sizes(sizes);
  return std::move(sizes.list);
}

bool try_size(Primitive& primitive, const FreeSize& size, Int value) {
  return value > 0 && try_edit(primitive, [&](Primitive& edited) { size.set(edited, value); });
}

void shrink_free_sizes(Variants& variants) {
  for (const FreeSize& size : free_sizes(variants.original())) {
    for (const Int smaller : variants.sizes_below(size.value))
      variants.add([&](Primitive& primitive) { size.set(primitive, smaller); });
  }
}

double cost_of(const Primitive& primitive) {
  /// Filling and judging an element costs about as much as this many multiplications of a product.
  constexpr double work_per_element = 64;
  double elements = 0;
  for (const Argument& argument : primitive.arguments())
    elements += static_cast<double>(element_count(argument.type.shape));
  const double work = primitive.work();
  // Those of attention have no short cut.
  const double per_operation = primitive.is_product()                      ? 1
                               : family_of(primitive) == Family::attention ? 4
                                                                           : work_per_element;
  return std::max(work * per_operation, elements * work_per_element);
}

}  // namespace tensorcheck
