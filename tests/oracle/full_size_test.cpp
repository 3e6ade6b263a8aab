// Speed must not come from checking less: the planted faults at the size of a real layer.

#include <gtest/gtest.h>

#include "optimized/registry.h"
#include "properties/kernels/checker.h"
#include "properties/kernels/value_plan.h"
#include "support/files.h"
#include "tests/kernels/primitives.h"

namespace tensorcheck {
namespace {

/// A 3x3 layer of ResNet-50's last stage but one, with a channel fewer, for the tail fault.
KernelCase layer(ValueFamily family, std::vector<PostOp> post_ops = {}) {
  KernelCase test{.problem = with_results({.op = Conv{.window = {{1, 1, 1, 1}, {1, 1, 1, 1}}},
                                           .operands = {{DType::f32, {1, 256, 14, 14}},
                                                        {DType::f32, {255, 256, 3, 3}},
                                                        {DType::f32, {255}}},
                                           .post_ops = std::move(post_ops)}),
                  .execution = {.implementation = "first"}};
  plan_values(test, family, 1);
  return test;
}

Outcome check_on(const std::string& fault, const KernelCase& test) {
  return Checker({"planted", program_directory() / "planted-worker", {fault}}, Seconds(60))
      .check(test);
}

TEST(FullSize, ACorrectKernelPassesOnEachFamily) {
  for (const ValueFamily family : every<ValueFamily>())
    EXPECT_EQ(Checker(find_backend("eigen"), Seconds(60)).check(layer(family)).status,
              Status::passed)
        << name(family);
}

TEST(FullSize, OneWrongElementIsFoundAndPlaced) {
  for (const KernelCase& test : {layer(ValueFamily::exact), layer(ValueFamily::real),
                                 layer(ValueFamily::exact, {Unary()})}) {
    const Outcome outcome = check_on("tail", test);
    ASSERT_EQ(outcome.failures.size(), 1);
    EXPECT_EQ(outcome.failures[0].mismatch->index, (Index{0, 254, 13, 13}));
    EXPECT_EQ(outcome.failures[0].mismatch->wrong, 1);
  }
}

TEST(FullSize, LostPrecisionWithinTheWorstCaseIsFound) {
  for (const KernelCase& test : {layer(ValueFamily::real), layer(ValueFamily::real, {Unary()})}) {
    const Outcome outcome = check_on("low_bits_of_long_sums", test);
    ASSERT_EQ(outcome.failures.size(), 1);
    EXPECT_TRUE(outcome.failures[0].detail.starts_with("precision is lost"));
  }
}

// As with a small input, which is never read-only.
TEST(FullSize, AnInputThatIsPutBackCountsAsUnchanged) {
  EXPECT_EQ(check_on("restore_input", layer(ValueFamily::exact)).status, Status::passed);
}

TEST(FullSize, StrayWritesAreFound) {
  for (const char* fault : {"write_before", "write_after", "change_input",
                            "change_input_on_threads", "write_before_input", "jump_into_input"}) {
    const Outcome outcome = check_on(fault, layer(ValueFamily::exact));
    ASSERT_EQ(outcome.failures.size(), 1) << fault;
    EXPECT_EQ(outcome.failures[0].verdict, Verdict::memory) << fault;
  }
}

}  // namespace
}  // namespace tensorcheck
