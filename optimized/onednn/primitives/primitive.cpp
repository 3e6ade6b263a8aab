#include "optimized/onednn/primitives/primitive.h"

namespace tensorcheck::onednn {
namespace {

const std::map<Family, PrimitiveKind>& primitive_kinds() {
  static const auto table = by_family<PrimitiveKind>(
      {product_primitives(), elementwise_primitives(), reduction_primitives(),
       normalization_primitives(), movement_primitives()});
  return table;
}

}  // namespace

bool has_primitive(Family family) { return primitive_kinds().contains(family); }

const PrimitiveKind& primitive_of(Family family) {
  if (!has_primitive(family)) throw Unsupported("oneDNN has no primitive for " + name(family));
  return primitive_kinds().at(family);
}

std::optional<Family> family_of_driver(const std::string& driver) {
  const std::optional<Family> family = find_named<Family>(driver);
  return family && has_primitive(*family) ? family : std::nullopt;
}

}  // namespace tensorcheck::onednn
