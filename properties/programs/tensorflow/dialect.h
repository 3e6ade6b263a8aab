#pragma once

#include "properties/programs/dialect.h"

namespace tensorcheck::programs::tensorflow {

const DrawnDialect& tf_dialect();
const DrawnDialect& tfl_dialect();

}  // namespace tensorcheck::programs::tensorflow
