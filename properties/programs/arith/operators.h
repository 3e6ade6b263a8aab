#pragma once

// The tables of arith's record, and what their rows share. Each `draw` in them keeps the operands
// that a step has already, so that a term (terms.h) can give them all.

#include <span>

#include "properties/programs/arith/operands.h"
#include "properties/programs/printer.h"

namespace tensorcheck::programs::arith {

namespace key {
inline constexpr Key overflow{.name = "overflow", .kind = Key::Kind::flags, .words = "nsw nuw"};
inline constexpr Key exact{.name = "exact", .kind = Key::Kind::flags, .words = "exact"};
inline constexpr Key fastmath{.name = "fastmath",
                              .kind = Key::Kind::flags,
                              .words = "reassoc nnan ninf nsz arcp contract afn"};
inline constexpr Key rounding{
    .name = "rounding",
    .kind = Key::Kind::choice,
    .words = "default to_nearest_even downward upward toward_zero to_nearest_away"};
}  // namespace key

std::span<const OperatorInfo> elementwise_operators();
std::span<const OperatorInfo> cast_operators();
std::span<const OperatorInfo> branch_operators();
std::span<const OperatorInfo> loop_operators();
std::span<const Motif> motifs();

/// Often sets some of the flags of `key`, and mostly those that an operand's producer has.
void draw_flags(Builder& builder, Step& step, const Key& key);
/// All of the keys above, as they follow the operands.
std::string flags_text(const Statement& s);

/// For an operator whose operands and results must all be dynamic in the same dimensions.
Int shared_dynamic(const Step& step, const Program& program);

/// Whether it takes one operand and keeps the type.
bool is_unary(const OperatorInfo& op);

/// Appends the body of a loop or a branch on `value`, and gives a value of the same type.
using BodyDrawer = Int (*)(Builder&, Int value);
/// Completes an `scf.for` that carries its first operand through what `body` draws.
void draw_counted_loop(Builder& builder, Step& step, BodyDrawer body);

}  // namespace tensorcheck::programs::arith
