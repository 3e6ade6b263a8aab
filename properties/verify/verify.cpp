#include "properties/verify/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "ir/unread.h"
#include "properties/engine/ordered_run.h"
#include "properties/verify/compare.h"
#include "properties/verify/fault_evidence.h"
#include "properties/verify/inputs.h"
#include "properties/verify/npy.h"
#include "properties/verify/optimizer.h"
#include "properties/verify/oversized.h"
#include "properties/verify/respelling.h"
#include "properties/verify/run_program.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

using Case = VerifiedFunction;

Case unreadable(const Source& piece, const std::string& error) {
  // Lit files hold programs that are wrong on purpose, and ones in dialects that we cannot parse.
  const bool expected = piece.text.find("expected-error") != std::string::npos;
  return {.outcome = {.status = Status::unsupported,
                      .reason = error,
                      .malformed = !expected && !is_foreign_syntax(error, false)},
          .place = fmt::format("{}:{}", piece.file, piece.first_line)};
}

Case unreadable(const Source& piece, const Function& function) {
  Case unread = unreadable(piece, *function.unread());
  unread.outcome.function = function.name();
  unread.place = function.place();
  return unread;
}

Case unsupported(const Function& function, std::string reason) {
  return {{.function = function.name(), .status = Status::unsupported, .reason = std::move(reason)},
          function.place()};
}

/// Merging two operators or dropping one counts too.
bool differs(const Function& before, const Function* after) {
  return after == nullptr || before.operators().size() != after->operators().size() ||
         is_changed(before, *after);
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
      before.emplace(piece, Unread::any);
      if (given != nullptr) after.emplace(*given, Unread::any);
    } catch (const InputError& error) {
      return {unreadable(before ? *given : piece, error.what())};
    }
    const std::vector<TensorType> weights = draw(*before);
    const std::vector<Function> functions = functions_of(*before);
    if (functions.empty() && options_->function.empty() && before->has_loose_operations()) {
      return {
          {.outcome = {.status = Status::unsupported, .reason = "its operators lie in no function"},
           .place = fmt::format("{}:{}", piece.file, piece.first_line)}};
    }
    if (std::ranges::none_of(functions, [&](const Function& f) { return is_chosen(f); })) return {};
    const Refusals refusals = options_->function.empty()
                                  ? refuse_oversized(functions, compare_.seed)
                                  : Refusals(functions.size());
    if (!after) return optimize_and_compare(piece, *before, functions, refusals);
    if (draw(*after) != weights) {
      throw InputError(
          "--draw-weights needs the same placeholder constants, in the same order, in "
          "both programs; with --optimizer they are drawn before it runs");
    }
    std::vector<Case> cases = compare(functions, *after, piece, *given, refusals);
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

  const Optimizer* optimizer() const { return optimizer_ ? &*optimizer_ : nullptr; }
  FunctionEvidence::Compare comparison() const {
    return [this](const Function& before, const Function* after) {
      return compare_functions(before, after, compare_);
    };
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
                            const Source& piece, const Source& written,
                            const Refusals& refusals = {std::nullopt}) const {
    const std::vector<Function> rewritten = functions_of(after);
    const std::vector<const Function*> others = counterparts(functions, rewritten);
    const auto has_changed = [&](std::size_t i) {
      if (differs(functions[i], others[i])) return true;
      const bool calls = std::ranges::count(functions[i].operators(), "func.call") > 0;
      return calls && !std::ranges::equal(functions, others, std::not_fn(differs));
    };
    std::vector<Case> cases;
    for (std::size_t i = 0; i < functions.size() && !interrupted(); ++i) {
      if (!is_chosen(functions[i])) continue;
      if (refusals[i]) {
        cases.push_back({*refusals[i], functions[i].place()});
      } else if (functions[i].unread()) {
        cases.push_back(unreadable(piece, functions[i]));
      } else if (others[i] != nullptr && others[i]->unread()) {
        // What an optimizer writes may be in any dialect.
        Case& unread = cases.emplace_back(unreadable(written, *others[i]));
        unread.outcome.malformed = unread.outcome.malformed && !optimizer_;
        unread.place = functions[i].place();
        unread.changed = true;
      } else if (others[i] == nullptr && after.has_foreign_function(functions[i].name())) {
        cases.push_back(unsupported(functions[i], "it has become a function of another dialect"));
      } else {
        if (others[i] != nullptr) return_unused_values(functions[i], *others[i]);
        cases.push_back(case_of(functions[i], compare_functions(functions[i], others[i], compare_),
                                piece.text, written.text));
        cases.back().changed = has_changed(i);
      }
    }
    return cases;
  }

  static Source output_of(const OptimizerRun& run) { return {run.text, "after.mlir"}; }

  /// Runs the optimizer, and parses what it wrote into `after` unless it fails or writes bytecode.
  OptimizerRun optimize(const Source& source, std::optional<Module>& after) const {
    OptimizerRun run = optimizer_->run(source);
    if (run.failure || is_bytecode(run.text)) return run;
    try {
      after.emplace(output_of(run), Unread::foreign);
    } catch (const InputError& error) {
      run.failure = Verdict::invalid;
      run.detail = std::string("it wrote what does not parse\n") + error.what();
    }
    return run;
  }

  std::vector<Case> optimize_and_compare(const Source& piece, const Module& before,
                                         const std::vector<Function>& functions,
                                         const Refusals& refusals) const {
    std::optional<Module> after;
    const Source sent = options_->draw_weights ? Source{before.print(), piece.file} : piece;
    // An optimizer that inlines calls would not end on an oversized function.
    const bool oversized = std::ranges::any_of(refusals, [](const auto& one) { return !!one; });
    const OptimizerRun whole = oversized ? OptimizerRun() : optimize(sent, after);
    if (after) return compare(functions, *after, piece, output_of(whole), refusals);
    if (functions.size() == 1 && !functions[0].unread())
      return {failed_run(functions[0], sent, whole)};

    // One function must not take the others down with it.
    std::vector<Case> cases;
    // A function that we cannot read cannot be sent alone, and may be the one.
    bool reproduced = oversized || std::ranges::any_of(functions, [](const Function& f) {
                        return f.unread().has_value();
                      });
    for (std::size_t i = 0; i < functions.size() && !interrupted(); ++i) {
      if (!is_chosen(functions[i])) continue;
      if (refusals[i]) {
        cases.push_back({*refusals[i], functions[i].place()});
        continue;
      }
      if (functions[i].unread()) {
        cases.push_back(unreadable(piece, functions[i]));
        continue;
      }
      Module alone(piece, Unread::any);
      draw(alone);
      keep_only(alone, functions_of(alone)[i]);
      const Source single{alone.print(), piece.file};
      after.reset();
      const OptimizerRun run = optimize(single, after);
      reproduced = reproduced || !after;
      cases.push_back(after ? compare({functions[i]}, *after, piece, output_of(run)).at(0)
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
    if (!run.failure)
      return unsupported(function, "the optimizer wrote MLIR bytecode, and only text is read");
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
      if (const auto reason = optimizer_->reason_to_decline(sent, run.detail))
        return unsupported(function, *reason);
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

std::string replay_command(const VerifyOptions& options, const std::filesystem::path& directory,
                           const Finding& finding) {
  const auto file = [&](const char* name) { return shell_quote(as_operand(directory / name)); };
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
  const std::filesystem::path directory =
      options.campaign.destination.directory /
      (file_stem(finding.function) + "-" + short_hash(failed.place + failed.before + failed.after));
  write_file(directory / "before.mlir", failed.before);
  if (!failed.after.empty()) write_file(directory / "after.mlir", failed.after);
  for (std::size_t i = 0; i < failed.outcome.inputs.size(); ++i) {
    write_file(directory / fmt::format("arg{}.npy", i), encode_npy(failed.outcome.inputs[i]));
  }
  finding.case_file = (directory / "before.mlir").string();
  finding.replay = replay_command(options, directory, finding);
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

void record(const VerifyOptions& options, const Verifier& verifier, FunctionEvidence& evidence,
            const Case& one, Result& result) {
  const FunctionOutcome& outcome = one.outcome;
  const std::string who = outcome.function.empty() ? one.place : "@" + outcome.function;
  const bool has_place = outcome.reason.starts_with(one.place.substr(0, one.place.find(':') + 1));
  const std::string text =
      fmt::format("{}{}: {}", who, has_place ? "" : " (" + one.place + ")", outcome.reason);
  if (options.observe) options.observe(one);
  result.counts.add(outcome.status);
  if (outcome.malformed) result.input_errors.push_back(outcome.reason);
  if (outcome.status == Status::failed) {
    Finding& finding = result.findings.emplace_back(saved_finding(options, one));
    evidence.attribute_given({finding.function, one.before, one.after}, finding,
                             verifier.comparison());
  } else if (outcome.status != Status::passed) {
    ++result.not_judged[text];
  } else if (!outcome.reason.empty()) {
    result.notes.push_back(text);
  }
}

/// A function that is as it was passes whatever the optimizer's faults, so the user is told.
void note_unchanged(const std::string& file, bool by_optimizer, Int unchanged, Int compared,
                    Result& result) {
  if (unchanged == 0) return;
  const char* const what =
      by_optimizer ? "the optimizer changed nothing" : "the rewritten program changed nothing";
  result.notes.push_back(unchanged == compared
                             ? fmt::format("{} in {}", what, file)
                             : fmt::format("{} of the {} functions of {} are left as they were",
                                           unchanged, compared, file));
}

/// Whether it has only blanks and comments.
bool is_empty(const Source& source) {
  return std::ranges::all_of(split(source.text, '\n'), [](const std::string& line) {
    const std::size_t first = line.find_first_not_of(" \t");
    return first == std::string::npos || line.compare(first, 2, "//") == 0;
  });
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
    const Source after = read_source(options.after);
    for (const Source* source : {&before, &after}) {
      if (is_empty(*source)) throw InputError(source->file + ": it is empty");
    }
    given = pieces_of(after);
    if (given.size() != pieces.size()) {
      throw InputError(fmt::format("{} has {} piece(s), but {} has {}", before.file, pieces.size(),
                                   given[0].file, given.size()));
    }
  }
  Result result{.command = "verify",
                .subject = given.empty() ? options.optimizer : given[0].file,
                .seed = options.campaign.seed,
                .strict = options.campaign.strict};
  FunctionEvidence evidence(options.campaign.known_faults, result.subject, verifier.optimizer());
  const Schedule schedule{.cases = std::ssize(pieces), .jobs = options.campaign.schedule.jobs};
  Int compared = 0;
  Int unchanged = 0;
  run_in_order(schedule, result, [&](Int index, Int) -> Commit {
    return
        [&, cases = verifier.judge(pieces[index], given.empty() ? nullptr : &given[index])](Int) {
          for (const Case& one : cases) record(options, verifier, evidence, one, result);
          compared += std::ranges::count_if(cases, [](const Case& one) {
            return one.changed || one.outcome.status == Status::failed;
          });
          unchanged += std::ranges::count(cases, std::optional(false), &Case::changed);
        };
  });
  if (result.counts.total() == 0 && !options.function.empty()) {
    throw InputError(before.file + ": it has no function @" + options.function);
  }
  if (result.counts.total() == 0 && !interrupted())
    result.notes.push_back(before.file + ": it has no function");
  note_unchanged(before.file, given.empty(), unchanged, compared, result);
  return result;
}

}  // namespace tensorcheck
