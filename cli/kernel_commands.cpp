// The options of `fuzz` and `check`.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "cli/kernel_flags.h"
#include "cli/optimizer_flags.h"
#include "optimized/registry.h"
#include "properties/kernels/campaign.h"

namespace tensorcheck {
namespace {

void declare_optimizer(CLI::App& fuzz, OptimizerFlags& flags) {
  CLI::Option* const option = fuzz.add_option_function<std::string>(
      "--optimizer", [&flags](const std::string& text) { flags.command = text; },
      "Draw programs for a shell command that rewrites standard input, or for builtin");
  for (const char* kernel_flag : {"--threads", "--isa", "--impl"}) option->excludes(kernel_flag);
  fuzz.add_option("--dialect", flags.dialect,
                  "Of the drawn programs: tosa (default), arith, linalg, tf, tfl, stablehlo or pd")
      ->needs(option);
  fuzz.add_option("--syntax", flags.syntax,
                  "The LLVM release, 19 to 22, whose syntax the optimizer reads")
      ->needs(option);
}

}  // namespace

Action declare_fuzz(CLI::App& command) {
  const auto flags = std::make_shared<KernelFlags>();
  flags->declare(command);
  flags->declare_backend(command);
  const auto optimizer = std::make_shared<OptimizerFlags>();
  declare_optimizer(command, *optimizer);
  command
      .add_option("--near", flags->files, "Draw cases around the problems in this file; repeatable")
      ->allow_extra_args(false)
      ->take_all()
      ->excludes("--optimizer");
  return [flags, optimizer, backend_flag = command.get_option("--backend")] {
    CampaignOptions options = optimizer->command ? flags->campaign.options() : flags->options();
    if (!options.schedule.cases && !options.schedule.time)
      options.schedule.cases = default_drawn_cases;
    options.near = flags->files;
    const auto backend = backend_flag->count() > 0 ? std::optional(flags->backend) : std::nullopt;
    return conduct(options, flags->files, [&] {
      return optimizer->command
                 ? fuzz_programs(*optimizer, backend, options)
                 : fuzz_kernels(find_backend(flags->backend), options, flags->pins());
    });
  };
}

Action declare_check(CLI::App& command) {
  const auto flags = std::make_shared<KernelFlags>();
  command
      .add_option("files", flags->files,
                  "Saved cases, benchdnn lines and batch files, or ONEDNN_VERBOSE logs; - is "
                  "standard input")
      ->required();
  flags->declare(command);
  flags->declare_backend(command);
  return [flags] {
    const CampaignOptions options = flags->options();
    return conduct(options, flags->files, [&] {
      return check_kernels(flags->files, find_backend(flags->backend), options, flags->pins());
    });
  };
}

}  // namespace tensorcheck
