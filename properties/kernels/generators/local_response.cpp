#include <algorithm>

#include "properties/kernels/generators/families.h"

namespace tensorcheck {
namespace {

using namespace draw;

Primitive draw_lrn(const CaseChoices& choices) {
  // Fast kernels are for the parameters of AlexNet, but under its alpha few neighbours count.
  const LocalResponse op{.neighbourhood = one_of(every<Neighbourhood>()),
                         .size = weighted<Int>({{55, 5}, {25, 3}, {20, between(1, 9)}}),
                         .alpha = percent(25) ? 1e-4F : choices.factor(),
                         .beta = percent(70) ? 0.75 : choices.factor(),
                         .bias = percent(50) ? 1 : choices.factor()};
  const Int dimensions = weighted<Int>({{8, 2}, {12, 3}, {70, 4}, {10, 5}});
  CaseChoices smaller = choices;
  smaller.budget /= op.neighbourhood == Neighbourhood::within ? 16 : 4;
  // Libraries have it for floats alone.
  if (!choices.all_forms && !is_float(choices.dtype) &&
      std::ranges::count(choices.dtypes, DType::f32) > 0)
    smaller.dtype = DType::f32;
  Shape shape = smaller.shape(dimensions);
  if (percent(50)) shape[1] = std::max<Int>(shape[1] / choices.block, 2) * choices.block;
  // A kernel may treat the middle of a plane apart from its edges.
  if (op.neighbourhood == Neighbourhood::within && dimensions == 4 && percent(50)) {
    for (const Int d : {2, 3}) shape[d] = std::max(shape[d], op.size + between(0, 2));
  }
  Primitive primitive{.op = op, .operands = {smaller.source(shape)}};
  if (percent(30)) primitive.pass = Pass::training;
  if (smaller.backward()) primitive.pass = Pass::backward_data;
  smaller.add_results(primitive, false);
  return primitive;
}

void simplify_lrn(Variants& variants) {
  variants.shrink_elementwise(2);
  for (const Int size : smaller_sizes(variants.op<LocalResponse>().size))
    variants.add_for<LocalResponse>([&](LocalResponse& op) { op.size = size; });
  variants.add_for<LocalResponse>(
      [](LocalResponse& op) { op.neighbourhood = Neighbourhood::across; });
  variants.add_for<LocalResponse>([](LocalResponse& op) { op.alpha = 1; });
  variants.add_for<LocalResponse>([](LocalResponse& op) { op.beta = LocalResponse().beta; });
  variants.add_for<LocalResponse>([](LocalResponse& op) { op.bias = 1; });
}

void fit_lrn(const Fitting& fitting) {
  fitting.op<LocalResponse>().neighbourhood = fitting.declared<LocalResponse>().neighbourhood;
}

void add_lrn_features(FeatureSet& features) {
  const auto& op = features.op<LocalResponse>();
  features.add_choice("alg", op.neighbourhood);
  features.add_value("size", op.size);
  features.add_value("beta", op.beta);
  features.add_if(op.size % 2 == 0, "even_size");
}

}  // namespace

std::vector<FamilyGenerator> local_response_generators() {
  return {{.family = Family::lrn,
           .draw = draw_lrn,
           .fit = fit_lrn,
           .simplify = simplify_lrn,
           .add_features = add_lrn_features}};
}

}  // namespace tensorcheck
