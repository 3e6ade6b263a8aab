#pragma once

// What the tables of TOSA's operators share.

#include "properties/programs/builder.h"
#include "properties/programs/printer.h"

namespace tensorcheck::programs::tosa {

namespace key {
inline constexpr Key axis{"axis", Key::Kind::axis};
inline constexpr Key perms{"perms", Key::Kind::permutation, 0, 1};
inline constexpr Key new_shape{"new_shape", Key::Kind::shape, 0, 1};
inline constexpr Key start{.name = "start", .per_axis = 1};
inline constexpr Key size{"size", Key::Kind::extents, 0, 1};
inline constexpr Key multiples{.name = "multiples", .neutral = 1, .per_axis = 1};
inline constexpr Key padding{.name = "padding", .per_axis = 2};
inline constexpr Key kernel{.name = "kernel", .neutral = 1};
inline constexpr Key stride{.name = "stride", .neutral = 1};
inline constexpr Key dilation{.name = "dilation", .neutral = 1};
inline constexpr Key pad{"pad"};
inline constexpr Key scale{.name = "scale", .neutral = 1};
inline constexpr Key offset{"offset"};
inline constexpr Key border{"border"};
inline constexpr Key bilinear{"bilinear"};
inline constexpr Key ignore_nan{"ignore_nan"};
inline constexpr Key round{"round"};
inline constexpr Key shift{"shift"};
inline constexpr Key input_zp{"input_zp"};
/// Of the weights, the second factor or the output.
inline constexpr Key other_zp{"other_zp"};
/// f16 is summed in f32.
inline constexpr Key widen{"widen"};
inline constexpr Key multiplier{.name = "multiplier", .neutral = 1 << 14};
inline constexpr Key scale_shift{.name = "scale_shift", .neutral = 14};
inline constexpr Key scale16{"scale16"};
inline constexpr Key rounding{"rounding"};
inline constexpr Key unsigned_input{"unsigned_input"};
inline constexpr Key unsigned_output{"unsigned_output"};
inline constexpr Key inverse{"inverse"};
inline constexpr Key trips{.name = "trips", .neutral = 1};
inline constexpr Key block_arguments{"block_arguments"};
inline constexpr Key read_first{"read_first"};
}  // namespace key

std::span<const OperatorInfo> elementwise_operators();
std::span<const OperatorInfo> layout_operators();
std::span<const OperatorInfo> window_operators();
std::span<const OperatorInfo> control_operators();

/// A type that broadcasts with that of `value`, and mostly is the same.
Type broadcasting(const Builder& builder, Int value);
/// A second operand for an elementwise operation on `value`.
Int partner(Builder& builder, Int value, const Numbers& favourites = {});
/// A zero point for a tensor of `type`.
Int draw_zero_point(DType type);
/// Drops a zero point that its tensor's element type cannot have.
void fit_zero_point(Step& step, const Key& key, DType type);
/// Draws nan_mode where the release has it.
void draw_nan_mode(const Builder& builder, Step& step);

Symbol write_constant(Printer& printer, const Type& type, const Numbers& values);
Symbol write_shape(Printer& printer, const List& sizes);
/// A shape operand from release `since` on, and an array before.
void spell_list(Statement& s, const Key& key, int since);
/// A word of an enumeration: bare in LLVM 22, and a string before.
void spell_word(Statement& s, std::string_view key, std::string_view value);
void spell_nan_mode(Statement& s);
/// A constant operand of shape 1.
void spell_scalar(Statement& s, DType type, Number value);
/// `input_zp` and `other_zp`: operands of these types, or before LLVM 21 the fields `first` and
/// `second` of a quantization_info of this `kind`.
void spell_zero_points(Statement& s, DType first_type, DType second_type, std::string_view kind,
                       std::string_view first, std::string_view second);

}  // namespace tensorcheck::programs::tosa
