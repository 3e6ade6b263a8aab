#pragma once

// Terms such as "subi(addi|subi(x, c), y)", which say in one line what a rewrite matches.
//
//   an operator   without "arith." or "math."; it draws its flags, its result type, and the
//                 operands that are left out
//   a|b           either, and mostly the same one wherever the term has this choice
//   *             any elementwise operator
//   x y z u v     variables. One that is not bound yet has the type of the operand before it
//   p q           truth values in the shape of x
//   c             a new constant
//   b             one so big that its sum with another often overflows
//   k s           a constant that is not zero, and a shift amount: the same each time
//   w             the width of x
//   -1, 0.5       that number

#include <map>
#include <string>
#include <string_view>

#include "properties/programs/builder.h"

namespace tensorcheck::programs::arith {

/// The values of a term's variables. `x` is always among them.
using Variables = std::map<char, Int>;

enum class Likeness {
  exact,
  /// In one place the operands are swapped, the operator or a leaf is another, or a value goes
  /// through one more operator.
  near_miss,
};

/// Appends the operations of `term` and gives its value. Throws ShapeError if the types do not fit,
/// or the palette lacks an operator.
Int draw_term(Builder& builder, std::string_view term, Variables variables, Likeness likeness);

/// The operators of `term` in the order in which they run, with spaces between them. Of a choice it
/// has the first.
std::string operators_of_term(std::string_view term);

}  // namespace tensorcheck::programs::arith
