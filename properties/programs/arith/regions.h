#pragma once

// What the branches and loops of scf share, for arith and linalg. The arguments of a region stand
// for all the operands, and in a loop the counter follows them.

#include "properties/programs/arith/operators.h"

namespace tensorcheck::programs::arith {

/// A few operations on `value` that end in its type.
Int draw_changes(Builder& builder, Int value);
/// Gives `count` values of the first operand's type.
Program draw_scf_region(Builder& outer, const Step& step, const std::optional<Type>& counter,
                        Int count, BodyDrawer body);
/// Perhaps adds an operand like the first, and says how many results there are to be.
Int draw_second_value(Builder& builder, Step& step);
/// The types that all regions give, which are those of the results.
std::vector<Type> yielded_types(Step& step, const Operands& operands,
                                const std::optional<Type>& counter);
Int yielded_dynamic(const Step& step, const Program& program);
void write_yield(Printer& printer, const std::vector<Symbol>& values);
/// Offers each result of the regions as their only one.
void offer_single_results(const Program& program, Int value, const Offer& offer);

constexpr OperatorInfo control(std::string_view name, Int weight, decltype(OperatorInfo::draw) draw,
                               decltype(OperatorInfo::infer) infer,
                               decltype(OperatorInfo::spell) spell, bool branches) {
  return {.name = name,
          .weight = weight,
          .standard = numbers,
          .draw = draw,
          .infer = infer,
          .spell = spell,
          .inlines = branches,
          .dynamic = yielded_dynamic,
          .simplify = offer_single_results};
}

}  // namespace tensorcheck::programs::arith
