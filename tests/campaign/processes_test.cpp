// Runs beside each other, and what a killed run leaves behind.

#include <csignal>
#include <fstream>
#include <thread>

#include "tests/campaign/campaigns.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;

bool is_running(pid_t process) {
  std::string status;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), status);
  return !status.empty() && status.find(") Z ") == std::string::npos;
}

class Processes : public Campaigns {
 protected:
  /// `command` hangs in two processes, which it names in "pids", and is then killed.
  void expect_no_orphans(const std::string& command) const {
    EXPECT_EQ(run(command).status, 128 + SIGKILL);
    std::ifstream pids(directory / "pids");
    Int named = 0;
    for (pid_t process = 0; pids >> process; ++named) {
      for (int patience = 6000; patience > 0 && is_running(process); --patience)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      if (!is_running(process)) continue;
      ADD_FAILURE() << "process " << process << " has outlived its campaign";
      kill(process, SIGKILL);
    }
    EXPECT_EQ(named, 2);
  }
};

TEST_F(Processes, AWorkerAndItsChildEndWithTheCampaign) {
  expect_no_orphans(disruption("orphans", "1") + kernels);
}

TEST_F(Processes, AnOptimizerAndItsChildEndWithTheCampaign) {
  if (!HAS_MLIR) GTEST_SKIP() << "built without MLIR";
  write("optimizer.sh", "sleep 1000 & echo $$ $! >pids; kill -KILL $CAMPAIGN; wait");
  expect_no_orphans(programs);
}

TEST_F(Processes, ASecondRunKeepsOutOfTheDirectoryOfTheFirst) {
  const std::string second = "tensorcheck fuzz --backend eigen --cases 3 --out out";
  const Ran ran = run(disruption("wait", "1") + kernels + "--out out & " +
                      "while [ ! -e waiting ] && kill -0 $!; do sleep 0.01; done; " + second +
                      "; " + second + " --resume; touch go; wait");
  EXPECT_THAT(ran.output, HasSubstr("so this one writes to out/run-2"));
  EXPECT_THAT(ran.output, HasSubstr("--resume: another run is using out"));
  EXPECT_EQ(result_in("out").counts.total(), 120);
  EXPECT_EQ(result_in("out/run-2").counts.total(), 3);
}

TEST_F(Processes, ABriefCleanCheckLeavesNoDirectory) {
  EXPECT_EQ(run("echo --eltwise 3 4 | tensorcheck check - --backend eigen").status, 0);
  EXPECT_FALSE(exists(directory / "tensorcheck-out"));
}

}  // namespace
}  // namespace tensorcheck
