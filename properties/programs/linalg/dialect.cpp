#include "properties/programs/linalg/dialect.h"

#include <algorithm>
#include <array>

#include "properties/engine/draw.h"
#include "properties/programs/arith/dialect.h"
#include "properties/programs/dynamic_sizes.h"
#include "properties/programs/linalg/operators.h"

namespace tensorcheck::programs::linalg {
namespace {

using draw::percent;

Int applied(Builder& builder, std::string_view name, Int value) {
  const std::optional<Int> result = builder.apply(dialect().operator_named(name), value);
  require(result.has_value(), "the operator does not fit");
  return *result;
}

/// Changes a slice of `whole` and puts it back, as the loops that tiling writes do.
Int draw_tile_update(Builder& builder, Int whole) {
  Int tile = applied(builder, "tensor.extract_slice", whole);
  if (const OperatorInfo* const op = builder.operator_for(tile, true); op != nullptr && percent(85))
    tile = builder.apply(*op, tile).value_or(tile);
  return applied(builder, "tensor.insert_slice", tile);
}

Int draw_tiled_loop(Builder& builder, Int input) {
  Step step{.op = &dialect().operator_named("scf.for"), .operands = {input}};
  arith::draw_counted_loop(builder, step, draw_tile_update);
  return builder.append(std::move(step));
}

/// Producers with the consumers that rewrites fold them into.
// clang-format off
constexpr auto pairs = std::to_array<Motif>({
    {"generic", 90, draw_product_lookalike},
    {"scf.for extract_slice insert_slice", 8, draw_tiled_loop},

    {"generic generic", 24}, {"generic generic generic", 6}, {"generic collapse_shape", 4},
    {"generic expand_shape", 5}, {"collapse_shape generic", 5}, {"expand_shape generic", 4},
    {"generic extract_slice", 2}, {"extract_slice generic", 2}, {"generic pad", 2},
    {"generic extract", 2}, {"generic pack", 2}, {"unpack generic", 2}, {"fill generic", 4},
    {"transpose generic", 2}, {"broadcast generic", 2}, {"splat generic"}, {"cast generic", 6},
    {"generic cast", 3}, {"cast generic dim"}, {"cast *", 2}, {"cast matmul"},
    {"transpose transpose", 3}, {"broadcast transpose", 3}, {"broadcast broadcast", 3},
    {"transpose elementwise", 3}, {"broadcast elementwise", 2}, {"matmul add", 3},
    {"contract add"}, {"transpose matmul"}, {"copy copy"}, {"broadcast reduce"},

    {"fill pad", 2}, {"fill transpose"}, {"fill copy"}, {"fill concat", 2}, {"fill pack", 2},
    {"fill collapse_shape"}, {"fill expand_shape"}, {"fill extract"}, {"fill extract_slice"},
    {"fill cast"}, {"empty fill"}, {"empty pad"}, {"empty concat"}, {"empty insert_slice"},

    {"pack unpack", 4}, {"unpack pack", 4}, {"unpack extract_slice", 14}, {"pad pack", 4},
    {"cast pack", 2}, {"cast unpack", 2}, {"pack cast"}, {"unpack cast"}, {"transpose pack", 2},
    {"pack transpose", 2}, {"transpose unpack", 2}, {"unpack transpose", 2}, {"unpack * pack"},
    {"collapse_shape pack"}, {"unpack expand_shape"}, {"cast pack dim"}, {"cast unpack dim"},

    {"extract_slice extract_slice", 4}, {"extract_slice insert_slice", 4},
    {"extract_slice * insert_slice", 2}, {"insert_slice extract_slice", 4},
    {"insert_slice insert_slice", 4}, {"cast extract_slice", 3}, {"cast insert_slice", 3},
    {"extract_slice cast"}, {"extract_slice extract"}, {"cast extract_slice dim"},
    {"pad pad", 3}, {"pad extract_slice", 3}, {"extract_slice pad extract_slice pad", 4},
    {"pad insert_slice", 3}, {"cast pad", 2}, {"pad cast", 2}, {"cast pad dim"},
    {"pad collapse_shape"}, {"pad expand_shape"},

    {"expand_shape collapse_shape", 4}, {"collapse_shape expand_shape", 4},
    {"expand_shape expand_shape", 2}, {"collapse_shape collapse_shape", 2},
    {"cast expand_shape", 2}, {"cast collapse_shape", 2}, {"cast expand_shape collapse_shape", 3},
    {"cast collapse_shape expand_shape", 3}, {"cast expand_shape dim"}, {"cast collapse_shape dim"},
    {"collapse_shape extract", 2}, {"expand_shape extract_slice"}, {"collapse_shape extract_slice"},
    {"reshape reshape"}, {"cast reshape"}, {"cast cast", 3}, {"cast extract"},
    {"concat concat", 2}, {"concat extract_slice", 2}, {"cast concat", 2}, {"cast concat dim"},
    {"insert extract", 2}, {"generate extract", 2}, {"generate dim"}, {"from_elements extract", 2},
    {"from_elements collapse_shape"}, {"from_elements expand_shape"}, {"splat extract_slice"},
    {"splat expand_shape"}, {"splat extract"}, {"extract from_elements"},
    {"cast scf.for", 3}, {"cast scf.for dim"}, {"cast scf.if"}, {"scf.for extract_slice"},
});
// clang-format on

void vary_input(Type& type, const Operators& chain) {
  if (arith::wide_words.has(type.dtype) && percent(type.dtype == DType::s48 ? 80 : 8)) {
    type = type.with_element(type.width() > 32 ? index_type() : integer_type(type.width() - 3));
  }
  type.shape = draw_sizes(rank(type.shape));
  if (!chain[0]->containers.has(Container::tensor)) type = type.element();
}

/// Few rewrites fold whole tensors, and what is in a constant seldom matters to one.
void vary_style(Style& style, const Operators& /*chain*/) {
  if (percent(75)) style.constant_percent = std::min<Int>(style.constant_percent, 25);
}

/// Hides one size wherever the arguments have it, or in one place.
void hide_size(Program& program) {
  List arguments;
  for (Int value = 0; value < std::ssize(program.steps); ++value) {
    const Step& step = program.steps[value];
    if (step.is_argument() && !step.type.shape.empty()) arguments.push_back(value);
  }
  if (arguments.empty()) return;
  const Int size = draw::one_of(program.steps[draw::one_of(arguments)].type.shape);
  Program changed = program;
  for (const Int value : arguments) {
    Step& step = changed.steps[value];
    for (Int d = 0; d < rank(step.type.shape); ++d)
      step.hidden |= step.type.shape[d] == size ? Int{1} << d : 0;
  }
  if (!adopt_if_sizes_are_easy(program, std::move(changed))) hide_dimensions(program);
}

}  // namespace

const DrawnDialect& dialect() {
  static const DrawnDialect record{
      .name = "linalg",
      .title = "linalg",
      .operators =
          operators_of({generic_operators(), named_operators(), product_operators(),
                        slice_operators(), shape_operators(), element_operators(),
                        packing_operators(), arith::branch_operators(), arith::loop_operators()}),
      .motifs = pairs,
      .constant = arith::dialect().constant,
      .probe = arith::dialect().probe,
      .vary_input = vary_input,
      .vary_style = vary_style,
      .hide = hide_size,
      .hiding_percent = 20};
  return record;
}

}  // namespace tensorcheck::programs::linalg
