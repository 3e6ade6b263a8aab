// The operators of tensor that make up elements: all of them, or those around a tensor.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "properties/engine/draw.h"
#include "properties/programs/linalg/operators.h"
#include "support/text.h"

namespace tensorcheck::programs::linalg {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

constexpr Key pad_low{.name = "low", .per_axis = 1};
constexpr Key pad_high{.name = "high", .per_axis = 1};
constexpr Key no_fold{.name = "nofold"};

/// The arguments of a region that computes an element: a scalar from outside, and the indices.
std::vector<Type> scalar_and_indices(const Type& whole) {
  std::vector<Type> arguments(whole.shape.size() + 1, index_type());
  arguments[0] = whole.element();
  return arguments;
}

Program draw_element_region(const Builder& builder, const Type& whole) {
  Palette palette;
  Builder body = body_builder(builder, palette, scalar_and_indices(whole));
  List used = axes_up_to(rank(whole.shape) + 1);
  std::erase_if(used, [](Int) { return percent(35); });
  return body.yielding({draw_expression(body, used, whole.element())});
}

void infer_element_regions(Step& step, const Type& whole) {
  for (Program& region : step.regions) {
    require(infer_region(region, scalar_and_indices(whole))[0] == whole.element(),
            "the body gives other elements");
  }
}

/// Without a region of its own, the step yields `scalar`.
void write_element_region(Statement& s, const Symbol& scalar) {
  Program plain{.dialect = s.program.dialect, .results = {0}, .is_region = true};
  for (const Type& type : scalar_and_indices(s.step.type)) plain.steps.push_back({.type = type});
  std::vector<Symbol> arguments(plain.steps.size());
  arguments[0] = scalar;
  write_block(s.printer, s.step.regions.empty() ? plain : s.step.regions[0], arguments,
              "tensor.yield");
}

void simplify_elements(const Program& program, Int value, const Offer& offer) {
  offer([&](Program& changed) { changed.steps[value].regions.clear(); });
  offer_smaller_results(program, value, offer);
}

void draw_pad(Builder& builder, Step& step) {
  const Int value = step.operands[0];
  const Type type = builder.type(value);
  // Pads merge with each other and with fills where they have one value.
  std::optional<Int> filler;
  if (const auto earlier = builder.latest("tensor.pad")) filler = earlier->operands[1];
  if (const auto fill = builder.producer(value, "linalg.fill")) filler = fill->operands[0];
  const bool shares = filler && builder.type(*filler) == type.element() && percent(65);
  step.operands.push_back(shares ? *filler : builder.leaf(type.element(), {0}));
  for (const Key& key : {pad_low, pad_high}) {
    const Int chance = one_of<Int>({0, 40, 40, 80});
    for (Int& amount : step.parameters[key] = List(type.shape.size()))
      amount = percent(chance) ? between(1, 2) : 0;
  }
  step.hidden = draw_hidden(rank(type.shape), 8);
  if (percent(10)) step.parameters[no_fold] = {1};
  if (percent(12)) step.regions = {draw_element_region(builder, type)};
}

Type pad_type(Step& step, const Operands& operands) {
  require(operands[1] == operands[0].element(), "the value has another type");
  Shape shape = operands[0].shape;
  for (const Key& key : {pad_low, pad_high}) {
    const List& amounts = entries(step, key, operands[0]);
    for (Int d = 0; d < rank(shape); ++d) shape[d] += amounts[d];
  }
  infer_element_regions(step, operands[0]);
  return operands[0].with_shape(shape);
}

Int source_dynamic(const Step& step, const Program& program) { return dynamic_of(step, program); }

void spell_pad(Statement& s) {
  const auto amounts = [&](const Key& key) {
    std::vector<std::string> texts;
    for (const Int amount : s.step.parameters.at(key)) {
      texts.push_back(has_bit(s.step.hidden, std::ssize(texts)) ? index_constant(s, amount)
                                                                : std::to_string(amount));
    }
    return join(texts, ", ");
  };
  const std::string low = amounts(pad_low);
  const std::string high = amounts(pad_high);
  s.write(fmt::format("tensor.pad {}{} low[{}] high[{}] {{", s.operands[0].name,
                      s.step.number(no_fold) != 0 ? " nofold" : "", low, high));
  write_element_region(s, s.operands[1]);
  s.printer.close(fmt::format("}} : {} to {}", s.operands[0].type, s.result_types()));
}

void draw_splat(Builder& builder, Step& step) {
  step.type = tensor_of(builder.type(step.operands[0]), draw_sizes(between(1, 4)));
  step.hidden = draw_hidden(rank(step.type.shape), 12);
}

Type splat_type(Step& step, const Operands& operands) {
  require(std::ranges::count(operands.types, operands[0]) == std::ssize(operands.types),
          "the elements differ in type");
  Type type = tensor_of(operands[0], step.type.shape);
  infer_element_regions(step, type);
  return type;
}

void spell_splat(Statement& s) {
  const std::string sizes = dynamic_sizes(s, 0, nullptr);
  s.write(fmt::format("tensor.splat {}{} : {}", s.operands[0].name,
                      sizes.empty() ? "" : "[" + sizes + "]", s.result_types()));
}

void draw_generate(Builder& builder, Step& step) {
  draw_splat(builder, step);
  step.regions = {draw_element_region(builder, step.type)};
}

void spell_generate(Statement& s) {
  const std::string sizes = dynamic_sizes(s, 0, nullptr);
  s.write(fmt::format("tensor.generate {}{{", sizes.empty() ? "" : sizes + " "));
  write_element_region(s, s.operands[0]);
  s.printer.close("} : " + s.result_types());
}

/// The operands are repeated as often as needed.
void draw_from_elements(Builder& builder, Step& step) {
  const Type element = builder.type(step.operands[0]);
  Shape shape(between(0, 3));
  for (Int& size : shape) size = between(1, 3);
  step.type = tensor_of(element, shape);
  const Int count = std::min<Int>(element_count(shape), one_of<Int>({1, 5, 5, 7}));
  while (std::ssize(step.operands) < count) step.operands.push_back(builder.operand(element));
}

Type from_elements_type(Step& step, const Operands& operands) {
  step.hidden = 0;
  return splat_type(step, operands);
}

void spell_from_elements(Statement& s) {
  std::vector<Symbol> elements(element_count(s.step.type.shape));
  for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = s.operands[i % s.operands.size()];
  s.write(fmt::format("tensor.from_elements {} : {}", names_of(elements), s.result_types()));
}

/// It takes the shape of a value, and no operand.
void draw_empty(Builder& builder, Step& step) {
  step.type = builder.type(step.operands[0]);
  step.hidden = draw_hidden(rank(step.type.shape), 20);
  step.operands.clear();
}

Type empty_type(Step& step, const Operands& /*operands*/) { return step.type; }

void spell_empty(Statement& s) {
  s.written = empty_result(s, s.step.type, dynamic_sizes(s, 0, nullptr));
}

constexpr OperatorInfo on_scalars(std::string_view name, decltype(OperatorInfo::draw) draw,
                                  decltype(OperatorInfo::infer) infer,
                                  decltype(OperatorInfo::spell) spell) {
  OperatorInfo op = on_tensors(name, 2, draw, infer, spell, no_dynamic);
  op.containers = {Container::scalar};
  op.variadic = draw == draw_from_elements;
  op.simplify = simplify_elements;
  return op;
}

constexpr auto element_table = [] {
  OperatorInfo pad = on_tensors("tensor.pad", 6, draw_pad, pad_type, spell_pad, source_dynamic, 1);
  pad.simplify = simplify_elements;
  // Alone it has nothing to judge, so only motifs and destinations have it.
  const OperatorInfo empty =
      on_tensors("tensor.empty", 0, draw_empty, empty_type, spell_empty, no_dynamic);
  return std::array{pad, empty, on_scalars("tensor.splat", draw_splat, splat_type, spell_splat),
                    on_scalars("tensor.generate", draw_generate, splat_type, spell_generate),
                    on_scalars("tensor.from_elements", draw_from_elements, from_elements_type,
                               spell_from_elements)};
}();

}  // namespace

std::span<const OperatorInfo> element_operators() { return element_table; }

}  // namespace tensorcheck::programs::linalg
