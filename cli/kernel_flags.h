#pragma once

#include <string>
#include <vector>

#include "cli/campaign_options.h"
#include "properties/kernels/generator.h"

namespace tensorcheck {

/// How many cases are drawn when neither --cases nor --time is given.
inline constexpr Int default_drawn_cases = 5000;

/// The flags that `fuzz`, `check` and `diff` share, as they were typed.
struct KernelFlags {
  CampaignFlags campaign;
  std::string backend = "onednn";
  std::string threads;
  std::string isa;
  std::string implementation;
  std::vector<std::string> files;

  /// Those of a campaign, and --threads --isa --impl.
  void declare(CLI::App& command);
  void declare_backend(CLI::App& command);

  CampaignOptions options() const;
  Pins pins() const;
};

}  // namespace tensorcheck
