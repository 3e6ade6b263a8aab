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

  const ProgramGenerator generator(drawn_dialect("tosa"), options, probed.release);
  const CaseSource<CompositeCase> source = composite_programs(generator, options.seed);

  Int cases = 0;
  std::optional<Detection> detection;
  const auto report = [&](Int, const Trial& trial) {
    ++cases;
    if (trial.failed()) detection = {cases, Clock::now() - start, trial.verdict()};
    return !detection;
  };
  const Int most_cases = options.schedule.cases.value();
  for (Int next = 0; next < most_cases && !detection;) {
    std::vector<ProgramCase> batch;
    for (const Int end = std::min(end_of_doubling_batch(next, 8, 256), most_cases); next < end;
         ++next)
      batch.push_back(source.at(next).whole);
    runner.run(batch, campaign_effort, report);
  }
  return detection;
}

}  // namespace tensorcheck::mutants
