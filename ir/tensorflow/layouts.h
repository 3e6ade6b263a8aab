#pragma once

// Where tf and tfl keep channels and windows. Nothing here needs MLIR's headers.

#include "ir/lowering.h"

namespace tensorcheck {

/// Whether the `data_format` of a tf operation is NHWC, as it is by default, rather than NCHW.
bool is_channels_last(mlir::Operation* op);
/// How the `kernel` of a tf convolution or pool slides over the `plane` of its input.
Window tf_window(mlir::Operation* op, const Shape& plane, const Shape& kernel);

/// The axis of the output channels in the weights of a tfl convolution or fully_connected.
inline Int tfl_channel_axis(std::string_view op) { return op == "tfl.depthwise_conv_2d" ? 3 : 0; }

}  // namespace tensorcheck
