#include "properties/programs/printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "properties/programs/operators/operator.h"

namespace tensorcheck::programs {
namespace {

std::string joined_text(const std::vector<Symbol>& symbols, std::string Symbol::* part) {
  std::string text;
  for (const Symbol& symbol : symbols) text.append(text.empty() ? "" : ", ").append(symbol.*part);
  return text;
}

std::string list_text(const List& list) { return fmt::format("{}", fmt::join(list, ", ")); }

/// MLIR has no literal for NaN and infinity but their bits.
std::string bits_text(double value, DType type) {
  if (type == DType::f64) return fmt::format("0x{:016X}", std::bit_cast<std::uint64_t>(value));
  if (type != DType::f32) return fmt::format("0x{:04X}", encode_float(value, type));
  return fmt::format("0x{:08X}", std::bit_cast<std::uint32_t>(static_cast<float>(value)));
}

std::string dense_text(const TensorType& type, const std::vector<double>& values) {
  const Int count = element_count(type.shape);
  std::vector<std::string> texts(std::min(std::ssize(values), count));
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = element_text(values[i], type.dtype);
  if (texts.size() == 1) return "dense<" + texts[0] + "> : " + type_text(type);

  const List strides = row_major_strides(type.shape);
  const auto rows_starting_at = [&](Int i) {
    const auto starts = [&](Int stride) { return i % stride == 0; };
    return (starts(count) ? 1 : 0) + std::count_if(strides.begin(), strides.end() - 1, starts);
  };
  std::string text = "dense<";
  for (Int i = 0; i < count; ++i) {
    text.append(i == 0 ? "" : ", ").append(rows_starting_at(i), '[');
    text.append(texts[i % texts.size()]).append(rows_starting_at(i + 1), ']');
  }
  return text + "> : " + type_text(type);
}

}  // namespace

std::string type_text(const TensorType& type, Int dynamic) {
  std::string text = "tensor<";
  for (Int d = 0; d < rank(type.shape); ++d) {
    text.append(has_bit(dynamic, d) ? "?" : std::to_string(type.shape[d])).append("x");
  }
  return text + element_name(type.dtype) + ">";
}

std::string element_text(double value, DType type) {
  value = round_to(value, type);
  if (type == DType::boolean) return value != 0 ? "true" : "false";
  if (!is_float(type)) {
    return std::to_string(
        static_cast<Int>(std::min(static_cast<WideInt>(value), max_integer(type))));
  }
  if (!std::isfinite(value)) return bits_text(value, type);
  std::string text = number_text(value, type);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

Symbol Printer::fresh(std::string type) {
  return {"%" + std::to_string(next_name_++), std::move(type)};
}

void Printer::line(std::string_view text) { text_.append(2 * depth_, ' ').append(text) += '\n'; }

void Printer::open(std::string_view text) {
  line(text);
  ++depth_;
}

void Printer::close(std::string_view text) {
  --depth_;
  if (text.ends_with('{') || text.ends_with(':')) return open(text);
  line(text);
}

Symbol Printer::constant(const TensorType& type, const std::vector<double>& values) {
  Symbol result = fresh(type_text(type));
  line(fmt::format("{} = \"tosa.const\"() <{{{} = {}}}> : () -> {}", result.name,
                   release_ >= 21 ? "values" : "value", dense_text(type, values), result.type));
  return result;
}

Symbol Printer::shape(const List& sizes) {
  Symbol result = fresh(fmt::format("!tosa.shape<{}>", sizes.size()));
  line(fmt::format("{} = tosa.const_shape {{{} = dense<{}> : tensor<{}xindex>}} : () -> {}",
                   result.name, release_ >= 21 ? "values" : "value",
                   sizes.empty() ? "" : "[" + list_text(sizes) + "]", sizes.size(), result.type));
  return result;
}

Symbol Printer::operation(std::string_view name, const std::vector<Symbol>& operands,
                          std::string_view attributes, const std::string& type, Int results,
                          Int part) {
  Symbol result = fresh(type);
  line(fmt::format("{}{} = tosa.{} {}{} : ({}) -> {}", result.name, results == 1 ? "" : ":2", name,
                   joined_text(operands, &Symbol::name),
                   attributes.empty() ? "" : fmt::format(" {{{}}}", attributes),
                   joined_text(operands, &Symbol::type),
                   results == 1 ? type : fmt::format("({0}, {0})", type)));
  if (results > 1) result.name += "#" + std::to_string(part);
  return result;
}

std::string Printer::variable(const TensorType& type, const std::vector<double>& values) {
  std::string symbol = fmt::format("@{}_state{}", function_, std::ranges::count(variables_, '\n'));
  variables_ += fmt::format("tosa.variable {} = {}\n", symbol, dense_text(type, values));
  return symbol;
}

std::vector<Symbol> Printer::body(const Program& program, const std::vector<Symbol>& arguments) {
  std::vector<Symbol> values;
  values.reserve(program.steps.size());
  auto argument = arguments.begin();
  for (const Step& step : program.steps) {
    if (step.op == nullptr) {
      values.push_back(step.is_argument() ? *argument++ : constant(step.type, step.values));
      continue;
    }
    Statement s{*this, step, program.steps[step.operands[0]].type, std::string(step.op->name)};
    for (const Int operand : step.operands) s.operands.push_back(values[operand]);
    if (step.op->spell != nullptr) step.op->spell(s);
    values.push_back(s.written ? *s.written
                               : operation(s.name, s.operands, s.attributes,
                                           type_text(step.type, step.dynamic), s.results,
                                           step.number(Key::imaginary)));
  }
  std::vector<Symbol> results;
  results.reserve(program.results.size());
  for (const Int result : program.results) results.push_back(values[result]);
  return results;
}

std::string Printer::function_text(const Program& program) {
  std::vector<Symbol> arguments;
  std::string declared;
  for (const Step& step : program.steps) {
    if (!step.is_argument()) continue;
    arguments.push_back(
        {"%arg" + std::to_string(arguments.size()), type_text(step.type, step.dynamic)});
    declared +=
        (declared.empty() ? "" : ", ") + arguments.back().name + ": " + arguments.back().type;
  }
  const std::vector<Symbol> results = body(program, arguments);
  const std::string types = joined_text(results, &Symbol::type);
  return fmt::format("{}func.func @{}({}) -> {} {{\n{}  return {} : {}\n}}\n", variables_,
                     function_, declared, results.size() == 1 ? types : "(" + types + ")", text_,
                     joined_text(results, &Symbol::name), types);
}

std::string program_text(const Program& program, std::string_view function) {
  return Printer(program.release, function).function_text(program);
}

void Statement::attribute(std::string_view key, std::string_view value) {
  attributes.append(attributes.empty() ? "" : ", ").append(key).append(" = ").append(value);
}

void Statement::flag(std::string_view key, bool value) { attribute(key, value ? "true" : "false"); }

void Statement::array(std::string_view key, const List& list, std::string_view element) {
  attribute(key, fmt::format("array<{}{}{}>", element, list.empty() ? "" : ": ", list_text(list)));
}

void Statement::array(Key key) { array(tensorcheck::name(key), step.parameters.at(key)); }

void Statement::list(Key key, int since) {
  if (release() < since) return array(key);
  operands.push_back(printer.shape(step.parameters.at(key)));
}

void Statement::word(std::string_view key, std::string_view value) {
  attribute(key, release() >= 22 ? std::string(value) : fmt::format("\"{}\"", value));
}

void Statement::axis() { attribute("axis", fmt::format("{} : i32", step.number(Key::axis))); }

void Statement::nan_mode() {
  if (step.number(Key::ignore_nan) != 0) word("nan_mode", "IGNORE");
}

void Statement::scalar(DType type, double value) {
  operands.push_back(printer.constant({type, {1}}, {value}));
}

void Statement::zero_points(DType first_type, DType second_type, std::string_view kind,
                            std::string_view first, std::string_view second) {
  const Int a = step.number(Key::input_zp);
  const Int b = step.number(Key::other_zp);
  if (release() >= 21) {
    scalar(first_type, static_cast<double>(a));
    if (first_type == second_type && a == b) return operands.push_back(Symbol(operands.back()));
    scalar(second_type, static_cast<double>(b));
  } else if (a != 0 || b != 0 || (kind == "conv" && !is_float(first_type))) {
    attribute("quantization_info",
              fmt::format("#tosa.{}_quant<{} = {}, {} = {}>", kind, first, a, second, b));
  }
}

}  // namespace tensorcheck::programs
