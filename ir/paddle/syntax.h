#pragma once

#include "ir/dialects.h"

namespace tensorcheck {

/// The custom syntax of the dialects of Paddle's infrt runtime. They are printed in generic form.
extern const OpenSyntax paddle_syntax;

}  // namespace tensorcheck
