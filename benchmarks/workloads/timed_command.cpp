#include "benchmarks/workloads/timed_command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "support/process.h"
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

Measurement measure(const std::vector<std::string>& command, bool with_memory) {
  const auto start = Clock::now();
  const Process process(command, {{STDOUT_FILENO, null_device}});
  Int peak_bytes = 0;
  while (with_memory && !process.ending()) {
    peak_bytes = std::max(peak_bytes, resident_bytes(process.id()));
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  const Process::Ending ending = process.wait();
  const Measurement measurement{Clock::now() - start, peak_bytes};
  if (ending.signal != 0 || ending.status > 1)
    throw InputError("this failed: " + join(command, " "));
  return measurement;
}

}  // namespace tensorcheck
