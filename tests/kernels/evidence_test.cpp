// A known fault excuses what it is, and nothing that only resembles it.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "properties/engine/known_faults.h"
#include "reports/render.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;

class Evidence : public InScratch {
 protected:
  Ran tensorcheck(const std::string& faults, const std::string& arguments) const {
    return run(fmt::format("FAULTS={} tensorcheck {} --backend {} --jobs 1 --shrink-time 5m",
                           faults, arguments, shell_quote(COINCIDING_PLUGIN)));
  }

  Ran fuzz(const std::string& faults, const std::string& flags = "") const {
    return tensorcheck(faults, "fuzz --cases 60 --values exact " + flags);
  }

  int status_with_mine(const std::string& faults, const std::string& flags = "") const {
    return fuzz(faults, "--known-faults known-faults.json " + flags).status;
  }

  Result last_result() const {
    return result_from_json(read_text(directory / "tensorcheck-out/result.json"), "");
  }

  void accept(const std::string& faults) const {
    ASSERT_EQ(fuzz(faults).status, 1);
    const Ran ran = run("tensorcheck accept tensorcheck-out/result.json");
    ASSERT_EQ(ran.status, 0) << ran.output;
  }

  /// An entry of format 1 for the first finding of `faults`.
  void type_entry(const std::string& faults, const std::string& features) const {
    ASSERT_EQ(fuzz(faults).status, 1);
    const Finding finding = last_result().findings.at(0);
    write("case.json", read_text(directory / finding.shown.case_file));
    write("known-faults.json", fmt::format(R"({{"format": 1, "faults": [{{"id": "typed",
        "subject": "coinciding", "versions": "*", "verdict": "{}", "ops": ["matmul"],
        "features": [{}], "case": "case.json", "reason": "planted"}}]}})",
                                           name(finding.verdict), features));
  }
};

TEST_F(Evidence, TheFailureMustGoAwayWithoutTheTrigger) {
  type_entry("padded", R"("gaps:src")");
  EXPECT_EQ(status_with_mine("padded"), 0);
  write("line", "--matmul --strides=9x1:: 5x4:4x6");
  const std::string check = "check line --known-faults known-faults.json";
  EXPECT_EQ(tensorcheck("padded", check).status, 0);
  EXPECT_EQ(tensorcheck("padded,tall", check).status, 1);
  EXPECT_EQ(tensorcheck("always", check).status, 1);
  EXPECT_THAT(last_result().findings.at(0).features, testing::Not(testing::Contains("gaps:src")));
}

TEST_F(Evidence, AFaultWhoseCasePassesExcusesNothing) {
  type_entry("tail", "");
  EXPECT_EQ(status_with_mine("tail"), 0);
  EXPECT_EQ(status_with_mine("tall"), 1);
}

TEST_F(Evidence, AnEntryWithoutFeaturesTakesItsTriggerFromItsCase) {
  type_entry("tail", "");
  EXPECT_EQ(status_with_mine("tail,tall"), 1);
}

TEST_F(Evidence, ACrashMustHaveTheSameSignal) {
  type_entry("segv", "");
  EXPECT_EQ(status_with_mine("segv"), 0);
  EXPECT_EQ(status_with_mine("segv,fpe"), 1);
  EXPECT_THAT(render_terminal(last_result()), HasSubstr("signal 8"));
}

using Accept = Evidence;

TEST_F(Accept, MakesThatRunGreenAndNoOther) {
  for (const std::string fault : {"tail", "tall", "padded", "always", "segv"}) {
    std::filesystem::remove(directory / "known-faults.json");
    accept(fault);
    EXPECT_EQ(status_with_mine(fault), 0) << fault;
    const std::string other = fault == "tall" ? "tail" : "tall";
    EXPECT_EQ(status_with_mine(other), 1) << fault;
    EXPECT_EQ(status_with_mine(fmt::format("{},{}", fault, other)), 1) << fault;
  }
}

TEST_F(Accept, AFaultWithTheSameTriggerHasAnotherPattern) {
  accept("tail");
  EXPECT_EQ(status_with_mine("tail", "--seed 1"), 0);
  EXPECT_EQ(status_with_mine("tail,flood"), 1);
}

TEST_F(Accept, IsNamedByAFailingRunKeepsWhatTheFileHoldsAndAddsNothingTwice) {
  type_entry("padded", R"("gaps:src")");
  EXPECT_THAT(fuzz("padded,tail", "--known-faults known-faults.json").output,
              HasSubstr("tensorcheck accept tensorcheck-out/result.json\n"));
  EXPECT_THAT(run("tensorcheck accept tensorcheck-out --reason 'see the tracker'").output,
              HasSubstr("added matmul-wrong-"));
  const std::string once = read_text(directory / "known-faults.json");
  EXPECT_THAT(run("mv tensorcheck-out moved && tensorcheck accept moved/result.json").output,
              HasSubstr("already there"));
  EXPECT_EQ(read_text(directory / "known-faults.json"), once);
  const std::vector<KnownFault> faults = read_known_faults(directory / "known-faults.json");
  EXPECT_EQ(faults.at(0).id, "typed");
  EXPECT_EQ(faults.at(0).trigger, std::nullopt);
  EXPECT_EQ(faults.at(1).reason, "see the tracker");
  EXPECT_EQ(status_with_mine("padded,tail"), 0);
}

TEST_F(Accept, CoversMergedShards) {
  for (const int shard : {0, 1}) fuzz("tail,padded", fmt::format("--shard {0}/2 --out {0}", shard));
  EXPECT_EQ(run("tensorcheck report 0 1 --out all; tensorcheck accept all").status, 0);
  EXPECT_EQ(status_with_mine("tail,padded"), 0);
}

TEST_F(Accept, LeavesAFileThatItCannotReadAndNamesWhatItCannotAccept) {
  fuzz("tail");
  write("known-faults.json", "{\"format\": 1, \"faults\": [");
  EXPECT_EQ(run("tensorcheck accept tensorcheck-out").status, 2);
  EXPECT_EQ(read_text(directory / "known-faults.json"), "{\"format\": 1, \"faults\": [");

  const std::string command = "tensorcheck accept tensorcheck-out --known-faults new.json ";
  EXPECT_THAT(run(command + "--id ../up").output, HasSubstr("--id: it names a file"));
  EXPECT_THAT(run(command + "--finding conv").output, HasSubstr("no finding to accept has"));
  const Ran ran = run("rm tensorcheck-out/matmul-*.json; " + command);
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.output, HasSubstr("is missing"));
  EXPECT_FALSE(exists(directory / "new.json"));
}

}  // namespace
}  // namespace tensorcheck
