// A copy with three faults, which can also disrupt its campaign at chosen calls. It counts them in
// the file "calls", over all workers and runs.

#include <fcntl.h>
#include <tensorcheck/plugin.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

namespace {

std::string setting(const char* variable) {
  const char* const value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

bool is_chosen_call() {
  const int calls = open("calls", O_WRONLY | O_CREAT | O_APPEND, 0666);
  const off_t number = write(calls, ".", 1) == 1 ? lseek(calls, 0, SEEK_CUR) : 0;
  close(calls);
  return (" " + setting("AT_CALLS") + " ").find(" " + std::to_string(number) + " ") !=
         std::string::npos;
}

void disrupt(const std::string& how) {
  const pid_t campaign = getppid();
  if (how == "KILL") kill(campaign, SIGKILL);
  if (how == "INT") kill(campaign, SIGINT);
  if (how == "TERM") {
    // As a batch system does it: to every process, and not the campaign first.
    if (fork() == 0) _exit(kill(getppid(), SIGTERM));
    usleep(20'000);
    kill(-campaign, SIGTERM);
    kill(campaign, SIGTERM);
  }
  if (how == "TERM-subject") std::raise(SIGTERM);
  if (how == "STOP-subject") std::raise(SIGSTOP);
  if (how == "STOP") {
    kill(campaign, SIGSTOP);
    usleep(1'500'000);
    kill(campaign, SIGCONT);
  }
  if (how == "slow") usleep(300'000);
  if (how == "wait") {
    std::ofstream("waiting") << "\n";
    while (access("go", F_OK) != 0) usleep(10'000);
  }
  if (how == "orphans") {
    if (const pid_t child = fork(); child != 0) {
      std::ofstream("pids") << getpid() << " " << child << "\n";
      kill(campaign, SIGKILL);
    }
    while (true) pause();
  }
}

const char* copy(const TensorcheckCall* call) {
  if (is_chosen_call()) disrupt(setting("DISRUPTION"));
  const auto length = call->inputs[0].shape[0];
  std::memcpy(call->outputs[0].data, call->inputs[0].data, length * sizeof(float));
  if (length % 8 == 7) *static_cast<float*>(call->outputs[0].data) = 12345.678F;
  if (length % 16 == 9) std::raise(SIGSEGV);
  return length % 32 == 12 ? "no luck" : nullptr;
}

}  // namespace

const TensorcheckPlugin* tensorcheck_plugin() {
  if (setting("DISRUPTION") == "TERM-loading" && is_chosen_call()) {
    kill(-getppid(), SIGTERM);
    std::signal(SIGTERM, SIG_DFL);
    std::raise(SIGTERM);
  }
  static const std::string version = "1" + setting("PATCH");
  static const TensorcheckKernel kernel{.op = "reorder", .name = "copy", .ranks = "1", .run = copy};
  static const TensorcheckPlugin plugin{TENSORCHECK_PLUGIN_HEADER, .name = "disrupting",
                                        .version = version.c_str(), .kernels = &kernel,
                                        .kernel_count = 1};
  return &plugin;
}
