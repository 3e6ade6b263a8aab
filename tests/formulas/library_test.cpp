// Formulas and declared precision, as a user's suite sees them.

#include <gmock/gmock.h>
#include <tensorcheck/gtest.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>

namespace {

using tensorcheck::Call;
using tensorcheck::is_result_of;
using tensorcheck::Property;
using testing::HasSubstr;
using testing::Not;
using Floats = std::vector<float>;

class Declared : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(directory_); }

  std::string verdict(Property property, const std::function<void(const Call&)>& kernel) const {
    property.folder = directory_;
    property.cases = 100;
    const testing::AssertionResult result = tensorcheck::holds(property, kernel);
    return result ? "it holds" : result.message();
  }

 private:
  std::string directory_ = testing::TempDir() + "tensorcheck-" + std::to_string(getpid());
};

float as_half(float x) {
  if (std::abs(x) >= 65520) return std::copysign(INFINITY, x);
  const float spacing = std::ldexp(1.F, std::max(std::ilogb(x), -14) - 10);
  return std::isfinite(x) ? std::nearbyint(x / spacing) * spacing : x;
}

/// Of each row, in f16. A row of `long_row` elements or more loses one.
auto half_sums(std::int64_t long_row) {
  return [=](const Call& call) {
    const std::int64_t width = call.input_size(0, -1);
    for (std::int64_t row = 0; row < call.output_elements(); ++row) {
      float sum = 0;
      for (std::int64_t j = 0; j < width; ++j) {
        if (width < long_row || j != 500) sum = as_half(sum + call.input(0)[row * width + j]);
      }
      call.output()[row] = sum;
    }
  };
}

TEST_F(Declared, AnF16AccumulatorPassesAndStillMayNotDropATerm) {
  for (Property property : {Property{.formula = "sum(x, -1)", .inputs = "x: f32[M,N]"},
                            Property{.op = "reduction", .functions = "sum", .ranks = "2"}}) {
    SCOPED_TRACE(property.op);
    EXPECT_THAT(verdict(property, half_sums(1 << 30)), HasSubstr("accumulates=f16"));
    property.contract = "accumulates=f16";
    EXPECT_EQ(verdict(property, half_sums(1 << 30)), "it holds");
    property.where = "N >= 1000, N <= 1100";
    EXPECT_THAT(verdict(property, half_sums(1000)),
                testing::AllOf(HasSubstr("wrong"), Not(HasSubstr("would explain"))));
  }
}

TEST_F(Declared, TheErrorOfAFunctionIsMeasuredAndMayBeDeclared) {
  const auto rough = [](const Call& call) {
    for (std::int64_t i = 0; i < call.output_elements(); ++i)
      call.output()[i] = std::exp(call.input(0)[i]) * (1 + 0x1p-10F);
  };
  for (Property property : {Property{.formula = "exp(x)", .inputs = "x: f32[N]"},
                            Property{.op = "eltwise", .functions = "exp", .ranks = "1"}}) {
    EXPECT_THAT(verdict(property, rough),
                testing::ContainsRegex("relative_error=(9.[89]e-04|1.0e-03)"));
    property.contract = "relative_error=9e-4";
    EXPECT_THAT(verdict(property, rough), HasSubstr("wrong"));
    property.contract = "relative_error=1e-3";
    EXPECT_EQ(verdict(property, rough), "it holds");
  }
}

TEST_F(Declared, SizesHaveTheirNames) {
  const auto outer_sum = [](const Call& call) {
    for (std::int64_t i = 0; i < call.size("M") * call.size("N"); ++i)
      call.output()[i] =
          call.input(0)[i / call.size("N")] + call.input(1)[i % call.size("N") / 4 * 4];
  };
  const std::string message = verdict(
      {.formula = "a[:, None] + b", .inputs = "a: f32[M], b: f32[N]", .where = "N % 3 == 0"},
      outer_sum);
  EXPECT_THAT(message, HasSubstr("M = 1, N = 3"));
}

TEST_F(Declared, LosingNanIsExplainedByFiniteOnly) {
  const auto relu = [](const Call& call) {
    for (std::int64_t i = 0; i < call.output_elements(); ++i)
      call.output()[i] = call.input(0)[i] > 0 ? call.input(0)[i] : 0;
  };
  EXPECT_THAT(verdict({.formula = "relu(x)", .inputs = "x: f32[N]"}, relu),
              HasSubstr("finite_only"));
}

TEST(FormulaMatcher, JudgesEachResult) {
  const Floats x{3, 4};
  const Floats gain{1, 2};
  tensorcheck::Computation norm{.formula = "n = sqrt(sum(x * x, -1)); x / n * gain, n",
                                .inputs = "x, gain"};
  EXPECT_THAT((Floats{0.6F, 1.6F}), is_result_of(norm, {x, gain}));
  EXPECT_THAT((Floats{0.6F, 1.60001F}), Not(is_result_of(norm, {x, gain})));
  norm.result = 1;
  EXPECT_THAT(Floats{5}, is_result_of(norm, {x, gain}));
  norm.inputs = "x: f32[D], gain: f32[D]";
  EXPECT_THROW(is_result_of(norm, {x, Floats{1}}), std::runtime_error);
  norm.where = "D % 4 == 0";
  EXPECT_THROW(is_result_of(norm, {x, gain}), std::runtime_error);
}

}  // namespace
