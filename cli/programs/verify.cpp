#include "properties/verify/verify.h"
#include "properties/programs/command.h"

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/campaign_options.h"

namespace tensorcheck {
namespace {

struct VerifyFlags {
  VerifyOptions options;
  CampaignFlags campaign;
  std::string cases;
};

ExitStatus run(const VerifyFlags& flags) {
  VerifyOptions options = flags.options;
  if (options.after.empty() == options.optimizer.empty()) {
    throw InputError("verify takes BEFORE and AFTER, or one file and --optimizer");
  }
  options.campaign = flags.campaign.options();
  if (!flags.cases.empty()) options.cases = integer_flag("--cases", flags.cases, 1, 1 << 30);
  // Unlike a number of cases, it cannot grow when the run is resumed.
  options.campaign.checkpoints->conditions["--cases"] = flags.cases;
  std::vector<std::string> files{options.before};
  if (!options.after.empty()) files.push_back(options.after);
  return conduct(options.campaign, files, [&] {
    CampaignOptions& campaign = options.campaign;
    if (!options.optimizer.empty() && campaign.schedule.shard.count > 1) {
      const Optimizer optimizer(options.optimizer, campaign.timeout);
      campaign.destination.settings["the optimizer's version"] =
          programs::identity_of(optimizer, campaign.timeout).version;
    }
    return verify(options);
  });
}

}  // namespace

Action declare_verify(CLI::App& command) {
  const auto flags = std::make_shared<VerifyFlags>();
  VerifyOptions& options = flags->options;
  command.add_option("before", options.before, "The program, or - for standard input")->required();
  command.add_option("after", options.after, "Its rewritten form");
  flags->campaign.declare(command);
  command.add_option("--optimizer", options.optimizer,
                     "A shell command that rewrites standard input to standard output, or builtin");
  command.add_option("--function", options.function, "Only this function");
  command.add_option("--cases", flags->cases,
                     "Inputs for each function (default 96, and fewer for large ones)");
  command.add_flag("--split-input-file", options.split, "Split the files at lines of // -----");
  command.add_flag("--draw-weights", options.draw_weights, "Replace a model's placeholder weights");
  return [flags] { return run(*flags); };
}

}  // namespace tensorcheck
