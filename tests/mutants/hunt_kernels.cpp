#include "tests/mutants/hunt_kernels.h"

#include "properties/kernels/checker.h"
#include "properties/kernels/generator.h"
#include "support/files.h"

namespace tensorcheck::mutants {

Launch launch_of(const Variant& variant) {
  return {variant.label(), program_directory() / "mutant-worker", {variant.label()}};
}

std::optional<Detection> hunt(const Variant& faulty, Filter filter, std::uint64_t seed) {
  CampaignOptions options{.seed = seed};
  if (filter == Filter::own_operators)
    options.ops = {std::string(kernel_faults.at(*faulty.fault).op)};
  return hunt(launch_of(faulty), options, {});
}

std::optional<Detection> hunt(const Launch& launch, const CampaignOptions& options,
                              const Pins& pins) {
  const auto start = Clock::now();
  Checker checker(launch, options.timeout);
  const KernelGenerator generator(checker.info(), options, pins);
  for (Int index = 0; index < default_budget; ++index) {
    const Outcome outcome = checker.check(generator.draw(options.seed, index));
    if (outcome.status == Status::failed)
      return Detection{index + 1, Clock::now() - start, outcome.failures[0].verdict};
  }
  return std::nullopt;
}

}  // namespace tensorcheck::mutants
