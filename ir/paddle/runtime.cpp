#include "ir/paddle/runtime.h"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <map>

#include "ir/paddle/windows.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

template <class Kind>
const Kind& operand(const RuntimeCall& call, std::size_t i, const char* kind) {
  if (const auto* value = std::get_if<Kind>(&call.operands[i])) return *value;
  throw InputError(fmt::format("operand {} must be {}", i, kind));
}

template <class Value>
Value present(std::optional<Value> value, std::string_view key) {
  if (!value) throw InputError(fmt::format("the attribute '{}' is missing", key));
  return *std::move(value);
}

/// The type that ends a name such as `infrt.add.f32`.
std::optional<DType> find_suffix_type(std::string_view name) {
  static const std::map<std::string_view, DType> types{
      {"f32", DType::f32}, {"f64", DType::f64}, {"i32", DType::s32}, {"i64", DType::s64}};
  const auto found = types.find(name.substr(name.rfind('.') + 1));
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

DType suffix_type(const RuntimeCall& call) { return *find_suffix_type(name_of(call.op)); }

void require_suffix_type(const RuntimeCall& call, const Tensor& tensor) {
  if (tensor.dtype() == suffix_type(call)) return;
  throw ShapeError("the operand holds " + name(tensor.dtype()) + ", not " +
                   name(suffix_type(call)));
}

const Tensor& scalar(const RuntimeCall& call, std::size_t i) {
  const auto& value = operand<Tensor>(call, i, "a scalar");
  require_suffix_type(call, value);
  return value;
}

Buffer zeros(const RuntimeCall& call, DType dtype, std::string_view key) {
  return std::make_shared<Tensor>(
      TensorType{dtype, present(integers_attribute(call.op, key), key)});
}

void fill_with_value(const RuntimeCall& call, Tensor& tensor) {
  if (is_float(tensor.dtype())) {
    const double value = present(real_attribute(call.op, "value"), "value");
    for (Int i = 0; i < tensor.size(); ++i) tensor.set(i, value);
  } else {
    const Int value = present(integer_attribute(call.op, "value"), "value");
    for (Int i = 0; i < tensor.size(); ++i) tensor.set_integer(i, value);
  }
}

/// Paddle passes over surplus values when it fills a tensor, but not when it creates one.
void fill_from_list(const RuntimeCall& call, Tensor& tensor, std::string_view key, bool surplus) {
  const std::vector<double> values = present(reals_attribute(call.op, key), key);
  if (std::ssize(values) < tensor.size() || (!surplus && std::ssize(values) > tensor.size())) {
    throw ShapeError(fmt::format("{} values cannot fill a tensor of shape {}", values.size(),
                                 to_string(tensor.shape())));
  }
  for (Int i = 0; i < tensor.size(); ++i) tensor.set(i, values[i]);
}

RuntimeValue create_dense(const RuntimeCall& call) {
  static const std::map<std::string, DType> types{
      {"FP32", DType::f32}, {"FP64", DType::f64}, {"INT32", DType::s32}, {"INT64", DType::s64}};
  return zeros(call, types.at(choice(call.op, "precision", "FP32 FP64 INT32 INT64")), "dims");
}

RuntimeValue create_splat(const RuntimeCall& call) {
  Buffer buffer = zeros(call, suffix_type(call), "dims");
  fill_with_value(call, *buffer);
  return buffer;
}

RuntimeValue create_from_list(const RuntimeCall& call) {
  Buffer buffer = zeros(call, suffix_type(call), "dims");
  fill_from_list(call, *buffer, "values", /*surplus=*/false);
  return buffer;
}

RuntimeValue fill_splat(const RuntimeCall& call) {
  require_suffix_type(call, *call.buffer(0));
  fill_with_value(call, *call.buffer(0));
  return {};
}

RuntimeValue fill_list(const RuntimeCall& call) {
  require_suffix_type(call, *call.buffer(0));
  fill_from_list(call, *call.buffer(0), "value", /*surplus=*/true);
  return {};
}

RuntimeValue constant(const RuntimeCall& call) {
  Tensor value({suffix_type(call), {}});
  fill_with_value(call, value);
  return value;
}

/// Scalars never reach a backend. Integers wrap, and their division rounds towards zero.
template <class Operation>
RuntimeValue arithmetic(const RuntimeCall& call) {
  const Tensor& a = scalar(call, 0);
  const Tensor& b = scalar(call, 1);
  Tensor result(a.type());
  if (is_float(a.dtype())) {
    result.set(0, Operation()(a.at(0), b.at(0)));
    return result;
  }
  if (std::is_same_v<Operation, std::divides<>> && b.integer_at(0) == 0) {
    throw InputError("division by zero");
  }
  result.set_integer(0, Operation()(a.integer_at(0), b.integer_at(0)));
  return result;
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

RuntimeValue print_line(const RuntimeCall& call, const std::string& line) {
  call.out << line << '\n';
  return {};
}

RuntimeValue print_dense(const RuntimeCall& call) {
  const Tensor& tensor = *call.buffer(0);
  return print_line(call, fmt::format("dense_tensor: shape=shape[{}], value=[{}]",
                                      fmt::join(tensor.shape(), ", "), elements_text(tensor, ",")));
}

RuntimeValue print_tensor(const RuntimeCall& call) {
  const Tensor& tensor = *call.buffer(0);
  return print_line(call, fmt::format("tensor: shape=shape[{}], values=[{}]",
                                      fmt::join(tensor.shape(), ","), elements_text(tensor, ", ")));
}

RuntimeValue print_scalar(const RuntimeCall& call) {
  return print_line(call, elements_text(scalar(call, 0), ""));
}

RuntimeValue print_shape(const RuntimeCall& call) {
  return print_line(call,
                    fmt::format("shape[{}]", fmt::join(operand<Shape>(call, 0, "a shape"), ",")));
}

RuntimeValue print_string(const RuntimeCall& call) {
  return print_line(call, "string = " + printable(operand<std::string>(call, 0, "a string")));
}

RuntimeValue create_context(const RuntimeCall& /*call*/) { return {}; }
RuntimeValue create_uninit(const RuntimeCall& call) {
  return zeros(call, suffix_type(call), "shape");
}
RuntimeValue shallow_copy(const RuntimeCall& call) { return call.buffer(0); }
RuntimeValue build_shape(const RuntimeCall& call) {
  return present(integers_attribute(call.op, "value"), "value");
}
RuntimeValue get_string(const RuntimeCall& call) {
  return present(word_attribute(call.op, "value"), "value");
}

constexpr auto runtime_operators = std::to_array<RuntimeOperator>({
    {"phi_dt.create_context.cpu", 0, 1, create_context},
    {"phi_dt.create_dense_tensor.cpu", 1, 1, create_dense},
    {"phi_dt.create_inited_dense_tensor.cpu.*", 1, 1, create_splat},
    {"phi_dt.create_host_inited_dense_tensor.*", 1, 1, create_from_list},
    {"phi_dt.fill_dense_tensor.*", 1, 0, fill_list},
    {"phi_dt.print_tensor", 1, 0, print_dense},
    {"dt.create_uninit_tensor.*", 0, 1, create_uninit},
    {"dt.fill_tensor_with_constant.*", 1, 0, fill_splat},
    {"dt.shallow_copy_tensor", 1, 1, shallow_copy},
    {"dt.print_tensor", 1, 0, print_tensor},
    {"infrt.constant.*", 0, 1, constant},
    {"infrt.add.*", 2, 1, arithmetic<std::plus<>>},
    {"infrt.sub.*", 2, 1, arithmetic<std::minus<>>},
    {"infrt.mul.*", 2, 1, arithmetic<std::multiplies<>>},
    {"infrt.div.*", 2, 1, arithmetic<std::divides<>>},
    {"infrt.print.*", 1, 0, print_scalar},
    {"infrt.get_string", 0, 1, get_string},
    {"infrt.print_string", 1, 0, print_string},
    {"ts.build_shape", 0, 1, build_shape},
    {"ts.print_shape", 1, 0, print_shape},
});

}  // namespace

const Buffer& RuntimeCall::buffer(std::size_t i) const {
  return operand<Buffer>(*this, i, "a tensor");
}

const RuntimeOperator* find_runtime_operator(std::string_view name) {
  std::string key(name);
  if (find_suffix_type(name)) key.replace(key.rfind('.') + 1, std::string::npos, "*");
  for (const RuntimeOperator& candidate : runtime_operators) {
    if (candidate.name == key && !name.ends_with('*')) return &candidate;
  }
  return nullptr;
}

}  // namespace tensorcheck
