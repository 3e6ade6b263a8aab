// Kernel cases that are graphs of many operators, which no primitive spells.

#include <gmock/gmock.h>

#include "properties/kernels/campaign.h"
#include "properties/kernels/oracle.h"
#include "properties/kernels/value_plan.h"
#include "reference/fast/expectation.h"
#include "reference/interpreter/kernel_bounds.h"
#include "support/json.h"
#include "tests/kernels/scratch.h"
#include "tests/oracle/same_bounds.h"

namespace tensorcheck {
namespace {

ValueId read_from(KernelGraphBuilder& builder, const std::string& name, const TensorType& type) {
  return *builder.add({.name = name, .type = type, .read = true}, DType::f32);
}

KernelCase case_writing(KernelGraphBuilder builder, const std::vector<ValueId>& results,
                        DType dtype, ValueFamily family) {
  for (const ValueId result : results) {
    builder.add({.name = "y" + std::to_string(result),
                 .type = {dtype, builder.shape(result)},
                 .written = true},
                dtype);
  }
  KernelCase test{.problem = Problem(std::move(builder).finish(results))};
  plan_values(test, family, 3);
  return test;
}

/// softmax(q k^T / 4) v on [tokens, heads, 16], over the first `used_keys` of the keys.
KernelCase attention(Int queries, Int keys, Int used_keys, DType dtype, ValueFamily family) {
  constexpr Int heads = 3;
  KernelGraphBuilder builder;
  const auto by_heads = [&](const std::string& name, Int tokens, Int used) {
    ValueId x = read_from(builder, name, {dtype, {tokens, heads, 16}});
    if (used < tokens) x = builder.apply(Slice{{0, 0, 0}, {used, heads, 16}}, {x});
    return builder.apply(Transpose{{1, 0, 2}}, {x});
  };
  const ValueId q = by_heads("q", queries, queries);
  const ValueId k = by_heads("k", keys, used_keys);
  const ValueId v = by_heads("v", keys, used_keys);
  const ValueId products = builder.apply(MatMul{.transpose_b = true}, {q, k});
  const ValueId scores = builder.apply(
      Binary{BinaryFunction::mul}, {products, builder.constant(Tensor({DType::f32, {}}, {0.25}))});
  const ValueId y = builder.apply(MatMul(), {builder.apply(Softmax{2}, {scores}), v});
  return case_writing(std::move(builder), {y}, dtype, family);
}

/// x + residual, and its RMS normalization, whose square is a gate for a softmax of it.
KernelCase add_and_normalize(Int rows, ValueFamily family) {
  KernelGraphBuilder builder;
  const TensorType type{DType::f32, {rows, 70}};
  const ValueId x = read_from(builder, "x", type);
  const ValueId sum = builder.apply(Binary(), {x, read_from(builder, "residual", type)});
  const Normalization rms{.kind = NormKind::layer, .statistics = Statistics::returned, .rms = true};
  const std::vector<ValueId> normalized = builder.apply_all(rms, {sum}, DType::f32);
  const ValueId gate = builder.apply(Unary{UnaryFunction::square}, {normalized[0]});
  const ValueId gated =
      builder.apply(Binary{BinaryFunction::mul}, {gate, builder.apply(Softmax{0}, {sum})});
  return case_writing(std::move(builder), {sum, gated, normalized[1]}, DType::f32, family);
}

using GraphCases = InScratch;

TEST_F(GraphCases, AreSavedReplayedAndJudged) {
  Int saved = 0;
  for (const ValueFamily family : every<ValueFamily>()) {
    for (const KernelCase& test :
         {attention(5, 40, 40, DType::f32, family), attention(2, 9, 9, DType::bf16, family),
          add_and_normalize(6, family)}) {
      const std::string json = case_to_json(test);
      EXPECT_EQ(Json::parse(json)["format"], 3);
      const KernelCase again = case_from_json(json, "case");
      EXPECT_EQ(case_to_json(again), json);
      EXPECT_EQ(again.inputs(), test.inputs());
      write("case" + std::to_string(saved++) + ".json", json);
    }
  }
  const Ran ran = run("tensorcheck check case*.json --backend eigen");
  EXPECT_EQ(ran.status, 0) << ran.output;
  EXPECT_THAT(ran.output, testing::HasSubstr("9 passed, 0 failed"));
}

TEST_F(GraphCases, AWrongResultIsFoundShrunkAndReplayed) {
  const Launch planted{"planted", program_directory() / "planted-worker", {"write_after"}};
  const CampaignOptions options{.shrink_time = Seconds(300), .destination = {directory}};
  KernelCase test = attention(3, 4, 4, DType::f32, ValueFamily::real);
  KernelGraph graph = test.problem.graph();
  graph.arguments[1].layout = {.order = {2, 0, 1}};
  test.problem = Problem(graph);
  const Result result =
      check_kernels({write("case.json", case_to_json(test))}, planted, options, {});
  ASSERT_EQ(result.findings.size(), 1);
  const Finding& finding = result.findings[0];
  EXPECT_EQ(finding.verdict, Verdict::memory);
  EXPECT_THAT(finding.shown.description, testing::HasSubstr("= softmax(%"));
  EXPECT_THAT(finding.features, testing::Contains("op:matmul"));
  const KernelCase shrunk = case_from_json(read_text(finding.shown.case_file), "");
  EXPECT_EQ(shrunk.problem.arguments()[1].layout, Layout());
  EXPECT_EQ(shrunk.values, ValueFamily::exact);
  EXPECT_EQ(check_kernels({finding.shown.case_file}, planted, options, {}).counts.failed, 1);
}

TEST_F(GraphCases, AKnownFaultExcusesNoOtherGraph) {
  const Launch planted{"planted", program_directory() / "planted-worker", {"write_after"}};
  CampaignOptions options{.shrink_time = Seconds(300), .destination = {directory}};
  const auto checked = [&](Int keys) {
    const KernelCase test = attention(3, keys, keys, DType::f32, ValueFamily::exact);
    return check_kernels({write("case.json", case_to_json(test))}, planted, options, {});
  };
  write("result.json", render_json(checked(4)));
  ASSERT_EQ(run("tensorcheck accept result.json").status, 0);
  options.known_faults = {directory / "known-faults.json"};
  EXPECT_EQ(checked(4).exit_status(), ExitStatus::clean);
  EXPECT_EQ(checked(5).exit_status(), ExitStatus::finding);
}

/// The bounds of x w, in a graph that `more` may add results to.
BoundTensor product_beside(const std::function<ValueId(KernelGraphBuilder&, ValueId)>& more) {
  KernelGraphBuilder builder;
  const ValueId x = read_from(builder, "x", {DType::f32, {9, 9}});
  const ValueId y = builder.apply(MatMul(), {x, read_from(builder, "w", {DType::f32, {9, 9}})});
  const ValueId other = more(builder, y);
  const KernelCase test =
      case_writing(std::move(builder), {y, other}, DType::f32, ValueFamily::real);
  return evaluate(test.problem.graph(), test.inputs(), {})[2];
}

TEST(GraphOracle, AScaleElsewhereLoosensNoProduct) {
  const auto scaled = [](KernelGraphBuilder& builder, ValueId y) {
    for (int i = 0; i < 3; ++i) y = builder.apply(Dequantize{{{1e-30}}}, {y});
    return y;
  };
  const auto copied = [](KernelGraphBuilder& builder, ValueId y) {
    return builder.apply(Cast(), {y});
  };
  const BoundTensor beside_scales = product_beside(scaled);
  EXPECT_FALSE(beside_scales.sums.empty());
  fast::expect_same_bounds({beside_scales}, {product_beside(copied)});
}

TEST_F(GraphCases, ErrorsThatTermsBringAlongAreNotTakenForLostPrecision) {
  for (const bool squares : {false, true}) {
    KernelGraphBuilder builder;
    const ValueId x = read_from(builder, "x", {DType::f32, {70, 1, 4000}});
    const auto times = [&](ValueId a, const std::string& name, const Shape& shape) {
      return builder.apply(MatMul(), {a, read_from(builder, name, {DType::f32, shape})});
    };
    const ValueId y = squares ? builder.apply(MatMul{.transpose_b = true}, {x, x})
                              : times(times(x, "w", {4000, 2}), "v", {2, 8});
    const KernelCase test = case_writing(std::move(builder), {y}, DType::f32, ValueFamily::real);
    EXPECT_THAT(evaluate(test.problem.graph(), test.inputs(), {}).back().sums, testing::IsEmpty());
    write("case.json", case_to_json(test));
    const Ran ran = run("tensorcheck check case.json --backend eigen");
    EXPECT_EQ(ran.status, 0) << ran.output;
  }
}

TEST(GraphOracle, PartsThatAllNeedOneEarlierValueAreFew) {
  const auto parts = [](const std::vector<Int>& axes) {
    KernelGraphBuilder builder;
    const ValueId x = read_from(builder, "x", {DType::f32, {2048, 2048}});
    const ValueId largest = builder.apply(Reduce{ReduceKind::max, axes}, {x});
    const ValueId y = builder.apply(Binary{BinaryFunction::div}, {x, largest});
    const KernelCase test = case_writing(std::move(builder), {y}, DType::f32, ValueFamily::real);
    return fast::independent_boxes(test.problem.graph()).size();
  };
  EXPECT_LE(parts({0, 1}), 8);
  EXPECT_GE(parts({1}), 256);
}

TEST(GraphOracle, RefusesAttentionThatDropsItsLastKey) {
  const KernelCase test = attention(4, 33, 33, DType::f32, ValueFamily::real);
  const std::vector<Tensor> inputs = test.inputs();
  const auto outputs_with = [&](Int keys) {
    const KernelCase kernel = attention(4, 33, keys, DType::f32, ValueFamily::real);
    return fast::values_of(evaluate(kernel.problem.graph(), inputs, {}));
  };
  const Oracle judge(test, inputs, {});
  EXPECT_FALSE(judge.judge(outputs_with(33)));
  EXPECT_TRUE(judge.judge(outputs_with(32)));
}

TEST(GraphOracle, PartsOfALargeGraphGiveTheBoundsOfTheWhole) {
  for (const KernelCase& test : {attention(7, 5, 4, DType::f32, ValueFamily::exact),
                                 add_and_normalize(300, ValueFamily::real)}) {
    const KernelGraph& graph = test.problem.graph();
    const std::vector<Tensor> inputs = test.inputs();
    const Numerics numerics;
    const fast::Call call{graph, inputs, numerics};
    const std::vector<BoundTensor> whole = evaluate(graph, inputs, numerics);
    fast::expect_same_bounds(fast::Expectation(call, {}).whole(), whole);

    const Int last = std::ssize(whole) - 1;
    const Index place = unflatten(whole[last].shape(), whole[last].size() - 2);
    const fast::Piece piece = evaluate_box(call, fast::box_around(graph, last, place)).back();
    ASSERT_EQ(piece.bounds.size(), 1);
    EXPECT_EQ(piece.box.start, place);
    EXPECT_TRUE(fast::is_close(piece.bounds[0], whole[last][whole[last].size() - 2]));
  }
}

TEST(GraphFile, AMistakeIsNamed) {
  const Json valid = Json::parse(case_to_json(add_and_normalize(2, ValueFamily::exact)));
  const std::vector<std::tuple<std::string, Json, std::string>> mistakes{
      {"/problem/nodes/0/operands/1", 7, "/problem/nodes/0: there is no value 7 yet"},
      {"/problem/nodes/0/operands", Json::array(), "takes two operands"},
      {"/problem/nodes/0/dtype", "s32", "work on integers"},
      {"/problem/nodes/0/dtype", "bf16", "all f32 or all f64"},
      {"/problem/results/0", 0, "must come from an operator"},
      {"/problem/results", {2}, "a result for each argument"},
      {"/problem/arguments/1/name", "x", "a name of its own"},
      {"/problem/arguments/2/shape/0", 3, "should be 2x70"},
      {"/problem/in_place", {0, 9}, "cannot work in place"}};
  for (const auto& [pointer, value, message] : mistakes) {
    Json json = valid;
    json[Json::json_pointer(pointer)] = value;
    EXPECT_THAT([&] { case_from_json(json.dump(), "case"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace tensorcheck
