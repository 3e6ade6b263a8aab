#pragma once

// What all structured operators share: a nest of loops. `Step::maps` has a map for each input, and
// then one for all outputs. The operands are the inputs and then the destinations; without those,
// the results go into a `tensor.empty`. A loop is a reduction if the outputs' map lacks it.

#include "properties/programs/linalg/operators.h"

namespace tensorcheck::programs::linalg {

/// How a named operator converts its inputs.
inline constexpr Key cast_key{
    .name = "cast", .kind = Key::Kind::choice, .words = "signed unsigned"};

inline Int input_count(const Step& step) { return std::ssize(step.maps) - 1; }
inline bool has_destination(const Step& step) {
  return std::ssize(step.operands) > input_count(step);
}
AffineMap identity_map(Int loops);
/// For each result, the loop that it is, or -1.
List loops_of(const AffineMap& map);
/// Whether each result is a loop of its own.
bool is_projection(const AffineMap& map);
/// The loops that `map` lacks, in order.
List loops_missing_from(const AffineMap& map);

/// The trips of each loop, such that the first input has this shape.
Shape draw_trips(const Step& step, const Shape& first);
/// The least shape that holds what `map` reaches.
Shape reach_of(const AffineMap& map, const Shape& trips);
/// A further input: mostly a leaf or an earlier value, and else a filled tensor.
Int draw_input(Builder& builder, const Type& type);
/// Sets the type of the result, and gives it a destination if it `is_read`, or by chance.
void draw_destination(Builder& builder, Step& step, const Type& type, bool is_read);

/// The type of the first result. Without a destination, `Step::type` gives its elements, and the
/// sizes that no input does. Throws ShapeError.
Type nest_type(Step& step, const Operands& operands);
/// Throws ShapeError unless a named operator can convert these elements.
void require_convertible(const Type& from, const Type& to);
Int nest_dynamic(const Step& step, const Program& program);
/// The same, for an operator that wants a loop dynamic in all its operands or in none.
Int strict_nest_dynamic(const Step& step, const Program& program);
/// Moves the references to the values from `first` on.
void renumber(Program& program, Int first, Int shift);
/// Gives an operation a new argument, which becomes the first step, for its k-th operand.
void give_own_argument(Program& program, Int value, Int k);
/// Offers fewer loops, fewer trips, no destination, and operands that it does not share.
void simplify_nest(const Program& program, Int value, const Offer& offer);
void describe_nest(Description& d);

/// Writes the empty tensors that it takes, and gives "ins(...) outs(...)" without the inputs in
/// the mask `left_out`.
std::string ins_and_outs(Statement& s, Int left_out = 0);
/// "indexing_maps = [...]".
std::string maps_text(const std::vector<AffineMap>& maps);
/// Writes an operation without a region, with `head` after its name.
void write_named(Statement& s, std::string_view head = {});

constexpr OperatorInfo structured(std::string_view name, Int weight,
                                  decltype(OperatorInfo::draw) draw,
                                  decltype(OperatorInfo::infer) infer,
                                  decltype(OperatorInfo::spell) spell,
                                  decltype(OperatorInfo::dynamic) dynamic = nest_dynamic) {
  OperatorInfo op = on_tensors(name, weight, draw, infer, spell, dynamic);
  op.simplify = simplify_nest;
  op.describe = describe_nest;
  return op;
}

}  // namespace tensorcheck::programs::linalg
