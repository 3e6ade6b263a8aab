#pragma once

#include <string>

#include "support/json.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {

/// Runs one of this directory's plugins, whose fault the variable FAULT chooses.
class PluginRuns : public InScratch {
 protected:
  explicit PluginRuns(const std::string& name)
      : library(shell_quote(PLUGIN_DIRECTORY "/lib" + name + ".so")) {}

  Ran tensorcheck(const std::string& fault, const std::string& command) {
    const Ran ran = run("FAULT=" + shell_quote(fault) + " tensorcheck " + command +
                        " --jobs 1 --json result.json");
    if (ran.status != 2) result = Json::parse(read_text(directory / "result.json"));
    return ran;
  }
  Ran fuzz(const std::string& fault, const std::string& options = "--cases 60") {
    return tensorcheck(fault, "fuzz --backend " + library + " " + options);
  }
  const Json& finding() const { return result["findings"].at(0); }

  const std::string library;
  Json result;
};

}  // namespace tensorcheck
