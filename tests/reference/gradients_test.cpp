// Each gradient against central differences of its forward operator, in f64.

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "optimized/problem.h"
#include "properties/values/fill.h"
#include "reference/interpreter/kernel_bounds.h"
#include "reference/kernels/kernels.h"

namespace tensorcheck {
namespace {

using ByName = std::map<std::string, Tensor>;

/// What `primitive` writes, from those of `known` that it reads.
ByName written_by(const Primitive& primitive, const ByName& known) {
  const Problem problem(primitive);
  std::vector<Tensor> inputs;
  for (const Argument& argument : problem.arguments())
    inputs.push_back(argument.read ? known.at(argument.name) : Tensor());
  const std::vector<BoundTensor> bounds = evaluate(problem.graph(), inputs, {});
  ByName written;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (problem.arguments()[i].written) written[problem.arguments()[i].name] = bounds[i].values();
  }
  return written;
}

void expect_gradients(const PrimitiveOperator& op, const std::vector<Shape>& shapes, Pass pass,
                      const std::vector<PostOp>& post_ops = {}) {
  Primitive forward{.op = op, .pass = Pass::training, .post_ops = post_ops};
  for (const Shape& shape : shapes) forward.operands.push_back({DType::f64, shape});
  forward.derive_results();
  for (TensorSpec& result : forward.results) result.dtype = DType::f64;
  ByName inputs;
  for (const Argument& argument : forward.arguments()) {
    const Fill fill = Fill::reals(inputs.size(), argument.name == "variance" ? 0.5 : -2, 2);
    if (argument.read) inputs[argument.name] = materialize(fill, argument.type);
  }
  const Tensor dy = materialize(Fill::reals(99, -1, 1), forward.results[0].type());
  const auto loss = [&](const std::string& name, Int element, double step) {
    ByName moved = inputs;
    moved[name].set(element, moved[name].at(element) + step);
    const Tensor y = written_by(forward, moved).at("dst");
    double total = 0;
    for (Int i = 0; i < y.size(); ++i) total += y.at(i) * dy.at(i);
    return total;
  };

  ByName saved = written_by(forward, inputs);
  saved["result"] = std::exchange(saved.at("dst"), dy);
  saved.insert(inputs.begin(), inputs.end());
  Primitive backward = forward;
  backward.pass = pass;
  for (const auto& [name, gradient] : written_by(backward, saved)) {
    const std::string operand = name.starts_with("diff_") ? name.substr(5) : name;
    constexpr double step = 1e-6;
    for (Int i = 0; i < gradient.size(); ++i) {
      ASSERT_NEAR(gradient.at(i), (loss(operand, i, step) - loss(operand, i, -step)) / (2 * step),
                  1e-7)
          << name << " " << i;
    }
  }
}

TEST(Gradient, OfPooling) {
  for (const PoolKind kind : every<PoolKind>()) {
    SCOPED_TRACE(name(kind));
    expect_gradients(Pool{kind, {3, 2}, {{2, 1, 1, 2}, {1, 2, 1, 0}}}, {{1, 2, 5, 4}},
                     Pass::backward_data);
    expect_gradients(Pool{.kind = kind, .adaptive = {3}}, {{2, 1, 7}}, Pass::backward_data);
  }
}

TEST(Gradient, OfResampling) {
  for (const Interpolation interpolation : every<Interpolation>())
    expect_gradients(Resample{interpolation, {7, 3}}, {{1, 2, 3, 5}}, Pass::backward_data);
}

TEST(Gradient, OfSoftmax) {
  for (const bool logarithm : {false, true})
    expect_gradients(Softmax{1, logarithm}, {{2, 5, 3}}, Pass::backward_data);
}

TEST(Gradient, OfEachNormalization) {
  const Shape x{2, 4, 3};
  for (const NormKind kind : every<NormKind>()) {
    for (int flags = 0; flags < 16; ++flags) {
      const Normalization norm{
          .kind = kind,
          .statistics = (flags & 1) != 0 ? Statistics::given : Statistics::returned,
          .scale = (flags & 2) != 0,
          .shift = (flags & 4) != 0,
          .epsilon = 0.0625,
          .groups = kind == NormKind::group ? 2 : 1,
          .rms = (flags & 8) != 0 && kind == NormKind::layer,
          .fuses_relu = (flags & 8) != 0 && kind != NormKind::layer};
      SCOPED_TRACE(name(kind) + " " + std::to_string(flags));
      expect_gradients(norm, norm.operand_shapes(x), Pass::backward,
                       std::vector<PostOp>(norm.fuses_relu ? 1 : 0, Unary()));
    }
  }
}

TEST(Gradient, OfLocalResponse) {
  for (const Neighbourhood neighbourhood : every<Neighbourhood>()) {
    for (const double beta : {0.75, 1.25})
      expect_gradients(LocalResponse{neighbourhood, 3, 0.5, beta, 2}, {{1, 4, 3, 4}},
                       Pass::backward_data);
  }
}

TEST(Gradient, OfPreluAndShuffle) {
  expect_gradients(Binary{BinaryFunction::prelu}, {{2, 3, 4}, {1, 3, 1}}, Pass::backward);
  expect_gradients(Shuffle{1, 2}, {{2, 6, 2}}, Pass::backward_data);
}

TEST(Gradient, GoesToEitherOfTwoMaximaAndToNoOtherCell) {
  const BoundTensor dy(Tensor({DType::f32, {1, 1, 1}}, {3}));
  const BoundTensor x(Tensor({DType::f32, {1, 1, 3}}, {5, 4, 5}));
  const Gradient op{Pool{PoolKind::max, {3}, Window(1)}, 0, x.shape()};
  const BoundTensor dx = evaluate(op, {&dy, &x}, Arithmetic(DType::f32, {}))[0];
  for (const Int i : {0, 2}) EXPECT_TRUE(dx[i].contains(0) && dx[i].contains(3));
  EXPECT_TRUE(dx[1].definite() && dx[1].value == 0);
}

}  // namespace
}  // namespace tensorcheck
