// Drawing, shrinking and storing the cases of a formula.

#include <gmock/gmock.h>

#include <set>

#include "optimized/plugin/words.h"
#include "optimized/registry.h"
#include "properties/kernels/checker.h"
#include "properties/kernels/generator.h"
#include "properties/kernels/oracle.h"
#include "properties/kernels/shrinker.h"
#include "reference/interpreter/kernel_bounds.h"

namespace tensorcheck {
namespace {

BackendInfo declaring(const plugin::Declaration& declared) {
  return {.name = "mine", .isas = {{}}, .formulas = {plugin::parse_formula_scope(declared)}};
}

const plugin::Declaration ragged{
    .layouts = "padded transposed",
    .features = "in_place",
    .formula =
        "softmax(where(arange(S) < n[:, None, None], q @ repeat(k, H // G, 0).mT, -inf)) @ "
        "repeat(k, H // G, 0)",
    .inputs = "q: f16[H,T,D], k: f16[G,S,D], n: s32[H] in [1, S]",
    .where = "H % G == 0, T <= S, D % 8 == 0, D <= 128"};

void expect_within(const BackendInfo& backend, const KernelCase& test) {
  ASSERT_EQ(backend.objection(test.problem), "");
  const auto keys = static_cast<double>(test.problem.formula()->sizes.at("S"));
  std::vector<Fill> fills{test.fills.at("n")};
  for (const PlannedCall& call : test.execution.calls) {
    if (call.other_values.contains("n")) fills.push_back(call.other_values.at("n"));
  }
  for (const Fill& fill : fills) {
    EXPECT_THAT(materialize(fill, test.problem.arguments()[2].type).values(),
                testing::Each(testing::AllOf(testing::Ge(1), testing::Le(keys))));
  }
}

TEST(FormulaCases, KeepToTheirDeclarationAlsoWhileTheyShrink) {
  const BackendInfo backend = declaring(ragged);
  const KernelGenerator generator(backend, {}, {});
  std::set<Int> keys;
  Int grouped = 0;
  for (Int index = 0; index < 300; ++index) {
    KernelCase test = generator.draw(5, index);
    expect_within(backend, test);
    const NamedSizes sizes = test.problem.formula()->sizes;
    keys.insert(sizes.at("S"));
    grouped += sizes.at("G") > 1 && sizes.at("H") > sizes.at("G") ? 1 : 0;
    if (index % 30 != 0) continue;
    for (const KernelCase& simpler : simpler_cases(test)) expect_within(backend, simpler);
    for (auto simpler = thoroughly_simpler_cases(test); !simpler.empty();
         simpler = thoroughly_simpler_cases(test))
      test = simpler[0];
    EXPECT_EQ(test.problem.formula()->sizes, backend.formulas[0].constraints.smallest());
  }
  EXPECT_GT(keys.size(), 50);
  EXPECT_GE(*keys.rbegin(), 8192);
  EXPECT_GT(grouped, 10);
}

/// Whether the bounds of some case refuse what `faulty` computes from the same inputs.
bool is_told_apart(const plugin::Declaration& declared, const char* faulty) {
  const BackendInfo backend = declaring(declared);
  const KernelGenerator generator(backend, {}, {});
  const Formula other(faulty, declared.inputs);
  for (Int index = 0; index < 100; ++index) {
    const KernelCase test = generator.draw(8, index);
    const std::vector<Tensor> inputs = test.inputs();
    std::vector<Tensor> outputs(inputs.size());
    outputs.back() =
        evaluate(other.graph(test.problem.formula()->sizes), inputs, {}).back().values();
    if (Oracle(test, inputs, backend.formulas[0].contract.numerics).judge(outputs)) return true;
  }
  return false;
}

TEST(FormulaCases, StaySharpWithinDeclaredRanges) {
  EXPECT_TRUE(is_told_apart({.contract = "accumulates=f16",
                             .formula = "sum(x * w, -1)",
                             .inputs = "x: f32[M,1000] in [-1,1], w: f32[1000] in [-1,1]"},
                            "sum((x * w)[:, :-1], -1)"));
  EXPECT_TRUE(is_told_apart(
      {.contract = "intermediates=bf16",
       .formula = "sdpa(q, k, v)",
       .inputs = "q: bf16[1,64] in [-2,2], k: bf16[2048,64] in [-2,2], v: bf16[2048,4] in [-2,2]"},
      "sdpa(q, k[:-1], v[:-1])"));
  EXPECT_TRUE(is_told_apart({.formula = "x * p", .inputs = "x: f32[N], p: s32[N] in [0, 16000000]"},
                            "x * (p % 32768)"));
  EXPECT_TRUE(is_told_apart({.formula = "log(x)", .inputs = "x: f32[N] in [1e6, inf]"},
                            "log(minimum(x, 1e8))"));
}

TEST(FormulaCases, ReachEveryKindOfValue) {
  EXPECT_TRUE(is_told_apart({.formula = "where(a > b, a, b)", .inputs = "a: s8[N], b: s8[N]"},
                            "where(a % 256 > b % 256, a, b)"));
  EXPECT_TRUE(is_told_apart({.formula = "x * (arange(N) < n)", .inputs = "x: f32[N], n: s32"},
                            "x * (arange(N) < minimum(n, N - 1))"));
  EXPECT_TRUE(is_told_apart({.formula = "x * s", .inputs = "x: f32[N], s: e8m0[N]"},
                            "x * where(s < 1e-38, 0, s)"));
  EXPECT_TRUE(is_told_apart({.formula = "expm1(x)", .inputs = "x: f32[N]"},
                            "floor(exp(x) * 2 ** 23) / 2 ** 23 - 1"));
}

TEST(FormulaCases, AreNotJudgedIfZerosWouldPass) {
  const Formula formula("x @ w + 0", "x: f32[900], w: f32[900]");
  const KernelCase test{.problem = FormulaCall{.formula = formula},
                        .fills = {{"x", Fill::reals(1, -1, 1)}, {"w", Fill::reals(2, -1, 1)}}};
  const std::vector<Tensor> inputs = test.inputs();
  EXPECT_TRUE(Oracle(test, inputs, {}).informative());
  EXPECT_FALSE(Oracle(test, inputs, {.accumulates = DType::f16}).informative());
}

TEST(FormulaCases, AreStoredWhole) {
  const KernelGenerator generator(declaring(ragged), {}, {});
  for (Int index = 0; index < 40; ++index) {
    const KernelCase test = generator.draw(6, index);
    const std::string json = case_to_json(test);
    EXPECT_THAT(json, testing::HasSubstr("\"format\": 4"));
    const KernelCase again = case_from_json(json, "case.json");
    EXPECT_TRUE(again.problem == test.problem && again.inputs() == test.inputs()) << json;
  }
}

/// Eigen runs a formula step by step, which is one more correct kernel of each.
TEST(FormulaCases, PassOnEigen) {
  const std::vector<plugin::Declaration> declarations{
      ragged,
      {.formula = "gelu(x @ w.T + b, approximate='tanh') * sigmoid(b)",
       .inputs = "x: bf16[M,K], w: f32[N,K], b: f32[N]"},
      {.formula = "(x - mean(x, 0)) / sqrt(v + eps), logsumexp(x, 1)",
       .inputs = "x: f32[M,N], v: f32[N], eps: f32"},
      {.formula = "x[..., ::2] * c - x[..., 1::2] * s",
       .inputs = "x: f16[T,2*D], c: f32[T,D], s: f32[T,D]"},
      {.formula = "f32((a - z) @ b) * s",
       .inputs = "a: u8[M,K], z: u8[M,1], b: s8[K,N], s: f32[N]"},
      {.formula = "log_softmax(tanh(x / 30) * 30) * (not hidden)",
       .inputs = "x: f32[M,N], hidden: u8[M,N]"}};
  Checker checker(find_backend("eigen"), Seconds(20));
  for (const plugin::Declaration& declared : declarations) {
    const KernelGenerator generator(declaring(declared), {}, {});
    Int passed = 0;
    for (Int index = 0; index < 100; ++index) {
      const KernelCase test = generator.draw(7, index);
      const Outcome outcome = checker.check(test);
      ASSERT_NE(outcome.status, Status::failed)
          << outcome.failures[0].mismatch->actual << " for "
          << outcome.failures[0].mismatch->expected << " in " << case_to_json(test);
      passed += outcome.status == Status::passed ? 1 : 0;
    }
    EXPECT_GE(passed, 90) << declared.formula;
  }
}

}  // namespace
}  // namespace tensorcheck
