// The table of StableHLO's operators, and those of them that are elementwise.

#include <algorithm>
#include <array>
#include <map>

#include "ir/stablehlo/lowering.h"
#include "support/text.h"

namespace tensorcheck::stablehlo {
namespace {

using B = BinaryFunction;
using U = UnaryFunction;

template <U Function>
Results unary(const OperationSite& site) {
  return {site.builder.apply(Unary{Function}, site.operands)};
}

template <B Function, B OnBooleans = Function>
Results binary(const OperationSite& site) {
  const B function = site.dtype() == DType::boolean ? OnBooleans : Function;
  return {site.builder.apply(Binary{function}, site.operands)};
}

Results remainder(const OperationSite& site) {
  return {site.builder.apply(Remainder{}, site.operands)};
}

Results complement(const OperationSite& site) {
  return site.dtype() == DType::boolean ? unary<U::logical_not>(site) : unary<U::bitwise_not>(site);
}

Results compare(const OperationSite& site) {
  static const std::map<std::string, B> directions{{"EQ", B::eq}, {"NE", B::ne}, {"GE", B::ge},
                                                   {"GT", B::gt}, {"LE", B::le}, {"LT", B::lt}};
  const auto found = directions.find(word_attribute(site.op, "comparison_direction").value_or(""));
  if (found == directions.end()) throw InputError("the direction must be EQ, NE, GE, GT, LE or LT");
  const std::string natural = is_float(site.dtype())            ? "FLOAT"
                              : is_signed_integer(site.dtype()) ? "SIGNED"
                                                                : "UNSIGNED";
  const std::string type = word_attribute(site.op, "compare_type").value_or("NOTYPE");
  if (type == "TOTALORDER" && is_float(site.dtype())) {
    throw Unsupported("TOTALORDER rests on the signs of zeros and NaN, which are not tracked");
  }
  if (type != natural && type != "NOTYPE") {
    const std::string cause =
        "a comparison of " + name(site.dtype()) + " is " + natural + ", not " + type;
    // StableHLO's verifier lets this pass, and its tests have it.
    if (matches("FLOAT|TOTALORDER|SIGNED|UNSIGNED", type))
      throw Unsupported(cause + ", so the specification gives this one no meaning");
    throw ShapeError(cause);
  }
  return {site.builder.apply(Binary{found->second}, site.operands, DType::boolean)};
}

Results is_finite(const OperationSite& site) {
  GraphBuilder& builder = site.builder;
  const ValueId largest =
      builder.constant(Tensor({site.dtype(), {}}, {float_format(site.dtype()).max_finite}));
  const ValueId size = builder.apply(Unary{U::abs}, site.operands);
  return {builder.apply(Binary{B::le}, {size, largest}, DType::boolean)};
}

void require_scalar_or_alike(const OperationSite& site, std::size_t operand) {
  require(site.shape(operand).empty() || site.shape(operand) == site.shape(1),
          "each operand must have the result's shape; only a bound or a predicate may be a scalar");
}

Results select(const OperationSite& site) {
  require(site.dtype() == DType::boolean, "the predicate must hold i1");
  require(site.dtype(1) == site.dtype(2) && site.shape(1) == site.shape(2),
          "both choices must have one type");
  require_scalar_or_alike(site, 0);
  return {site.builder.apply(Select{}, {site.operands[1], site.operands[2], site.operands[0]})};
}

Results clamp(const OperationSite& site) {
  GraphBuilder& builder = site.builder;
  require_scalar_or_alike(site, 0);
  require_scalar_or_alike(site, 2);
  const Tensor* const low = builder.known(site.operands[0]);
  const Tensor* const high = builder.known(site.operands[2]);
  if (is_float(site.dtype()) && low != nullptr && high != nullptr && low->size() == 1 &&
      high->size() == 1 && low->at(0) <= high->at(0)) {
    return {builder.apply(Unary{U::clip, low->at(0), high->at(0)}, {site.operands[1]})};
  }
  const ValueId raised = builder.apply(Binary{B::max}, {site.operands[1], site.operands[0]});
  return {builder.apply(Binary{B::min}, {raised, site.operands[2]})};
}

/// A float loses its fraction on the way to an integer, where `Cast` would round it.
Results convert(const OperationSite& site) {
  GraphBuilder& builder = site.builder;
  ValueId x = site.operands[0];
  const DType to = site.result_type();
  if (is_float(site.dtype()) && !is_float(to) && to != DType::boolean) {
    const ValueId negative =
        builder.apply(Binary{B::lt}, {x, builder.integer(site.dtype(), 0)}, DType::boolean);
    x = builder.apply(Select{}, {builder.apply(Unary{U::ceil}, {x}),
                                 builder.apply(Unary{U::floor}, {x}), negative});
  }
  return {builder.cast(x, to)};
}

/// The kinds of element that the first operand may have, as a set.
enum Kinds : unsigned {
  floats = 1,
  signed_integers = 2,
  unsigned_integers = 4,
  booleans = 8,
  signed_numbers = floats | signed_integers,
  numbers = signed_numbers | unsigned_integers,
  bits = signed_integers | unsigned_integers | booleans,
  all = numbers | booleans,
};

Kinds kind_of(DType type) {
  if (type == DType::boolean) return booleans;
  return is_float(type) ? floats : is_signed_integer(type) ? signed_integers : unsigned_integers;
}

/// What the operands must share. The importer compares the results with their declared types.
enum class Sharing { type, element, nothing };

constexpr std::size_t many = std::size_t{1} << 20;

struct Entry {
  std::string_view name;
  std::size_t operands;
  Results (*lower)(const OperationSite&);
  Kinds kinds = all;
  Sharing sharing = Sharing::type;
};

constexpr auto elementwise = std::to_array<Entry>({
    {"abs", 1, unary<U::abs>, signed_numbers},
    {"add", 2, binary<B::add, B::logical_or>},
    {"and", 2, binary<B::bitwise_and, B::logical_and>, bits},
    {"ceil", 1, unary<U::ceil>, floats},
    {"clamp", 3, clamp, all, Sharing::element},
    {"compare", 2, compare},
    {"convert", 1, convert},
    {"cosine", 1, unary<U::cos>, floats},
    {"divide", 2, binary<B::div>, numbers},
    {"exponential", 1, unary<U::exp>, floats},
    {"floor", 1, unary<U::floor>, floats},
    {"is_finite", 1, is_finite, floats},
    {"log", 1, unary<U::log>, floats},
    {"logistic", 1, unary<U::sigmoid>, floats},
    {"maximum", 2, binary<B::max, B::logical_or>},
    {"minimum", 2, binary<B::min, B::logical_and>},
    {"multiply", 2, binary<B::mul, B::logical_and>},
    {"negate", 1, unary<U::negate>, numbers},
    {"not", 1, complement, bits},
    {"or", 2, binary<B::bitwise_or, B::logical_or>, bits},
    {"power", 2, binary<B::pow>, numbers},
    {"remainder", 2, remainder, numbers},
    {"round_nearest_even", 1, unary<U::round>, floats},
    {"rsqrt", 1, unary<U::rsqrt>, floats},
    {"select", 3, select, all, Sharing::nothing},
    {"sign", 1, unary<U::sign>, signed_numbers},
    {"sine", 1, unary<U::sin>, floats},
    {"sqrt", 1, unary<U::sqrt>, floats},
    {"subtract", 2, binary<B::sub>, numbers},
    {"tanh", 1, unary<U::tanh>, floats},
    {"xor", 2, binary<B::bitwise_xor, B::logical_xor>, bits},
});

// With `many` operands, the lowering checks the counts.
constexpr auto others = std::to_array<Entry>({
    {"batch_norm_inference", 5, lower_batch_norm_inference, floats, Sharing::element},
    {"broadcast_in_dim", 1, lower_broadcast_in_dim},
    {"concatenate", many, lower_concatenate, all, Sharing::element},
    {"convolution", 2, lower_convolution, all, Sharing::nothing},
    {"custom_call", many, lower_custom_call, all, Sharing::nothing},
    {"dot", 2, lower_dot, all, Sharing::nothing},
    {"dot_general", 2, lower_dot_general, all, Sharing::nothing},
    {"dynamic_slice", many, lower_dynamic_slice, all, Sharing::nothing},
    {"iota", 0, lower_iota},
    {"pad", 2, lower_pad, all, Sharing::element},
    {"reduce", many, lower_reduce, all, Sharing::nothing},
    {"reduce_window", many, lower_reduce_window, all, Sharing::nothing},
    {"reshape", 1, lower_reshape},
    {"reverse", 1, lower_reverse},
    {"slice", 1, lower_slice},
    {"transpose", 1, lower_transpose},
    {"uniform_dequantize", 1, lower_dequantize},
    {"uniform_quantize", 1, lower_quantize},
});

const Entry* find_in(std::span<const Entry> entries, std::string_view name) {
  constexpr std::string_view prefix = "stablehlo.";
  if (!name.starts_with(prefix)) return nullptr;
  const auto found = std::ranges::find(entries, name.substr(prefix.size()), &Entry::name);
  return found == entries.end() ? nullptr : &*found;
}

void check_operands(const Entry& entry, const OperationSite& site) {
  if (entry.operands != many) site.require_counts(entry.operands, entry.operands);
  if (!site.operands.empty() && (entry.kinds & kind_of(site.dtype())) == 0) {
    throw ShapeError("it is not defined on " + name(site.dtype()));
  }
  for (std::size_t i = 1; entry.sharing != Sharing::nothing && i < site.operands.size(); ++i) {
    const TensorType first{site.dtype(), site.shape()};
    const TensorType other{site.dtype(i), site.shape(i)};
    if (entry.sharing == Sharing::type ? first != other : first.dtype != other.dtype) {
      throw ShapeError("the operands " + to_string(first) + " and " + to_string(other) + " differ");
    }
  }
}

Results lower_by_table(const OperationSite& site) {
  const Entry* entry = find_in(elementwise, site.name);
  if (entry == nullptr) entry = find_in(others, site.name);
  if (entry == nullptr) throw Unsupported("tensorcheck lacks this operator");
  check_operands(*entry, site);
  const Results results = entry->lower(site);
  constexpr std::string_view of_ieee_754 =
      "add|subtract|multiply|divide|remainder|sqrt|maximum|minimum|ceil|floor|round_nearest_even|"
      "sign";
  const bool converts = entry->name == "convert" && results[0] != site.operands[0];
  if (!results.empty() && is_float(site.builder.dtype(results[0])) &&
      (converts || matches(of_ieee_754, std::string(entry->name))))
    site.builder.last_node().ieee = true;
  return results;
}

}  // namespace

void require_bounded(const Axes& entries) {
  for (const Int entry : entries) {
    if (entry >= -max_parameter && entry <= max_parameter) continue;
    throw LimitError(std::to_string(entry) + " is past the limit of " +
                     std::to_string(max_parameter));
  }
}

Axes list_or(const OperationSite& site, std::string_view attribute, Int length, Int absent) {
  const Axes entries = integers_attribute(site.op, attribute) ? site.list(attribute, {}, length)
                                                              : Axes(length, absent);
  require_bounded(entries);
  return entries;
}

Axes other_axes(const Axes& axes, Int rank) {
  Axes rest;
  for (Int d = 0; d < rank; ++d) {
    if (std::ranges::count(axes, d) == 0) rest.push_back(d);
  }
  require(std::ssize(rest) + std::ssize(axes) == rank, "a dimension is repeated or out of range");
  return rest;
}

Shape sizes_at(const Shape& shape, const Axes& axes) {
  Shape sizes;
  for (const Int axis : axes) sizes.push_back(shape[axis]);
  return sizes;
}

Shape declared_shape(const OperationSite& site) {
  if (!site.results[0].is_static()) throw Unsupported("its result must have a static shape");
  return *site.results[0].shape;
}

Int window_count(const WindowAxis& axis, Int size, Int kernel) {
  require(axis.stride > 0 && axis.dilation > 0, "strides and dilations must be positive");
  require_bounded({size, kernel});
  const Int room = size + axis.pad_before + axis.pad_after;
  const Int extent = kernel == 0 ? 0 : axis.extent(kernel);
  return room <= 0 || extent > room ? 0 : (room - extent) / axis.stride + 1;
}

Results lower_operator(const OperationSite& site) {
  if (site.name == "stablehlo.constant") throw InputError("the attribute 'value' is missing");
  return lower_any_type(site, lower_by_table);
}

std::vector<DialectOperator> table_operators() {
  std::vector<DialectOperator> operators;
  operators.reserve(elementwise.size() + others.size());
  for (const Entry& entry : elementwise)
    operators.push_back({"stablehlo." + std::string(entry.name), OperatorRole::elementwise});
  for (const Entry& entry : others) {
    operators.push_back({"stablehlo." + std::string(entry.name), OperatorRole::computation,
                         entry.name == "custom_call" ? SideEffects::any : SideEffects::none});
  }
  return operators;
}

}  // namespace tensorcheck::stablehlo
