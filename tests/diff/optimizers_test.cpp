#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OptimizerDiff : public InScratch {
 protected:
  /// The classes of the findings.
  std::vector<std::string> compare(const std::string& base, const std::string& head,
                                   const std::string& arguments, int status) {
    const Ran ran =
        run("tensorcheck diff --jobs 1 --json diff.json --base-optimizer " + shell_quote(base) +
            " --head-optimizer " + shell_quote(head) + " " + arguments);
    EXPECT_EQ(ran.status, status) << ran.output;
    result = nlohmann::json::parse(read_text(directory / "diff.json"));
    std::vector<std::string> changes;
    for (const nlohmann::json& finding : result["findings"]) changes.push_back(finding["change"]);
    return changes;
  }

  int verify(const std::string& optimizer) const {
    return run("tensorcheck verify " +
               shell_quote(result["findings"][0]["case"].get<std::string>()) + " --optimizer " +
               shell_quote(optimizer))
        .status;
  }

  nlohmann::json result;
  const std::string breaks_ceil = "sed s/tosa.ceil/tosa.floor/";
  const std::string breaks_abs = "sed s/tosa.abs/tosa.floor/";
  const std::string drawn = "--op ceil --dtype f32 --cases 16 --shrink-time 5m";
};

TEST_F(OptimizerDiff, DrawnProgramsAreSortedAndShrunk) {
  ASSERT_THAT(compare("cat", breaks_ceil, drawn, 1), ElementsAre("regressed"));
  EXPECT_EQ(result["findings"][0]["ops"], nlohmann::json{"tosa.ceil"});
  EXPECT_EQ(verify(breaks_ceil), 1);
  EXPECT_EQ(verify("cat"), 0);
  EXPECT_THAT(compare(breaks_ceil, "cat", drawn, 0), ElementsAre("fixed"));
  EXPECT_THAT(compare(breaks_ceil, breaks_ceil, drawn, 0), ElementsAre("both"));
}

TEST_F(OptimizerDiff, EachGivenFunctionIsACase) {
  std::string text;
  for (const char* op : {"ceil", "abs", "exp", "floor"}) {
    text += fmt::format(R"(func.func @of_{0}(%x: tensor<4xf32>) -> tensor<4xf32> {{
  %0 = tosa.{0} %x : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}}
)",
                        op);
  }
  write("given.mlir", text);
  const std::string and_exp = " | sed s/tosa.exp/tosa.floor/";
  EXPECT_THAT(compare(breaks_abs + and_exp, breaks_ceil + and_exp, "given.mlir", 1),
              ElementsAre("regressed", "fixed", "both"));
  EXPECT_EQ(result["findings"][0]["function"], "of_ceil");
  EXPECT_EQ(result["findings"][1]["function"], "of_abs");
  EXPECT_EQ(result["counts"]["passed"], 2);
}

TEST_F(OptimizerDiff, AGivenFunctionThatIsMuchWorseHasRegressed) {
  write("given.mlir", R"(func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = "tosa.const"() <{values = dense<[2.0, 3.0, 4.0, 5.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %0 = tosa.maximum %x, %c : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
)");
  const std::string slightly = "sed s/2.0,/2.001,/";
  const std::string grossly = "sed s/2.0,/20.0,/";
  for (const std::string& worse :
       {grossly, slightly + " | sed s/4.0,/40.0,/", std::string("kill -SEGV $$")}) {
    ASSERT_THAT(compare(slightly, worse, "given.mlir", 1), ElementsAre("regressed")) << worse;
    EXPECT_THAT(result["findings"][0]["detail"], HasSubstr("the base fails too"));
    EXPECT_THAT(compare(worse, slightly, "given.mlir", 0), ElementsAre("both")) << worse;
  }
  EXPECT_THAT(compare(slightly, "sed s/2.0,/2.002,/", "given.mlir", 0), ElementsAre("both"));
  EXPECT_THAT(compare(grossly, "sed s/2.0,/30.0,/", "given.mlir", 0), ElementsAre("both"));
}

TEST_F(OptimizerDiff, ADrawnProgramThatNowCrashesHasRegressed) {
  const std::string crashes =
      R"(p=$(cat); case $p in *tosa.ceil*) kill -SEGV $$;; esac; echo "$p")";
  // No input hides that these two differ.
  const std::string wrong = "sed s/tosa.ceil/tosa.sigmoid/";
  ASSERT_THAT(compare(wrong, crashes, drawn, 1), testing::Contains("regressed"));
  EXPECT_THAT(result["findings"][0]["detail"], HasSubstr("its verdict is only wrong"));
}

TEST_F(OptimizerDiff, AFileWithoutFunctionsIsNamed) {
  write("given.mlir", "func.func @f(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }");
  write("empty.mlir", "");
  compare("cat", "cat", "given.mlir empty.mlir", 2);
  EXPECT_THAT(result["input_errors"].dump(), HasSubstr("empty.mlir: it has no function"));
  EXPECT_THAT(result["notes"].dump(), HasSubstr("head: the optimizer changed nothing"));
}

TEST_F(OptimizerDiff, ReleasesThatSpellTosaDifferentlyAreCompared) {
  if (run("command -v mlir-opt-19 && command -v mlir-opt-22").status != 0) GTEST_SKIP();
  compare("mlir-opt-19", "mlir-opt-22", "--op reshape --dtype f32 --cases 16 --no-known-faults", 0);
  EXPECT_EQ(result["counts"]["passed"], 16);
  EXPECT_THAT(result["notes"].dump(), HasSubstr("LLVM 19 for the base, and of LLVM 22"));
}

}  // namespace
}  // namespace tensorcheck
