#include "properties/programs/printer.h"

#include <fmt/format.h>

#include <algorithm>

#include "properties/programs/dialect.h"
#include "support/text.h"

namespace tensorcheck::programs {
namespace {

std::string joined_text(std::span<const Symbol> symbols,
                        const std::function<std::string(const Symbol&)>& part) {
  std::string text;
  for (const Symbol& symbol : symbols) text.append(text.empty() ? "" : ", ").append(part(symbol));
  return text;
}

}  // namespace

std::string names_of(std::span<const Symbol> symbols) {
  return joined_text(symbols, &Symbol::name);
}

std::string types_of(std::span<const Symbol> symbols) {
  return joined_text(symbols, &Symbol::type);
}

std::string declarations_of(std::span<const Symbol> symbols) {
  return joined_text(symbols, [](const Symbol& each) { return each.name + ": " + each.type; });
}

std::string list_text(const List& list) { return fmt::format("{}", fmt::join(list, ", ")); }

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

Symbol Printer::define(std::string_view text, std::string type) {
  Symbol result = fresh(std::move(type));
  line(fmt::format("{} = {}", result.name, text));
  return result;
}

Symbol Printer::constant(const Type& type, const Numbers& values) {
  return dialect_->constant(*this, type, values);
}

std::string Printer::declare(std::string_view operation, std::string_view rest) {
  std::string symbol = fmt::format("@{}_state{}", function_, std::ranges::count(declared_, '\n'));
  declared_ += fmt::format("{} {} {}\n", operation, symbol, rest);
  return symbol;
}

Symbol Printer::operation(const Program& program, const Step& step,
                          const std::vector<Symbol>& values) {
  const Step& first = step.operands.empty() ? step : program.steps[step.operands[0]];
  Statement s{*this, program, step, first.type, std::string(step.op->name)};
  for (const Int operand : step.operands) s.operands.push_back(values[operand]);
  if (step.op->spell != nullptr) step.op->spell(s);
  if (!s.written && dialect_->operation != nullptr) dialect_->operation(s);
  if (!s.written) s.write(fmt::format("\"{}\"({}){}", s.name, s.operand_names(), s.signature()));
  return s.written.value();
}

std::vector<Symbol> Printer::body(const Program& program, const std::vector<Symbol>& arguments) {
  std::vector<Symbol> values;
  values.reserve(program.steps.size());
  auto argument = arguments.begin();
  for (const Step& step : program.steps) {
    if (step.op != nullptr) {
      values.push_back(operation(program, step, values));
    } else if (step.part > 0) {
      const std::string& first = values[step.operands[0]].name;
      values.push_back(
          {fmt::format("{}#{}", first.substr(0, first.find('#')), step.part), type_text(step)});
    } else {
      values.push_back(step.is_argument() ? *argument++ : constant(step.type, step.values));
    }
  }
  std::vector<Symbol> results;
  results.reserve(program.results.size());
  for (const Int result : program.results) results.push_back(values[result]);
  return results;
}

std::string Printer::function_text(const Program& program) {
  std::vector<Symbol> arguments;
  for (const Step& step : program.steps) {
    if (step.is_argument())
      arguments.push_back({"%arg" + std::to_string(arguments.size()), type_text(step)});
  }
  const std::vector<Symbol> results = body(program, arguments);
  const std::string types = types_of(results);
  return fmt::format("{}func.func @{}({}) -> {} {{\n{}  return {} : {}\n}}\n", declared_, function_,
                     declarations_of(arguments), results.size() == 1 ? types : "(" + types + ")",
                     text_, names_of(results), types);
}

std::string program_text(const Program& program, std::string_view function) {
  return Printer(*program.dialect, program.release, function).function_text(program);
}

void Statement::attribute(std::string_view key, std::string_view value) {
  attributes.append(attributes.empty() ? "" : ", ").append(key).append(" = ").append(value);
}

void Statement::flag(std::string_view key, bool value) { attribute(key, value ? "true" : "false"); }

void Statement::array(std::string_view key, const List& list, std::string_view element) {
  attribute(key, fmt::format("array<{}{}{}>", element, list.empty() ? "" : ": ", list_text(list)));
}

void Statement::array(const Key& key) { array(key.name, step.parameters.at(key)); }

std::string Statement::words(const Key& key) const {
  return join(key.words_for(step.number(key)), ", ");
}

std::string Statement::result_types() const {
  std::string text = type_text(step);
  for (const Type& type : step.further) {
    text +=
        ", " + type_text(Step{.type = type, .dynamic = step.dynamic, .unranked = step.unranked});
  }
  return step.further.empty() ? text : "(" + text + ")";
}

std::string Statement::signature() const {
  return fmt::format("{} : ({}) -> {}", attributes.empty() ? "" : " {" + attributes + "}",
                     types_of(operands), result_types());
}

void Statement::write(std::string_view text) {
  Symbol& result = written.emplace(printer.fresh(type_text(step)));
  const std::string count = step.further.empty() ? "" : fmt::format(":{}", step.further.size() + 1);
  const std::string whole = fmt::format("{}{} = {}", result.name, count, text);
  if (!step.further.empty()) result.name += "#0";
  if (text.ends_with('{')) return printer.open(whole);
  printer.line(whole);
}

}  // namespace tensorcheck::programs
