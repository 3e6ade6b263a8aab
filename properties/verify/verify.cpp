#include "properties/verify/verify.h"

#include <fmt/format.h>

#include <algorithm>

#include "properties/campaign/known_faults.h"
#include "properties/campaign/ordered_run.h"
#include "properties/verify/compare.h"
#include "properties/verify/inputs.h"
#include "properties/verify/npy.h"
#include "properties/verify/optimizer.h"
#include "properties/verify/run_program.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// What became of one function, or of a piece of a file that could not be read.
struct Case {
  FunctionOutcome outcome;
  std::string place;
  std::string function_text;
  /// For a finding: the programs to save.
  std::string before;
  std::string after;
};

Case unreadable(const Source& piece, const std::string& error) {
  // Lit files hold programs that are wrong on purpose, and ones in dialects that we cannot parse.
  const bool expected = piece.text.find("expected-error") != std::string::npos;
  const bool foreign =
      error.find("custom op '") != std::string::npos &&
      is_upstream_operator(split(error.substr(error.find("custom op '")), '\'')[1]);
  return {.outcome = {.status = Status::unsupported,
                      .reason = error,
                      .malformed = !expected && !foreign},
          .place = fmt::format("{}:{}", piece.file, piece.first_line)};
}

/// Judges the functions of one piece of a file. Any thread may call it.
class Verifier {
 public:
  explicit Verifier(const VerifyOptions& options)
      : options_(&options),
        compare_{options.campaign.seed, options.cases, options.campaign.values,
                 options.campaign.assume_finite} {
    compare_.narrows_to = narrowing_of(options.optimizer, options.campaign.narrows_to);
    if (options.after.empty()) {
      optimizer_.emplace(options.optimizer, options.campaign.timeout,
                         options.campaign.assume_finite);
    }
  }

  std::vector<Case> judge(const Source& piece, const Source* given) const {
    std::optional<Module> before;
    std::optional<Module> after;
    try {
      before.emplace(piece);
      if (given != nullptr) after.emplace(*given);
    } catch (const InputError& error) {
      return {unreadable(before ? *given : piece, error.what())};
    }
    const std::vector<TensorType> weights = draw(*before);
    const std::vector<Function> functions = functions_of(*before);
    if (std::ranges::none_of(functions, [&](const Function& f) { return is_chosen(f); })) return {};
    if (!after) return optimize_and_compare(piece, *before, functions);
    if (draw(*after) != weights) {
      throw InputError(
          "--draw-weights needs the same placeholder constants, in the same order, in "
          "both programs; with --optimizer they are drawn before it runs");
    }
    std::vector<Case> cases = compare(functions, *after, piece.text, given->text);
    for (Case& one : cases) {
      // A given program that is not valid is bad input, and no optimizer's fault.
      const Finding& finding = one.outcome.finding;
      if (finding.verdict != Verdict::invalid || !finding.detail.starts_with(given->file + ":"))
        continue;
      one.outcome = {.function = finding.function,
                     .status = Status::unsupported,
                     .reason = finding.detail,
                     .malformed = true};
    }
    return cases;
  }

 private:
  bool is_chosen(const Function& function) const {
    return options_->function.empty() || function.name() == options_->function;
  }

  std::vector<TensorType> draw(Module& module) const {
    return options_->draw_weights ? draw_weights(module, compare_.seed) : std::vector<TensorType>();
  }

  static Case case_of(const Function& function, FunctionOutcome outcome, const std::string& before,
                      const std::string& after) {
    if (outcome.status != Status::failed) return {std::move(outcome), function.place()};
    return {std::move(outcome), function.place(), function.text(), before, after};
  }

  std::vector<Case> compare(const std::vector<Function>& functions, const Module& after,
                            const std::string& before_text, const std::string& after_text) const {
    const std::vector<Function> rewritten = functions_of(after);
    const std::vector<const Function*> others = counterparts(functions, rewritten);
    std::vector<Case> cases;
    for (std::size_t i = 0; i < functions.size() && !interrupted(); ++i) {
      if (!is_chosen(functions[i])) continue;
      cases.push_back(case_of(functions[i], compare_functions(functions[i], others[i], compare_),
                              before_text, after_text));
    }
    return cases;
  }

  /// Runs the optimizer, and parses what it wrote into `after` unless it fails.
  OptimizerRun optimize(const Source& source, std::optional<Module>& after) const {
    OptimizerRun run = optimizer_->run(source);
    if (run.failure) return run;
    try {
      after.emplace(Source{run.text, "after.mlir"});
    } catch (const InputError& error) {
      run.failure = Verdict::invalid;
      run.detail = std::string("it wrote what does not parse\n") + error.what();
    }
    return run;
  }

  std::vector<Case> optimize_and_compare(const Source& piece, const Module& before,
                                         const std::vector<Function>& functions) const {
    std::optional<Module> after;
    const Source sent = options_->draw_weights ? Source{before.print(), piece.file} : piece;
    const OptimizerRun whole = optimize(sent, after);
    if (after) return compare(functions, *after, piece.text, whole.text);
    if (functions.size() == 1) return {failed_run(functions[0], sent, whole)};

    // One function must not take the others down with it.
    std::vector<Case> cases;
    bool reproduced = false;
    for (std::size_t i = 0; i < functions.size() && !interrupted(); ++i) {
      if (!is_chosen(functions[i])) continue;
      Module alone(sent);
      keep_only(alone, functions_of(alone)[i]);
      const Source single{alone.print(), piece.file};
      after.reset();
      const OptimizerRun run = optimize(single, after);
      reproduced = reproduced || !after;
      cases.push_back(after ? compare({functions[i]}, *after, piece.text, run.text).at(0)
                            : failed_run(functions[i], single, run));
    }
    if (!reproduced && options_->function.empty() && !cases.empty()) {
      Case together = failed_run(functions[0], sent, whole);
      together.outcome.finding.detail += "\nit fails only on all the functions together";
      cases.push_back(std::move(together));
    }
    return cases;
  }

  /// The optimizer is to blame only for a program that is valid, and that it can read.
  Case failed_run(const Function& function, const Source& sent, const OptimizerRun& run) const {
    FunctionOutcome own =
        compare_functions(function, &function, {.seed = compare_.seed, .cases = 1});
    // One input on which a loop is too long says nothing against the program.
    own.malformed = own.malformed && own.status == Status::unsupported;
    if (own.malformed) {
      own.malformed = sent.text.find("expected-error") == std::string::npos;
      return {std::move(own), function.place()};
    }
    if (run.failure == Verdict::invalid && run.text.empty()) {
      if (own.status == Status::unsupported) return {std::move(own), function.place()};
      if (const std::optional<Optimizer> reader = optimizer_->without_passes()) {
        if (const OptimizerRun empty = optimizer_->run({"module {}\n"}); empty.failure) {
          throw InputError("the optimizer fails on an empty module: " + empty.detail);
        }
        if (const OptimizerRun read = reader->run(sent); read.failure) {
          const std::vector<std::string> lines = split(read.detail, '\n');
          own.status = Status::unsupported;
          own.reason = "the optimizer cannot read it: " + lines[lines.size() > 1 ? 1 : 0];
          return {std::move(own), function.place()};
        }
      }
    }
    FunctionOutcome outcome = failure(function, *run.failure, run.detail);
    if (own.status != Status::unsupported) {
      mark_extensions(outcome, draw_instances(function, function.signature(), compare_.seed, 1)[0]);
    }
    return case_of(function, std::move(outcome), sent.text, run.text);
  }

  const VerifyOptions* options_;
  CompareOptions compare_;
  std::optional<Optimizer> optimizer_;
};

std::string replay_command(const VerifyOptions& options, const std::filesystem::path& folder,
                           const Finding& finding) {
  const auto file = [&](const char* name) { return shell_quote(as_operand(folder / name)); };
  std::string command = shell_quote(invoked_program()) + " verify " + file("before.mlir") + " ";
  command +=
      options.after.empty() ? "--optimizer " + shell_quote(options.optimizer) : file("after.mlir");
  command +=
      fmt::format(" --function={} --seed {}", shell_quote(finding.function), options.campaign.seed);
  if (options.cases) command += fmt::format(" --cases {}", *options.cases);
  for (const ValueFamily family : options.campaign.values) command += " --values " + name(family);
  if (options.campaign.assume_finite) command += " --assume-finite";
  command += narrowing_flag(options.campaign.narrows_to);
  if (options.draw_weights && finding.verdict == Verdict::wrong) command += " --draw-weights";
  if (finding.verdict == Verdict::hang)
    command += fmt::format(" --timeout {:g}s", options.campaign.timeout.count());
  return command;
}

Finding saved_finding(const VerifyOptions& options, const Case& failed) {
  constexpr std::ptrdiff_t most_lines_shown = 20;
  Finding finding = failed.outcome.finding;
  const std::filesystem::path folder =
      options.campaign.destination.folder /
      (file_stem(finding.function) + "-" + short_hash(failed.place + failed.before + failed.after));
  write_file(folder / "before.mlir", failed.before);
  if (!failed.after.empty()) write_file(folder / "after.mlir", failed.after);
  for (std::size_t i = 0; i < failed.outcome.inputs.size(); ++i) {
    write_file(folder / fmt::format("arg{}.npy", i), encode_npy(failed.outcome.inputs[i]));
  }
  finding.case_file = (folder / "before.mlir").string();
  finding.replay = replay_command(options, folder, finding);
  const bool brief = std::ranges::count(failed.function_text, '\n') <= most_lines_shown;
  finding.description =
      failed.place + "\n" + (brief ? failed.function_text + "\n" : "") + finding.description;
  if (!brief) {
    std::ranges::sort(finding.ops);
    finding.ops.erase(std::ranges::unique(finding.ops).begin(), finding.ops.end());
  }
  if (std::ranges::count(finding.features, "non-finite") > 0) {
    if (!finding.detail.empty()) finding.detail += '\n';
    finding.detail += "one side is NaN or infinite, which --assume-finite leaves out";
  }
  return finding;
}

void record(const VerifyOptions& options, const KnownFaults& known, const Case& one,
            Result& result) {
  const FunctionOutcome& outcome = one.outcome;
  const std::string who = outcome.function.empty() ? one.place : "@" + outcome.function;
  const bool has_place = outcome.reason.starts_with(one.place.substr(0, one.place.find(':') + 1));
  const std::string text =
      fmt::format("{}{}: {}", who, has_place ? "" : " (" + one.place + ")", outcome.reason);
  if (options.observe) options.observe(one.place, outcome);
  result.counts.add(outcome.status);
  if (outcome.malformed) result.input_errors.push_back(outcome.reason);
  if (outcome.status == Status::failed) {
    Finding& finding = result.findings.emplace_back(saved_finding(options, one));
    finding.known_fault = known.id_covering(finding);
  } else if (outcome.status != Status::passed) {
    ++result.not_judged[text];
  } else if (!outcome.reason.empty()) {
    result.notes.push_back(text);
  }
}

}  // namespace

Result verify(const VerifyOptions& options) {
  const Verifier verifier(options);
  const Source before = read_source(options.before);
  // A lit file's RUN line, or the optimizer's flags, may say that the file is split.
  const bool split = options.split || (before.text + options.optimizer).find("-split-input-file") !=
                                          std::string::npos;
  const auto pieces_of = [&](const Source& source) {
    return split ? split_source(source) : std::vector{source};
  };
  const std::vector<Source> pieces = pieces_of(before);
  std::vector<Source> given;
  if (!options.after.empty()) {
    given = pieces_of(read_source(options.after));
    if (given.size() != pieces.size()) {
      throw InputError(fmt::format("{} has {} piece(s), but {} has {}", before.file, pieces.size(),
                                   given[0].file, given.size()));
    }
  }
  Result result{.command = "verify",
                .subject = given.empty() ? options.optimizer : given[0].file,
                .seed = options.campaign.seed,
                .strict = options.campaign.strict};
  const KnownFaults known(options.campaign.known_faults, result.subject, "");
  const Schedule schedule{.cases = std::ssize(pieces), .jobs = options.campaign.schedule.jobs};
  run_in_order(schedule, result, [&](Int index, Int) -> Commit {
    return
        [&, cases = verifier.judge(pieces[index], given.empty() ? nullptr : &given[index])](Int) {
          for (const Case& one : cases) record(options, known, one, result);
        };
  });
  if (result.counts.total() == 0 && !options.function.empty()) {
    throw InputError(before.file + ": it has no function @" + options.function);
  }
  return result;
}

}  // namespace tensorcheck
