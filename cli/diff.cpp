// The options of `diff`.

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/kernel_flags.h"
#include "cli/optimizer_flags.h"
#include "optimized/registry.h"
#include "properties/diff/kernels.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// Given cases are often whole layers, and each of them is wanted.
constexpr Seconds speed_time_for_given_cases{60};

struct DiffFlags {
  KernelFlags kernel;
  diff::Pair<std::string> backends;
  diff::Pair<std::string> optimizers;
  std::vector<std::string> near;
  std::string minimum_effect;
  std::string speed_time;
};

double parse_effect(const std::string& text) { return parse_share(text, 1e4); }

diff::SpeedOptions speed_options(const DiffFlags& flags) {
  diff::SpeedOptions speed;
  if (!flags.kernel.files.empty()) speed.time = speed_time_for_given_cases;
  if (!flags.minimum_effect.empty())
    speed.minimum_effect = parse_flag("--min-effect", flags.minimum_effect, parse_effect);
  if (flags.speed_time == "0" || flags.speed_time == "0s") {
    speed.time = Seconds(0);
  } else if (!flags.speed_time.empty()) {
    speed.time = parse_flag("--speed-time", flags.speed_time, parse_duration);
  }
  return speed;
}

ExitStatus run(const DiffFlags& flags) {
  const bool programs = !flags.optimizers.base.empty() && !flags.optimizers.head.empty();
  if (!programs && (flags.backends.base.empty() || flags.backends.head.empty()))
    throw InputError("diff takes --base and --head, or --base-optimizer and --head-optimizer");
  const std::vector<std::string>& files = flags.kernel.files;
  CampaignOptions options = programs ? flags.kernel.campaign.options() : flags.kernel.options();
  if (files.empty() && !options.schedule.cases && !options.schedule.time)
    options.schedule.cases = default_drawn_cases;
  options.near = flags.near;
  return conduct(options, files.empty() ? flags.near : files, [&] {
    if (programs)
      return diff_programs(flags.optimizers.base, flags.optimizers.head, files, options);
    const diff::Pair<Launch> launches{parse_flag("--base", flags.backends.base, find_backend),
                                      parse_flag("--head", flags.backends.head, find_backend)};
    return diff::diff_kernels(launches, files, options, flags.kernel.pins(), speed_options(flags));
  });
}

}  // namespace

Action declare_diff(CLI::App& command) {
  const auto flags = std::make_shared<DiffFlags>();
  command.add_option("files", flags->kernel.files,
                     "Cases as for check, or programs as for verify; without any they are drawn");
  flags->kernel.declare(command);
  command.add_option("--base", flags->backends.base, "The backend before the change");
  command.add_option("--head", flags->backends.head, "The backend after it");
  command
      .add_option("--near", flags->near, "Draw cases around the problems in this file; repeatable")
      ->allow_extra_args(false)
      ->take_all()
      ->excludes("files");
  command.add_option("--min-effect", flags->minimum_effect,
                     "The least change in speed that is shown (default 10%)");
  command.add_option("--speed-time", flags->speed_time,
                     "Limit for all timing; 0 for none (default 15s, or 60s for given cases)");
  for (CLI::Option* const option :
       {command.add_option("--base-optimizer", flags->optimizers.base,
                           "The optimizer before the change: a shell command, or builtin"),
        command.add_option("--head-optimizer", flags->optimizers.head, "The optimizer after it")}) {
    for (const char* kernel_flag : {"--base", "--head", "--threads", "--isa", "--impl", "--near",
                                    "--min-effect", "--speed-time"})
      option->excludes(kernel_flag);
  }
  return [flags] { return run(*flags); };
}

}  // namespace tensorcheck
