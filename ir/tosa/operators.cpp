#include <algorithm>
#include <array>
#include <unordered_map>

#include "ir/tosa/lowering.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

using B = BinaryFunction;
using U = UnaryFunction;
using enum Typing;

template <UnaryFunction Function>
Results unary(const TosaSite& site) {
  return {site.builder.apply(Unary{Function}, site.operands)};
}

template <BinaryFunction Function>
Results binary(const TosaSite& site) {
  return lower_binary(site, Function);
}

template <ReduceKind Kind>
Results reduce(const TosaSite& site) {
  return lower_reduce(site, Kind);
}

Results arithmetic_right_shift(const TosaSite& site) {
  return lower_binary(site,
                      site.flag("round") ? B::shift_right_rounded : B::shift_right_arithmetic);
}

Results divide(const TosaSite& site) {
  require(!is_float(site.dtype()), "the operands must be integers");
  return lower_binary(site, B::div);
}

Results cast(const TosaSite& site) {
  return {site.builder.cast(site.operands[0], site.result_type())};
}

Results identity(const TosaSite& site) { return site.operands; }

constexpr OperatorRole by_element = OperatorRole::elementwise;
constexpr std::size_t any_number = std::size_t{1} << 20;
constexpr std::string_view floats = "f16 bf16 f32";
constexpr std::string_view numbers = "s32 f16 bf16 f32";
constexpr std::string_view narrow = "s8 s16 f16 bf16 f32";
constexpr std::string_view bits = "s8 s16 s32";
constexpr std::string_view ordered = "s8 s16 s32 f16 bf16 f32";
constexpr std::string_view movable = "bool s8 s16 s32 f16 bf16 f32";
constexpr std::string_view comparable = "s32>bool f16>bool bf16>bool f32>bool";
constexpr std::string_view products = "s8>s32 s16>s48 f16 bf16 f32";
constexpr std::string_view casts =
    "bool>s8 bool>s16 bool>s32 s8>bool s8>s16 s8>s32 s8>f16 s8>bf16 s8>f32 s16>bool s16>s8 s16>s32 "
    "s16>f16 s16>bf16 s16>f32 s32>bool s32>s8 s32>s16 s32>f16 s32>bf16 s32>f32 bf16>s8 bf16>s16 "
    "bf16>s32 bf16>f32 f16>s8 f16>s16 f16>s32 f16>f32 f32>s8 f32>s16 f32>s32 f32>bf16 f32>f16";
constexpr std::string_view rescalings =
    "s8 s8>s16 s8>s32 s16>s8 s16 s16>s32 s32>s8 s32>s16 s32 s48>s8 s48>s16 s48>s32 u8>s8 u8>s16 "
    "s8>u8 s16>u8 u16>s16 s16>u16";

// In the order of the specification's chapters.
constexpr auto tosa_table = std::to_array<TosaOperator>({
    {"argmax", 1, 1, own, "s8>s32 s16>s32 f16>s32 bf16>s32 f32>s32", lower_argmax},
    {"avg_pool2d", 1, 3, first, narrow, lower_avg_pool2d},
    {"conv2d", 3, 5, own, products, lower_conv2d},
    {"conv3d", 3, 5, own, products, lower_conv3d},
    {"depthwise_conv2d", 3, 5, own, products, lower_depthwise_conv2d},
    {"fft2d", 2, 2, all, "f32", lower_fft, OperatorRole::computation, 2},
    {"matmul", 2, 4, own, "s8>s32 s16>s48 f16 f16>f32 bf16>f32 f32", lower_matmul},
    {"max_pool2d", 1, 1, all, narrow, lower_max_pool2d},
    {"rfft2d", 1, 1, all, "f32", lower_fft, OperatorRole::computation, 2},
    {"transpose_conv2d", 3, 5, own, products, lower_transpose_conv2d},
    {"clamp", 1, 1, all, narrow, lower_clamp, by_element},
    {"erf", 1, 1, all, floats, unary<U::erf>, by_element},
    {"sigmoid", 1, 1, all, floats, unary<U::sigmoid>, by_element},
    {"tanh", 1, 1, all, floats, unary<U::tanh>, by_element},
    {"add", 2, 2, all, numbers, binary<B::add>, by_element},
    {"arithmetic_right_shift", 2, 2, all, bits, arithmetic_right_shift, by_element},
    {"bitwise_and", 2, 2, all, bits, binary<B::bitwise_and>, by_element},
    {"bitwise_or", 2, 2, all, bits, binary<B::bitwise_or>, by_element},
    {"bitwise_xor", 2, 2, all, bits, binary<B::bitwise_xor>, by_element},
    {"intdiv", 2, 2, all, "s32", divide, by_element},
    {"logical_and", 2, 2, all, "bool", binary<B::logical_and>, by_element},
    {"logical_left_shift", 2, 2, all, bits, binary<B::shift_left>, by_element},
    {"logical_right_shift", 2, 2, all, bits, binary<B::shift_right_logical>, by_element},
    {"logical_or", 2, 2, all, "bool", binary<B::logical_or>, by_element},
    {"logical_xor", 2, 2, all, "bool", binary<B::logical_xor>, by_element},
    {"maximum", 2, 2, all, numbers, binary<B::max>, by_element},
    {"minimum", 2, 2, all, numbers, binary<B::min>, by_element},
    {"mul", 2, 3, own, "s8>s32 s16>s32 s32 f16 bf16 f32", lower_mul, by_element},
    {"pow", 2, 2, all, floats, binary<B::pow>, by_element},
    {"sub", 2, 2, all, numbers, binary<B::sub>, by_element},
    {"table", 2, 2, own, "s8 s16>s32", lower_table},
    {"abs", 1, 1, all, numbers, unary<U::abs>, by_element},
    {"bitwise_not", 1, 1, all, bits, unary<U::bitwise_not>, by_element},
    {"ceil", 1, 1, all, floats, unary<U::ceil>, by_element},
    {"clz", 1, 1, all, "s32", unary<U::count_leading_zeros>, by_element},
    {"cos", 1, 1, all, floats, unary<U::cos>, by_element},
    {"exp", 1, 1, all, floats, unary<U::exp>, by_element},
    {"floor", 1, 1, all, floats, unary<U::floor>, by_element},
    {"log", 1, 1, all, floats, unary<U::log>, by_element},
    {"logical_not", 1, 1, all, "bool", unary<U::logical_not>, by_element},
    {"negate", 1, 3, first, ordered, lower_negate, by_element},
    {"reciprocal", 1, 1, all, floats, unary<U::reciprocal>, by_element},
    {"rsqrt", 1, 1, all, floats, unary<U::rsqrt>, by_element},
    {"sin", 1, 1, all, floats, unary<U::sin>, by_element},
    {"select", 3, 3, own, "bool bool>s8 bool>s16 bool>s32 bool>f16 bool>bf16 bool>f32",
     lower_select, by_element},
    {"equal", 2, 2, compared, comparable, binary<B::eq>, by_element},
    {"greater", 2, 2, compared, comparable, binary<B::gt>, by_element},
    {"greater_equal", 2, 2, compared, comparable, binary<B::ge>, by_element},
    {"reduce_all", 1, 1, all, "bool", reduce<ReduceKind::min>},
    {"reduce_any", 1, 1, all, "bool", reduce<ReduceKind::max>},
    {"reduce_max", 1, 1, all, ordered, reduce<ReduceKind::max>},
    {"reduce_min", 1, 1, all, ordered, reduce<ReduceKind::min>},
    {"reduce_product", 1, 1, all, floats, reduce<ReduceKind::product>},
    {"reduce_sum", 1, 1, all, numbers, reduce<ReduceKind::sum>},
    {"concat", 1, any_number, all, movable, lower_concat},
    {"pad", 2, 3, first, movable, lower_pad},
    {"reshape", 1, 2, first, movable, lower_reshape},
    {"reverse", 1, 1, all, movable, lower_reverse},
    {"slice", 1, 3, first, movable, lower_slice},
    {"tile", 1, 2, first, movable, lower_tile},
    {"transpose", 1, 2, first, movable, lower_transpose},
    {"gather", 2, 2, first, ordered, lower_gather},
    {"scatter", 3, 3, first, ordered, lower_scatter},
    {"resize", 1, 4, own, "s8 s8>s32 s16 s16>s48 f16 bf16 f32", lower_resize},
    {"cast", 1, 1, own, casts, cast, by_element},
    {"rescale", 1, 5, own, rescalings, lower_rescale},
    {"identity", 1, 1, all, "bool s8 s16 s32 s48 f16 bf16 f32", identity},
    // What LLVM 19 and 20 have, and TOSA 1.0 renamed or dropped.
    {"int_div", 2, 2, all, "s32", divide, by_element},
    {"reduce_prod", 1, 1, all, floats, reduce<ReduceKind::product>},
    {"fully_connected", 3, 3, own, "", lower_fully_connected},
});

/// MLIR's own operators, and those of TOSA 1.1.
constexpr std::string_view later_operators =
    "apply_scale dim add_shape concat_shape div_ceil_shape div_floor_shape exp2_shape "
    "log2_ceil_shape log2_floor_shape max_shape min_shape mod_shape mul_shape slice_shape "
    "sub_shape "
    "assert_equal_shape matmul_t_block_scaled conv2d_block_scaled cast_from_block_scaled "
    "cast_to_block_scaled";

bool has_word(std::string_view words, std::string_view word) {
  for (std::size_t start = 0; start < words.size();) {
    const std::size_t end = std::min(words.find(' ', start), words.size());
    if (words.substr(start, end - start) == word) return true;
    start = end + 1;
  }
  return false;
}

void require_same(DType a, DType b) {
  if (a != b) throw ShapeError("the element types " + name(a) + " and " + name(b) + " differ");
}

}  // namespace

const TosaOperator& find_tosa_operator(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const TosaOperator*> map;
    for (const TosaOperator& entry : tosa_table) map[entry.name] = &entry;
    return map;
  }();
  if (const auto found = by_name.find(name); found != by_name.end()) return *found->second;
  if (name == "custom") throw Unsupported("a custom operator has no meaning in the specification");
  if (has_word(later_operators, name)) throw Unsupported("this operator is not in TOSA 1.0");
  throw InputError("unknown operator");
}

std::vector<DialectOperator> tosa_operators() {
  std::vector<DialectOperator> operators{{"tosa.custom", OperatorRole::other, SideEffects::any}};
  for (const TosaOperator& entry : tosa_table) {
    operators.push_back({"tosa." + std::string(entry.name), entry.role});
  }
  for (const std::string& name : split(later_operators, ' '))
    operators.push_back({"tosa." + name, OperatorRole::other});
  return operators;
}

void check_counts(const TosaOperator& entry, std::size_t operands, std::size_t results) {
  if (operands < entry.least_operands || operands > entry.most_operands) {
    throw InputError("it cannot take " + std::to_string(operands) + " operand(s)");
  }
  if (results != entry.results) {
    throw InputError("it must have " + std::to_string(entry.results) + " result(s)");
  }
}

void check_types(const TosaOperator& entry, const std::vector<DType>& operands,
                 const std::vector<DeclaredType>& results) {
  if (entry.typing == own) return;
  require_same(entry.typing == compared ? DType::boolean : operands[0], results[0].dtype);
  if (entry.typing == first) return;
  for (const DType operand : operands) require_same(operands[0], operand);
}

Results lower(const TosaOperator& entry, const TosaSite& site) {
  std::string types = name(site.dtype());
  if (site.result_type() != site.dtype()) types += ">" + name(site.result_type());
  if (!has_word(entry.standard_types, types)) {
    site.extension(site.result_type() == site.dtype()
                       ? "on " + types
                       : "from " + name(site.dtype()) + " to " + name(site.result_type()));
  }
  return entry.lower(site);
}

}  // namespace tensorcheck
