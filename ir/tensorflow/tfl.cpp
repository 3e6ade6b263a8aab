// An operator on quantized tensors dequantizes them, computes in floats, and quantizes its result.
// Only the convolutions and fully_connected have integer kernels of their own.

#include <array>
#include <cmath>

#include "ir/quantization.h"
#include "ir/tensorflow/common.h"

namespace tensorcheck {
namespace {

using namespace tensorflow;

constexpr Ties ties = Ties::away_then_offset;

/// The type `none` is held as a tensor without elements.
TensorType none() { return {DType::boolean, {0}}; }

bool is_absent(const OperationSite& site, std::size_t operand) {
  return TensorType{site.dtype(operand), site.shape(operand)} == none();
}

ValueId real_operand(const OperationSite& site, std::size_t operand) {
  const auto type = quantized_operand(site.op, operand);
  return type ? dequantize(site.builder, site.operands[operand], *type) : site.operands[operand];
}

Results stored_result(const OperationSite& site, ValueId real) {
  const auto type = quantized_result(site.op);
  if (!type) return {real};
  bool from_floats = false;
  for (std::size_t i = 0; i < site.operands.size(); ++i) from_floats |= is_float(site.dtype(i));
  return {
      quantize(site.builder, real, *type, ties, from_floats ? Quantizer::cast : Quantizer::kernel)};
}

std::optional<Unary> activation_named(const std::string& name) {
  using enum UnaryFunction;
  if (name == "NONE") return std::nullopt;
  if (name == "RELU") return Unary{relu};
  if (name == "RELU6") return Unary{clip, 0, 6};
  if (name == "RELU_N1_TO_1") return Unary{clip, -1, 1};
  if (name == "RELU_0_TO_1") return Unary{clip, 0, 1};
  if (name == "TANH") return Unary{tanh};
  if (name == "SIGN_BIT") throw Unsupported("the activation SIGN_BIT");
  throw InputError("unknown fused_activation_function '" + name + "'");
}

std::optional<Unary> fused_activation(const OperationSite& site) {
  return activation_named(word_attribute(site.op, "fused_activation_function").value_or("NONE"));
}

Results activated(const OperationSite& site, ValueId real) {
  const auto activation = fused_activation(site);
  return stored_result(site, activation ? site.builder.apply(*activation, {real}) : real);
}

Window window_of(const OperationSite& site, const Shape& kernel) {
  const auto axis = [&](const std::string& letter) {
    return WindowAxis{site.integer("stride_" + letter),
                      integer_attribute(site.op, "dilation_" + letter + "_factor").value_or(1)};
  };
  return padded({axis("h"), axis("w")}, site.op, dims(site.shape(), 1, 3), kernel);
}

// The sums of a layer, from its input, its weights and perhaps its bias, with channels last.

/// The weights are [O, KH, KW, I], or [1, KH, KW, O] for depthwise_conv_2d.
ValueId convolution_sums(const OperationSite& site, Results factors) {
  GraphBuilder& builder = site.builder;
  site.require_rank(0, 4);
  const bool depthwise = tfl_channel_axis(site.name) == 3;
  require(!depthwise || site.shape(1)[0] == 1, "the filter must be [1, KH, KW, O]");
  factors[0] = channels_first(builder, factors[0]);
  factors[1] = depthwise ? builder.apply(Transpose{{3, 0, 1, 2}}, {factors[1]})
                         : channels_first(builder, factors[1]);
  const Conv conv{window_of(site, dims(site.shape(1), 1, 3)),
                  groups_of(builder.shape(factors[0]), builder.shape(factors[1]))};
  return channels_last(builder, builder.apply(conv, factors));
}

/// The weights are [O, K], and the input is any number of rows of K.
ValueId fully_connected_sums(const OperationSite& site, Results factors) {
  GraphBuilder& builder = site.builder;
  if (word_attribute(site.op, "weights_format").value_or("DEFAULT") != "DEFAULT") {
    throw Unsupported("a weights_format other than DEFAULT");
  }
  const Shape weights = site.shape(1);
  factors[0] = builder.apply(Reshape{{-1, weights[1]}}, {factors[0]});
  const ValueId sums = builder.apply(InnerProduct{}, factors);
  if (site.flag("keep_num_dims")) {
    Shape shape = site.shape();
    require(!shape.empty() && shape.back() == weights[1],
            "keep_num_dims needs the input's last size to be that of the weights");
    shape.back() = weights[0];
    return builder.reshape(sums, shape);
  }
  // Converters also declare the rows in several dimensions, and a single row in none.
  const DeclaredType& declared = site.results[0];
  const bool regrouped = declared.is_static() && !declared.shape->empty() &&
                         declared.shape->back() == weights[0] &&
                         element_count(*declared.shape) == element_count(builder.shape(sums));
  return regrouped ? builder.reshape(sums, *declared.shape) : sums;
}

bool has_integer_kernel(const OperationSite& site) {
  const auto x = quantized_operand(site.op, 0);
  const auto w = quantized_operand(site.op, 1);
  const auto y = quantized_result(site.op);
  const Int axis = tfl_channel_axis(site.name);
  const auto activation = fused_activation(site);
  return x && w && y && is_8bit(x->storage) && is_8bit(w->storage) && !x->axis && !y->axis &&
         w->axis.value_or(axis) == axis && (is_absent(site, 2) || site.dtype(2) == DType::s32) &&
         (!activation || activation->function != UnaryFunction::tanh);
}

double stored_scale(const QuantizedType& type, Int i = 0) {
  return round_to(type.scale(i), type.expressed);
}

/// The sums times input scale * weight scale / result scale, which is a 31-bit fraction and a
/// shift.
ValueId rescaled(const OperationSite& site, ValueId sums) {
  const QuantizedType weights = *quantized_operand(site.op, 1);
  const double ratio =
      stored_scale(*quantized_operand(site.op, 0)) / stored_scale(*quantized_result(site.op));
  const Int count = std::ssize(weights.scales);
  Tensor multipliers(TensorType{DType::s32, {count}});
  Tensor shifts(TensorType{DType::s8, {count}});
  for (Int i = 0; i < count; ++i) {
    int exponent = 0;
    Int fraction = std::llround(std::frexp(ratio * stored_scale(weights, i), &exponent) * 0x1p31);
    if (fraction == Int{1} << 31) {
      fraction /= 2;
      ++exponent;
    }
    if (exponent > 29) throw Unsupported("its scales multiply the sums by 2^29 or more");
    multipliers.set_integer(i, exponent < -31 ? 0 : fraction);
    shifts.set_integer(i, 31 - std::max(exponent, -31));
  }
  GraphBuilder& builder = site.builder;
  return builder.apply(
      Rescale{ScaleRounding::twice},
      {sums, builder.constant(std::move(multipliers)), builder.constant(std::move(shifts))});
}

/// The fused activation narrows the range that the result is clamped to.
Results requantized(const OperationSite& site, ValueId sums) {
  GraphBuilder& builder = site.builder;
  const QuantizedType type = *quantized_result(site.op);
  const auto zero = static_cast<double>(type.zero_point());
  Unary range{UnaryFunction::clip, type.least - zero, type.most - zero};
  if (const auto activation = fused_activation(site)) {
    const auto steps = [&](double limit) {
      return std::clamp(std::round(round_to(limit / stored_scale(type), type.expressed)),
                        range.alpha, range.beta);
    };
    const bool open = activation->function == UnaryFunction::relu;
    range = {UnaryFunction::clip, steps(activation->alpha),
             open ? range.beta : steps(activation->beta)};
  }
  const ValueId steps = builder.apply(range, {rescaled(site, sums)});
  const ValueId offset = builder.integer(DType::s32, type.zero_point());
  const ValueId stored =
      builder.cast(builder.apply(Binary{BinaryFunction::add}, {steps, offset}), type.storage);
  note_kernel_result(builder, stored, type);
  return {stored};
}

template <ValueId (*Sums)(const OperationSite&, Results), Int WeightsRank>
Results layer(const OperationSite& site) {
  GraphBuilder& builder = site.builder;
  site.require_rank(1, WeightsRank);
  const bool integer = has_integer_kernel(site);
  Results factors;
  for (std::size_t i = 0; i < (is_absent(site, 2) ? 2 : 3); ++i) {
    // An integer kernel adds the stored bias as it is, whatever scale its type has.
    const auto type = quantized_operand(site.op, i);
    factors.push_back(integer && type ? centred(builder, site.operands[i], *type)
                                      : real_operand(site, i));
  }
  require_one_type(builder, factors);
  const Int channels = site.shape(1)[tfl_channel_axis(site.name)];
  if (factors.size() == 3 && element_count(site.shape(2)) == 1 &&
      site.shape(2) != Shape{channels}) {
    factors[2] = builder.apply(Tile{{channels}}, {builder.reshape(factors[2], {1})});
  }
  const ValueId sums = Sums(site, std::move(factors));
  return integer ? requantized(site, sums) : activated(site, sums);
}

template <BinaryFunction Function>
Results activated_binary(const OperationSite& site) {
  const Results operands{real_operand(site, 0), real_operand(site, 1)};
  require_one_type(site.builder, operands);
  return activated(site, site.builder.apply(Binary{Function}, operands));
}

/// Each is named like the fused activation.
Results activation(const OperationSite& site) {
  std::string name(site.name.substr(site.name.find('.') + 1));
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  return stored_result(site, site.builder.apply(*activation_named(name), {real_operand(site, 0)}));
}

template <PoolKind Kind>
Results activated_pool(const OperationSite& site) {
  GraphBuilder& builder = site.builder;
  site.require_rank(0, 4);
  const ValueId x = channels_first(builder, real_operand(site, 0));
  if (Kind != PoolKind::max) require_float(builder, x);
  Pool op{.kind = Kind, .kernel = {site.integer("filter_height"), site.integer("filter_width")}};
  op.window = window_of(site, op.kernel);
  return activated(site, channels_last(builder, builder.apply(op, {x})));
}

Results softmax_with_beta(const OperationSite& site) {
  GraphBuilder& builder = site.builder;
  ValueId x = real_operand(site, 0);
  require_float(builder, x);
  if (const double beta = real_attribute(site.op, "beta").value_or(1); beta != 1) {
    x = builder.apply(Binary{BinaryFunction::mul},
                      {x, builder.constant(Tensor({builder.dtype(x), {}}, {beta}))});
  }
  return stored_result(site, builder.apply(Softmax{rank(site.shape()) - 1}, {x}));
}

Results to_quantized(const OperationSite& site) {
  require(quantized_result(site.op).has_value(), "the result must have a quantized type");
  return stored_result(site, real_operand(site, 0));
}

/// It also widens the f16 weights of a compressed model.
Results to_float(const OperationSite& site) {
  const ValueId real = real_operand(site, 0);
  require(is_float(site.builder.dtype(real)) && is_float(site.result_type()),
          "it takes a quantized or f16 tensor, and gives floats");
  return {site.builder.cast(real, site.result_type())};
}

Results no_value(const OperationSite& site) { return {site.builder.constant(Tensor(none()))}; }

Int tfl_fan_in(mlir::Operation* op, const Shape& weights) {
  if (name_of(op) == "tfl.depthwise_conv_2d") return element_count(weights) / weights.back();
  const bool is_layer = name_of(op) == "tfl.conv_2d" || name_of(op) == "tfl.fully_connected";
  return is_layer ? element_count(weights) / weights[0] : 0;
}

constexpr auto tfl_table = std::to_array<Entry>({
    {"add", 2, activated_binary<BinaryFunction::add>},
    {"average_pool_2d", 1, activated_pool<PoolKind::average>},
    {"conv_2d", 3, layer<convolution_sums, 4>},
    {"depthwise_conv_2d", 3, layer<convolution_sums, 4>},
    {"dequantize", 1, to_float},
    {"div", 2, activated_binary<BinaryFunction::div>},
    {"fully_connected", 3, layer<fully_connected_sums, 2>},
    {"max_pool_2d", 1, activated_pool<PoolKind::max>},
    {"mul", 2, activated_binary<BinaryFunction::mul>},
    {"no_value", 0, no_value},
    {"pseudo_const", 0, nullptr},
    {"pseudo_qconst", 0, nullptr},
    {"quantize", 1, to_quantized},
    {"relu", 1, activation},
    {"relu6", 1, activation},
    {"relu_0_to_1", 1, activation},
    {"relu_n1_to_1", 1, activation},
    {"reshape", 2, lower_reshape},
    {"softmax", 1, softmax_with_beta},
    {"sub", 2, activated_binary<BinaryFunction::sub>},
});

}  // namespace

Dialect tfl_dialect() {
  return {.name = "tfl",
          .title = "TensorFlow Lite",
          .prefixes = {"tfl"},
          .syntax = {.parse = tensorflow::parse_operation},
          .operators = operators_in(tfl_table, "tfl."),
          .lower = [](const OperationSite& site) { return lower_by(tfl_table, site); },
          // TFLite's tools do not verify a declared result, and its own tests rely on that.
          .result_types = ResultTypes::checked_in_runs,
          .fan_in = tfl_fan_in};
}

}  // namespace tensorcheck
