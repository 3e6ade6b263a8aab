#include "properties/programs/linalg/operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "properties/engine/draw.h"
#include "properties/programs/arith/dialect.h"
#include "properties/programs/arith/terms.h"
#include "support/text.h"

namespace tensorcheck::programs::linalg {

using draw::between;
using draw::percent;

Type tensor_of(const Type& element, Shape shape) {
  return Type{.shape = std::move(shape)}.with_element(element);
}

Shape draw_sizes(Int rank) {
  constexpr Int most_elements = 72;
  Shape shape(rank);
  for (Int& size : shape)
    size = draw::weighted<Int>({{18, 1}, {28, 2}, {22, 3}, {18, 4}, {5, 5}, {6, 6}, {3, 8}});
  // Between equal sizes, a wrong axis changes the values and leaves the type.
  if (percent(15)) std::ranges::fill(shape, between(2, 3));
  while (element_count(shape) > most_elements) {
    Int& size = shape[between(0, rank - 1)];
    size = (size + 1) / 2;
  }
  return shape;
}

List axes_up_to(Int count) {
  List axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

List permuted(const List& list, const List& places) {
  List entries(places.size());
  std::ranges::transform(places, entries.begin(), [&](Int place) { return list[place]; });
  return entries;
}

Int draw_hidden(Int rank, Int percent_of_each) {
  Int mask = 0;
  for (Int d = 0; d < rank; ++d) mask |= percent(percent_of_each) ? Int{1} << d : 0;
  return mask;
}

List& entries(Step& step, const Key& key, const Type& whole) {
  List& list = step.parameters.at(key);
  require(list.size() == whole.shape.size() && !is_scalar(whole), "a list has another rank");
  return list;
}

Int dynamic_of(const Step& step, const Program& program, Int k) {
  return program.steps[step.operands[k]].dynamic;
}

Int no_dynamic(const Step& /*step*/, const Program& /*program*/) { return 0; }

void offer_smaller_results(const Program& program, Int value, const Offer& offer) {
  const Shape& shape = program.steps[value].type.shape;
  for (Int d = 0; d < rank(shape); ++d) {
    for (const Int size : {Int{1}, shape[d] - 1})
      offer([&](Program& changed) { changed.steps[value].type.shape[d] = size; });
  }
}

std::string index_constant(Statement& s, Int number) {
  return s.printer.constant(index_type(), {static_cast<Number>(number)}).name;
}

std::string index_operation(Statement& s, std::string_view operation, const std::string& a,
                            const std::string& b) {
  return s.printer.define(fmt::format("arith.{} {}, {} : index", operation, a, b), "index").name;
}

std::string size_of(Statement& s, Int k, Int d) {
  const Symbol& operand = s.operands[k];
  const std::string axis = index_constant(s, d);
  return s.printer
      .define(fmt::format("tensor.dim {}, {} : {}", operand.name, axis, operand.type), "index")
      .name;
}

std::string dynamic_sizes(Statement& s, Int following,
                          const std::function<std::string(Int d)>& computed) {
  std::vector<std::string> sizes;
  for (Int d = 0; d < rank(s.step.type.shape); ++d) {
    if (has_bit(s.step.dynamic, d))
      sizes.push_back(has_bit(following, d) ? computed(d)
                                            : index_constant(s, s.step.type.shape[d]));
  }
  return join(sizes, ", ");
}

Symbol empty_result(Statement& s, const Type& element, const std::string& sizes) {
  const std::string type = type_text(s.step.type.with_element(element), s.step.dynamic);
  return s.printer.define(fmt::format("tensor.empty({}) : {}", sizes, type), type);
}

Builder body_builder(const Builder& outer, Palette& palette, const std::vector<Type>& arguments) {
  palette = outer.palette();
  palette.dialect = &arith::dialect();
  palette.dtypes = arithmetic_types();
  palette.operators = palette.dialect->operators;
  std::erase_if(palette.operators, [&](const OperatorInfo* op) {
    return !op->is_in(palette.release) || !op->elementwise;
  });
  const Style style{.constant_percent = 50};
  return Builder(palette, style).region(arguments, style);
}

Int draw_expression(Builder& body, const List& values, const Type& result) {
  const auto fitting = [&](Int value) {
    return arith::converted(body, value, result, percent(25));
  };
  const auto changed = [&](Int value) {
    const OperatorInfo* const op = body.operator_for(value, true);
    return op == nullptr ? value : body.apply(*op, value).value_or(value);
  };
  if (values.empty()) return body.constant(result, {body.element(result)});
  const std::string_view joining = is_float(result.dtype)
                                       ? "addf|subf|mulf|divf|maximumf|minnumf(x, y)"
                                       : "addi|subi|muli|xori|maxsi|minui(x, y)";
  Int joined = fitting(percent(25) ? changed(values[0]) : values[0]);
  for (const Int value : std::span(values).subspan(1)) {
    const Int next = fitting(percent(15) ? changed(value) : value);
    const bool swaps = percent(30);
    joined = arith::draw_term(body, joining,
                              {{'x', swaps ? next : joined}, {'y', swaps ? joined : next}},
                              arith::Likeness::exact);
  }
  return percent(values.size() == 1 ? 70 : 20) ? fitting(changed(joined)) : joined;
}

void write_block(Printer& printer, const Program& region, std::vector<Symbol> arguments,
                 std::string_view terminator) {
  std::vector<Symbol> own;
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (arguments[k].name.empty())
      own.push_back(arguments[k] = printer.fresh(type_text(region.steps[k])));
  }
  if (!own.empty()) printer.close(fmt::format("^bb0({}):", declarations_of(own)));
  const std::vector<Symbol> results = printer.body(region, arguments);
  printer.line(fmt::format("{} {} : {}", terminator, names_of(results), types_of(results)));
}

}  // namespace tensorcheck::programs::linalg
