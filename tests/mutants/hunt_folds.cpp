#include "tests/mutants/hunt_folds.h"

#include "properties/programs/batches.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck::mutants {

std::string folder_command(std::string_view fold) {
  return shell_quote((program_directory() / "mutant-folder").string()) + " " + std::string(fold);
}

std::optional<Detection> hunt(const Fold& fold, Filter filter, std::uint64_t seed) {
  using namespace programs;
  const auto start = Clock::now();
  CampaignOptions options{.seed = seed, .schedule = {.cases = default_budget}};
  if (filter == Filter::own_operators) options.ops = split(fold.operators, ' ');
  const Probe probed{.release = 22, .startup = options.timeout};
  const TrialRunner runner(folder_command(fold.name), options, probed);

  Int cases = 0;
  Result unused;
  const auto report = [&](Int, const Trial& trial) {
    ++cases;
    // The loop over the batches ends only by an exception.
    if (trial.failed()) throw Detection{cases, Clock::now() - start, trial.verdict()};
    return true;
  };
  try {
    run_in_batches(ProgramGenerator(options, probed.release), options, unused, nullptr,
                   [&](std::vector<CompositeCase> batch) {
                     std::vector<ProgramCase> wholes;
                     wholes.reserve(batch.size());
                     for (CompositeCase& one : batch) wholes.push_back(std::move(one.whole));
                     runner.run(wholes, campaign_effort, report);
                     return Commits{.of_cases = std::vector<Commit>(batch.size(), [](Int) {})};
                   });
  } catch (const Detection& detection) {
    return detection;
  }
  return std::nullopt;
}

}  // namespace tensorcheck::mutants
