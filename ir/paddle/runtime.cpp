#include "ir/paddle/runtime.h"

#include <fmt/format.h>

#include <array>
#include <map>

#include "ir/constants.h"
#include "ir/importer.h"
#include "ir/paddle/windows.h"
#include "support/text.h"

namespace tensorcheck::paddle {
namespace {

enum class Kind { tensor, scalar, shape, string, context };
constexpr const char* spellings(Kind) { return "tensor scalar shape string context"; }

Kind kind_of(const std::string& type) {
  if (type == "infrt.string") return Kind::string;
  if (type == "ts.shape") return Kind::shape;
  return type.starts_with("phi.context") ? Kind::context : Kind::tensor;
}

ValueId operand_of_kind(const OperationSite& site, std::size_t operand, Kind kind) {
  const mlir::Type type = site.op->getOperand(operand).getType();
  if (kind != (type.isIntOrFloat() ? Kind::scalar : kind_of(type_text(type).substr(1))))
    throw InputError(fmt::format("operand {} must be a {}", operand, name(kind)));
  return site.importer.contents(site.operands[operand]);
}

template <class Value>
Value present(std::optional<Value> value, std::string_view key) {
  if (!value) throw InputError(fmt::format("the attribute '{}' is missing", key));
  return *std::move(value);
}

const std::map<std::string_view, DType>& suffix_types() {
  static const std::map<std::string_view, DType> types{
      {"f32", DType::f32}, {"f64", DType::f64}, {"i32", DType::s32}, {"i64", DType::s64}};
  return types;
}

/// The type that ends a name such as `infrt.add.f32`.
std::optional<DType> find_suffix_type(std::string_view name) {
  const auto found = suffix_types().find(name.substr(name.rfind('.') + 1));
  return found == suffix_types().end() ? std::nullopt : std::optional(found->second);
}

DType suffix_type(mlir::Operation* op) { return *find_suffix_type(name_of(op)); }

/// An operand that holds the type which the operator's name ends in.
ValueId typed_operand(const OperationSite& site, std::size_t operand, Kind kind) {
  const ValueId value = operand_of_kind(site, operand, kind);
  if (kind == Kind::scalar) site.require_rank(operand, 0);
  if (site.dtype(operand) == suffix_type(site.op)) return value;
  throw ShapeError("the operand holds " + name(site.dtype(operand)) + ", not " +
                   name(suffix_type(site.op)));
}

Tensor zeros(mlir::Operation* op, DType dtype, std::string_view key) {
  const Shape shape = present(integers_attribute(op, key), key);
  check_constant_size(shape);
  return Tensor({dtype, shape});
}

Tensor filled_with_value(mlir::Operation* op, Tensor tensor) {
  if (is_float(tensor.dtype())) {
    const double value = present(real_attribute(op, "value"), "value");
    for (Int i = 0; i < tensor.size(); ++i) tensor.set(i, value);
  } else {
    const Int value = present(integer_attribute(op, "value"), "value");
    for (Int i = 0; i < tensor.size(); ++i) tensor.set_integer(i, value);
  }
  return tensor;
}

/// Paddle passes over surplus values when it fills a tensor, but not when it creates one.
Tensor filled_from_list(mlir::Operation* op, Tensor tensor, std::string_view key, bool surplus) {
  const std::vector<double> values = present(reals_attribute(op, key), key);
  if (std::ssize(values) < tensor.size() || (!surplus && std::ssize(values) > tensor.size())) {
    throw ShapeError(fmt::format("{} values cannot fill a tensor of shape {}", values.size(),
                                 to_string(tensor.shape())));
  }
  for (Int i = 0; i < tensor.size(); ++i) tensor.set(i, values[i]);
  return tensor;
}

Tensor new_context(mlir::Operation* /*op*/) { return Tensor({DType::boolean, {0}}); }

Tensor new_dense(mlir::Operation* op) {
  static const std::map<std::string, DType> types{
      {"FP32", DType::f32}, {"FP64", DType::f64}, {"INT32", DType::s32}, {"INT64", DType::s64}};
  return zeros(op, types.at(choice(op, "precision", "FP32 FP64 INT32 INT64")), "dims");
}

Tensor new_uninit(mlir::Operation* op) { return zeros(op, suffix_type(op), "shape"); }

Tensor new_scalar(mlir::Operation* op) {
  return filled_with_value(op, Tensor({suffix_type(op), {}}));
}

template <class List>
Tensor vector_of(DType dtype, const List& list) {
  Tensor tensor({dtype, {std::ssize(list)}});
  for (Int i = 0; i < tensor.size(); ++i) tensor.set_integer(i, list[i]);
  return tensor;
}

Tensor new_shape(mlir::Operation* op) {
  return vector_of(DType::s64, present(integers_attribute(op, "value"), "value"));
}

Tensor new_string(mlir::Operation* op) {
  return vector_of(DType::u8, present(word_attribute(op, "value"), "value"));
}

template <Tensor (*Make)(mlir::Operation*)>
Results create(const OperationSite& site) {
  return {site.builder.constant(Make(site.op))};
}

template <bool FromList>
Results fill(const OperationSite& site) {
  typed_operand(site, 0, Kind::tensor);
  check_constant_size(site.shape());
  Tensor tensor({site.dtype(), site.shape()});
  tensor = FromList ? filled_from_list(site.op, std::move(tensor), "value", /*surplus=*/true)
                    : filled_with_value(site.op, std::move(tensor));
  site.importer.overwrite(site.operands[0], site.builder.constant(std::move(tensor)));
  return {};
}

Results shallow_copy(const OperationSite& site) {
  tensor_operand(site, 0);
  return site.operands;
}

/// Known scalars never reach a backend. Integers wrap, and their division rounds towards zero.
template <BinaryFunction Function, class Operation>
Results arithmetic(const OperationSite& site) {
  const Tensor* const a = site.builder.known(typed_operand(site, 0, Kind::scalar));
  const Tensor* const b = site.builder.known(typed_operand(site, 1, Kind::scalar));
  if (a == nullptr || b == nullptr) return {site.builder.apply(Binary{Function}, site.operands)};
  if (is_float(a->dtype()))
    return {site.builder.constant(Tensor(a->type(), {Operation()(a->at(0), b->at(0))}))};
  if (Function == BinaryFunction::div && b->integer_at(0) == 0)
    throw InputError("division by zero");
  return {site.builder.integer(a->dtype(), Operation()(a->integer_at(0), b->integer_at(0)))};
}

template <Kind Printed>
Results print(const OperationSite& site) {
  site.importer.print(Printed == Kind::scalar ? typed_operand(site, 0, Printed)
                                              : operand_of_kind(site, 0, Printed));
  return {};
}

/// As a C++ stream prints them by default.
std::string elements_text(const Tensor& tensor, std::string_view separator) {
  std::string text;
  for (Int i = 0; i < tensor.size(); ++i) {
    if (i > 0) text += separator;
    text += is_float(tensor.dtype()) ? fmt::format("{:g}", tensor.at(i)) : tensor.text_at(i);
  }
  return text;
}

std::string dense_line(const Tensor& tensor) {
  return fmt::format("dense_tensor: shape=shape[{}], value=[{}]", fmt::join(tensor.shape(), ", "),
                     elements_text(tensor, ","));
}

std::string tensor_line(const Tensor& tensor) {
  return fmt::format("tensor: shape=shape[{}], values=[{}]", fmt::join(tensor.shape(), ","),
                     elements_text(tensor, ", "));
}

std::string scalar_line(const Tensor& scalar) { return elements_text(scalar, ""); }
std::string shape_line(const Tensor& sizes) { return "shape[" + elements_text(sizes, ",") + "]"; }

std::string string_line(const Tensor& characters) {
  std::string text;
  for (const std::byte each : characters.bytes()) text += static_cast<char>(each);
  return "string = " + printable(text);
}

constexpr auto runtime_table = std::to_array<RuntimeOperator>({
    {"phi_dt.create_context.cpu", 0, 1, create<new_context>},
    {"phi_dt.create_dense_tensor.cpu", 1, 1, create<new_dense>},
    {"phi_dt.create_inited_dense_tensor.cpu.*", 1, 1, create<initial_tensor>},
    {"phi_dt.create_host_inited_dense_tensor.*", 1, 1, create<initial_tensor>},
    {"phi_dt.fill_dense_tensor.*", 1, 0, fill<true>},
    {"phi_dt.print_tensor", 1, 0, print<Kind::tensor>, dense_line},
    {"dt.create_uninit_tensor.*", 0, 1, create<new_uninit>},
    {"dt.fill_tensor_with_constant.*", 1, 0, fill<false>},
    {"dt.shallow_copy_tensor", 1, 1, shallow_copy},
    {"dt.print_tensor", 1, 0, print<Kind::tensor>, tensor_line},
    {"infrt.constant.*", 0, 1, create<new_scalar>},
    {"infrt.add.*", 2, 1, arithmetic<BinaryFunction::add, std::plus<>>},
    {"infrt.sub.*", 2, 1, arithmetic<BinaryFunction::sub, std::minus<>>},
    {"infrt.mul.*", 2, 1, arithmetic<BinaryFunction::mul, std::multiplies<>>},
    {"infrt.div.*", 2, 1, arithmetic<BinaryFunction::div, std::divides<>>},
    {"infrt.print.*", 1, 0, print<Kind::scalar>, scalar_line},
    {"infrt.get_string", 0, 1, create<new_string>},
    {"infrt.print_string", 1, 0, print<Kind::string>, string_line},
    {"ts.build_shape", 0, 1, create<new_shape>},
    {"ts.print_shape", 1, 0, print<Kind::shape>, shape_line},
});

}  // namespace

const RuntimeOperator* find_runtime_operator(std::string_view name) {
  std::string key(name);
  if (find_suffix_type(name)) key.replace(key.rfind('.') + 1, std::string::npos, "*");
  for (const RuntimeOperator& candidate : runtime_table) {
    if (candidate.name == key && !name.ends_with('*')) return &candidate;
  }
  return nullptr;
}

std::vector<DialectOperator> runtime_operators() {
  std::vector<DialectOperator> operators;
  for (const RuntimeOperator& entry : runtime_table) {
    const std::string name(entry.name);
    const SideEffects effects =
        matches("*_context.*|*_inited_*", name) ? SideEffects::reads : SideEffects::any;
    if (!name.ends_with('*')) {
      operators.push_back({name, OperatorRole::other, effects});
      continue;
    }
    for (const auto& [suffix, type] : suffix_types()) {
      operators.push_back(
          {name.substr(0, name.size() - 1).append(suffix), OperatorRole::other, effects});
    }
  }
  return operators;
}

std::optional<DeclaredType> runtime_type(const std::string& text) {
  switch (kind_of(text)) {
    case Kind::string: return DeclaredType{DType::u8, Shape{dynamic_size}};
    case Kind::shape: return DeclaredType{DType::s64, Shape{dynamic_size}};
    case Kind::context: return DeclaredType{DType::boolean, Shape{0}};
    default: break;
  }
  if (!matches("infrt.*tensor<*", text)) return std::nullopt;
  if (matches("*FP32*|*F32*", text)) return DeclaredType{DType::f32};
  if (matches("*FP64*|*F64*", text)) return DeclaredType{DType::f64};
  if (matches("* INT32*|* I32*", text)) return DeclaredType{DType::s32};
  if (matches("* INT64*|* I64*", text)) return DeclaredType{DType::s64};
  return std::nullopt;
}

ValueId tensor_operand(const OperationSite& site, std::size_t operand) {
  return operand_of_kind(site, operand, Kind::tensor);
}

Tensor initial_tensor(mlir::Operation* op) {
  Tensor tensor = zeros(op, suffix_type(op), "dims");
  return name_of(op).starts_with("phi_dt.create_host_")
             ? filled_from_list(op, std::move(tensor), "values", /*surplus=*/false)
             : filled_with_value(op, std::move(tensor));
}

}  // namespace tensorcheck::paddle
