#include <algorithm>

#include "properties/kernels/generators/families.h"

namespace tensorcheck {
namespace {

using namespace draw;

bool has_tables(const Primitive& primitive) { return primitive.operands.size() == 3; }

bool is_per_batch(const Primitive& primitive) {
  return rank(primitive.operands[1].shape) > (has_tables(primitive) ? 2 : 1);
}

/// Gives x its positions or its tables, which are those of each sequence if `per_batch`.
void add_angles(Primitive& primitive, DType table_type, bool tables, bool per_batch) {
  const Shape x = primitive.operands[0].shape;
  const Int tokens = rank(x) - 2;
  const Shape rows =
      per_batch ? masked(dims(x, 0, tokens + 1), 1 | Int{1} << tokens) : Shape{x[tokens]};
  primitive.operands.resize(1);
  if (!tables) return primitive.operands.push_back({DType::s32, rows});
  const Int pairs = std::get<Rope>(primitive.op).rotated_in(x) / 2;
  primitive.operands.resize(3, {table_type, joined(rows, {pairs})});
}

void resize_rope(Primitive& primitive, const Shape& x, Int rotated) {
  const bool per_batch = is_per_batch(primitive);
  primitive.operands[0].shape = x;
  std::get<Rope>(primitive.op).rotated = rotated < x.back() ? rotated : 0;
  add_angles(primitive, primitive.operands[1].dtype, has_tables(primitive), per_batch);
}

Primitive draw_rope(const CaseChoices& choices) {
  const Int width = percent(50) ? one_of<Int>({8, 16, 32, 64, 64, 80, 96, 128, 128, 256})
                                : 2 * CaseChoices::sizes(1, 130)[0];
  Shape x = CaseChoices::sizes(3, std::max<Int>(choices.budget / 64 / width, 4));
  // The tokens are what the angles differ in.
  std::iter_swap(x.end() - 1, std::ranges::max_element(x));
  if (between(0, 199) == 0) x[0] = 0;
  Rope op{.pairing = one_of(every<Pairing>())};
  if (width > 2 && percent(30))
    op.rotated = 2 * one_of<Int>({width / 4, (width + 7) / 8, between(1, width / 2 - 1)});
  const bool tables = percent(30);
  if (!tables && percent(50)) op.base = one_of({100.0, 1e5, 5e5, 1e6});

  const DType dtype = choices.float_dtype();
  Layout layout;
  if (choices.style == LayoutStyle::channels_last) layout.order = {0, 2, 1, 3};
  if (choices.style == LayoutStyle::mixed) layout = choices.layout(4, false);
  Primitive primitive{.op = op, .operands = {{dtype, joined(x, {width}), layout}}};
  add_angles(primitive, percent(50) ? dtype : DType::f32, tables, percent(25));
  choices.add_results(primitive, false);
  primitive.results[0].dtype = dtype;
  CaseChoices::maybe_in_place(primitive);
  return primitive;
}

void fit_rope(const Fitting& fitting) {
  auto& op = fitting.op<Rope>();
  op.pairing = fitting.declared<Rope>().pairing;
  if (!fitting.scope.has(Feature::partial)) op.rotated = 0;
  if (!fitting.scope.has(Feature::parameters)) op.base = Rope().base;
  fitting.shape(0) = dims(fitting.shape(0), 4 - one_of(fitting.scope.ranks), 4);
  const bool tables = fitting.wants(Feature::tables, Feature::optional_tables);
  add_angles(fitting.primitive, DType::f32, tables,
             fitting.wants(Feature::per_batch, Feature::optional_per_batch));
}

void add_rope_sizes(SizeList& sizes) {
  const Shape& x = sizes.source();
  const auto add = [&](FreeSize::Kind kind, Int dimension, Int unit) {
    sizes.list.push_back({kind, x[dimension] / unit, [=](Primitive& edited, Int size) {
                            Shape shape = edited.operands[0].shape;
                            shape[dimension] = size * unit;
                            resize_rope(edited, shape, std::get<Rope>(edited.op).rotated);
                          }});
  };
  for (Int d = 0; d < rank(x) - 2; ++d) add(FreeSize::Kind::batch, d, 1);
  add(FreeSize::Kind::extent, rank(x) - 2, 1);
  add(FreeSize::Kind::channels, rank(x) - 1, 2);
}

/// A prompt with all heads of a model, a step of decoding for many sequences, and a long prompt.
void enlarge_rope(Primitive& primitive, Growth growth) {
  const Shape x = growth == Growth::all   ? Shape{1, one_of<Int>({8, 32}), between(60, 130), 128}
                  : growth == Growth::two ? Shape{between(30, 66), 32, 1, 128}
                                          : Shape{1, 1, between(2047, 4097), 64};
  const Int rotated = std::get<Rope>(primitive.op).rotated == 0 ? 0 : x.back() / one_of({2, 4});
  try_edit(primitive, [&](Primitive& edited) {
    resize_rope(edited, dims(x, 4 - std::min<Int>(rank(edited.operands[0].shape), 4), 4), rotated);
  });
}

void simplify_rope(Variants& variants) {
  const auto& op = variants.op<Rope>();
  const auto rotating = [&](Int rotated) {
    variants.add([&](Primitive& primitive) { resize_rope(primitive, variants.shape(0), rotated); });
  };
  rotating(0);
  variants.add_for<Rope>([](Rope& edited) { edited.base = Rope().base; });
  variants.add_for<Rope>([](Rope& edited) { edited.pairing = {}; });
  variants.add([](Primitive& primitive) {
    add_angles(primitive, primitive.operands[1].dtype, has_tables(primitive), false);
  });
  shrink_free_sizes(variants);
  for (const Int pairs : variants.sizes_below(op.rotated / 2)) rotating(2 * pairs);
}

void add_rope_features(FeatureSet& features) {
  const auto& op = features.op<Rope>();
  features.add_choice("alg", op.pairing);
  features.add_if(op.rotated_in(features.source()) != features.source().back(), "partial");
  features.add_if(has_tables(features.primitive), "tables");
  features.add_if(is_per_batch(features.primitive), "per_batch");
  features.add_value("base", op.base);
}

}  // namespace

FamilyGenerator rope_generator() {
  return {.family = Family::rope,
          .draw = draw_rope,
          .fit = fit_rope,
          .simplify = simplify_rope,
          .add_features = add_rope_features,
          .add_free_sizes = add_rope_sizes,
          .enlarge = enlarge_rope};
}

}  // namespace tensorcheck
