#include "benchmarks/timed_command.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "support/text.h"

namespace tensorcheck {
namespace {

/// Of a process and all below it.
Int resident_bytes(pid_t pid) {
  Int mapped = 0;
  Int pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid)) >> mapped >> pages;
  Int bytes = pages * sysconf(_SC_PAGESIZE);
  std::error_code ended;
  for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", pid), ended), end;
       task != end; task.increment(ended)) {
    std::ifstream children(task->path() / "children");
    for (pid_t child = 0; children >> child;) bytes += resident_bytes(child);
  }
  return bytes;
}

}  // namespace

Measurement measure(std::vector<std::string> command, bool with_memory) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const auto start = Clock::now();
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words[0], &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw InputError("cannot start " + command[0]);

  Int peak_bytes = 0;
  int status = 0;
  while (waitpid(pid, &status, with_memory ? WNOHANG : 0) == 0) {
    peak_bytes = std::max(peak_bytes, resident_bytes(pid));
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  const Measurement measurement{Clock::now() - start, peak_bytes};
  if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
    throw InputError("this failed: " + join(command, " "));
  return measurement;
}

}  // namespace tensorcheck
