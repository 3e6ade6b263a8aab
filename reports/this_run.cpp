#include "reports/this_run.h"

#include <sys/utsname.h>

#include <algorithm>
#include <fstream>

#include "support/text.h"

namespace tensorcheck {
namespace {

/// Arm's kernel names no model, only the numbers of the maker and the part.
std::string cpu_model() {
  std::ifstream info("/proc/cpuinfo");
  std::vector<std::string> parts;
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    if (line.starts_with("model name")) return line.substr(colon + 2);
    if (line.starts_with("CPU implementer") || line.starts_with("CPU part"))
      parts.push_back(line.substr(0, line.find_first_of("\t:")) + line.substr(colon + 1));
  }
  return join(parts, ", ");
}

}  // namespace

bool was_interrupted(const Result& result) {
  return std::ranges::count(result.notes, interrupted_note) > 0;
}

void record_setting(Result& result, const std::string& name, const std::string& value) {
  result.runs.resize(1);
  result.runs[0].settings[name] = value;
}

Invocation this_run(const Result& result, const Destination& destination) {
  Invocation run = result.as_run();
  run.settings.insert(destination.settings.begin(), destination.settings.end());
  for (const Invocation& begun : result.runs)
    run.settings.insert(begun.settings.begin(), begun.settings.end());
  run.settings[release_setting] = TENSORCHECK_VERSION;
  run.shard = destination.shard;
  run.cpu = cpu_model();
  if (utsname system{}; uname(&system) == 0) run.host = system.nodename;
  return run;
}

}  // namespace tensorcheck
