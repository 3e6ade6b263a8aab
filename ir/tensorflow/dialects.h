#pragma once

// The dialects tf and tfl. Nothing here needs MLIR's headers.

#include "ir/dialects.h"
#include "ir/lowering.h"

namespace tensorcheck {

Results lower_tf(const OperationSite& site);
std::vector<std::string_view> tf_operators();
Results lower_tfl(const OperationSite& site);
std::vector<std::string_view> tfl_operators();

/// Both dialects are in generic form, but for `tfl.add %a, %b {...} : type` and its like.
extern const OpenSyntax tensorflow_syntax;

/// Whether the `data_format` of a tf operation is NHWC, as it is by default, rather than NCHW.
bool is_channels_last(mlir::Operation* op);
/// How the `kernel` of a tf convolution or pool slides over the `plane` of its input.
Window tf_window(mlir::Operation* op, const Shape& plane, const Shape& kernel);

/// The axis of the output channels in the weights of a tfl convolution or fully_connected.
inline Int tfl_channel_axis(std::string_view op) { return op == "tfl.depthwise_conv_2d" ? 3 : 0; }

}  // namespace tensorcheck
