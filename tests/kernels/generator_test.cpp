#include "properties/kernels/generator.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "optimized/onednn/contract.h"
#include "optimized/registry.h"
#include "properties/kernels/call_plan.h"
#include "properties/kernels/checker.h"
#include "properties/kernels/features.h"
#include "properties/kernels/shrinker.h"
#include "properties/kernels/value_plan.h"
#include "reference/interpreter/kernel_bounds.h"
#include "tests/kernels/primitives.h"

namespace tensorcheck {
namespace {

const BackendInfo library{.contract = onednn::contract(),
                          .isas = onednn::isas_up_to("avx512_core_amx"),
                          .scopes = onednn::scopes(true, 3)};

TEST(Generator, DrawsOnlyValidCasesAndReachesEveryFeature) {
  const KernelGenerator generator(library, {}, {});
  std::set<std::string> seen;
  for (Int i = 0; i < 4000; ++i) {
    const KernelCase test = generator.draw(1, i);
    ASSERT_NO_THROW(test.problem.primitive().validate()) << describe(test);
    const std::vector<std::string> features = features_of(test);
    seen.insert(features.begin(), features.end());
  }
  EXPECT_THAT(seen, testing::IsSupersetOf({"backward_data",
                                           "backward_weights",
                                           "backward",
                                           "fuses_relu",
                                           "post:binary=prelu",
                                           "from_result",
                                           "in_place",
                                           "empty",
                                           "spatial>2",
                                           "groups>1",
                                           "stride=beyond_kernel",
                                           "padding=beyond_kernel",
                                           "cropped",
                                           "dilated",
                                           "blocked:src",
                                           "permuted:dst",
                                           "gaps:src",
                                           "layout:weights=any",
                                           "half:src",
                                           "type:dst=s32",
                                           "varying_scale:weights",
                                           "zero_point:src",
                                           "post:sum:late",
                                           "post:binary=broadcast",
                                           "broadcast:weights",
                                           "alg=select",
                                           "alg=mish",
                                           "isa=sse41",
                                           "threads=64",
                                           "values=special"}));
}

TEST(Generator, ADefaultRunHasCasesOfRealSize) {
  const KernelGenerator generator(library, {}, {});
  Int least_of_mnk = 0;
  Int channels = 0;
  Int row = 0;
  Int inputs = 0;
  for (Int i = 0; i < 5000; ++i) {
    const KernelCase test = generator.draw(1, i);
    const Primitive& problem = test.problem.primitive();
    const Shape& result = problem.results[0].shape;
    if (family_of(problem) == Family::matmul) {
      least_of_mnk =
          std::max(least_of_mnk, std::min({result.back(), result.rbegin()[1], problem.terms()}));
    }
    if (family_of(problem) == Family::conv) channels = std::max(channels, result[1]);
    if (!problem.is_product()) row = std::max(row, std::ranges::max(problem.operands[0].shape));
    inputs = std::max(inputs, std::ssize(problem.operands));
    ASSERT_LT(test.work(), 0x1p29) << describe(test);
  }
  EXPECT_GT(least_of_mnk, 512);
  EXPECT_GT(channels, 2048);
  EXPECT_GT(row, 1 << 16);
  EXPECT_GT(inputs, 64);
}

TEST(GivenProblem, MeetsEachKindOfCallAndTheWholeRangeOfInt8) {
  KernelCase test{
      .problem = with_results(
          {.op = MatMul(), .operands = {{DType::s8, {64, 1024}}, {DType::s8, {1024, 64}}}}),
      .execution = {.isa = "avx512_core_vnni", .implementation = "first"}};
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    std::set<std::string> seen;
    for (const KernelCase& variant :
         with_values_and_calls(test, library, every<ValueFamily>(), seed, {})) {
      const std::vector<PlannedCall> calls = variant.execution.planned_calls();
      seen.insert(calls[0].addresses.offsets.empty() ? name(calls[0].addresses.flush) : "offsets");
      if (calls.size() > 1) seen.insert(calls[0].judged() ? "same values" : "other values");
      const auto distinct = [&](Int operand) {
        const std::vector<double> values = variant.inputs()[operand].values();
        return std::set(values.begin(), values.end()).size();
      };
      if (distinct(0) == 256 && distinct(1) == 256) seen.insert("whole range");
    }
    EXPECT_THAT(seen, testing::IsSupersetOf({"start", "end", "offsets", "same values",
                                             "other values", "whole range"}));
  }
}

TEST(Generator, ACaseDependsOnTheSeedAndItsNumberAlone) {
  const KernelGenerator generator(library, {}, {});
  const KernelCase first = generator.draw(5, 17);
  generator.draw(5, 3);
  EXPECT_EQ(generator.draw(5, 17), first);
  EXPECT_NE(generator.draw(6, 17), first);
}

TEST(Generator, ExactValuesLeaveLinearOperatorsNoTolerance) {
  const KernelGenerator generator(library,
                                  {.ops = {"conv", "deconv", "matmul", "ip"},
                                   .dtypes = {DType::f32},
                                   .values = {ValueFamily::exact}},
                                  {});
  for (Int i = 0; i < 150; ++i) {
    KernelCase test = generator.draw(1, i);
    Primitive bare = test.problem.primitive();
    bare.post_ops.clear();
    test.problem = bare;
    for (const BoundTensor& tensor : evaluate(test.problem.graph(), test.inputs(), {})) {
      ASSERT_TRUE(std::ranges::all_of(tensor.elements, &Bound::definite)) << describe(test);
    }
  }
}

TEST(Generator, DrawsNoInfinityForALimitOfClipBeyondTheType) {
  KernelCase test{.problem = with_results(
                      {.op = Unary{.function = UnaryFunction::clip, .alpha = -3, .beta = 1e5},
                       .operands = {{DType::f16, {256}}}})};
  for (const ValueFamily family : every<ValueFamily>()) {
    plan_values(test, family, 1, {.non_finite = false});
    const Tensor input = test.inputs()[0];
    for (Int i = 0; i < input.size(); ++i) ASSERT_TRUE(std::isfinite(input.at(i))) << name(family);
  }
}

TEST(Generator, KeepsToTheInt8ContractWithoutVnni) {
  const KernelGenerator generator(
      library, {.ops = {"conv", "matmul"}, .dtypes = {DType::s8, DType::u8}}, {.isa = "avx2"});
  for (Int i = 0; i < 200; ++i) {
    const KernelCase test = generator.draw(1, i);
    ASSERT_FALSE(library.contract.needs_exact_int8(test.problem, test.inputs())) << describe(test);
  }
  const Problem problem =
      with_results({.op = MatMul(), .operands = {{DType::u8, {1, 1}}, {DType::s8, {1, 1}}}});
  EXPECT_TRUE(library.contract.needs_exact_int8(
      problem, {{{DType::u8, {1}}, {255}}, {{DType::s8, {1}}, {65}}}));
}

TEST(Shrinker, EndsAtATinyValidCase) {
  const KernelGenerator generator(library, {}, {});
  for (Int i = 0; i < 70; ++i) {
    KernelCase test = generator.draw(2, i);
    for (Int steps = 0;; ++steps) {
      const std::vector<KernelCase> simpler = simpler_cases(test);
      if (simpler.empty()) break;
      ASSERT_LT(steps, 2000) << describe(test);
      test = simpler[mix(i, steps) % simpler.size()];
      ASSERT_NO_THROW(test.problem.primitive().validate());
    }
    EXPECT_NO_THROW(test.inputs());
    EXPECT_LE(test.output_elements(), 4) << describe(test);
    EXPECT_EQ(test.execution.threads, 1);
  }
}

TEST(Oracle, DoesNotPassWhatItCannotJudge) {
  KernelCase test{.problem = with_results({.op = Unary{UnaryFunction::log},
                                           .operands = {{DType::f32, {3}}},
                                           .results = {{DType::f32, {3}}}}),
                  .fills = {{"src", Fill::literal({-1})}}};
  EXPECT_EQ(Checker(find_backend("eigen"), Seconds(60)).check(test).status, Status::passed);
  EXPECT_EQ(Checker(find_backend("eigen"), Seconds(60), true).check(test).status,
            Status::undetermined);
  Primitive wider = test.problem.primitive();
  wider.operands[0].dtype = DType::f64;
  test.problem = wider;
  EXPECT_EQ(Checker(find_backend("eigen"), Seconds(60)).check(test).status, Status::unsupported);
}

}  // namespace
}  // namespace tensorcheck
