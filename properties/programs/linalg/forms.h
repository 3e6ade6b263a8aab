#pragma once

// The named products, convolutions and poolings, as their maps.

#include <array>
#include <string_view>

#include "properties/programs/linalg/nests.h"

namespace tensorcheck::programs::linalg {

struct Form {
  std::string_view name;
  /// The loops along each input and then the output, in MLIR's numbering. Two digits are a window:
  /// the first loop times a stride, plus the second times a dilation. '-' has no dimensions.
  std::string_view indices;
  Int weight = 1;

  bool pools() const { return name.starts_with("linalg.pooling"); }
  /// Its third and fourth inputs are zero points.
  bool is_quantized() const { return indices.find("- -") != std::string_view::npos; }
  Int input_rank() const;
};

inline constexpr auto forms = std::to_array<Form>({
    {"linalg.matmul", "0,2 2,1 0,1", 12},
    {"linalg.batch_matmul", "0,1,3 0,3,2 0,1,2", 6},
    {"linalg.batch_reduce_matmul", "0,1,3 0,3,2 1,2"},
    {"linalg.quantized_matmul", "0,2 2,1 - - 0,1"},
    {"linalg.mmt4d", "0,2,3,5 1,2,4,5 0,1,3,4"},
    {"linalg.batch_mmt4d", "0,1,3,4,6 0,2,3,5,6 0,1,2,4,5"},
    {"linalg.quantized_batch_matmul", "0,1,3 0,3,2 - - 0,1,2"},
    {"linalg.matvec", "0,1 1 0"},
    {"linalg.vecmat", "1 1,0 0"},
    {"linalg.batch_matvec", "0,1,2 0,2 0,1"},
    {"linalg.batch_vecmat", "0,2 0,2,1 0,1"},
    {"linalg.dot", "0 0 -"},
    {"linalg.conv_1d", "01 1 0"},
    {"linalg.conv_2d", "02,13 2,3 0,1"},
    {"linalg.conv_3d", "03,14,25 3,4,5 0,1,2"},
    {"linalg.conv_1d_nwc_wcf", "0,13,4 3,4,2 0,1,2"},
    {"linalg.conv_1d_ncw_fcw", "0,3,24 1,3,4 0,1,2"},
    {"linalg.conv_2d_nhwc_hwcf", "0,14,25,6 4,5,6,3 0,1,2,3"},
    {"linalg.conv_2d_nhwc_fhwc", "0,14,25,6 3,4,5,6 0,1,2,3"},
    {"linalg.conv_2d_nhwc_hwcf_q", "0,14,25,6 4,5,6,3 - - 0,1,2,3"},
    {"linalg.conv_2d_nhwc_fhwc_q", "0,14,25,6 3,4,5,6 - - 0,1,2,3"},
    {"linalg.conv_2d_nchw_fchw_q", "0,4,25,36 1,4,5,6 - - 0,1,2,3"},
    {"linalg.conv_2d_nchw_fchw", "0,4,25,36 1,4,5,6 0,1,2,3"},
    {"linalg.conv_2d_ngchw_fgchw", "0,1,5,36,47 2,1,5,6,7 0,1,2,3,4"},
    {"linalg.conv_2d_ngchw_gfchw", "0,1,5,36,47 1,2,5,6,7 0,1,2,3,4"},
    {"linalg.conv_2d_nhwgc_gfhwc", "0,15,26,3,7 3,4,5,6,7 0,1,2,3,4"},
    {"linalg.conv_2d_nhwgc_gfhwc_q", "0,15,26,3,7 3,4,5,6,7 - - 0,1,2,3,4"},
    {"linalg.conv_2d_ngchw_gfchw_q", "0,1,5,36,47 1,2,5,6,7 - - 0,1,2,3,4"},
    {"linalg.conv_3d_ndhwc_dhwcf", "0,15,26,37,8 5,6,7,8,4 0,1,2,3,4"},
    {"linalg.conv_3d_ndhwc_dhwcf_q", "0,15,26,37,8 5,6,7,8,4 - - 0,1,2,3,4"},
    {"linalg.conv_3d_ncdhw_fcdhw", "0,5,26,37,48 1,5,6,7,8 0,1,2,3,4"},
    {"linalg.depthwise_conv_1d_nwc_wc", "0,13,2 3,2 0,1,2"},
    {"linalg.depthwise_conv_1d_ncw_cw", "0,2,13 2,3 0,2,1"},
    {"linalg.depthwise_conv_1d_nwc_wcm", "0,14,2 4,2,3 0,1,2,3"},
    {"linalg.depthwise_conv_2d_nhwc_hwc", "0,14,25,3 4,5,3 0,1,2,3"},
    {"linalg.depthwise_conv_2d_nchw_chw", "0,3,14,25 3,4,5 0,3,1,2"},
    {"linalg.depthwise_conv_2d_nhwc_hwc_q", "0,14,25,3 4,5,3 - - 0,1,2,3"},
    {"linalg.depthwise_conv_2d_nhwc_hwcm", "0,15,26,3 5,6,3,4 0,1,2,3,4"},
    {"linalg.depthwise_conv_2d_nhwc_hwcm_q", "0,15,26,3 5,6,3,4 - - 0,1,2,3,4"},
    {"linalg.depthwise_conv_3d_ndhwc_dhwc", "0,14,25,36,7 4,5,6,7 0,1,2,3,7"},
    {"linalg.depthwise_conv_3d_ncdhw_cdhw", "0,7,14,25,36 7,4,5,6 0,7,1,2,3"},
    {"linalg.depthwise_conv_3d_ndhwc_dhwcm", "0,15,26,37,8 5,6,7,8,4 0,1,2,3,8,4"},
    {"linalg.pooling_nhwc_sum", "0,14,25,3 4,5 0,1,2,3"},
    {"linalg.pooling_nchw_sum", "0,1,24,35 4,5 0,1,2,3"},
    {"linalg.pooling_nhwc_max", "0,14,25,3 4,5 0,1,2,3"},
    {"linalg.pooling_nhwc_max_unsigned", "0,14,25,3 4,5 0,1,2,3"},
    {"linalg.pooling_nchw_max", "0,1,24,35 4,5 0,1,2,3"},
    {"linalg.pooling_nhwc_min", "0,14,25,3 4,5 0,1,2,3"},
    {"linalg.pooling_nhwc_min_unsigned", "0,14,25,3 4,5 0,1,2,3"},
    {"linalg.pooling_nwc_sum", "0,13,2 3 0,1,2"},
    {"linalg.pooling_ncw_sum", "0,1,23 3 0,1,2"},
    {"linalg.pooling_nwc_max", "0,13,2 3 0,1,2"},
    {"linalg.pooling_nwc_max_unsigned", "0,13,2 3 0,1,2"},
    {"linalg.pooling_ncw_max", "0,1,23 3 0,1,2"},
    {"linalg.pooling_nwc_min", "0,13,2 3 0,1,2"},
    {"linalg.pooling_nwc_min_unsigned", "0,13,2 3 0,1,2"},
    {"linalg.pooling_ndhwc_sum", "0,15,26,37,4 5,6,7 0,1,2,3,4"},
    {"linalg.pooling_ndhwc_max", "0,15,26,37,4 5,6,7 0,1,2,3,4"},
    {"linalg.pooling_ndhwc_min", "0,15,26,37,4 5,6,7 0,1,2,3,4"},
});

/// Draws the maps of `form` with any strides and dilations, and keeps those as parameters.
void draw_maps(const Form& form, Step& step);
/// The maps of any contraction whose first input has this rank.
std::vector<AffineMap> draw_contraction_maps(Int rank);
/// Adds the other inputs and the destination to a step that has its maps and its first input.
void draw_product_operands(Builder& builder, Step& step, const Form& form);

}  // namespace tensorcheck::programs::linalg
