// Functions so long that they are compared in pieces, with one step changed.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "properties/verify/compare.h"

namespace tensorcheck {
namespace {

/// The text of one layer's product, from %h{0} and %w{0} to %d{0}. {1} is the element type.
constexpr std::string_view plain = R"(
  %d{0} = stablehlo.dot %h{0}, %w{0} : (tensor<1x24x{1}>, tensor<24x24x{1}>) -> tensor<1x24x{1}>)";

constexpr std::string_view plus_zero = R"(
  %p = stablehlo.dot %h{0}, %w{0} : (tensor<1x24x{1}>, tensor<24x24x{1}>) -> tensor<1x24x{1}>
  %zero = stablehlo.constant dense<0.0> : tensor<1x24x{1}>
  %d{0} = stablehlo.add %p, %zero : tensor<1x24x{1}>)";

constexpr std::string_view without_last_term = R"(
  %u = stablehlo.slice %h{0} [0:1, 0:23] : (tensor<1x24x{1}>) -> tensor<1x23x{1}>
  %v = stablehlo.slice %w{0} [0:23, 0:24] : (tensor<24x24x{1}>) -> tensor<23x24x{1}>
  %d{0} = stablehlo.dot %u, %v : (tensor<1x23x{1}>, tensor<23x24x{1}>) -> tensor<1x24x{1}>)";

constexpr std::string_view summed_in_f32 = R"(
  %p = stablehlo.dot %h{0}, %w{0} : (tensor<1x24x{1}>, tensor<24x24x{1}>) -> tensor<1x24xf32>
  %d{0} = stablehlo.convert %p : (tensor<1x24xf32>) -> tensor<1x24x{1}>)";

class LongChain : public testing::TestWithParam<int> {
 protected:
  /// Layers of a product, a tanh and a residual sum. The middle one has `product`.
  static Source chain(std::string_view product, std::string_view type = "bf16") {
    const int layers = GetParam();
    std::string text = fmt::format("func.func @f(%h0: tensor<1x24x{}>", type);
    for (int i = 0; i < layers; ++i) text += fmt::format(", %w{}: tensor<24x24x{}>", i, type);
    text += fmt::format(") -> tensor<1x24x{}> {{", type);
    for (int i = 0; i < layers; ++i) {
      text += fmt::format(fmt::runtime(i == layers / 2 ? product : plain), i, type);
      text += fmt::format(R"(
  %t{0} = stablehlo.tanh %d{0} : tensor<1x24x{1}>
  %h{2} = stablehlo.add %h{0}, %t{0} : tensor<1x24x{1}>)",
                          i, type, i + 1);
    }
    return {text + fmt::format("\n  return %h{} : tensor<1x24x{}>\n}}\n", layers, type)};
  }

  static FunctionOutcome compare(const Source& before, const Source& after,
                                 std::optional<DType> narrows_to = std::nullopt) {
    return compare_programs(before, after,
                            {.cases = 24, .shrink_inputs = false, .narrows_to = narrows_to})
        .at(0);
  }

  static void expect(Status status, const FunctionOutcome& outcome) {
    EXPECT_EQ(outcome.status, status) << outcome.reason << outcome.finding.detail;
  }
};

TEST_P(LongChain, AnAddedZeroMayGo) {
  expect(Status::passed, compare(chain(plus_zero), chain(plain)));
}

TEST_P(LongChain, NoTermMayGo) {
  expect(Status::failed, compare(chain(plain), chain(without_last_term)));
}

TEST_P(LongChain, OneSumMayWiden) {
  expect(Status::passed, compare(chain(plain), chain(summed_in_f32)));
}

TEST_P(LongChain, OneSumMayNarrowOnlyIfThatIsMeant) {
  const FunctionOutcome outcome = compare(chain(summed_in_f32), chain(plain));
  expect(Status::failed, outcome);
  EXPECT_TRUE(outcome.finding.detail.starts_with("precision is lost")) << outcome.finding.detail;
  expect(Status::passed, compare(chain(summed_in_f32), chain(plain), DType::bf16));
}

TEST_P(LongChain, NarrowingAllOfItExcusesNoLostTerm) {
  expect(Status::passed, compare(chain(plain, "f32"), chain(plain), DType::bf16));
  EXPECT_NE(compare(chain(plain, "f32"), chain(without_last_term), DType::bf16).status,
            Status::passed);
}

INSTANTIATE_TEST_SUITE_P(Layers, LongChain, testing::Values(2, 8, 24));

}  // namespace
}  // namespace tensorcheck
