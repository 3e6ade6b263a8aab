#include "optimized/onednn/primitives/primitive.h"

namespace tensorcheck::onednn {

const PrimitiveKind& primitive_of(Family family) {
  static const auto table =
      by_family<PrimitiveKind>({product_primitives(), elementwise_primitives(),
                                reduction_primitives(), movement_primitives()});
  return table.at(family);
}

}  // namespace tensorcheck::onednn
