#pragma once

#include "properties/programs/dialect.h"

namespace tensorcheck::programs::paddle {

const DrawnDialect& dialect();

}  // namespace tensorcheck::programs::paddle
