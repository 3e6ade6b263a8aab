#include "properties/kernels/generators/families.h"

namespace tensorcheck {

const FamilyGenerator& generator_of(Family family) {
  static const auto table = by_family<FamilyGenerator>({window_generators(),
                                                        product_generators(),
                                                        elementwise_generators(),
                                                        reduction_generators(),
                                                        movement_generators(),
                                                        local_response_generators(),
                                                        {attention_generator(), rope_generator()}});
  return table.at(family);
}

}  // namespace tensorcheck
