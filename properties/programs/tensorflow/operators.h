#pragma once

// What tf and tfl share. The sizes of windows are derived here a second time, apart from the
// importer.

#include "properties/programs/patterns.h"

namespace tensorcheck::programs::tensorflow {

enum Padding : Int { valid_padding, same_padding, explicit_padding };

namespace key {
inline constexpr Key padding{"padding", Key::Kind::choice, valid_padding, 0, "VALID SAME EXPLICIT"};
inline constexpr Key pad{"pad"};
inline constexpr Key kernel{.name = "kernel", .neutral = 1};  ///< Of a pool.
inline constexpr Key stride{.name = "stride", .neutral = 1};
inline constexpr Key dilation{.name = "dilation", .neutral = 1};
inline constexpr Key format{"data_format", Key::Kind::choice, 0, 0, "NHWC NCHW"};
inline constexpr Key activation{"activation", Key::Kind::choice, 0, 0,
                                "NONE RELU RELU6 RELU_N1_TO_1"};
inline constexpr Key keep_dimensions{"keep_num_dims"};
inline constexpr Key transposed{"transposed"};  ///< An entry for each factor.
inline constexpr Key cells{.name = "paddings", .per_axis = 2};
inline constexpr Key perms{"perms", Key::Kind::permutation, 0, 1};
inline constexpr Key axis{"axis", Key::Kind::axis};
inline constexpr Key columns{.name = "columns", .neutral = 1};
}  // namespace key

/// The parameters of an operation, with a kernel and an image that at least one window fits.
struct DrawnWindow {
  Step step;
  List kernel;
  List image;

  explicit DrawnWindow(Int padding) { step.parameters[key::padding] = {padding}; }
  void add_axis(Int taps, Int stride, Int dilation);
  /// Of an input with a batch of 1 or 2.
  Shape draw_input(Int channels) const;
};
DrawnWindow draw_window(Int padding, bool pools);

/// From NHWC to the format of `step`, with `each` entries for a dimension; and back.
List in_format(const Step& step, List list, Int each = 1);
Shape as_nhwc(const Step& step, Shape shape);
/// The shape of the result of a window over `input`. Throws ShapeError.
Shape windowed(Step& step, const Shape& input, const List& kernel, Int channels);

Type infer_broadcast(Step& step, const Operands& operands);
Type infer_pool(Step& step, const Operands& operands);

/// For a constant that is to be the same throughout each channel of `value`, but for a near miss.
Shape draw_per_channel(Builder& builder, Int value);
/// Notes how the constant operand of a binary operation is not such a one.
void note_per_channel(Description& d);

std::span<const OperatorInfo> tf_operators();
std::span<const OperatorInfo> tfl_operators();
Symbol write_tf_constant(Printer& printer, const Type& type, const Numbers& values);
Symbol write_tfl_constant(Printer& printer, const Type& type, const Numbers& values);

}  // namespace tensorcheck::programs::tensorflow
