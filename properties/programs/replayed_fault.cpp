#include "properties/programs/replayed_fault.h"

#include "properties/engine/symptoms.h"
#include "properties/verify/fault_evidence.h"
#include "properties/verify/inputs.h"
#include "properties/verify/replay_command.h"
#include "support/text.h"

namespace tensorcheck::programs {
namespace {

/// The first pass that `fault` is filed under, or "".
std::string pass_among(const std::vector<Stage>& stages, const KnownFault& fault) {
  for (const Stage& stage : stages) {
    if (matches(fault.implementation, stage.pass)) return stage.pass;
  }
  return "";
}

}  // namespace

std::optional<ReplayedFault> replay_fault(const KnownFault& fault, const TrialRunner& runner) {
  const Source saved = read_source(fault.case_file);
  const Module before(saved);
  const std::vector<Function> functions = functions_of(before);
  if (functions.empty()) throw InputError(fault.case_file + ": it has no function");
  // Waiting for a hang would cost every campaign its time limit.
  std::optional<Module> after;
  const OptimizerRun run =
      fault.verdict == name(Verdict::hang)
          ? OptimizerRun{.failure = Verdict::hang}
          : run_and_parse(runner.optimizer(runner.options().timeout), saved, after);
  FunctionOutcome outcome = run.failure ? failure(functions[0], *run.failure, run.detail)
                                        : compare_modules(before, *after, {})[0];
  const bool fails =
      outcome.status == Status::failed && matches(fault.verdict, name(outcome.finding.verdict));
  // The same rewrite is as wrong as it was, whether or not these inputs show it.
  const bool shown = fault.outcome.empty()
                         ? fails && all_hold(fault.symptoms, symptoms_of(outcome.finding))
                         : fault.outcome == function_digest(run.text, functions[0].name());
  if (!shown && !fault.flaky) return std::nullopt;
  if (!fails)
    outcome =
        failure(functions[0], find_named<Verdict>(fault.verdict).value_or(Verdict::wrong), "");
  if (run.failure)
    mark_extensions(outcome, draw_instances(functions[0], functions[0].signature(), 0, 1)[0]);
  const std::vector<Stage> stages = stages_of(runner.command());
  Finding& finding = outcome.finding;
  finding.function.clear();
  finding.implementation = stages.size() == 1 ? stages[0].pass : pass_among(stages, fault);
  finding.excuse.known_fault = fault.id;
  finding.shown.case_file = fault.case_file;
  finding.shown.description = functions[0].text() + "\n" + finding.shown.description;
  finding.shown.replay =
      verify_command(fault.case_file, " --optimizer " + shell_quote(runner.command()));
  return ReplayedFault{std::move(finding), run.failure.has_value()};
}

}  // namespace tensorcheck::programs
