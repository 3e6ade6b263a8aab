#pragma once

#include "optimized/primitive.h"

namespace tensorcheck {

inline Primitive with_results(Primitive primitive) {
  primitive.derive_results();
  return primitive;
}

}  // namespace tensorcheck
