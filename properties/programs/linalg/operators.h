#pragma once

// The tables of linalg's record, and what their rows share.
//
// Where an operator takes sizes, one that is hidden is given as a constant value instead of an
// attribute, and one that follows a dynamic operand is computed from `tensor.dim`.

#include <functional>
#include <span>
#include <string>

#include "properties/programs/arith/operators.h"

namespace tensorcheck::programs::linalg {

using arith::is_scalar;
using arith::numbers;
using arith::reals;

inline constexpr Key axis_key{.name = "axis", .kind = Key::Kind::axis};

std::span<const OperatorInfo> generic_operators();
std::span<const OperatorInfo> named_operators();
std::span<const OperatorInfo> product_operators();
std::span<const OperatorInfo> slice_operators();
std::span<const OperatorInfo> shape_operators();
std::span<const OperatorInfo> element_operators();
std::span<const OperatorInfo> packing_operators();

/// A `linalg.generic` that is, or nearly is, a named product or pooling. It reshapes `input`, which
/// must be a leaf without users.
Int draw_product_lookalike(Builder& builder, Int input);

/// A row for an operator whose first operand is a tensor.
constexpr OperatorInfo on_tensors(std::string_view name, Int weight,
                                  decltype(OperatorInfo::draw) draw,
                                  decltype(OperatorInfo::infer) infer,
                                  decltype(OperatorInfo::spell) spell,
                                  decltype(OperatorInfo::dynamic) dynamic, Int least_rank = 0) {
  return {.name = name,
          .weight = weight,
          .standard = numbers,
          .least_rank = least_rank,
          .draw = draw,
          .infer = infer,
          .spell = spell,
          .containers = {Container::tensor},
          .dynamic = dynamic};
}

Type tensor_of(const Type& element, Shape shape);
/// Sizes for this rank that leave room for windows and tiles.
Shape draw_sizes(Int rank);
/// 0 to `count` - 1.
List axes_up_to(Int count);
/// The entries of `list` at these places.
List permuted(const List& list, const List& places);
/// A mask of dimensions to hide, which is mostly empty.
Int draw_hidden(Int rank, Int percent_of_each);

/// A parameter. Throws ShapeError unless it has an entry for each dimension of `whole`.
List& entries(Step& step, const Key& key, const Type& whole);

/// The dynamic dimensions of the k-th operand.
Int dynamic_of(const Step& step, const Program& program, Int k = 0);
/// For an operator whose result is dynamic only where it is hidden.
Int no_dynamic(const Step& step, const Program& program);
/// For an operator that leaves the shape of its result free.
void offer_smaller_results(const Program& program, Int value, const Offer& offer);

// These write an index, and give its name.
std::string index_constant(Statement& s, Int number);
std::string index_operation(Statement& s, std::string_view operation, const std::string& a,
                            const std::string& b);
/// A size of the k-th operand.
std::string size_of(Statement& s, Int k, Int d);

/// The dynamic sizes of the result, with commas between them: `computed` for the dimensions in
/// `following`, and else constants.
std::string dynamic_sizes(Statement& s, Int following,
                          const std::function<std::string(Int d)>& computed);
/// A `tensor.empty` in the shape of the result.
Symbol empty_result(Statement& s, const Type& element, const std::string& sizes);

/// A builder for a region of arith on scalars. `palette` is filled in, and must outlive it.
Builder body_builder(const Builder& outer, Palette& palette, const std::vector<Type>& arguments);
/// Appends operations that join all `values` into one with the elements of `result`.
Int draw_expression(Builder& body, const List& values, const Type& result);
/// Writes the label of a block with these arguments, its steps, and `terminator` with its results.
/// An argument that has a name is used from outside.
void write_block(Printer& printer, const Program& region, std::vector<Symbol> arguments,
                 std::string_view terminator);

}  // namespace tensorcheck::programs::linalg
