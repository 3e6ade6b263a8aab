// A narrow residual network, as deep as MobileNetV2.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "properties/verify/agreement.h"
#include "properties/verify/compare.h"
#include "properties/verify/inputs.h"
#include "properties/verify/judge.h"
#include "reference/interpreter/interpreter.h"

namespace tensorcheck {
namespace {

constexpr int layers = 52;
constexpr int changed_layer = 25;

const std::string usual = R"(
  %s# = tosa.mul %c#, %scale# : (T, C) -> T
  %a# = tosa.add %s#, %IN : (T, T) -> T
  %y# = tosa.clamp %a# {min_val = -1.0 : f32, max_val = 6.0 : f32} : (T) -> T)";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// Every layer is a convolution and then `usual`, but one ends in `changed`.
Module network(const std::string& changed, const std::string& file,
               const std::string& each = usual) {
  std::string text = "func.func @net(%y0: T) -> T {";
  for (int i = 1; i <= layers; ++i) {
    const std::string layer = R"(
  %w# = "tosa.const"() <{values = dense<0.5> : W}> : () -> W
  %b# = "tosa.const"() <{values = dense<0.0> : B}> : () -> B
  %scale# = "tosa.const"() <{values = dense<0.5> : C}> : () -> C
  %c# = tosa.conv2d %IN, %w#, %b# {pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (T, W, B) -> T)" +
                              (i == changed_layer ? changed : each);
    text += replaced(replaced(layer, "#", std::to_string(i)), "IN", fmt::format("y{}", i - 1));
  }
  text += fmt::format("\n  return %y{} : T\n}}\n", layers);
  for (const auto& [name, shape] :
       {std::pair{"T", "1x4x4x4"}, {"W", "4x3x3x4"}, {"B", "4"}, {"C", "1x1x1x4"}}) {
    text = replaced(text, name, fmt::format("tensor<{}xf32>", shape));
  }
  Module module(Source{text, file});
  draw_weights(module, 1);
  return module;
}

FunctionOutcome compare_with(const std::string& changed) {
  return compare_modules(network(usual, "before"), network(changed, "after"),
                         {.cases = 6, .shrink_inputs = false})
      .at(0);
}

/// The place of the operator that is `offset` lines below the changed layer's convolution.
std::string place(int offset) {
  return fmt::format("after:{}:", 5 + 7 * (changed_layer - 1) + offset);
}

TEST(DeepGraph, BoundsFromEndToEndAcceptAnything) {
  const Module module = network(usual, "before");
  const Graph graph = functions_of(module)[0].import({{1, 4, 4, 4}});
  const Tensor input = materialize(Fill::reals(0, -1, 1), graph.types[graph.body.arguments[0]]);
  BoundInterpreter interpreter(graph, graph.numerics, {std::make_shared<BoundTensor>(input)});
  interpreter.finish();
  const BoundTensor& result = *interpreter[graph.body.results[0]];
  EXPECT_EQ(agreement(result, result, false).judged, 0);
}

TEST(DeepGraph, IsJudgedAlikeByEitherKernels) {
  const auto graph_of = [](const Module& module) {
    return functions_of(module)[0].import({{1, 4, 4, 4}});
  };
  const Graph source = graph_of(network(usual, "before"));
  for (const std::string& changed :
       {usual, replaced(usual, "%s#, %IN", "%IN, %s#"), replaced(usual, "-1.0", "-1.001")}) {
    const Graph rewritten = graph_of(network(changed, "after"));
    const Changes changes(source, rewritten);
    const Judge judge(changes, {source.numerics});
    for (const ValueFamily family : every<ValueFamily>()) {
      const std::vector<Tensor> inputs = InputDrawer(source, rewritten, 0, false).draw(family, 0);
      const Judgement naive = judge.judge({inputs, Kernels::naive});
      const Judgement vectorized = judge.judge({inputs, Kernels::vectorized});
      ASSERT_EQ(vectorized.difference.has_value(), naive.difference.has_value());
      EXPECT_EQ(vectorized.doubt, naive.doubt);
      EXPECT_EQ(vectorized.source_defined, naive.source_defined);
      if (naive.difference) {
        EXPECT_EQ(vectorized.difference->detail, naive.difference->detail);
        continue;
      }
      const StoredBounds& result = *vectorized.outputs[0].rewritten;
      EXPECT_NE(result.packed(), nullptr);
      const BoundsView expected = *naive.outputs[0].rewritten;
      for (Int i = 0; i < expected.size(); ++i)
        EXPECT_EQ(BoundsView(result)[i].low, expected[i].low) << i;
    }
  }
}

TEST(DeepGraph, PassesAgainstItself) { EXPECT_EQ(compare_with(usual).status, Status::passed); }

TEST(DeepGraph, PassesWhenASignMovesAcrossAnOperator) {
  const FunctionOutcome outcome = compare_with(R"(
  %n# = tosa.negate %c# : (T) -> T
  %s# = tosa.mul %n#, %scale# : (T, C) -> T
  %a# = tosa.sub %IN, %s# : (T, T) -> T
  %y# = tosa.clamp %a# {min_val = -1.0 : f32, max_val = 6.0 : f32} : (T) -> T)");
  EXPECT_EQ(outcome.status, Status::passed) << outcome.reason << outcome.finding.detail;
}

TEST(DeepGraph, LocatesAWrongOperator) {
  const FunctionOutcome outcome = compare_with(replaced(usual, "tosa.add", "tosa.sub"));
  ASSERT_EQ(outcome.status, Status::failed) << outcome.reason;
  EXPECT_EQ(outcome.finding.ops, (std::vector<std::string>{"tosa.add", "tosa.sub"}));
  EXPECT_NE(outcome.finding.detail.find(place(2)), std::string::npos) << outcome.finding.detail;
}

TEST(DeepGraph, LocatesAFaultAfterWhichBoundsPredictNothing) {
  // A power of a base that may be negative is unpredictable.
  const std::string each = replaced(usual, "%y# =", "%k# =") + R"(
  %two# = "tosa.const"() <{values = dense<2.0> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %square# = tosa.mul %k#, %k# : (T, T) -> T
  %base# = tosa.add %square#, %two# : (T, tensor<1x1x1x1xf32>) -> T
  %p# = tosa.pow %base#, %scale# : (T, C) -> T
  %y# = tosa.sub %k#, %p# : (T, T) -> T)";
  const FunctionOutcome outcome =
      compare_modules(network(each, "before", each),
                      network(replaced(each, "add %s#", "sub %s#"), "after", each),
                      {.cases = 6, .shrink_inputs = false})
          .at(0);
  EXPECT_EQ(outcome.status, Status::failed) << outcome.reason;
}

TEST(DeepGraph, LocatesAnAttributeThatIsSlightlyOff) {
  const FunctionOutcome outcome = compare_with(replaced(usual, "-1.0", "-1.001"));
  ASSERT_EQ(outcome.status, Status::failed) << outcome.reason;
  EXPECT_EQ(outcome.finding.ops, std::vector<std::string>{"tosa.clamp"});
  EXPECT_NE(outcome.finding.detail.find(place(3)), std::string::npos) << outcome.finding.detail;
}

TEST(DeepGraph, LocatesAWrongOperand) {
  const FunctionOutcome outcome = compare_with(replaced(usual, "%scale#", "%scale1"));
  ASSERT_EQ(outcome.status, Status::failed) << outcome.reason;
  EXPECT_EQ(outcome.finding.ops, std::vector<std::string>{"tosa.mul"});
  EXPECT_NE(outcome.finding.detail.find(place(1)), std::string::npos) << outcome.finding.detail;
}

TEST(LargePrograms, ShareNoOperatorWhoseZeroHasAnotherSign) {
  const auto clamped_at = [](const std::string& zero) {
    const std::string text = R"(func.func @f(%x: T) -> T {
  %0 = tosa.clamp %x {min_val = zero : f32, max_val = 6.0 : f32} : (T) -> T
  %1 = tosa.reciprocal %0 : (T) -> T
  return %1 : T
})";
    return Source{replaced(replaced(text, "zero", zero), "T", "tensor<128x256xf32>"), zero};
  };
  const CompareOptions options{.cases = 3, .shrink_inputs = false};
  EXPECT_EQ(compare_programs(clamped_at("0.0"), clamped_at("0.0"), options).at(0).status,
            Status::passed);
  EXPECT_EQ(compare_programs(clamped_at("0.0"), clamped_at("-0.0"), options).at(0).status,
            Status::failed);
}

}  // namespace
}  // namespace tensorcheck
