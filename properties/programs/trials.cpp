#include "properties/programs/trials.h"

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "ir/dataflow.h"
#include "properties/programs/backend_check.h"
#include "properties/programs/dialect.h"
#include "properties/programs/printer.h"
#include "properties/verify/inputs.h"
#include "properties/verify/proof_limits.h"
#include "properties/verify/respelling.h"
#include "support/interrupts.h"

namespace tensorcheck::programs {
namespace {

/// Both sides of an unchanged program are the same, so its inputs only show that it is defined.
constexpr Int inputs_when_unchanged = 1;
/// A call with fewer steps tells more about the start-up than about the time for each.
constexpr Int steps_to_time = 64;

/// Sets `changed` and `changed_ops`, for a trial that has its `ops`.
void note_changes(Trial& trial, const Function& source, const Function* other,
                  DataflowHasher& hasher) {
  if (other == nullptr) {
    trial.changed = true;
    trial.changed_ops.insert(trial.ops.begin(), trial.ops.end());
    return;
  }
  std::unordered_set<std::uint64_t> kept;
  std::vector<std::string_view> lost;
  const std::uint64_t after =
      hasher.hash(*other, [&](std::string_view, std::uint64_t hash) { kept.insert(hash); });
  trial.changed = after != hasher.hash(source, [&](std::string_view op, std::uint64_t hash) {
    if (!kept.contains(hash)) lost.push_back(op);
  }) && !is_respelled(source, *other);
  if (!trial.changed) return;
  for (const std::string_view op : lost) {
    if (std::ranges::count(trial.ops, op) > 0) trial.changed_ops.emplace(op);
  }
}

/// The line of `file` that the first message about it points at, or 0.
Int blamed_line(const std::string& detail, std::string_view file) {
  const std::size_t at = detail.find(file);
  Int line = 0;
  if (at != std::string::npos)
    std::from_chars(&detail[at + file.size()], detail.data() + detail.size(), line);
  return line;
}

/// The position of the last function that starts on or before `line`, or -1.
Int function_at(std::string_view text, Int line) {
  Int position = -1;
  for (std::size_t start = 0; line > 0 && start < text.size(); --line) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    if (text.substr(start, end - start).find("func.func") != std::string_view::npos) ++position;
    start = end + 1;
  }
  return position;
}

}  // namespace

OptimizerRun run_and_parse(const Optimizer& optimizer, const Source& source,
                           std::optional<Module>& after) {
  OptimizerRun run = optimizer.run(source);
  after = parse_output(run);
  // A later command of a pipeline may hide the status of one that failed.
  if (after && functions_of(*after).empty()) {
    run.failure = Verdict::invalid;
    run.detail = "it wrote no function";
  }
  return run;
}

/// One call of `TrialRunner::run`.
class TrialRunner::Batch {
 public:
  Batch(const TrialRunner& runner, std::span<const ProgramCase> cases, const Effort& effort,
        const Report& report)
      : runner_(&runner), cases_(cases), effort_(effort), report_(&report) {}

  std::vector<JointFailure> run() {
    for (Int begin = 0, end = 0; begin < std::ssize(cases_); begin = end) {
      Int room = runner_->capacity();
      for (; end < std::ssize(cases_) && room > 0; ++end) room -= steps_in(end, end + 1);
      settle(begin, end);
    }
    return std::move(joint_failures_);
  }

 private:
  struct Call {
    Source source{.file = "before.mlir"};
    OptimizerRun run;
    std::optional<Module> after;
    std::vector<Function> rewritten;
    List sent;         ///< The position of the program of each function.
    List first_lines;  ///< Of each of them.
  };

  static std::string function_name(Int position) {
    return position == 0 ? "f" : "f" + std::to_string(position);
  }

  Int steps_in(Int begin, Int end) const {
    Int steps = 0;
    for (Int i = begin; i < end; ++i) steps += std::ssize(cases_[i].program.steps);
    return steps;
  }

  void call_optimizer(Call& call, Int steps) const {
    const auto start = Clock::now();
    call.run = run_and_parse(runner_->optimizer(runner_->time_limit(steps, effort_)), call.source,
                             call.after);
    if (call.run.failure) return;
    const Seconds spent = Clock::now() - start;
    if (steps >= steps_to_time)
      runner_->seconds_per_step_ = spent.count() / static_cast<double>(steps);
    call.rewritten = functions_of(*call.after);
  }

  Call call_for(Int begin, Int end) const {
    Call call;
    for (Int i = begin, line = 1; i < end; ++i) {
      if (refused_.contains(i)) continue;
      const std::string text =
          program_text(cases_[i].program, function_name(std::ssize(call.sent)));
      call.source.text += text;
      call.sent.push_back(i);
      call.first_lines.push_back(line);
      line += std::ranges::count(text, '\n');
    }
    return call;
  }

  /// A lowering refuses many programs of a batch. One call names them all, so they need none of
  /// their own.
  bool note_refused(const Call& call) {
    const std::size_t known = refused_.size();
    for (const Complaint& complaint : call.run.complaints) {
      const Int after =
          std::ranges::upper_bound(call.first_lines, complaint.line) - call.first_lines.begin();
      if (after == 0) continue;
      if (call.sent.size() == 1 && !complaint.declines) break;
      refused_.emplace(call.sent[after - 1], complaint);
    }
    return refused_.size() > known;
  }

  /// Reports those from `begin` on, up to the next program that has not been refused, or to `end`.
  void report_refused(Int begin, Int end) {
    for (Int i = begin; i < end && going_on_ && refused_.contains(i); ++i) {
      const Complaint& complaint = refused_[i];
      const Source source{program_text(cases_[i].program), "before.mlir"};
      if (!complaint.declines) {
        judge({.source = source,
               .run = {.failure = Verdict::invalid, .detail = complaint.text},
               .sent = {i}},
              i + 1);
        continue;
      }
      const Module module(source);
      going_on_ =
          (*report_)(i, {.outcome = {.status = Status::unsupported, .reason = complaint.text},
                         .ops = functions_of(module)[0].operators()});
    }
  }

  /// Reports the programs from `begin` to `end`. Returns whether the optimizer failed on them.
  bool settle(Int begin, Int end) {
    if (begin == end || !going_on_ || interrupted()) return false;
    Call call = call_for(begin, end);
    if (!call.sent.empty()) call_optimizer(call, steps_in(begin, end));
    if (note_refused(call)) {
      settle(begin, end);
      return true;
    }
    if (!call.run.failure || call.sent.size() == 1) {
      report_refused(begin, end);
      if (!call.sent.empty()) judge(call, end);
      return call.run.failure.has_value();
    }
    // A message that names a line saves halving.
    const Int function =
        std::max(function_at(call.source.text, blamed_line(call.run.detail, "<stdin>:")),
                 function_at(call.run.text, blamed_line(call.run.detail, "after.mlir:")));
    const bool pointed = function >= 0 && function < std::ssize(call.sent);
    const Int middle = call.sent[pointed ? function : std::ssize(call.sent) / 2];
    const Int rest = pointed ? middle + 1 : middle;
    bool explained = settle(begin, middle);
    explained = settle(middle, rest) || explained;
    explained = settle(rest, end) || explained;
    if (!explained && going_on_ && call.run.failure != Verdict::hang) {
      call_optimizer(call, steps_in(begin, end));
      if (call.run.failure)
        joint_failures_.push_back({*call.run.failure, call.run.detail, call.source.text});
    }
    return true;
  }

  void judge(const Call& call, Int end) {
    const Module before(call.source);
    const std::vector<Function> sources = functions_of(before);
    const std::vector<const Function*> others = counterparts(sources, call.rewritten);
    DataflowHasher hasher;
    for (Int i = 0; i < std::ssize(sources) && going_on_; ++i) {
      const Function& source = sources[i];
      CompareOptions options = runner_->compare_options(cases_[call.sent[i]], effort_);
      Trial trial{.ops = source.operators(), .stopped = call.run.failure.has_value()};
      note_changes(trial, source, others[i], hasher);
      if (trial.stopped) {
        blame(trial, source, call.run, options);
      } else {
        trial.outcome = compare(source, others[i], trial.changed, options);
        if (trial.failed() && trial.verdict() == Verdict::wrong)
          trial.wrong_function = others[i]->whole_text_as(function_name(0));
        if (runner_->backend_check_ && trial.outcome.status == Status::passed) {
          trial.outcome = runner_->backend_check_->failure_on(source, *others[i], options.seed)
                              .value_or(trial.outcome);
        }
      }
      if (i == 0) trial.fired = call.run.fired;
      if (sources.size() == 1) trial.output = call.run.text;
      going_on_ = (*report_)(call.sent[i], std::move(trial));
      report_refused(call.sent[i] + 1, end);
    }
  }

  static FunctionOutcome compare(const Function& source, const Function* other, bool changed,
                                 const CompareOptions& options) {
    if (!changed) {
      CompareOptions brief = options;
      brief.cases = inputs_when_unchanged;
      FunctionOutcome outcome = compare_functions(source, other, brief);
      if (outcome.status != Status::undetermined) return outcome;
    }
    return compare_functions(source, other, options);
  }

  /// The optimizer is to blame only for a program that is valid.
  static void blame(Trial& trial, const Function& source, const OptimizerRun& run,
                    const CompareOptions& options) {
    trial.outcome = compare(source, &source, false, options);
    if (trial.outcome.status == Status::unsupported) return;
    trial.defined = trial.outcome.status == Status::passed;
    trial.outcome = failure(source, *run.failure, run.detail);
    mark_extensions(trial.outcome, draw_instances(source, source.signature(), options.seed, 1)[0]);
  }

  const TrialRunner* runner_;
  std::span<const ProgramCase> cases_;
  Effort effort_;
  const Report* report_;
  bool going_on_ = true;
  std::map<Int, Complaint> refused_;  ///< By position.
  std::vector<JointFailure> joint_failures_;
};

TrialRunner::TrialRunner(std::string command, const CampaignOptions& options, const Probe& probe,
                         const std::string& backend)
    : command_(std::move(command)), options_(&options), probe_(probe), backend_(backend) {
  if (backend != "reference") backend_check_ = std::make_shared<BackendCheck>(backend);
}

TrialRunner TrialRunner::with_command(std::string command) const {
  return {std::move(command), *options_, probe_};
}

Optimizer TrialRunner::optimizer(Seconds limit) const {
  Optimizer optimizer(command_, limit, options_->assume_finite);
  if (OptimizeOptions* const builtin = optimizer.builtin())
    builtin->default_release = probe_.release;
  return optimizer;
}

CompareOptions TrialRunner::compare_options(const ProgramCase& test, const Effort& effort) const {
  const Pattern* const pattern = test.program.pattern;
  return {test.seed,
          effort.inputs,
          options_->values,
          options_->assume_finite || (pattern != nullptr && pattern->assumes_finite),
          effort.thorough,
          narrowing_of(command_, options_->narrows_to),
          options_->proof_limit.value_or(drawn_proof_limit)};
}

Seconds TrialRunner::time_limit(Int steps, const Effort& effort) const {
  constexpr double slack = 8;
  constexpr Seconds least{0.4};
  const Seconds usual = probe_.startup + Seconds(seconds_per_step_) * steps;
  return effort.thorough ? options_->timeout : std::min(options_->timeout, least + slack * usual);
}

Int TrialRunner::capacity() const {
  const double fitting = options_->timeout.count() / 4 / seconds_per_step_;
  return static_cast<Int>(std::clamp<double>(fitting, steps_to_time, 1e7));
}

std::vector<JointFailure> TrialRunner::run(std::span<const ProgramCase> cases, const Effort& effort,
                                           const Report& report) const {
  return Batch(*this, cases, effort, report).run();
}

Trial TrialRunner::run_alone(const ProgramCase& one, const Effort& effort) const {
  Trial result{.outcome = {.status = Status::undetermined, .reason = "the run was interrupted"}};
  run({&one, 1}, effort, [&](Int, Trial trial) {
    result = std::move(trial);
    return true;
  });
  return result;
}

}  // namespace tensorcheck::programs
