#include "benchmarks/timed_command.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <thread>

#include "support/text.h"

namespace tensorcheck {
namespace {

void note_peaks(pid_t pid, std::map<pid_t, Int>& peaks) {
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  for (std::string word; status >> word;) {
    if (Int kibibytes = 0; word == "VmHWM:" && status >> kibibytes) peaks[pid] = kibibytes << 10;
  }
  std::error_code ended;
  for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", pid), ended), end;
       task != end; task.increment(ended)) {
    std::ifstream children(task->path() / "children");
    for (pid_t child = 0; children >> child;) note_peaks(child, peaks);
  }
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

  std::map<pid_t, Int> peaks;
  int status = 0;
  while (waitpid(pid, &status, with_memory ? WNOHANG : 0) == 0) {
    note_peaks(pid, peaks);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  Measurement measurement{Clock::now() - start};
  if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
    throw InputError("this failed: " + join(command, " "));
  for (const auto& [process, bytes] : peaks) measurement.peak_bytes += bytes;
  return measurement;
}

}  // namespace tensorcheck
