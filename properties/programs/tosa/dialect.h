#pragma once

#include "properties/programs/dialect.h"

namespace tensorcheck::programs::tosa {

const DrawnDialect& dialect();

}  // namespace tensorcheck::programs::tosa
