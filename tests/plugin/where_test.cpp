// `where` and `inputs` beside an operator.

#include <gmock/gmock.h>

#include <set>

#include "optimized/plugin/words.h"
#include "properties/kernels/generator.h"
#include "properties/kernels/shrinker.h"

namespace tensorcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

BackendInfo declaring(const plugin::Declaration& declared) {
  return {.isas = {{}}, .scopes = {plugin::parse_scope(declared)}};
}

std::vector<Shape> operand_shapes(const KernelCase& test) {
  std::vector<Shape> shapes;
  for (const TensorSpec& operand : test.problem.primitive().operands)
    shapes.push_back(operand.shape);
  return shapes;
}

/// Enough for some cases of real size.
std::vector<std::vector<Shape>> shapes_drawn(const plugin::Declaration& declared, Int count = 150) {
  const KernelGenerator generator(declaring(declared), {}, {});
  std::vector<std::vector<Shape>> list;
  list.reserve(count);
  for (Int index = 0; index < count; ++index) {
    const KernelCase test = generator.draw(1, index);
    EXPECT_LT(test.work(), 0x1p30) << describe(test);
    list.push_back(operand_shapes(test));
  }
  return list;
}

std::string refusal_of(const plugin::Declaration& declared) {
  try {
    plugin::parse_scope(declared);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(Where, HoldsAtAllSizesAndLeavesThemVaried) {
  std::set<Int> columns;
  for (const std::vector<Shape>& in :
       shapes_drawn({.op = "matmul",
                     .ranks = "2 4",
                     .features = "bias",
                     .where = "N % 32 == 0, K % 8 == 0, M <= K, B < 5"})) {
    const Int m = in[0].rbegin()[1];
    EXPECT_TRUE(in[1].back() % 32 == 0 && in[0].back() % 8 == 0 && m <= in[0].back());
    EXPECT_LT(element_count(in[0]), 5 * m * in[0].back());
    EXPECT_EQ(element_count(in[2]), in[1].back());
    columns.insert(in[1].back());
  }
  EXPECT_THAT(columns, testing::IsSupersetOf({32, 64, 96, 128}));
  EXPECT_GT(*columns.rbegin(), 256);
}

TEST(Where, NamesTheSizesOfEachKindOfOperator) {
  for (const auto& in : shapes_drawn({.op = "attention",
                                      .features = "causal groups mask broadcast",
                                      .where = "D in (64, 128), H == 4 * G, S % 16 == 0"})) {
    EXPECT_THAT(in[2][3], testing::AnyOf(64, 128));
    EXPECT_TRUE(in[0][1] == 4 * in[1][1] && in[1][2] % 16 == 0 && in[0][2] <= in[1][2]);
  }
  for (const auto& in : shapes_drawn({.op = "conv",
                                      .features = "groups",
                                      .where = "KH == 3, KW == 3, G == C, O == C, W % 4 == 0"})) {
    EXPECT_THAT(in[1], ElementsAre(in[0][1], 1, 3, 3));
    EXPECT_EQ(in[0][3] % 4, 0);
  }
  for (const auto& in :
       shapes_drawn({.op = "rms_norm", .features = "scale", .where = "D % 48 == 0"}))
    EXPECT_EQ(in[1][0] % 48, 0);
  for (const auto& in : shapes_drawn(
           {.op = "rope", .functions = "halves", .features = "tables partial", .where = "R == 32"}))
    EXPECT_EQ(in[1].back(), 16);
}

TEST(Where, ReachesSizesThatAreFarFromTheDrawnOnes) {
  for (const auto& in : shapes_drawn({.op = "ip", .where = "K % 4096 == 0, 512 * N == K"}, 20))
    EXPECT_EQ(in[1][0] * 512, in[1][1]);
  for (const auto& in :
       shapes_drawn({.op = "relu", .inputs = "x: f32[2 * Q]", .where = "Q % 999 == 0"}, 20))
    EXPECT_EQ(in[0][0] % 1998, 0);
}

TEST(Where, EveryFamilyHasNames) {
  for (const Family family : every<Family>()) {
    const std::vector<std::string> functions = functions_of(family);
    const bool has_heads = family == Family::attention || family == Family::rope;
    EXPECT_THAT(shapes_drawn({.op = name(family),
                              .functions = functions.empty() ? "" : functions[0],
                              .where = has_heads ? "T % 3 == 0" : "N % 3 == 0"},
                             8),
                testing::SizeIs(8));
  }
}

TEST(Where, AShortInputMayNotSkipAnAxis) {
  const auto with_mask = [](const std::string& sizes) {
    plugin::parse_scope(
        {.op = "attention",
         .inputs = "q: f32[B,H,T,D], k: f32[B,H,S,D], v: f32[B,H,S,D], m: f32" + sizes});
  };
  EXPECT_THROW(with_mask("[B,S]"), InputError);
  EXPECT_NO_THROW(with_mask("[B,1,1,S]"));
  EXPECT_NO_THROW(with_mask("[T,S]"));
}

TEST(Where, InputsGiveNamesRanksAndTypes) {
  const plugin::Declaration declared{.op = "matmul",
                                     .inputs = "a: bf16[L, R, R], b: bf16[R, 2 * Q], c: f32[2 * Q]",
                                     .where = "Q % 5 == 0"};
  EXPECT_THAT(plugin::parse_scope(declared).signatures,
              ElementsAre(TypeSignature{DType::bf16, DType::bf16, DType::f32, DType::bf16}));
  for (const std::vector<Shape>& in : shapes_drawn(declared)) {
    EXPECT_THAT(in, ElementsAre(ElementsAre(testing::_, in[1][0], in[1][0]), testing::SizeIs(2),
                                Shape{in[1][1]}));
    EXPECT_EQ(in[1][1] % 10, 0);
  }
  for (const auto& in :
       shapes_drawn({.op = "sdpa", .inputs = "q: f32[T, 8], k: f32[T, 8], v: f32[T, E]"}))
    EXPECT_TRUE(in[0] == in[1] && in[0][1] == 8);
}

TEST(Where, ACaseShrinksToTheSmallestSizesThatSatisfyIt) {
  const BackendInfo backend = declaring({.op = "matmul", .where = "N % 300 == 0, M == K, K > 2"});
  const KernelGenerator generator(backend, {}, {});
  for (Int index = 0; index < 10; ++index) {
    KernelCase test = generator.draw(1, index);
    for (auto smaller = smaller_declared_cases(test, backend); !smaller.empty();
         smaller = smaller_declared_cases(test, backend)) {
      test = smaller[mix(index, smaller.size()) % smaller.size()];
      ASSERT_EQ(backend.objection(test.problem), "");
    }
    EXPECT_THAT(operand_shapes(test), ElementsAre(Shape{3, 3}, Shape{3, 300}));
  }
}

TEST(Where, AGivenCaseOutsideItIsDeclined) {
  const Primitive given{
      .op = Softmax{1}, .operands = {{.shape = {2, 24}}}, .results = {{.shape = {2, 24}}}};
  EXPECT_EQ(declaring({.op = "softmax", .where = "N % 8 == 0, M == 2"}).objection(given), "");
  EXPECT_THAT(declaring({.op = "softmax", .where = "C % 16 == 0"}).objection(given),
              HasSubstr("C % 16 == 0"));
  EXPECT_THAT(declaring({.op = "softmax", .inputs = "x: f32[N, N]"}).objection(given),
              HasSubstr("[N, N]"));
}

TEST(Where, AMistakeIsNamedWithItsColumn) {
  EXPECT_THAT(refusal_of({.op = "matmul", .where = "M > 1, D % 8 == 0"}),
              HasSubstr("column 8: 'D' is no size; there are: M N K B"));
  EXPECT_THAT(refusal_of({.op = "silu", .where = "N > 8, C < 8"}), HasSubstr("no sizes"));
  EXPECT_THAT(refusal_of({.op = "attention", .where = "H == 2 * G"}), HasSubstr("where, column"));
  EXPECT_THAT(refusal_of({.op = "matmul", .inputs = "a: f32[M, 3], b: f32[4, N]"}),
              HasSubstr("inputs, column 22"));
  EXPECT_THAT(refusal_of({.op = "matmul", .inputs = "a: f32[M, K]"}), HasSubstr("takes 2 inputs"));
  EXPECT_THAT(refusal_of({.op = "relu", .inputs = "x: f32[N], y: f32[N]"}),
              HasSubstr("column 12: the operator takes no further input"));
  EXPECT_THAT(refusal_of({.op = "sdpa", .inputs = "q: f32[T, D], k: f16[S, D], v: f32[S, D]"}),
              HasSubstr("can only be f16"));
}

}  // namespace
}  // namespace tensorcheck
