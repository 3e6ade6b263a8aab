#pragma once

// The record from which the generator draws a dialect's programs. Printing, shrinking, features,
// known faults and the campaign follow from it.
//
// A dialect is a directory here whose dialect.cpp returns a `DrawnDialect`, and a line in
// dialects.cpp. Most of it is a table of `OperatorInfo` (operator.h), whose functions work on
// these:
//
//   type.h        scalars, vectors and tensors; any width and `index`; exact numbers
//   parameters.h  a `Key` for each parameter, such as flags or a predicate; affine maps
//   program.h     `Step`, with its regions and further results
//   builder.h     for `draw`: operands, constants, regions
//   printer.h     for `spell`: attributes, custom syntax, the bodies of regions
//   features.h    for `describe`
//
// A site starts from one value, whose element type is one that its first operators take. It goes
// through one operator or a motif, and then through a few more of any that fit.
//
// A region is a `Program` of its own, drawn with `Builder::region`. A value that it uses from
// outside is an operand of the operation and an argument of the region, which `spell` gives the
// operand's name. Likewise, what only serves the syntax is written by `spell`, and is no step: a
// loop's bounds, or the `tensor.dim` and `tensor.empty` of a destination.
//
// Every value has sizes. `Step::hidden` only keeps them out of the text, and the comparison then
// tries others blindly, so few should be hidden and one number should suit them all.

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "properties/programs/operator.h"

namespace tensorcheck {
enum class PassKind;
}

namespace tensorcheck::programs {

class Printer;
struct Style;
struct Symbol;

/// Operators that rewrites look at together.
struct Motif {
  /// Each takes the result of the one before, and '*' is any elementwise one. They may be any of
  /// the record's operators. A `draw` can tell from `Builder::producer` and `consumer` where it
  /// stands.
  std::string_view operators;
  Int weight = 1;
  /// For what is no chain: builds the site on `input` and gives its result, or throws ShapeError.
  /// `operators` then only says what --op must allow, and by its first what `input` is.
  Int (*draw)(Builder&, Int input) = nullptr;
};

/// Whole programs that one pass matches, or just misses.
struct Pattern {
  PassKind pass;
  /// Gives the last result, or throws ShapeError. It asks `Builder::misses` where to deviate.
  Int (*draw)(Builder&);
  /// Names the preconditions that an operation breaks. It sees shrunk programs too.
  void (*note_misses)(Description&);
  /// The pass promises nothing for NaN, infinities and overflow.
  bool assumes_finite = true;
};

struct DrawnDialect {
  std::string_view name;   ///< As --dialect spells it.
  std::string_view title;  ///< As a sentence does.
  /// From `operators_of`. They may come from the tables of other dialects too.
  Operators operators;
  std::span<const Motif> motifs;
  /// Other names that --op takes.
  std::vector<std::pair<std::string_view, std::string_view>> aliases;

  /// Writes a constant.
  Symbol (*constant)(Printer&, const Type&, const Numbers&) = nullptr;
  /// Writes an operation whose `spell` has not. Without it, that is in generic form.
  void (*operation)(Statement&) = nullptr;
  /// A function that no pass changes, in the syntax of `release`. With `strict`, no older release
  /// reads it. Null if all releases spell the dialect alike, so that --syntax does not apply.
  std::string (*probe)(int release, bool strict) = nullptr;

  /// Changes the tensor type that a site starts from, say to a scalar or an odd width. In `chain`,
  /// null stands for '*'. May be null.
  void (*vary_input)(Type&, const Operators& chain) = nullptr;
  void (*vary_style)(Style&, const Operators& chain) = nullptr;
  /// Makes sizes of a finished site dynamic, as dynamic_sizes.h does. Null if none ever are.
  void (*hide)(Program&) = nullptr;
  Int hiding_percent = 8;  ///< Of the programs after the opening.
  /// In its place in the opening, where a crash for each operator would use up a short run.
  void (*hide_in_opening)(Program&) = nullptr;
  /// In a program of a campaign's opening. Undefined behaviour in one spoils them all.
  Int most_sites = 1;

  /// The element types toward which programs shrink, the simplest first.
  std::vector<Type> plain_types{{DType::f32}, {DType::s32}, {DType::s8}};
  /// Its programs may shrink from tensors and vectors to scalars.
  bool has_scalars = false;
  /// The number that fills the result of an operation whatever the arguments are, as with x == x.
  /// Features take it for a constant, as a folder would. May be null.
  std::optional<Number> (*settled_value)(const Program&, const Step&) = nullptr;

  /// A dialect that has these draws nothing else, and its programs also run on --backend. They are
  /// in an order in which their passes can run.
  std::vector<Pattern> patterns;

  /// With or without its dialect, or by an alias. Throws InputError.
  const OperatorInfo& operator_named(std::string_view wanted) const;
};

/// The rows of these tables, which must stay, in the order of their names.
Operators operators_of(std::initializer_list<std::span<const OperatorInfo>> tables);

/// "the TOSA of LLVM 22", or only the title of a dialect without releases.
std::string syntax_name(const DrawnDialect& dialect, int release);

/// TOSA is the first.
const std::vector<const DrawnDialect*>& drawn_dialects();
/// Throws InputError.
const DrawnDialect& drawn_dialect(std::string_view name);

}  // namespace tensorcheck::programs
