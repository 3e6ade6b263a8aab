#pragma once

#include "properties/programs/dialect.h"

namespace tensorcheck::programs::stablehlo {

const DrawnDialect& dialect();

}  // namespace tensorcheck::programs::stablehlo
