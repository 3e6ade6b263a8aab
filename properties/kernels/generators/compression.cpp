#include "properties/kernels/generators/compression.h"

#include <algorithm>

#include "properties/kernels/generators/variants.h"
#include "properties/values/fill.h"

namespace tensorcheck {
namespace {

using namespace draw;

class Compression {
 public:
  Compression(const CaseChoices& choices, const std::vector<DType>& wanted, Primitive& primitive)
      : choices_(choices), wanted_(wanted), primitive_(primitive) {}

  void draw() {
    if (choices_.family == Family::matmul && (is_packed(choices_.dtype) || percent(80))) {
      compress_weights();
    } else if (choices_.family == Family::reorder) {
      compress_reorder();
    } else {
      draw_modes();
    }
    for (TensorSpec& operand : primitive_.operands) maybe_by_value(operand);
    maybe_by_value(primitive_.results[0]);
  }

 private:
  /// One of `types`, as far as the user wants them; or else `usual`.
  DType type_among(std::vector<DType> types, DType usual) const {
    std::erase_if(types, [&](DType type) {
      return !wanted_.empty() && std::ranges::count(wanted_, type) == 0;
    });
    return types.empty() ? usual : one_of(types);
  }

  /// Eleven values repeat out of step with the usual numbers of groups.
  Coefficients scales(Int mask, const Shape& groups) const {
    using enum DType;
    const DType type = weighted<DType>({{50, f32}, {20, f16}, {15, bf16}, {15, e8m0}});
    Coefficients drawn{std::vector<double>(11), mask, groups};
    for (double& value : drawn.values) value = round_to(choices_.factor(), type);
    if (type != f32) drawn.dtype = type;
    return drawn;
  }

  static Coefficients zero_points(Int mask, const Shape& groups, DType stored) {
    Coefficients drawn{std::vector<double>(mask == 0 ? 1 : 11), mask, groups};
    const bool has_sign = is_signed_integer(stored);
    for (double& value : drawn.values)
      value = static_cast<double>(has_sign ? between(-8, 7) : between(0, 15));
    if (percent(70)) drawn.dtype = one_of({stored, has_sign ? DType::s8 : DType::u8});
    return drawn;
  }

  /// A byte should not straddle two rows.
  static void make_even(TensorSpec& tensor) {
    for (Int& gap : tensor.layout.gaps) gap += gap % 2;
  }

  /// As in GPTQ and AWQ, or with an integer source as in dynamic quantization.
  void compress_weights() {
    using enum DType;
    TensorSpec& source = primitive_.operands[0];
    TensorSpec& weights = primitive_.operands[1];
    TensorSpec& result = primitive_.results[0];
    if (is_packed(source.dtype) && !is_float(source.dtype)) {
      source.dtype = result.dtype = f32;
      source.zero_point = weights.zero_point = result.zero_point = {};
      if (primitive_.has_bias()) primitive_.operands[2].dtype = f32;
      std::erase_if(primitive_.post_ops,
                    [](const PostOp& step) { return !std::holds_alternative<Unary>(step); });
    }
    const bool integer = !is_float(source.dtype);
    weights.dtype = integer || percent(85) ? type_among({s4, s4, u4, u4, s8, u8}, weights.dtype)
                                           : type_among({f8_e4m3, f8_e5m2, f4_e2m1}, weights.dtype);
    if (!integer) {
      primitive_.modes.converts_integers = !is_float(weights.dtype);
      primitive_.modes.float_math = source.dtype == bf16  ? FloatMath::bf16
                                    : source.dtype == f16 ? FloatMath::f16
                                                          : FloatMath::strict;
    }

    const auto& op = std::get<MatMul>(primitive_.op);
    const Int last = rank(result.shape) - 1;
    const Int terms = primitive_.terms();
    const Int group = terms > 128 ? one_of<Int>({32, 64, 128}) : one_of<Int>({16, 32, 32});
    source.shape[op.transpose_a ? last - 1 : last] =
        weights.shape[op.transpose_b ? last : last - 1] =
            std::max<Int>((terms + group - 1) / group, between(1, 3)) * group;
    if (is_packed(weights.dtype)) {
      Int& columns = weights.shape[op.transpose_b ? last - 1 : last];
      if (primitive_.has_bias() && primitive_.operands[2].shape.back() == columns)
        primitive_.operands[2].shape.back() += columns % 2;
      columns += columns % 2;
      make_even(weights);
    }

    const Int mask = percent(70) ? Int{3} << (last - 1) : (Int{2} << last) - 1;
    const Shape along_rows{group, 1};
    const Shape along_columns{1, group};
    const Shape& groups = op.transpose_b ? along_columns : along_rows;
    if (percent(75)) weights.scale = scales(mask, groups);
    if (integer && percent(50))
      source.scale = scales(mask, op.transpose_a ? along_rows : along_columns);
    if (is_float(weights.dtype) || percent(40)) return;
    const Int columns = Int{1} << (op.transpose_b ? last - 1 : last);
    weights.zero_point = percent(55)   ? zero_points(mask, groups, weights.dtype)
                         : percent(60) ? zero_points(columns, {1}, weights.dtype)
                                       : zero_points(0, {}, weights.dtype);
  }

  void compress_reorder() {
    using enum DType;
    TensorSpec& source = primitive_.operands[0];
    TensorSpec& result = primitive_.results[0];
    const bool expands = is_storage_only(source.dtype) || percent(50);
    TensorSpec& small = expands ? source : result;
    TensorSpec& other = expands ? result : source;
    small.dtype = type_among({f8_e4m3, f8_e4m3, f8_e5m2, f8_e5m2, s4, u4, f4_e2m1}, small.dtype);
    small.zero_point = {};
    if (!is_packed(small.dtype)) return;
    // Libraries convert 4 bits to and from floats alone, and have no more than a source's scales.
    other.dtype = type_among({f32}, other.dtype);
    result.scale = source.scale = other.zero_point = {};
    primitive_.post_ops.clear();
    make_even(small);
    const Int last = rank(source.shape) - 1;
    if (percent(85)) source.shape[last] += source.shape[last] % 2;
    if (!expands || last == 0 || percent(40)) return;
    const auto group = one_of<Int>({2, 4, 32});
    Int& rows = source.shape[last - 1];
    rows = (rows + group - 1) / group * group;
    source.scale = scales(Int{3} << (last - 1), {group, 1});
    if (!is_float(source.dtype) && percent(50))
      source.zero_point = zero_points(source.scale.mask, {group, 1}, source.dtype);
  }

  void draw_modes() {
    using enum FloatMath;
    if (primitive_.is_product() && choices_.dtype == DType::f32 && percent(30))
      primitive_.modes.float_math = one_of({tf32, bf16, f16, any});
    if (choices_.family == Family::softmax && percent(50)) primitive_.modes.sums = SumType::relaxed;
    if (!primitive_.is_integer_product()) return;
    const DType written = primitive_.results[0].dtype;
    for (PostOp& step : primitive_.post_ops) {
      auto* const sum = std::get_if<SumPostOp>(&step);
      if (sum != nullptr && is_8bit(written))
        sum->dtype = written == DType::s8 ? DType::u8 : DType::s8;
    }
    Coefficients& zero_point = primitive_.operands[0].zero_point;
    if (std::holds_alternative<Conv>(primitive_.op) && !zero_point.empty()) {
      zero_point = CaseChoices::zero_point(0b10);
      zero_point.groups = {1};
    }
  }

  void maybe_by_value(TensorSpec& tensor) const {
    for (Coefficients* const coefficients : {&tensor.scale, &tensor.zero_point}) {
      if (primitive_.is_product() && !coefficients->empty() && coefficients->mask == 0)
        coefficients->by_value = percent(40);
    }
  }

  const CaseChoices& choices_;
  const std::vector<DType>& wanted_;
  Primitive& primitive_;
};

}  // namespace

void maybe_compress(const CaseChoices& choices, const std::vector<DType>& wanted,
                    Primitive& primitive) {
  if (!is_storage_only(choices.dtype) && (!choices.turn || mix(1, *choices.turn) % 4 != 0)) return;
  try_edit(primitive, [&](Primitive& edited) { Compression(choices, wanted, edited).draw(); });
}

}  // namespace tensorcheck
