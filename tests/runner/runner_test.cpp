#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "properties/verify/shell.h"
#include "tests/runner/agreement.h"

namespace tensorcheck::programs {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum RunnerAnswer::Status;

class MlirRunner : public testing::Test {
 protected:
  void SetUp() override {
    const std::chrono::seconds limit(60);
    if (run_shell("command -v mlir-opt-22 && command -v mlir-runner-22", "", limit, 4096).status !=
        0)
      GTEST_SKIP();
  }
};

TEST_F(MlirRunner, PassesScalarsVectorsAndDynamicTensors) {
  const RunnerJob job{
      R"(
    func.func @f(%s: index, %v: vector<2x2xi1>, %t: tensor<?xi5>)
        -> (index, vector<2x2xi1>, tensor<?xi5>) {
      %square = arith.muli %s, %s : index
      %true = arith.constant dense<true> : vector<2x2xi1>
      %not = arith.xori %v, %true : vector<2x2xi1>
      %sum = arith.addi %t, %t : tensor<?xi5>
      %both = tensor.concat dim(0) %t, %sum : (tensor<?xi5>, tensor<?xi5>) -> tensor<?xi5>
      return %square, %not, %both : index, vector<2x2xi1>, tensor<?xi5>
    })",
      "f",
      {{Tensor({DType::s64, {}}, {-3}), Tensor({DType::boolean, {2, 2}}, {1, 0, 0, 0}),
        Tensor({DType::s8, {2}}, {-3, 9})}}};
  const RunnerAnswer answer = run_on_mlir_runner({&job, 1})[0];
  ASSERT_EQ(answer.status, ran) << answer.detail;
  EXPECT_THAT(answer.results[0][0].values(), ElementsAre(9));
  EXPECT_THAT(answer.results[0][1].values(), ElementsAre(0, 1, 1, 1));
  EXPECT_THAT(answer.results[0][2].values(), ElementsAre(-3, 9, -6, -14));
}

TEST_F(MlirRunner, AFunctionThatFailsHidesNoOther) {
  const auto job = [](const std::string& name, const std::string& body) {
    return RunnerJob{"func.func @" + name + "(%x: f32) -> f32 {\n" + body + "\nreturn %r : f32\n}",
                     name,
                     {{Tensor({DType::f32, {}}, {2})}}};
  };
  const std::vector jobs{
      job("a", "%n = math.isnormal %x : f32\n%r = arith.uitofp %n : i1 to f32"),
      job("b", "%r = arith.negf %x : f32"),
      job("c",
          "func.call @abort() : () -> ()\n%r = arith.negf %x : f32\nreturn %r : f32\n}\n"
          "func.func private @abort()\nfunc.func @d(%r: f32) -> f32 {")};
  const std::vector<RunnerAnswer> answers = run_on_mlir_runner(jobs);
  EXPECT_EQ(answers[0].status, not_lowered);
  EXPECT_THAT(answers[0].detail, HasSubstr("math.isnormal"));
  ASSERT_EQ(answers[1].status, ran);
  EXPECT_THAT(answers[1].results[0][0].values(), ElementsAre(-2));
  EXPECT_EQ(answers[2].status, failed);
}

TEST(RunnerAgreement, RefusesAZeroOfTheOtherSign) {
  const Tensor zeros({DType::f32, {2}}, {0.0, -0.0});
  EXPECT_TRUE(allows(Bound::exactly(0.0), zeros, 0));
  EXPECT_FALSE(allows(Bound::exactly(0.0), zeros, 1));
  EXPECT_TRUE(allows(hull(Bound::exactly(0.0), Bound::exactly(-0.0)), zeros, 1));
}

class DrawnOnMlirRunner : public MlirRunner, public testing::WithParamInterface<const char*> {};

TEST_P(DrawnOnMlirRunner, StayWithinOurBounds) {
  constexpr Int count = 120;
  RunnerAgreement agreement;
  compare_with_runner(drawn_dialect(GetParam()), 1, 0, count, agreement);
  for (const Disagreement& each : agreement.disagreements)
    ADD_FAILURE() << each.detail << "\n" << each.program;
  EXPECT_GT(agreement.agreed, count * 85 / 100);
}

INSTANTIATE_TEST_SUITE_P(Dialects, DrawnOnMlirRunner, testing::Values("arith", "linalg"));

}  // namespace
}  // namespace tensorcheck::programs
