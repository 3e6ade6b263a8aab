// Plugins through the command line: sound ones, faulty ones, and files that are none.

#include <gmock/gmock.h>

#include "optimized/registry.h"
#include "properties/kernels/checker.h"
#include "support/json.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;
using testing::Not;

class Plugin : public InScratch {
 protected:
  static std::string library(const std::string& name) {
    return PLUGIN_DIRECTORY "/lib" + name + ".so";
  }

  /// Keeps standard output apart, where it must be JSON and nothing else.
  Ran fuzz(const std::string& environment, const std::string& name, const std::string& options) {
    const Ran ran = run(environment + " tensorcheck fuzz --jobs 1 --json - --backend " +
                        shell_quote(library(name)) + " " + options + " >stdout");
    if (ran.status != 2) result = Json::parse(read_bytes(directory / "stdout"));
    return ran;
  }
  Ran unruly(const std::string& variable, const std::string& how, const std::string& options = "") {
    return fuzz(variable + "=" + shell_quote(how), "unruly_plugin", "--cases 12 " + options);
  }
  Ran diff(const std::string& environment, const std::string& base, const std::string& head,
           const std::string& options) {
    const Ran ran =
        run(environment + " tensorcheck diff --cases 60 --jobs 1 --speed-time 0 --base " +
            shell_quote(base) + " --head " + shell_quote(head) + " --json stdout " + options);
    result = Json::parse(read_bytes(directory / "stdout"));
    return ran;
  }
  Json shrunk_shape(int operand) const {
    const Json saved =
        Json::parse(read_text(directory / result["findings"][0]["case"].get<std::string>()));
    return saved["problem"]["operands"][operand]["shape"];
  }

  Json result;
};

TEST_F(Plugin, EveryOperatorIsStatedAsDocumented) {
  const Ran ran = fuzz("", "naive_plugin", "--cases 1400");
  ASSERT_EQ(ran.status, 0) << ran.output;
  for (const Family family : every<Family>())
    EXPECT_GE(result["coverage"][name(family)]["counts"]["passed"], 15) << name(family);
  EXPECT_THAT(ran.output, Not(HasSubstr("is not declared")));
  EXPECT_THAT(ran.output, Not(HasSubstr("interface has no")));
}

TEST_F(Plugin, SixteenBitFloatsAreStatedAsDocumented) {
  for (const std::string dtype : {"f16", "bf16"}) {
    const Ran ran = fuzz("", "naive_plugin", "--cases 100 --dtype " + dtype);
    EXPECT_EQ(ran.status, 0) << ran.output;
    EXPECT_GT(result["counts"]["passed"], 50) << dtype;
  }
}

TEST_F(Plugin, TruncatingToBf16IsWrongUnlessDeclared) {
  EXPECT_EQ(unruly("CONTRACT=finite_only DECLARING", "bf16").status, 1);
  EXPECT_EQ(unruly("CONTRACT=finite_only,truncates_floats DECLARING", "bf16").status, 0);
}

TEST_F(Plugin, ADiffDrawsWhatEitherSideDeclares) {
  diff("", library("unruly_plugin"), "eigen", "");
  EXPECT_EQ(result["counts"]["passed"], 60);
  diff("", library("naive_plugin"), library("unruly_plugin"), "");
  EXPECT_THAT(result["comparison"]["support_lost"].dump(), HasSubstr("matmul"));
}

TEST_F(Plugin, FiltersNarrowTheDeclarationOrLeaveNothingToJudge) {
  EXPECT_EQ(fuzz("", "naive_plugin", "--cases 20 --dtype f64").status, 0);
  EXPECT_EQ(result["coverage"].size(), 2);
  EXPECT_EQ(unruly("RUNNING", "", "--op conv").status, 3);
  EXPECT_EQ(result["not_judged"].dump(), R"({"conv: the operator is not declared":12})");
}

TEST_F(Plugin, GivenCasesOutsideTheDeclarationAreDeclinedWithTheReason) {
  write("lines",
        "--matmul 3x4:4x5\n--conv --stag=any --wtag=any --dtag=any mb1ic3ih5oc2kh3\n"
        "--matmul --dt=bf16 3x4:4x5\n--matmul --dt=f32 --attr-post-ops=relu 3x4:4x5\n");
  std::filesystem::copy(library("naive_plugin"), directory / "libmine.so");
  const Ran ran = run("tensorcheck check lines --backend libmine.so");
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.output, HasSubstr("2 passed, 0 failed, 2 unsupported"));
  EXPECT_THAT(ran.output, HasSubstr("dtypes bf16:bf16:bf16 is not declared"));
  EXPECT_THAT(ran.output, HasSubstr("the plugin interface has no post-ops"));
}

TEST_F(Plugin, EachImplementationIsJudged) {
  EXPECT_EQ(unruly("DECLARING", "two").status, 1);
  ASSERT_EQ(result["findings"].size(), 1);
  EXPECT_EQ(result["findings"][0]["implementation"], "idle");
  EXPECT_EQ(unruly("DECLARING", "two", "--impl first").status, 0);
}

TEST_F(Plugin, ADeclinedCaseIsCountedUnderItsReason) {
  EXPECT_EQ(unruly("DECLARING", "choosy").status, 0);
  EXPECT_GT(result["counts"]["unsupported"], 0);
  EXPECT_EQ(result["not_judged"]["reorder: odd \uFFFD length"], result["counts"]["unsupported"]);
}

TEST_F(Plugin, MisbehaviourIsAFindingThatShrinks) {
  const std::vector<std::array<std::string, 3>> faults{
      {"crash", "crash", "signal 11"},
      {"print and crash", "crash", "my last words"},
      {"fork and crash", "crash", "signal 11"},
      {"exit", "crash", "exited with status 0"},
      {"close", "crash", "the worker"},
      {"throw", "error", "it threw: thrown"},
      {"throw a number", "error", "no std::exception"},
      {"fail", "error", "no luck"},
      {"overrun scratch", "memory", "scratch"},
      {"change input", "memory", "its input x"},
  };
  for (const auto& [how, verdict, text] : faults) {
    SCOPED_TRACE(how);
    const Ran ran = unruly("RUNNING", how);
    ASSERT_EQ(ran.status, 1) << ran.output;
    EXPECT_THAT(ran.output, HasSubstr(text));
    EXPECT_EQ(result["findings"][0]["verdict"], verdict);
    EXPECT_EQ(result["counts"]["passed"].get<int>() + result["counts"]["failed"].get<int>(), 12);
    EXPECT_EQ(shrunk_shape(0), Json::array({3}));
  }
}

TEST_F(Plugin, AHangIsAFinding) {
  for (const char* how : {"hang", "stop", "flood for ever"}) {
    const Ran ran = unruly("RUNNING", how, "--cases 3 --timeout 100ms --shrink-time 100ms");
    ASSERT_EQ(ran.status, 1) << how << ran.output;
    EXPECT_EQ(result["findings"][0]["verdict"], "hang") << how;
    EXPECT_LT(ran.output.size(), 70000) << how;
  }
}

TEST_F(Plugin, AnOperatorThatKeepsHangingIsGivenUp) {
  const std::string limits = "--timeout 100ms --shrink-time 100ms";
  const auto expect_given_up = [&](const Ran& ran) {
    EXPECT_EQ(ran.status, 1) << ran.output;
    EXPECT_EQ(result["counts"]["failed"], 3);
    EXPECT_GT(result["counts"]["undetermined"], 40);
    EXPECT_EQ(result["not_judged"]["reorder: given up after repeated hangs"],
              result["counts"]["undetermined"]);
  };
  expect_given_up(unruly("RUNNING", "hang", "--cases 60 " + limits));
  expect_given_up(diff("RUNNING=hang", "eigen", library("unruly_plugin"), limits));
}

TEST_F(Plugin, WhatIsHarmlessPasses) {
  for (const char* variable : {"LOADING", "RUNNING"}) {
    for (const std::string how : {"fork", "close output", "print", "flood"}) {
      SCOPED_TRACE(variable + (" " + how));
      const Ran ran = unruly(variable, how);
      EXPECT_EQ(result["counts"]["passed"], 12) << ran.output;
      EXPECT_LT(ran.output.size(), 70000);
      EXPECT_EQ(ran.output.find("a debug print") != std::string::npos, how == "print");
      EXPECT_EQ(ran.output.find("output is cut off") != std::string::npos, how == "flood");
    }
  }
}

TEST_F(Plugin, AllOutputIsShownOnRequest) {
  EXPECT_GT(unruly("TENSORCHECK_ALL_OUTPUT=1 LOADING", "flood").output.size(), 300000);
}

TEST_F(Plugin, OneDnnsLogStaysVisibleAndOutOfTheJson) {
  const std::string command =
      "ONEDNN_VERBOSE=1 tensorcheck fuzz --op matmul --dtype f32 --cases 5 --threads 1";
  const Ran ran = run(command + " --json - >stdout");
  if (ran.output.find("oneDNN was not found") != std::string::npos) GTEST_SKIP() << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("_verbose,"));
  EXPECT_TRUE(Json::accept(read_bytes(directory / "stdout")));
  EXPECT_THAT(run(command + " 2>/dev/null").output, HasSubstr("_verbose,"));
}

TEST_F(Plugin, AMalformedDeclarationExits2WithTheCause) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"version", "interface version 99, and this tensorcheck has version 3; rebuild it"},
      {"released", "interface version 1, and this tensorcheck has version 3; rebuild it"},
      {"size", "rebuild it"},
      {"kernel size", "rebuild it"},
      {"null", "returned null"},
      {"throw", "it threw: thrown"},
      {"nameless", "it has no name"},
      {"impostor", "belongs to a built-in backend"},
      {"empty", "it has no kernels"},
      {"contract", "contract: 'fast' is not one of: finite_only"},
      {"alignment", "contract: 'alignment=48' is not a power of two"},
      {"over_read", "contract: 'over_read=lots' needs a number of bytes up to 4096"},
      {"op", "kernel 0: op: 'fft' is not one of: conv"},
      {"functions", "eltwise needs its functions named"},
      {"dtypes", "dtypes: 'f8'"},
      {"ranks", "ranks: '9'"},
      {"features", "features: 'bias' is not one of: empty threads"},
      {"run", "run is null"},
  };
  for (const auto& [how, cause] : mistakes) {
    const Ran ran = unruly("DECLARING", how);
    EXPECT_EQ(ran.status, 2) << how;
    EXPECT_THAT(ran.output, testing::AllOf(HasSubstr("libunruly_plugin.so"), HasSubstr(cause)));
  }
}

TEST_F(Plugin, AFailureToLoadExits2WithTheCause) {
  for (const auto& [how, cause] : {std::pair{"crash", "signal 11"},
                                   {"exit", "exited with status 0"},
                                   {"throw", "thrown"},
                                   {"close", "cannot start"}}) {
    const Ran ran = unruly("LOADING", how);
    EXPECT_EQ(ran.status, 2) << how;
    EXPECT_THAT(ran.output, HasSubstr(cause));
  }
}

TEST_F(Plugin, LoadingHasATimeLimit) {
  Launch launch = find_backend(library("unruly_plugin"));
  launch.environment["LOADING"] = "hang";
  launch.start_timeout = Seconds(0.1);
  EXPECT_THAT([&] { Checker(launch, Seconds(1)).info(); },
              testing::ThrowsMessage<InputError>(HasSubstr("did not finish loading within 0.1 s")));
}

TEST_F(Plugin, AFileThatIsNoPluginExits2WithTheCause) {
  write("text.so", "int main() {}\n");
  write("empty.so", "");
  write("cut.so", read_bytes(library("no_plugin")).substr(0, 100));
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"./absent.so", "absent.so: cannot open the plugin: No such file"},
      {"absent.so", "absent.so: cannot open the plugin: No such file"},
      {"text.so", "not a shared library"},
      {"empty.so", "not a shared library"},
      {"cut.so", "cannot be loaded"},
      {"./", "a directory is no plugin"},
      {library("no_plugin"), "does not export tensorcheck_plugin()"},
      {library("unresolved"), "undefined symbol: missing_function"},
      {"onednn:.", "no libdnnl.so.3 or libdnnl.so.2"},
      {"onednn:", "needs a prefix"},
  };
  for (const auto& [backend, cause] : mistakes) {
    const Ran ran = run("tensorcheck fuzz --cases 1 --backend " + shell_quote(backend));
    EXPECT_EQ(ran.status, 2) << backend;
    EXPECT_THAT(ran.output, HasSubstr(cause));
  }
}

#ifdef TENSORCHECK_HAS_MLIR
TEST_F(Plugin, RunsTheOperatorsOfAProgram) {
  write("product.mlir", R"(func.func @main() -> tensor<1x1xf32> {
    %a = "tosa.const"() {values = dense<2.0> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
    %b = "tosa.const"() {values = dense<9.0> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
    %c = tosa.sub %a, %b : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
    return %c : tensor<1x1xf32>
  })");
  const Ran ran =
      run("tensorcheck run product.mlir --backend " + shell_quote(library("naive_plugin")));
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.output, HasSubstr("-7"));
}
#endif

#ifdef __x86_64__
class Example : public Plugin {
  void SetUp() override {
    Plugin::SetUp();
    if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << "the example needs AVX2";
  }
};

TEST_F(Example, PassesEveryCase) {
  EXPECT_EQ(fuzz("", "tiled_matmul", "--cases 300").status, 0);
  EXPECT_EQ(result["counts"]["passed"], 300);
}

TEST_F(Example, ItsTailFaultShrinksToOneColumnPastATile) {
  for (int seed = 0; seed < 8; ++seed) {
    ASSERT_EQ(
        fuzz("", "tiled_matmul_tail_fault", "--cases 100 --seed " + std::to_string(seed)).status,
        1);
    EXPECT_EQ(result["findings"].size(), 1) << seed;
    EXPECT_EQ(shrunk_shape(0), Json::array({1, 1})) << seed;
    EXPECT_EQ(shrunk_shape(1), Json::array({1, 17})) << seed;
  }
  EXPECT_EQ(run(result["findings"][0]["replay"].get<std::string>()).status, 1);
}

TEST_F(Example, ItsLowPrecisionIsFound) {
  EXPECT_EQ(fuzz("", "tiled_matmul_low_precision", "--cases 20 --values real").status, 1);
}
#endif

}  // namespace
}  // namespace tensorcheck
