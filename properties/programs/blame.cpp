#include "properties/programs/blame.h"

#include "properties/programs/batches.h"
#include "properties/programs/printer.h"
#include "support/text.h"

namespace tensorcheck::programs {

std::string first_breaking_pass(const TrialRunner& runner, const ProgramCase& test,
                                const Effort& effort) {
  const std::vector<Stage> stages = stages_of(runner.command());
  for (const Stage& stage : stages) {
    if (&stage == &stages.back() ||
        runner.with_command(stage.command).run_alone(test, effort).failed())
      return stage.pass;
  }
  return "";
}

std::optional<std::string> reason_to_refuse(const TrialRunner& runner, const ProgramCase& test,
                                            const Trial& trial) {
  if (!trial.stopped || trial.verdict() != Verdict::invalid) return std::nullopt;
  const auto cause = [](const std::string& detail) {
    const std::size_t at = detail.find("error: ");
    return split(at == std::string::npos ? detail : detail.substr(at + 7), '\n')[0];
  };
  const Optimizer optimizer = runner.optimizer(runner.options().timeout);
  const Source source{program_text(test.program)};
  if (const std::optional<Optimizer> reader = optimizer.without_passes()) {
    if (const OptimizerRun read = reader->run(source); read.failure == Verdict::invalid)
      return "the optimizer cannot read it: " + cause(read.detail);
    if (runner.command().find("tosa-validate") != std::string::npos &&
        first_breaking_pass(runner, test, campaign_effort) == "tosa-validate")
      return "tosa-validate refuses it: " + cause(trial.outcome.finding.detail);
  }
  return optimizer.reason_to_decline(source, trial.outcome.finding.detail);
}

}  // namespace tensorcheck::programs
