// The options of `fuzz` and `check`.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "cli/campaign_options.h"
#include "properties/kernels/campaign.h"

namespace tensorcheck {
namespace {

constexpr Int default_cases = 5000;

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

  Pins pins() const {
    Pins pins;
    if (!threads.empty()) pins.threads = integer_flag("--threads", threads, 1, max_threads);
    if (!isa.empty()) pins.isa = CLI::detail::to_lower(isa);
    if (!implementation.empty()) pins.implementation = implementation;
    return pins;
  }
};

}  // namespace

Action declare_fuzz(CLI::App& command) {
  const auto flags = std::make_shared<KernelFlags>();
  flags->declare(command);
  return [flags] {
    CampaignOptions options = flags->campaign.options();
    if (!options.schedule.cases && !options.schedule.time) options.schedule.cases = default_cases;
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
    const CampaignOptions options = flags->campaign.options();
    return publish(
        check_kernels(flags->files, find_backend(flags->backend), options, flags->pins()),
        options.destination);
  };
}

}  // namespace tensorcheck
