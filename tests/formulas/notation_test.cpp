#include <gmock/gmock.h>

#include <cmath>

#include "tests/formulas/evaluated.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;

struct Answer {
  const char* formula;
  Shape shape;
  std::vector<double> values;
};

/// x is [[1, 2, 3], [4, 5, 6]], v is [1, -2, 3] and n is [1, 0].
void expect_answers(const std::vector<Answer>& answers) {
  for (const auto& [formula, shape, values] : answers) {
    SCOPED_TRACE(formula);
    const BoundTensor y = evaluated(formula, "x: f32[2,3], v: torch.float32[3], n: uint8[2]",
                                    {{1, 2, 3, 4, 5, 6}, {1, -2, 3}, {1, 0}});
    ASSERT_EQ(y.shape(), shape);
    for (Int i = 0; i < y.size(); ++i) {
      const double tolerance = 1e-6 * std::abs(values.at(i));
      EXPECT_NEAR(y[i].value, values.at(i), tolerance) << i;
      EXPECT_LE(y[i].radius(), 1e-4 * (1 + std::abs(values.at(i)))) << i;
    }
  }
}

TEST(Notation, OperatorsBindAsInPython) {
  expect_answers({{"-v ** 2", {3}, {-1, -4, -9}},
                  {"2 ** -1 * v", {3}, {0.5, -1, 1.5}},
                  {"v * 0 + 2 ** 3 ** 2", {3}, {512, 512, 512}},
                  {"v - 1 - 1", {3}, {-1, -4, 1}},
                  {"12 / v / 2", {3}, {6, -3, 2}},
                  {"1 + x @ v * 2", {2}, {13, 25}},
                  {"0 < v < 3", {3}, {1, 0, 0}},
                  {"(v > 0) & ~(v == 3) | (v < -1)", {3}, {1, 1, 0}},
                  {"v if v > 0 and v != 3 else 7", {3}, {1, 7, 7}},
                  {"(arange(6) - 3) // 3", {6}, {-1, -1, -1, 0, 0, 0}},
                  {"(arange(6) - 3) % 3", {6}, {0, 1, 2, 0, 1, 2}},
                  {"(n + 0x2C) >> 2 & 7", {2}, {3, 3}},
                  {"(n + 0x2C) & 0xF0", {2}, {32, 32}}});
}

TEST(Notation, StepsAndComments) {
  expect_answers({{"a = v + 1  # one more\n\nb, c = a * a, a\r\nreturn b - c;", {3}, {2, 2, 12}},
                  {"y = v +\n 1; y = 2 * y", {3}, {4, -2, 8}},
                  {"v, torch.nn.functional.relu(v)", {3}, {1, 0, 3}},
                  {"np.abs(v).float() * x.shape[-1]", {3}, {3, 6, 9}}});
}

TEST(Notation, Indexing) {
  expect_answers(
      {{"x[1]", {3}, {4, 5, 6}},
       {"x[:, -1]", {2}, {3, 6}},
       {"x[..., ::2]", {2, 2}, {1, 3, 4, 6}},
       {"x.flatten()[1::2]", {3}, {2, 4, 6}},
       {"x.flatten()[-2::-3]", {2}, {5, 2}},
       {"x[::-1, 1:9]", {2, 2}, {5, 6, 2, 3}},
       {"v[:, None]", {3, 1}, {1, -2, 3}},
       {"x[arange(2), n.long()]", {2}, {2, 4}},
       {"x.gather(0, n[:, None].expand(2, 3))", {2, 3}, {4, 5, 6, 1, 2, 3}},
       {"cross_entropy(0 * x, n) + one_hot(n, 2)[0]", {2}, {std::log(3), 1 + std::log(3)}},
       {"y = ones(x.shape[-1:]); y += v; y *= 2", {3}, {4, -2, 8}},
       {"x[n]", {2, 3}, {4, 5, 6, 1, 2, 3}}});
}

TEST(Notation, Shaping) {
  expect_answers({{"x.T", {3, 2}, {1, 4, 2, 5, 3, 6}},
                  {"x[None].transpose(2, 0, 1)", {3, 1, 2}, {1, 4, 2, 5, 3, 6}},
                  {"x[None].transpose(0, -1)", {3, 2, 1}, {1, 4, 2, 5, 3, 6}},
                  {"reshape(x, (-1, 2))", {3, 2}, {1, 2, 3, 4, 5, 6}},
                  {"cat((v[1:], v), axis=0)", {5}, {-2, 3, 1, -2, 3}},
                  {"stack([v, -v], -1)", {3, 2}, {1, -1, -2, 2, 3, -3}},
                  {"a, b = x.chunk(2); a - b", {1, 3}, {-3, -3, -3}},
                  {"split(v, (1, 2))[1]", {2}, {-2, 3}},
                  {"repeat(v, 2, 0)", {6}, {1, 1, -2, -2, 3, 3}},
                  {"v.repeat(2)", {6}, {1, -2, 3, 1, -2, 3}},
                  {"v.expand(2, -1)", {2, 3}, {1, -2, 3, 1, -2, 3}},
                  {"tril(x)", {2, 3}, {1, 0, 0, 4, 5, 0}},
                  {"triu(ones(2, 3), 1)", {2, 3}, {0, 1, 1, 0, 0, 1}},
                  {"flip(x, -1) + arange(1, 7, 2)", {2, 3}, {4, 5, 6, 7, 8, 9}}});
}

TEST(Notation, ReductionsKeepTheirAxis) {
  const double deviation = std::sqrt(2. / 3 + 1e-5);
  expect_answers(
      {{"mean(x, -1)", {2, 1}, {2, 5}},
       {"x.sum(dim=0, keepdim=False)", {3}, {5, 7, 9}},
       {"max(x)", {1, 1}, {6}},
       {"max(v, 0.0)", {3}, {1, 0, 3}},
       {"min(x, 0).values", {1, 3}, {1, 2, 3}},
       {"var(x, 1, correction=1)", {2, 1}, {1, 1}},
       {"x - x.max(-1, keepdim=True)[0]", {2, 3}, {-2, -1, 0, -2, -1, 0}},
       {"cumsum(x.flatten())", {6}, {1, 3, 6, 10, 15, 21}},
       {"rms_norm(v, 3, eps=1 / 3)", {3}, {1 / std::sqrt(5), -2 / std::sqrt(5), 3 / std::sqrt(5)}},
       {"sdpa(x[:1], 0 * x, x, where(arange(2) == 0, 0, -10000))", {1, 3}, {1, 2, 3}},
       {"logsumexp(where(v > 0, 0, -inf), 0, False)", {}, {std::log(2)}},
       {"expm1(v / 50)", {3}, {std::expm1(0.02), std::expm1(-0.04), std::expm1(0.06)}},
       {"log1p(v / 1000)", {3}, {std::log1p(0.001), std::log1p(-0.002), std::log1p(0.003)}},
       {"cumsum(x, 0)", {2, 3}, {1, 2, 3, 5, 7, 9}},
       {"logsumexp(v, 0)", {1}, {std::log(std::exp(1) + std::exp(-2) + std::exp(3))}},
       {"rms_norm(v, v, 1 / 3)", {3}, {1 / std::sqrt(5), 4 / std::sqrt(5), 9 / std::sqrt(5)}},
       {"layer_norm(x[0], v, bias=v)", {3}, {1 - 1 / deviation, -2, 3 + 3 / deviation}},
       {"linear(x, x, n)", {2, 2}, {15, 32, 33, 77}},
       {"einsum('ik,k,jk->ji', x, v, x[:1])", {1, 2}, {20, 38}},
       {"sdpa(x, 0 * x, x, is_causal=True)", {2, 3}, {1, 2, 3, 2.5, 3.5, 4.5}},
       {"sdpa(x[:, None], 0 * x[None], x[None], n)", {2, 1, 3}, {1, 2, 3, 1, 2, 3}},
       {"einsum('ij->j', x)", {3}, {5, 7, 9}}});
}

TEST(Notation, AResultHasTheFirstInputsTypeUnlessItIsCast) {
  const auto last_type = [](const char* formula) {
    return evaluated(formula, "x: bf16[1], w: f32[1]", {{1}, {1}}).type.dtype;
  };
  EXPECT_EQ(last_type("w"), DType::bf16);
  EXPECT_EQ(last_type("x.float() * w"), DType::bf16);
  EXPECT_EQ(last_type("(x * w).to(torch.float16).T"), DType::f16);
  EXPECT_EQ(last_type("y = f32(x * w); x, y"), DType::f32);
  EXPECT_EQ(last_type("(x * w).astype(w.dtype)"), DType::f32);
  // A cast to integers truncates and saturates.
  EXPECT_EQ(evaluated("int8(x)", "x: f32[3]", {{-1.75, 2.5, 300}}).values().values(),
            (std::vector<double>{-1, 2, 127}));
}

std::string mistake(const std::string& formula,
                    const std::string& inputs = "x: f32[M,K], w: f32[N,K]",
                    const std::string& where = "") {
  try {
    plugin::parse_formula_scope({.formula = formula, .inputs = inputs, .where = where});
  } catch (const InputError& error) {
    return error.what();
  }
  return "none";
}

TEST(Notation, AMistakeHasItsColumn) {
  EXPECT_EQ(mistake("x @ w.T"), "none");
  EXPECT_THAT(mistake("x @ w"), testing::StartsWith("formula, column 3: the inner sizes of"));
  EXPECT_THAT(mistake("2 * gleu(x)"), HasSubstr("column 5: there is no function 'gleu'"));
  EXPECT_THAT(mistake("x + y"), HasSubstr("column 5: 'y' is no input"));
  EXPECT_THAT(mistake("y = x\nz = (y + 1"), HasSubstr("line 2, column 11: expected ',' or ')'"));
  EXPECT_THAT(mistake("x ^ 2"), HasSubstr("column 3: '^'"));
  EXPECT_THAT(mistake("~x"), HasSubstr("column 1: '~' is for comparisons"));
  EXPECT_THAT(mistake("x[:256] + x"), HasSubstr("when M = 4099"));
  EXPECT_THAT(mistake("x w"), HasSubstr("column 3: expected an operator"));
  EXPECT_THAT(mistake("1 + softmax(x, 2)"), HasSubstr("column 5: there is no axis 2"));
  EXPECT_THAT(mistake("1 + var(x, 5)"), HasSubstr("column 5: there is no axis 5"));
  EXPECT_THAT(mistake("sum(x, axs=1)"), HasSubstr("column 1: 'axs' cannot be given"));
  EXPECT_THAT(mistake("x; w"), HasSubstr("column 1: this step has no name"));
  EXPECT_THAT(mistake("x", "x: f33[M]"), HasSubstr("inputs, column 4: 'f33'"));
  EXPECT_THAT(mistake("x", "x: f32[M], x: f32[M]"), HasSubstr("inputs, column 12"));
  EXPECT_THAT(mistake("x", "x"), HasSubstr("inputs, column 1: it needs a type"));
  EXPECT_THAT(mistake("x", "x: f32[M]", "M > 1, N > 1"),
              HasSubstr("where, column 8: 'N' is no size"));
  EXPECT_THAT(mistake("x", "x: f32[M]", "M % 8"),
              HasSubstr("where, column 3: this is no comparison"));
  EXPECT_THAT(mistake("x", "x: f32[M]", "M = 8"), HasSubstr("where, column 3"));
}

TEST(Notation, AMissingConstraintIsAMistake) {
  const char* const halves = "x[:K // 2] * x[K // 2:]";
  EXPECT_THAT(mistake(halves, "x: f32[K]"), HasSubstr(", when K = "));
  EXPECT_EQ(mistake(halves, "x: f32[K]", "K % 2 == 0"), "none");
  EXPECT_THAT(mistake("x[1:]", "x: f32[K]"),
              HasSubstr("this slice is empty, when K = 1; other sizes fit"));
}

TEST(Notation, HostileTextIsRefused) {
  EXPECT_THAT(mistake(std::string(5000, '(') + "x"), HasSubstr("nested too deeply"));
  std::string chain = "x";
  for (int i = 0; i < 3000; ++i) chain += "+x";
  EXPECT_THAT(mistake(chain), HasSubstr("nested too deeply"));
  EXPECT_THAT(mistake(std::string(20000, ' ')), HasSubstr("past the limit"));
  EXPECT_THAT(mistake("x + ones(10 ** 6, 10 ** 6, 1, 1)"), HasSubstr("limit"));
  EXPECT_THAT(mistake("x \xC3\x97 2"), HasSubstr("column 3: only ASCII"));
}

}  // namespace
}  // namespace tensorcheck
