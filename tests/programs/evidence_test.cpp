// A known fault of an optimizer excuses what it is, and nothing that only resembles it.

#include <gmock/gmock.h>

#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;

constexpr const char* spoils_minimum = "s/tosa.minimum/tosa.maximum/\n";
constexpr const char* spoils_floor = "s/tosa.floor/tosa.ceil/\n";

constexpr const char* only_minimum = R"(
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.minimum %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
})";

constexpr const char* floor_then_minimum = R"(
func.func @g(%a: tensor<6xf32>, %b: tensor<6xf32>) -> tensor<6xf32> {
  %0 = tosa.floor %a : (tensor<6xf32>) -> tensor<6xf32>
  %1 = tosa.minimum %0, %b : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  return %1 : tensor<6xf32>
})";

class OptimizerEvidence : public InScratch {
 protected:
  /// The optimizer's command stays the same, whatever its `rules` are.
  Ran with_rules(const std::string& rules, const std::string& command) const {
    write("rules", rules);
    return run("tensorcheck " + command + " --optimizer 'sed -f rules' --jobs 1 --shrink-time 5m");
  }

  void accept(const std::string& rules, const std::string& command) const {
    const Ran found = with_rules(rules, command);
    ASSERT_EQ(found.status, 1) << found.output;
    const Ran ran = run("tensorcheck accept tensorcheck-out");
    ASSERT_EQ(ran.status, 0) << ran.output;
  }

  void type_entry() const {
    write("case.mlir", only_minimum);
    write("known-faults.json", R"({"format": 1, "faults": [{"id": "typed", "subject": "sed*",
        "versions": "*", "verdict": "wrong", "ops": ["tosa.minimum"], "case": "case.mlir",
        "reason": "planted"}]})");
  }

  const std::string mine = " --known-faults known-faults.json";
  const std::string both = std::string(spoils_minimum) + spoils_floor;
};

TEST_F(OptimizerEvidence, AGivenFunctionMustPassWithoutTheFaultsOperators) {
  type_entry();
  write("g.mlir", floor_then_minimum);
  const std::string verify = "verify g.mlir" + mine;
  EXPECT_EQ(with_rules(spoils_minimum, verify).status, 0);
  EXPECT_EQ(with_rules(both, verify).status, 1);
  EXPECT_EQ(with_rules(spoils_floor, verify).status, 1);
  // The same operator, spoilt in another way.
  EXPECT_EQ(
      with_rules(std::string("/6xf32/s/tosa.minimum/tosa.add/\n") + spoils_minimum, verify).status,
      1);
}

TEST_F(OptimizerEvidence, AnAcceptedFunctionMustBeRewrittenInTheSameWay) {
  write("g.mlir", floor_then_minimum);
  accept(spoils_minimum, "verify g.mlir");
  EXPECT_EQ(with_rules(spoils_minimum, "verify g.mlir --seed 5" + mine).status, 0);
  EXPECT_EQ(with_rules(both, "verify g.mlir" + mine).status, 1);
  write("f.mlir", only_minimum);
  EXPECT_EQ(with_rules(spoils_minimum, "verify f.mlir" + mine).status, 1);
}

TEST_F(OptimizerEvidence, APairOfFilesCanBeAccepted) {
  write("g.mlir", floor_then_minimum);
  const std::string verify = "sed -f rules g.mlir >h.mlir; tensorcheck verify g.mlir h.mlir";
  write("rules", spoils_minimum);
  const Ran ran = run(verify + "; tensorcheck accept tensorcheck-out && " + verify + mine);
  EXPECT_EQ(ran.status, 0) << ran.output;
  EXPECT_THAT(ran.output, testing::EndsWith("\nnot judged: 0 of 1 case (0%)\n"));
  write("rules", both);
  EXPECT_EQ(run(verify + mine).status, 1);
}

TEST_F(OptimizerEvidence, ADrawnProgramMustPassWithoutTheTrigger) {
  type_entry();
  const std::string fuzz = "fuzz --op minimum --dtype f32 --cases 30 --seed 3" + mine;
  EXPECT_EQ(with_rules(spoils_minimum, fuzz).status, 0);
  const Ran ran = with_rules(both, fuzz + " --op floor");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, HasSubstr("\nwrong: tosa.floor"));
}

TEST_F(OptimizerEvidence, AcceptMakesThatCampaignGreenAndNoOther) {
  const std::string fuzz = "fuzz --op minimum --op floor --cases 40 --seed 3";
  accept(spoils_minimum, fuzz);
  const Ran again = with_rules(spoils_minimum, fuzz + mine);
  EXPECT_EQ(again.status, 0) << again.output;
  EXPECT_EQ(with_rules(both, fuzz + mine).status, 1);
  EXPECT_EQ(with_rules("s/tosa.minimum/tosa.add/\n", fuzz + mine).status, 1);
}

TEST_F(OptimizerEvidence, AcceptTakesOtherDialects) {
  const std::string fuzz = "fuzz --dialect stablehlo --backend reference --cases 64 --seed 1";
  const std::string rule = "s/stablehlo.add/stablehlo.subtract/\n";
  accept(rule, fuzz);
  const Ran again = with_rules(rule, fuzz + mine);
  EXPECT_EQ(again.status, 0) << again.output;
  EXPECT_EQ(with_rules("s/stablehlo.add/stablehlo.multiply/\n", fuzz + mine).status, 1);
}

}  // namespace
}  // namespace tensorcheck
