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
    result = nlohmann::json::parse(read_text(folder / "diff.json"));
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

TEST_F(OptimizerDiff, ReleasesThatSpellTosaDifferentlyAreCompared) {
  if (run("command -v mlir-opt-19 && command -v mlir-opt-22").status != 0) GTEST_SKIP();
  compare("mlir-opt-19", "mlir-opt-22", "--op reshape --dtype f32 --cases 16 --no-known-faults", 0);
  EXPECT_EQ(result["counts"]["passed"], 16);
  EXPECT_THAT(result["notes"].dump(), HasSubstr("LLVM 19 for the base, and of LLVM 22"));
}

}  // namespace
}  // namespace tensorcheck
