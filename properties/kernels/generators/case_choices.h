#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "optimized/family.h"
#include "properties/engine/draw.h"

namespace tensorcheck {

/// How the layouts of one case tend to look. Fast kernels want them to agree.
enum class LayoutStyle { plain, channels_last, any, blocked, mixed };

/// The choices that are made once for a case, and the draws that all families share.
struct CaseChoices {
  Family family = Family::conv;
  Int budget = 1;             ///< About how many multiplications the case may take.
  DType dtype = DType::f32;   ///< Of the first operand.
  std::vector<DType> dtypes;  ///< What the other tensors may have.
  LayoutStyle style = LayoutStyle::plain;
  Int block = 8;
  bool exact = false;       ///< Parameters should keep exact values exact.
  bool all_forms = false;   ///< Of all forms; see `Breadth::full`.
  std::optional<Int> turn;  ///< Counts the cases of the family.
  std::string selected;     ///< The function that `--op` asks for, if it names one.

  /// One of `kinds` and one of its `variants`. Every pair comes once in `kinds * variants` turns,
  /// where chance would leave some out of a whole campaign. Without a turn they are drawn.
  std::pair<Int, Int> in_turn(Int kinds, Int variants) const;

  /// Whether an operator without weights takes its backward pass. The period shares no factor with
  /// those of the value families and the budgets.
  bool backward() const { return is_float(dtype) && turn && *turn % 5 == 0; }

  /// `count` sizes, mostly at the edges of vector widths, whose product is at most `limit`.
  static Shape sizes(Int count, Int limit);
  /// How many inputs an operator that takes a list gets.
  static Int list_length();
  /// Sizes for an operator whose cost is in its elements; now and then the first is zero.
  Shape shape(Int rank) const;

  Layout layout(Int rank, bool may_be_any) const;
  /// A tensor of the first operand's type.
  TensorSpec source(const Shape& shape, bool may_be_any = false) const;
  /// That type, or a float in place of an integer if there is one on offer.
  DType float_dtype() const;
  /// Mostly `usual`, and sometimes any other type on offer.
  DType mostly(DType usual) const;
  /// Derives the results. The first takes the source's layout, or `any`; with `independent` it
  /// may also have a layout and a type of its own.
  void add_results(Primitive& primitive, bool independent) const;

  /// A parameter that is a power of two when the values are exact.
  double factor() const;
  Coefficients scale(Int mask = 0) const;
  static Coefficients zero_point(Int mask = 0);
  static Int mask(Int rank);
  /// The first so many of `UnaryFunction` are on offer.
  Int function_count() const;
  Unary function() const;
  /// With drawn parameters.
  Unary function(UnaryFunction chosen) const;
  static BinaryFunction binary_function();

  /// Sometimes adds a chain of post-ops.
  void add_post_ops(Primitive& primitive, bool with_sum) const;
  /// Sometimes scales the first `operands` operands and the result.
  void add_scales(Primitive& primitive, Int operands, bool with_result) const;
  /// Sometimes works in place, where the problem allows it.
  static void maybe_in_place(Primitive& primitive);
};

}  // namespace tensorcheck
