#pragma once

#include "properties/programs/dialect.h"

namespace tensorcheck::programs::linalg {

/// linalg and tensor, with scf around them and arith in their bodies.
const DrawnDialect& dialect();

}  // namespace tensorcheck::programs::linalg
