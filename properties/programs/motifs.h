#pragma once

#include <array>
#include <string_view>

#include "reference/tensor/shape.h"

namespace tensorcheck::programs {

struct Motif {
  std::string_view operators;  ///< '*' is any elementwise operator.
  Int weight;
};

/// Operators that rewrites look at together.
inline constexpr auto motifs = std::to_array<Motif>({
    {"abs abs", 1},
    {"add add", 1},
    {"add sub", 2},
    {"bitwise_not bitwise_not", 1},
    {"bitwise_xor bitwise_xor", 1},
    {"cast cast", 4},
    {"cast clamp", 1},
    {"ceil floor", 1},
    {"clamp cast", 1},
    {"clamp clamp", 5},
    {"concat concat", 2},
    {"concat slice", 5},
    {"conv2d add", 1},
    {"conv2d clamp", 1},
    {"equal select", 1},
    {"exp log", 1},
    {"floor ceil", 1},
    {"floor floor", 1},
    {"greater logical_not", 1},
    {"greater select", 2},
    {"greater_equal select", 1},
    {"log exp", 1},
    {"logical_left_shift logical_right_shift", 1},
    {"logical_not logical_not", 1},
    {"logical_not select", 2},
    {"maximum maximum", 1},
    {"maximum minimum", 1},
    {"minimum maximum", 1},
    {"mul add", 1},
    {"mul intdiv", 1},
    {"mul mul", 1},
    {"negate abs", 1},
    {"negate negate", 2},
    {"pad avg_pool2d", 2},
    {"pad conv2d", 4},
    {"pad conv3d", 1},
    {"pad depthwise_conv2d", 2},
    {"pad max_pool2d", 4},
    {"pad pad", 2},
    {"pad slice", 5},
    {"reciprocal mul", 1},
    {"reciprocal reciprocal", 1},
    {"reduce_sum reduce_sum", 1},
    {"rescale rescale", 1},
    {"reshape reshape", 2},
    {"reshape transpose", 1},
    {"reverse reverse", 2},
    {"reverse slice", 1},
    {"rsqrt reciprocal", 1},
    {"select select", 1},
    {"slice concat", 1},
    {"slice slice", 2},
    {"sub add", 1},
    {"sub sub", 1},
    {"tile *", 1},
    {"tile slice", 1},
    {"tile tile", 1},
    {"transpose * * transpose", 3},
    {"transpose * transpose", 5},
    {"transpose matmul", 1},
    {"transpose reduce_sum", 1},
    {"transpose reshape", 1},
    {"transpose transpose", 3},
});

}  // namespace tensorcheck::programs
