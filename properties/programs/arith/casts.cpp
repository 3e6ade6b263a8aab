// The casts of arith and index. `Step::type` holds the elements of the result.

#include <fmt/core.h>

#include <array>

#include "properties/engine/draw.h"
#include "properties/programs/arith/dialect.h"
#include "properties/programs/arith/operators.h"
#include "properties/programs/features.h"

namespace tensorcheck::programs::arith {
namespace {

using draw::between;
using draw::percent;

/// Whether a cast goes from one scalar type to the other.
using CastRule = bool (*)(const Type& from, const Type& to);

bool is_fixed_word(const Type& type) { return !is_float(type.dtype) && !type.is_index; }

bool widens_word(const Type& from, const Type& to) {
  return is_fixed_word(from) && is_fixed_word(to) && from.width() < to.width();
}
bool widens_real(const Type& from, const Type& to) {
  return is_float(from.dtype) && is_float(to.dtype) && from.width() < to.width();
}
bool makes_real(const Type& from, const Type& to) {
  return is_fixed_word(from) && is_float(to.dtype);
}
template <CastRule rule>
bool undoes(const Type& from, const Type& to) {
  return rule(to, from);
}
bool changes_index(const Type& from, const Type& to) {
  return from.is_index ? is_fixed_word(to) : is_fixed_word(from) && to.is_index;
}
bool keeps_bits(const Type& from, const Type& to) {
  return !from.is_index && !to.is_index && from.width() == to.width();
}

/// Rewrites look for a way back to an earlier type, and for twice the width.
Type draw_target(Builder& builder, const Type& from) {
  const std::vector<Step>& steps = builder.program().steps;
  if (percent(50)) return steps[between(0, std::ssize(steps) - 1)].type.element();
  if (percent(20) && is_fixed_word(from) && from.width() <= 32)
    return integer_type(2 * from.width());
  return draw_element_type();
}

/// A step that has a scalar type already keeps it, if the cast can give that.
template <CastRule rule>
void draw_cast(Builder& builder, Step& step) {
  constexpr Int most_tries = 40;
  const Type from = builder.type(step.operands[0]);
  for (Int tries = 0; tries < most_tries && !(is_scalar(step.type) && rule(from, step.type));
       ++tries)
    step.type = draw_target(builder, from);

  const std::string_view name = step.op->name;
  if (name == "arith.trunci" && builder.palette().release >= 21 && percent(50))
    draw_flags(builder, step, key::overflow);
  if (name == "arith.extf" || name == "arith.truncf") draw_flags(builder, step, key::fastmath);
  if (name == "arith.truncf" && percent(25)) step.parameters[key::rounding] = {between(1, 5)};
}

template <CastRule rule>
Type cast_type(Step& step, const Operands& operands) {
  require(operands.types.size() == 1 && rule(operands[0], step.type), "there is no such cast");
  return operands[0].with_element(step.type);
}

void spell_cast(Statement& s) {
  s.write(fmt::format("{} {}{} : {} to {}", s.name, s.operand_names(), flags_text(s),
                      s.operands[0].type, s.result_types()));
}

/// In a body, a trip through another type is one more way to change a value.
void offer_plainer_detours(const Program& program, Int value, const Offer& offer) {
  const Step& away = program.steps[program.steps[value].operands[0]];
  if (!program.is_region || away.op == nullptr || away.operands.size() != 1) return;
  for (const char* name : {"negf", "absi"}) {
    offer([&](Program& changed) {
      changed.steps[value] = {.op = &dialect().operator_named(name), .operands = away.operands};
    });
  }
}

void describe_cast(Description& d) {
  const Step& operand = d.operand(0);
  d.add_if(!operand.operands.empty() && d.program.steps[operand.operands[0]].type == d.step.type,
           "round-trip");
}

template <CastRule rule>
constexpr OperatorInfo cast(std::string_view name, Int weight, Types types) {
  OperatorInfo op{.name = name,
                  .weight = weight,
                  .standard = types,
                  .draw = draw_cast<rule>,
                  .infer = cast_type<rule>,
                  .spell = spell_cast,
                  .elementwise = true,
                  .changes_element_type = true,
                  .dynamic = shared_dynamic,
                  .simplify = offer_plainer_detours,
                  .describe = describe_cast};
  if (name.starts_with("index.")) op.containers = {Container::scalar};
  return op;
}

constexpr auto cast_table = std::to_array<OperatorInfo>({
    cast<widens_word>("arith.extsi", 3, words),
    cast<widens_word>("arith.extui", 3, words),
    cast<undoes<widens_word>>("arith.trunci", 3, wide_words),
    cast<widens_real>("arith.extf", 3, floats),
    cast<undoes<widens_real>>("arith.truncf", 3, {DType::f32, DType::f64}),
    cast<makes_real>("arith.sitofp", 2, words),
    cast<makes_real>("arith.uitofp", 2, words),
    cast<undoes<makes_real>>("arith.fptosi", 2, reals),
    cast<undoes<makes_real>>("arith.fptoui", 2, reals),
    cast<keeps_bits>("arith.bitcast", 2, numbers),
    cast<changes_index>("arith.index_cast", 3, words),
    cast<changes_index>("arith.index_castui", 3, words),
    cast<changes_index>("index.casts", 1, words),
    cast<changes_index>("index.castu", 1, words),
});

}  // namespace

std::span<const OperatorInfo> cast_operators() { return cast_table; }

}  // namespace tensorcheck::programs::arith
