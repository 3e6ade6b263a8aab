// What a failure costs does not grow with the other functions of its module.

#include "tests/campaign/campaigns.h"

namespace tensorcheck {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class LargeModules : public Campaigns {
 protected:
  void SetUp() override {
    Campaigns::SetUp();
    if (!HAS_MLIR) GTEST_SKIP() << "built without MLIR";
    std::string text = R"(
func.func @caller(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %0 = call @f7(%a, %b) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}
)";
    for (int i = 0; i < 20; ++i) text += function_with(i == 7 ? "minimum %a, %b" : "abs %a", i);
    write("large.mlir", text);
  }

  /// Returns the findings, each of which must replay.
  std::vector<Finding> verify(const std::string& arguments) const {
    run("tensorcheck verify large.mlir --out out " + arguments);
    const Result result = result_in("out");
    for (const Finding& finding : result.findings) EXPECT_EQ(run(finding.shown.replay).status, 1);
    return result.findings;
  }

  std::string saved(const Finding& finding) const {
    return read_text(directory / finding.shown.case_file);
  }
};

TEST_F(LargeModules, AFindingHasItsFunctionAndItsCalleesAlone) {
  run("sed s/minimum/maximum/ large.mlir >wrong.mlir");
  for (const char* rewrite : {"wrong.mlir", "--optimizer 'sh optimizer.sh'"}) {
    const std::vector<Finding> findings = verify(rewrite);
    ASSERT_EQ(findings.size(), 2);
    EXPECT_THAT(saved(findings[0]),
                AllOf(HasSubstr("@caller"), HasSubstr("tosa.minimum"), Not(HasSubstr("tosa.abs"))));
    EXPECT_THAT(saved(findings[1]), AllOf(HasSubstr("tosa.minimum"), Not(HasSubstr("@caller"))));
  }
}

TEST_F(LargeModules, AKnownFaultFitsItsFunctionInAModuleOfAnySize) {
  write("small.mlir", function_with("minimum %a, %b", 7));
  const std::string flags = " --optimizer 'sh optimizer.sh' --function f7 ";
  run("tensorcheck verify small.mlir" + flags + "; tensorcheck accept tensorcheck-out");
  const Ran ran = run("tensorcheck verify large.mlir" + flags + "--known-faults known-faults.json");
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.output, HasSubstr("1 known"));
}

TEST_F(LargeModules, AFailureThatNeedsSeveralFunctionsIsFoundByOneShard) {
  const std::string optimizer =
      R"(--optimizer 'p=$(cat); case $p in *@f1\(*@f2\(*) kill -SEGV $$;; esac; echo "$p"')";
  const std::vector<Finding> findings = verify(optimizer);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].detail, HasSubstr("only on all the functions together"));
  EXPECT_EQ(verify(optimizer + " --shard 0/2").size(), 1);
  EXPECT_EQ(verify(optimizer + " --shard 1/2").size(), 0);
  const Ran ran =
      run("tensorcheck diff large.mlir --base-optimizer cat --head-" + optimizer.substr(2));
  EXPECT_THAT(ran.output, HasSubstr("findings: 1 regressed"));
}

}  // namespace
}  // namespace tensorcheck
