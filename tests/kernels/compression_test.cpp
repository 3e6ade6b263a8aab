// Small types, scales and zero points by group, and math modes.

#include <gtest/gtest.h>

#include "optimized/onednn/benchdnn/benchdnn.h"
#include "optimized/registry.h"
#include "properties/kernels/checker.h"
#include "properties/kernels/oracle.h"
#include "properties/kernels/value_plan.h"

namespace tensorcheck {
namespace {

Primitive primitive_in_line(const std::string& line) {
  const ProblemEntry entry = benchdnn::read(line, "", std::nullopt).at(0);
  EXPECT_EQ(entry.error + entry.unsupported, "") << line;
  return entry.problem.value().primitive();
}

KernelCase case_with_values(const Primitive& primitive, ValueFamily family) {
  KernelCase test{.problem = primitive};
  plan_values(test, family, 1, {.non_finite = false});
  return test;
}

bool passes_oracle(const KernelCase& test, const Tensor& result, const Numerics& numerics = {}) {
  const std::vector<Tensor> inputs = test.inputs();
  return !Oracle(test, inputs, numerics).judge({{}, {}, result});
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long lines are continued.
const std::vector<std::string> compressed_lines{
    "--matmul --dt=f32:u4:f32 --attr-scales=wei:per_ocic:f16:32x1 "
    "--attr-zero-points=wei:per_ocic:u4:64x1 --attr-fpmath=strict:true 5x128:128x26",
    "--matmul --dt=s8:s4:f32 --attr-scales=src:per_ocic:f16:1x64+wei:per_tensor:e8m0:32x1 "
    "--attr-zero-points=wei:per_oc:s8 2x3x128:2x128x6",
    "--matmul --dt=f4_e2m1:f4_e2m1:f8_e5m2 --attr-scales=wei:per_ocic:e8m0:32x1 "
    "--attr-rounding-mode=dst:stochastic 3x64:64x4",
    "--conv --dir=FWD_I --dt=u8:s8:s8 --attr-scales=src:host_scalar:0.25 "
    "--attr-zero-points=src:per_dim_1 --attr-post-ops=sum:0.5:0:u8 ic3iw5oc4kw3pw1",
    "--reorder --sdt=s4 --ddt=f32 --attr-scales=src:per_tensor:bf16:2x1 4x6",
    "--ip --attr-fpmath=bf16 ic9oc4",
    "--softmax --attr-acc-mode=relaxed 3x4"};
// NOLINTEND(bugprone-suspicious-missing-comma)

TEST(Compression, GroupsShareTheirCoefficient) {
  const Coefficients scales{{1, 2, 3, 4}, 0b110, {2, 3}};
  EXPECT_EQ(scales.stored({9, 3, 4}, DType::f32).shape(), (Shape{1, 2, 2}));
  const Tensor all = scales.tensor({9, 3, 4}, DType::f32);
  EXPECT_EQ(all.values(), (std::vector<double>{1, 1, 1, 2, 1, 1, 1, 2, 3, 3, 3, 4}));
  for (Int i = 0; i < all.size(); ++i) EXPECT_EQ(scales.at(all.shape(), i), all.at(i));
}

TEST(Compression, LinesAndSavedCasesKeepEveryAttribute) {
  for (const std::string& line : compressed_lines) {
    const Primitive primitive = primitive_in_line(line);
    EXPECT_TRUE(primitive_in_line(benchdnn::line_for(primitive, "").text) == primitive) << line;
    const std::string json = case_to_json(case_with_values(primitive, ValueFamily::real));
    EXPECT_NE(json.find("\"format\": 4"), std::string::npos) << line;
    EXPECT_TRUE(case_from_json(json, "").problem.primitive() == primitive) << line;
  }
}

TEST(Compression, EigenAgreesWithTheReference) {
  Checker checker(find_backend("eigen"), Seconds(60));
  for (const std::string& line : compressed_lines) {
    for (const ValueFamily family : {ValueFamily::exact, ValueFamily::real}) {
      const KernelCase test = case_with_values(primitive_in_line(line), family);
      EXPECT_EQ(checker.check(test).status, Status::passed) << line;
    }
  }
}

/// Sums the stored weights of each group, and corrects that by the sum of the source.
Tensor folded_product(const KernelCase& test, Int group, Int scale_shift) {
  const std::vector<Tensor> in = test.inputs();
  const TensorSpec& weights = test.problem.primitive().operands[1];
  const Tensor scales = weights.scale.stored(weights.shape, DType::f32);
  const Tensor zeros = weights.zero_point.stored(weights.shape, DType::s32);
  const Int depth = weights.shape[0];
  const Int columns = weights.shape[1];
  Tensor y(test.problem.arguments()[2].type);
  for (Int i = 0; i < y.size(); ++i) {
    float total = 0;
    for (Int first = 0; first < depth; first += group) {
      float products = 0;
      float sources = 0;
      for (Int k = first; k < first + group; ++k) {
        const auto x = static_cast<float>(in[0].at(i / columns * depth + k));
        products += x * static_cast<float>(in[1].at(k * columns + i % columns));
        sources += x;
      }
      const Int place = first / group * columns + i % columns;
      total += static_cast<float>(scales.at((place + scale_shift) % scales.size())) *
               (products - static_cast<float>(zeros.at(place)) * sources);
    }
    y.set(i, total);
  }
  return y;
}

TEST(Compression, AKernelMayFoldZeroPointsButNotMixUpScales) {
  Primitive primitive = primitive_in_line(
      "--matmul --dt=f32:u8:f32 --attr-scales=wei:per_ocic:f32:32x1 "
      "--attr-zero-points=wei:per_ocic:u8:32x1 9x64:64x10");
  primitive.operands[1].zero_point.values = {200};
  for (const std::vector<double>& scales : {std::vector{0.5, 2.0, 1.0}, {0.3F, 1.7F, 0.9F}}) {
    primitive.operands[1].scale.values = scales;
    for (const ValueFamily family : every<ValueFamily>()) {
      KernelCase test = case_with_values(primitive, family);
      // Weights at their zero point make the true terms zero, and the folded ones large.
      test.fills.at("weights") = Fill::literal({200});
      EXPECT_TRUE(passes_oracle(test, folded_product(test, 32, 0))) << name(family);
      test.fills.at("weights") = Fill::integers(1, 199, 201);
      EXPECT_TRUE(passes_oracle(test, folded_product(test, 32, 0))) << name(family);
      EXPECT_FALSE(passes_oracle(test, folded_product(test, 32, 10))) << name(family);
    }
  }
}

TEST(Compression, RelaxedSumsMayHaveTheTypeOfTheSourceOrTheResult) {
  const auto accumulator = [](const std::string& options) {
    return Contract()
        .numerics_for(primitive_in_line("--matmul " + options + " 2x2:2x2"))
        .accumulates;
  };
  EXPECT_EQ(accumulator("--dt=bf16"), Numerics().accumulates);
  EXPECT_EQ(accumulator("--dt=bf16:bf16:f32 --attr-acc-mode=relaxed"), DType::bf16);
  EXPECT_EQ(accumulator("--dt=f32:f16:f32 --attr-acc-mode=any"), Numerics().accumulates);
  EXPECT_EQ(accumulator("--attr-acc-mode=f16"), DType::f16);
}

TEST(Compression, AMathModeAllowsItsOwnPrecisionAlone) {
  KernelCase test{.problem = primitive_in_line("--matmul 1x1:1x1")};
  constexpr double x = 1 + 0x1p-9 + 0x1p-20;
  test.fills = {{"src", Fill::literal({x})}, {"weights", Fill::literal({1})}};
  const auto allows = [&](FloatMath mode, double y) {
    return passes_oracle(test, Tensor({DType::f32, {1, 1}}, {y}), {.factors = mode});
  };
  EXPECT_FALSE(allows(FloatMath::strict, 1 + 0x1p-9));
  EXPECT_TRUE(allows(FloatMath::tf32, 1 + 0x1p-9));
  EXPECT_FALSE(allows(FloatMath::f16, 1));
  EXPECT_TRUE(allows(FloatMath::bf16, 1));
  EXPECT_FALSE(allows(FloatMath::any, 1 + 0x1p-7));
  test.fills.at("src") = Fill::literal({255});
  EXPECT_FALSE(allows(FloatMath::any, 255.0625));
}

}  // namespace
}  // namespace tensorcheck
