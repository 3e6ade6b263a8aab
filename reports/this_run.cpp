#include "reports/this_run.h"

#include <sys/utsname.h>

#include <algorithm>

#include "support/cpu_info.h"

namespace tensorcheck {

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
