#pragma once

#include "properties/programs/dialect.h"

namespace tensorcheck::programs::arith {

/// arith, math and index on scalars, vectors and tensors, with scf around them.
const DrawnDialect& dialect();

}  // namespace tensorcheck::programs::arith
