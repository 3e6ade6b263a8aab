// Concatenation, shuffling and resampling.

#include <algorithm>

#include "properties/kernels/generators/families.h"

namespace tensorcheck {
namespace {

using namespace draw;

Primitive draw_concat(const CaseChoices& choices) {
  const Int count = CaseChoices::list_length();
  CaseChoices each = choices;
  each.budget /= count;
  const Shape shape = each.shape(between(1, 5));
  const Concat op{rank(shape) > 1 && percent(40) ? 1 : between(0, rank(shape) - 1)};
  Primitive primitive{.op = op, .operands = {choices.source(shape)}};
  const Int likeness = count > 4 && percent(50) ? 100 : 75;
  while (std::ssize(primitive.operands) < count) {
    TensorSpec next = percent(likeness) ? primitive.operands[0] : choices.source(shape);
    if (percent(70))
      next.shape[op.axis] = percent(5) ? 0 : CaseChoices::sizes(1, 2 * shape[op.axis] + 4)[0];
    primitive.operands.push_back(next);
  }
  choices.add_results(primitive, true);
  if (percent(50)) choices.add_scales(primitive, count, false);
  return primitive;
}

void simplify_concat(Variants& variants) {
  const auto& op = variants.op<Concat>();
  const Int count = std::ssize(variants.original().operands);
  for (const Int fewer : smaller_sizes(count)) {
    if (fewer >= 2) variants.add([&](Primitive& primitive) { primitive.operands.resize(fewer); });
  }
  for (Int i = count - 1; i >= 0 && count > 2; --i) {
    variants.add(
        [&](Primitive& primitive) { primitive.operands.erase(primitive.operands.begin() + i); });
  }
  for (Int d = 0; d < rank(variants.shape(0)); ++d) {
    if (d == op.axis) continue;
    variants.drop_dimension(d, [&](Primitive& primitive) {
      std::get<Concat>(primitive.op).axis -= d < op.axis ? 1 : 0;
    });
    variants.resize_all(d);
  }
  for (Int i = 0; i < count; ++i) variants.resize({{i, op.axis}});
}

void add_concat_features(FeatureSet& features) {
  features.add_value("axis", features.op<Concat>().axis);
}

void add_concat_sizes(SizeList& sizes) {
  const auto& concat = sizes.op<Concat>();
  for (Int d = 0; d < rank(sizes.source()); ++d) {
    if (d != concat.axis) sizes.add(SizeList::kind_of(d), sizes.in_all_operands(d));
  }
  for (Int i = 0; i < std::ssize(sizes.primitive.operands); ++i)
    sizes.add(SizeList::kind_of(concat.axis), {{i, concat.axis}});
}

Primitive draw_shuffle(const CaseChoices& choices) {
  Shape shape = choices.shape(weighted<Int>({{5, 1}, {10, 2}, {15, 3}, {55, 4}, {15, 5}}));
  const Shuffle op{rank(shape) > 1 && percent(60) ? 1 : between(0, rank(shape) - 1),
                   one_of<Int>({1, 2, 2, 3, 3, 4, 8})};
  // With one element in each group, nothing would move.
  Int& size = shape[op.axis];
  if (size > 0) size = std::max<Int>((size + op.groups - 1) / op.groups, 2) * op.groups;
  Primitive primitive{.op = percent(75) ? op : op.inverse(shape),
                      .operands = {choices.source(shape)}};
  if (choices.backward()) primitive.pass = Pass::backward_data;
  choices.add_results(primitive, false);
  return primitive;
}

void simplify_shuffle(Variants& variants) {
  const auto& op = variants.op<Shuffle>();
  const Int group_size = op.group_size(variants.shape(0));
  for (Int d = 0; d < rank(variants.shape(0)); ++d) {
    if (d == op.axis) continue;
    variants.drop_dimension(d, [&](Primitive& primitive) {
      std::get<Shuffle>(primitive.op).axis -= d < op.axis ? 1 : 0;
    });
    variants.resize_all(d);
  }
  const auto regroup = [&](Int groups, Int size) {
    variants.add([&](Primitive& primitive) {
      primitive.op = Shuffle{op.axis, groups};
      primitive.operands[0].shape[op.axis] = groups * size;
    });
  };
  for (const Int groups : variants.sizes_below(op.groups)) regroup(groups, group_size);
  for (const Int size : variants.sizes_below(group_size)) regroup(op.groups, size);
}

void add_shuffle_features(FeatureSet& features) {
  const auto& op = features.op<Shuffle>();
  features.add_value("axis", op.axis);
  features.add_if(op.groups > 1, "groups>1");
}

void add_shuffle_sizes(SizeList& sizes) {
  const auto& op = sizes.op<Shuffle>();
  for (Int d = 0; d < rank(sizes.source()); ++d) {
    const Int unit = d == op.axis ? op.groups : 1;
    sizes.list.push_back(
        {SizeList::kind_of(d), sizes.source()[d] / unit,
         [d, unit](Primitive& edited, Int size) { edited.operands[0].shape[d] = size * unit; }});
  }
}

Primitive draw_resampling(const CaseChoices& choices) {
  CaseChoices smaller = choices;
  smaller.budget /= 4;
  Shape shape = smaller.shape(weighted<Int>({{25, 3}, {50, 4}, {25, 5}}));
  const Resample op{one_of(every<Interpolation>()), dims(shape, 2, rank(shape))};
  for (Int d = 2; d < rank(shape); ++d) {
    shape[d] = weighted<Int>({{30, (shape[d] + 1) / 2},
                              {15, shape[d] * 2},
                              {10, shape[d]},
                              {45, between(1, 2 * shape[d])}});
  }
  Primitive primitive{.op = op, .operands = {choices.source(shape)}};
  if (choices.backward()) primitive.pass = Pass::backward_data;
  choices.add_results(primitive, !primitive.is_backward() && percent(40));
  if (!primitive.is_backward()) choices.add_post_ops(primitive, true);
  return primitive;
}

void simplify_resampling(Variants& variants) {
  const auto& op = variants.op<Resample>();
  for (Int d = 0; d < rank(op.sizes) && rank(op.sizes) > 1; ++d) {
    variants.drop_dimension(d + 2, [&](Primitive& primitive) {
      Shape& sizes = std::get<Resample>(primitive.op).sizes;
      sizes.erase(sizes.begin() + d);
    });
  }
  variants.shrink_elementwise(usual_max_rank);
  for (Int d = 0; d < rank(op.sizes); ++d) {
    for (const Int size : smaller_sizes(op.sizes[d]))
      variants.add_for<Resample>([&](Resample& edited) { edited.sizes[d] = size; });
  }
  variants.add_for<Resample>(
      [](Resample& edited) { edited.interpolation = Interpolation::nearest; });
}

void fit_resampling(const Fitting& fitting) {
  fitting.op<Resample>().interpolation = fitting.declared<Resample>().interpolation;
}

void add_resampling_features(FeatureSet& features) {
  features.add_choice("alg", features.op<Resample>().interpolation);
}

void add_resampling_sizes(SizeList& sizes) {
  const auto& op = sizes.op<Resample>();
  sizes.add_batch_and_extents();
  sizes.add(FreeSize::Kind::channels, {{0, 1}});
  for (Int d = 0; d < rank(op.sizes); ++d) {
    sizes.list.push_back({FreeSize::Kind::extent, op.sizes[d], [d](Primitive& edited, Int size) {
                            std::get<Resample>(edited.op).sizes[d] = size;
                          }});
  }
}

}  // namespace

std::vector<FamilyGenerator> movement_generators() {
  return {
      {.family = Family::concat,
       .draw = draw_concat,
       .simplify = simplify_concat,
       .add_features = add_concat_features,
       .add_free_sizes = add_concat_sizes},
      {.family = Family::shuffle,
       .draw = draw_shuffle,
       .simplify = simplify_shuffle,
       .add_features = add_shuffle_features,
       .add_free_sizes = add_shuffle_sizes},
      {.family = Family::resampling,
       .draw = draw_resampling,
       .fit = fit_resampling,
       .simplify = simplify_resampling,
       .add_features = add_resampling_features,
       .add_free_sizes = add_resampling_sizes},
  };
}

}  // namespace tensorcheck
