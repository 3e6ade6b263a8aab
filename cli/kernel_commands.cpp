// The options of `fuzz` and `check`.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "cli/campaign_options.h"
#include "properties/kernels/campaign.h"
#include "properties/programs/campaign.h"
#include "properties/programs/program.h"
#include "properties/rewrites/campaign.h"

namespace tensorcheck {
namespace {

constexpr Int default_cases = 5000;
constexpr Seconds default_kernel_timeout{5};

struct KernelFlags {
  CampaignFlags campaign;
  std::string backend = "onednn";
  std::string threads;
  std::string isa;
  std::string implementation;
  std::vector<std::string> files;

  void declare(CLI::App& command) {
    campaign.declare(command);
    campaign.declare_drawing(command);
    command.add_option("--backend", backend, "reference, eigen, onednn (default) or onednn:PREFIX");
    command.add_option("--threads", threads, "Threads of each kernel");
    command.add_option("--isa", isa, "Instruction set cap, such as avx2");
    command.add_option("--impl", implementation,
                       "first, all, or a part of an implementation's name");
  }

  CampaignOptions options() const {
    CampaignOptions options = campaign.options();
    if (!campaign.has_timeout()) options.timeout = default_kernel_timeout;
    return options;
  }

  Pins pins() const {
    Pins pins;
    if (!threads.empty()) pins.threads = integer_flag("--threads", threads, 1, max_threads);
    if (!isa.empty()) pins.isa = CLI::detail::to_lower(isa);
    if (!implementation.empty()) pins.implementation = implementation;
    return pins;
  }
};

struct OptimizerFlags {
  std::optional<std::string> command;
  std::string syntax;
  std::string dialect = "tosa";
  const CLI::Option* backend_flag = nullptr;

  void declare(CLI::App& fuzz) {
    CLI::Option* const option = fuzz.add_option_function<std::string>(
        "--optimizer", [this](const std::string& text) { command = text; },
        "Draw programs for a shell command that rewrites standard input, or for builtin");
    for (const char* kernel_flag : {"--threads", "--isa", "--impl"}) option->excludes(kernel_flag);
    backend_flag = fuzz.get_option("--backend");
    fuzz.add_option("--dialect", dialect,
                    "Of the drawn programs: tosa (default), tf, tfl, stablehlo or pd")
        ->needs(option);
    fuzz.add_option("--syntax", syntax,
                    "The LLVM release, 19 to 22, whose TOSA the optimizer reads")
        ->needs(option);
  }

  Result fuzz(const CampaignOptions& options, const std::string& backend) const {
    if (dialect != "tosa") {
      if (!syntax.empty()) throw InputError("--syntax applies to TOSA programs only");
      return rewrites::fuzz_rewrites(*command, dialect, backend, options);
    }
    if (backend_flag->count() > 0) throw InputError("--optimizer excludes --backend for TOSA");
    std::optional<int> release;
    if (!syntax.empty())
      release =
          integer_flag("--syntax", syntax, programs::oldest_release, programs::newest_release);
    return programs::fuzz_optimizer(*command, release, options);
  }
};

}  // namespace

Action declare_fuzz(CLI::App& command) {
  const auto flags = std::make_shared<KernelFlags>();
  flags->declare(command);
  const auto optimizer = std::make_shared<OptimizerFlags>();
  optimizer->declare(command);
  return [flags, optimizer] {
    CampaignOptions options = optimizer->command ? flags->campaign.options() : flags->options();
    if (!options.schedule.cases && !options.schedule.time) options.schedule.cases = default_cases;
    if (optimizer->command)
      return publish(optimizer->fuzz(options, flags->backend), options.destination);
    return publish(fuzz_kernels(find_backend(flags->backend), options, flags->pins()),
                   options.destination);
  };
}

Action declare_check(CLI::App& command) {
  const auto flags = std::make_shared<KernelFlags>();
  command
      .add_option("files", flags->files,
                  "Saved cases, or benchdnn lines and batch files; - is standard input")
      ->required();
  flags->declare(command);
  return [flags] {
    const CampaignOptions options = flags->options();
    return publish(
        check_kernels(flags->files, find_backend(flags->backend), options, flags->pins()),
        options.destination);
  };
}

}  // namespace tensorcheck
