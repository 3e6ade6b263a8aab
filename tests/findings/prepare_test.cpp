// Kernels that prepare their weights.

#include <gmock/gmock.h>

#include <array>

#include "tests/findings/plugin_runs.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;

class Prepare : public PluginRuns {
 protected:
  Prepare() : PluginRuns("packing_plugin") {}
};

TEST_F(Prepare, SoundKernelsPass) {
  for (const char* kind : {"", "reads them again", "names its weights", "is a formula"}) {
    const Ran ran = fuzz(kind, "--cases 19");
    EXPECT_EQ(ran.status, 0) << kind << ran.output;
    EXPECT_EQ(result["counts"]["passed"], 19) << kind;
  }
}

TEST_F(Prepare, OnePreparationServesAllCallsOfACase) {
  EXPECT_THAT(fuzz("counts", "--cases 1").output, HasSubstr("9 runs"));
}

TEST_F(Prepare, EachMistakeIsAFindingThatReplays) {
  const std::vector<std::array<std::string, 3>> faults{
      {"fails", "error", "in prepare: cannot pack"},
      {"crashes", "crash", "in prepare: the worker died of signal 11"},
      {"rounds upward", "error", "the rounding mode"},
      {"overruns", "memory", "past the end of scratch"},
      {"packs in place", "memory", "in prepare: changed its input b"},
      {"keeps the weights", "memory", "a pointer that prepare has kept to its input b"},
      {"keeps the shape", "wrong", "out[0, 0]"},
      {"keeps a factor", "wrong", "other values in a"},
      {"wears out", "wrong", "call 4"},
      {"cannot let go", "crash", "in release: the worker died of signal 6"},
  };
  for (const auto& [fault, verdict, text] : faults) {
    SCOPED_TRACE(fault);
    // Each further try of a fatal fault takes a process, and what is expected needs no shrinking.
    const Ran ran = fuzz(fault, std::string("--cases 12 --values exact") +
                                    (verdict == "wrong" ? "" : " --shrink-time 1ms"));
    ASSERT_EQ(ran.status, 1) << ran.output;
    EXPECT_EQ(finding()["verdict"], verdict);
    EXPECT_EQ(finding()["flaky"], false);
    EXPECT_THAT(ran.output, HasSubstr(text));
    EXPECT_EQ(
        run("FAULT=" + shell_quote(fault) + " " + finding()["replay"].get<std::string>()).status,
        1);
  }
}

TEST_F(Prepare, TheOtherInputsMoveBetweenRuns) {
  EXPECT_EQ(fuzz("keeps the rows", "--cases 12 --shrink-time 1ms").status, 1);
}

TEST_F(Prepare, AMistakenDeclarationIsNamed) {
  const Ran misnamed = fuzz("misnames its weights");
  EXPECT_EQ(misnamed.status, 2);
  EXPECT_THAT(misnamed.output, HasSubstr("weights: 'w' is not one of: a b bias"));
  EXPECT_THAT(fuzz("only releases").output, HasSubstr("prepare is null"));
}

}  // namespace
}  // namespace tensorcheck
