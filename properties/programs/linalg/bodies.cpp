#include "properties/programs/linalg/bodies.h"

#include <fmt/core.h>

#include <algorithm>

#include "properties/engine/draw.h"
#include "properties/programs/arith/terms.h"

namespace tensorcheck::programs::linalg {
namespace {

using arith::draw_term;
using arith::Likeness;
using draw::between;
using draw::percent;

/// Those of the first `count` operands.
std::vector<Type> element_types_of(Builder& builder, const Step& step, Int count) {
  std::vector<Type> types;
  types.reserve(count);
  for (Int k = 0; k < count; ++k) types.push_back(builder.type(step.operands[k]).element());
  return types;
}

/// Makes an input have the elements that the body converts it to, in the operation `cast`.
void convert_input(Program& program, Int value, Int cast) {
  Program& region = program.steps[value].regions[0];
  const Int k = region.steps[cast].operands[0];
  const Type element = region.steps[cast].type;
  for (Step& step : region.steps) std::ranges::replace(step.operands, cast, k);
  std::ranges::replace(region.results, cast, k);
  region = pruned(region);
  give_own_argument(program, value, k);
  program.steps[0].type = program.steps[0].type.with_element(element);
}

void erase_argument(Program& region, Int k) {
  region.steps.erase(region.steps.begin() + k);
  renumber(region, k + 1, -1);
}

/// The body, with arguments for the outputs if it was drawn without them, so as not to read them.
Program finished_body(Builder& body, const Step& step, const List& results) {
  Program region = body.yielding(results);
  const Int inputs = input_count(step);
  if (std::ranges::count_if(region.steps, &Step::is_argument) > inputs) return region;
  std::vector<Step> outputs;
  for (const Int result : region.results) outputs.push_back({.type = region.steps[result].type});
  renumber(region, inputs, std::ssize(outputs));
  region.steps.insert(region.steps.begin() + inputs, outputs.begin(), outputs.end());
  return region;
}

Likeness draw_likeness(Int percent_near) {
  return percent(percent_near) ? Likeness::near_miss : Likeness::exact;
}

std::string_view reduction_term(const Type& type) {
  if (is_float(type.dtype)) return "addf|maximumf|minimumf|maxnumf|minnumf(z, x)";
  return "addi|maxsi|minsi|maxui|minui(z, x)";
}

Type loop_index_type(Step& /*step*/, const Operands& /*operands*/) { return index_type(); }

void spell_loop_index(Statement& s) {
  s.write(fmt::format("linalg.index {} : index", s.step.number(axis_key)));
}

}  // namespace

const OperatorInfo& loop_index_operator() {
  static constexpr OperatorInfo op{
      .name = "linalg.index", .infer = loop_index_type, .spell = spell_loop_index};
  return op;
}

void draw_product_body(Builder& builder, Step& step, const Form& form) {
  const Int output = input_count(step);
  Palette palette;
  Builder body = body_builder(builder, palette, element_types_of(builder, step, output + 1));
  const Type result = body.type(output);
  const bool mostly_unsigned = percent(30);
  const auto widened = [&](Int value) {
    return arith::converted(body, value, result, mostly_unsigned != percent(15));
  };
  const auto by_type = [&](const Type& type, std::string_view real, std::string_view word,
                           std::string_view truth) {
    return is_float(type.dtype) ? real : type.dtype == DType::boolean ? truth : word;
  };
  const bool multiplies_first = body.type(0) == body.type(1) && percent(10);
  const auto factor = [&](Int k) {
    if (!form.is_quantized()) return multiplies_first ? k : widened(k);
    return draw_term(body, "subi(x, y)", {{'x', widened(k)}, {'y', k + 2}}, draw_likeness(10));
  };
  Int value = 0;
  if (form.pools()) {
    value = draw_term(body, reduction_term(result), {{'x', widened(0)}, {'z', output}},
                      draw_likeness(35));
  } else {
    const Int x = factor(0);
    value = draw_term(body, by_type(body.type(x), "mulf(x, y)", "muli(x, y)", "andi|muli(x, y)"),
                      {{'x', x}, {'y', factor(1)}}, draw_likeness(30));
    value = draw_term(body, by_type(result, "addf(z, x)", "addi(z, x)", "ori|addi(z, x)"),
                      {{'x', widened(value)}, {'z', output}}, draw_likeness(20));
  }
  step.regions = {finished_body(body, step, {value})};
}

void draw_simple_body(Builder& builder, Step& step, const Type& result) {
  const Int inputs = input_count(step);
  std::vector<Type> arguments = element_types_of(builder, step, inputs);
  if (percent(12)) arguments.push_back(result);
  Palette palette;
  Builder body = body_builder(builder, palette, arguments);
  Int value = 0;
  if (inputs == 0) {
    value = draw_expression(body, {}, result);
  } else if (inputs == 1) {
    const std::string_view function =
        !is_float(body.type(0).dtype) ? "*(x)"
        : percent(70)                 ? "exp|log|absf|ceil|floor|negf|round|sqrt|rsqrt|tanh|erf(x)"
                                      : draw::one_of({"mulf(x, x)", "divf(1, x)"});
    value = draw_term(body, percent(50) ? "x" : function, {{'x', 0}}, draw_likeness(25));
  } else {
    const std::string_view function =
        is_float(body.type(0).dtype) ? "addf|subf|mulf|divf|maximumf|minimumf|maxnumf|powf(x, y)"
                                     : "addi|subi|muli|maxsi|minsi|maxui|andi|ori(x, y)";
    value = draw_term(body, function, {{'x', 0}, {'y', 1}}, draw_likeness(45));
  }
  step.regions = {finished_body(body, step, {arith::converted(body, value, result, false)})};
}

void draw_free_body(Builder& builder, Step& step, const std::vector<Type>& results,
                    bool may_use_indices) {
  const Int inputs = input_count(step);
  const Int loops = step.maps.back().dimensions;
  const bool accumulates =
      !loops_missing_from(step.maps.back()).empty() || (may_use_indices && percent(10));
  std::vector<Type> arguments = element_types_of(builder, step, inputs);
  if (accumulates) arguments.insert(arguments.end(), results.begin(), results.end());
  Palette palette;
  Builder body = body_builder(builder, palette, arguments);
  List yielded;
  for (const Type& result : results) {
    List values = axes_up_to(inputs);
    if (inputs > 1 && percent(12)) values.erase(values.begin() + between(0, inputs - 1));
    while (may_use_indices && loops > 0 && percent(values.empty() ? 85 : 20)) {
      values.push_back(body.append(
          {.op = &loop_index_operator(), .parameters = {{axis_key, {between(0, loops - 1)}}}}));
    }
    Int value = draw_expression(body, values, result);
    if (accumulates) {
      value = draw_term(body, reduction_term(result),
                        {{'x', value}, {'z', inputs + std::ssize(yielded)}}, draw_likeness(15));
    }
    yielded.push_back(value);
  }
  step.regions = {finished_body(body, step, yielded)};
}

bool reads_outputs(const Step& step) {
  const Program& region = step.regions[0];
  return std::ranges::any_of(axes_up_to(std::ssize(region.results)),
                             [&](Int k) { return use_count(region, input_count(step) + k) > 0; });
}

Type body_type(Step& step, const Operands& operands) {
  Program& region = step.regions[0];
  const Int inputs = input_count(step);
  const Int count = inputs + std::ssize(region.results);
  require(has_destination(step) ? std::ssize(operands.types) == count : !reads_outputs(step),
          "the destinations do not fit");
  std::vector<Type> arguments;
  arguments.reserve(count);
  for (Int k = 0; k < count; ++k) {
    arguments.push_back(k < std::ssize(operands.types) ? operands[k].element()
                                                       : region.steps[k].type);
  }
  const std::vector<Type> results = infer_region(region, arguments);
  require(std::ranges::equal(results, std::span(arguments).subspan(inputs)),
          "the body gives other elements");
  for (const Step& inner : region.steps) {
    require(inner.op != &loop_index_operator() || inner.number(axis_key) < step.maps[0].dimensions,
            "there is no such loop");
  }
  step.type = step.type.with_element(results[0]);
  Type first = nest_type(step, operands);
  for (const Type& result : std::span(results).subspan(1))
    step.further.push_back(first.with_element(result));
  return first;
}

void simplify_with_body(const Program& program, Int value, const Offer& offer) {
  const Step& step = program.steps[value];
  const Int inputs = input_count(step);
  for (Int k = 0; k < inputs; ++k) {
    if (use_count(step.regions[0], k) > 0) continue;
    offer([&](Program& changed) {
      Step& fewer = changed.steps[value];
      fewer.operands.erase(fewer.operands.begin() + k);
      fewer.maps.erase(fewer.maps.begin() + k);
      erase_argument(fewer.regions[0], k);
    });
  }
  const std::vector<Step>& body = step.regions[0].steps;
  for (Int inner = 0; inner < std::ssize(body); ++inner) {
    const List& operands = body[inner].operands;
    if (!program.is_region && operands.size() == 1 && operands[0] < inputs &&
        body[inner].type != body[operands[0]].type)
      offer([&](Program& changed) { convert_input(changed, value, inner); });
  }
  if (!step.further.empty()) {
    offer([&](Program& changed) {
      Program region = step.regions[0];
      region.results.pop_back();
      region = pruned(region);
      if (use_count(region, inputs + 1) > 0) return;
      erase_argument(region, inputs + 1);
      changed.steps[value].regions[0] = region;
      if (has_destination(step)) changed.steps[value].operands.pop_back();
    });
  }
  simplify_nest(program, value, offer);
}

}  // namespace tensorcheck::programs::linalg
