#include "properties/verify/shell.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace tensorcheck {
namespace {

constexpr std::chrono::duration<double> patient{60};
constexpr std::size_t plenty = 1 << 24;

/// A pipe that every process started from here inherits, so that its end shows when all have ended.
class Witness {
 public:
  Witness() {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
    read_ = ends[0];
    write_ = fcntl(ends[1], F_DUPFD, 100);
    close(ends[1]);
  }
  ~Witness() { close(read_); }

  std::string path() const { return "/dev/fd/" + std::to_string(write_); }
  /// Waits for the next byte, or for the last writer to go. The sleepers outlast this wait.
  ssize_t next() const {
    pollfd wait{read_, POLLIN, 0};
    char byte = 0;
    return poll(&wait, 1, 30'000) == 1 ? read(read_, &byte, 1) : -1;
  }
  bool all_end() const {
    close(write_);
    return next() == 0;
  }

 private:
  int read_;
  int write_;
};

TEST(Shell, PassesMoreThanAPipeHoldsBothWays) {
  const std::string text(1 << 20, 'x');
  const ShellRun run = run_shell("cat; echo done >&2; exit 3", text, patient, plenty);
  EXPECT_EQ(run.output, text);
  EXPECT_EQ(run.errors, "done\n");
  EXPECT_EQ(run.status, 3);
}

TEST(Shell, StopsEndlessOutput) { EXPECT_TRUE(run_shell("yes", "", patient, 1000).overflowed); }

TEST(Shell, LeavesNoProcessBehind) {
  const Witness witness;
  EXPECT_EQ(run_shell("sleep 100 & echo left", "", patient, plenty).output, "left\n");
  EXPECT_TRUE(run_shell("sleep 100 | sleep 100", "", patient / 600, plenty).timed_out);
  EXPECT_TRUE(witness.all_end());
}

TEST(Shell, LeavesNoProcessBehindWhenKilled) {
  const Witness witness;
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0)
    _exit(run_shell("echo >" + witness.path() + "; sleep 100", "", patient, plenty).status);
  EXPECT_EQ(witness.next(), 1);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  EXPECT_TRUE(witness.all_end());
}

}  // namespace
}  // namespace tensorcheck
