#include "properties/verify/module_rewrite.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "properties/verify/inputs.h"
#include "properties/verify/respelling.h"
#include "properties/verify/run_program.h"
#include "support/interrupts.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// A copy of a larger module for each of its failures would take quadratic time and space.
constexpr std::size_t most_functions_copied = 16;

VerifiedFunction declined(const Function& function, std::string reason) {
  return {{function.name(), Status::unsupported, std::move(reason)}, function.place()};
}

/// Merging two operators or dropping one counts too.
bool is_rewritten(const Function& before, const Function* after) {
  return after == nullptr || before.operators().size() != after->operators().size() ||
         is_changed(before, *after);
}

bool makes_calls(const Function& function) {
  return std::ranges::count(function.operators(), "func.call") > 0;
}

std::optional<Module> parse_unless_bytecode(OptimizerRun& run) {
  return is_bytecode(run.text) ? std::nullopt : parse_output(run);
}

}  // namespace

ModuleRewrite::ModuleRewrite(const GivenModule& given, const Optimizer* optimizer, WholeRun& whole,
                             const VerifyOptions& options, const CompareOptions& compare)
    : given_(given),
      optimizer_(optimizer),
      whole_(whole),
      options_(options),
      compare_(compare),
      before_(given.before, Unread::any) {
  const std::vector<TensorType> weights = draw(before_);
  functions_ = functions_of(before_);
  if (optimizer == nullptr) {
    written_ = *given.after;
    if (draw(after_.emplace(written_, Unread::any)) != weights) {
      throw InputError(
          "--draw-weights needs the same placeholder constants, in the same order, in "
          "both programs; with --optimizer they are drawn before it runs");
    }
  } else if (given.is_oversized) {
    // An optimizer that inlines calls would not end on the whole.
    whole.explained = true;
    return;
  } else {
    if (const std::scoped_lock lock(whole.mutex); !whole.run) {
      whole.sent = options.draw_weights ? Source{before_.print(), given.before.file} : given.before;
      whole.run = optimizer->run(whole.sent);
    }
    run_ = *whole.run;
    after_ = parse_unless_bytecode(run_);
    if (!after_) return;
    written_ = {std::move(run_.text), "after.mlir"};
  }
  rewritten_ = functions_of(*after_);
  others_ = counterparts(functions_, rewritten_);
  may_change_callees_ = std::ranges::any_of(functions_, makes_calls) &&
                        !std::ranges::equal(functions_, others_, std::not_fn(is_rewritten));
}

std::vector<TensorType> ModuleRewrite::draw(Module& module) const {
  return options_.draw_weights ? draw_weights(module, compare_.seed) : std::vector<TensorType>();
}

Module ModuleRewrite::drawn_source() const {
  Module module(given_.before, Unread::any);
  draw(module);
  return module;
}

VerifiedFunction ModuleRewrite::verify(std::size_t position) {
  const Function& function = functions_[position];
  if (after_) {
    VerifiedFunction verified = compare(function, others_[position], *after_, written_);
    if (verified.failed()) {
      keep_source(position, verified);
      keep_rewritten(others_[position], verified);
    }
    return verified;
  }
  if (functions_.size() == 1 || interrupted()) return failed_run(function, whole_.sent, run_);

  Source sent;
  std::optional<Module> after;
  const OptimizerRun run = run_alone(position, sent, after);
  if (!after) return failed_run(function, sent, run);
  const std::vector<Function> rewritten = functions_of(*after);
  VerifiedFunction verified =
      compare(function, counterparts({function}, rewritten)[0], *after, {run.text, "after.mlir"});
  if (verified.failed()) {
    keep_source(position, verified);
    verified.after = run.text;
  }
  return verified;
}

std::optional<VerifiedFunction> ModuleRewrite::joint_failure() {
  // A function that we cannot read cannot be sent alone, and may be the one.
  const auto is_unread = [](const Function& function) { return function.unread().has_value(); };
  if (after_ || functions_.size() == 1 || std::ranges::any_of(functions_, is_unread))
    return std::nullopt;
  // Another shard or an earlier run may have had the function that explains it.
  for (std::size_t i = 0; i < functions_.size() && !whole_.explained && !interrupted(); ++i) {
    Source sent;
    std::optional<Module> after;
    run_alone(i, sent, after);
  }
  if (whole_.explained) return std::nullopt;
  VerifiedFunction together = failed_run(functions_[0], whole_.sent, run_);
  together.outcome.finding.detail += "\nit fails only on all the functions together";
  together.needs_whole_module = true;
  return together;
}

OptimizerRun ModuleRewrite::run_alone(std::size_t position, Source& sent,
                                      std::optional<Module>& after) {
  if (!drawn_alone_) drawn_alone_.emplace(drawn_source());
  sent = {drawn_alone_->text_with_only(position), given_.before.file};
  OptimizerRun run = optimizer_->run(sent);
  after = parse_unless_bytecode(run);
  if (!after) whole_.explained = true;
  return run;
}

VerifiedFunction ModuleRewrite::compare(const Function& function, const Function* other,
                                        const Module& after, const Source& written) const {
  if (other != nullptr && other->unread()) {
    FunctionOutcome outcome = unread_outcome(written, *other->unread(), other->name());
    // What an optimizer writes may be in any dialect.
    outcome.malformed = outcome.malformed && optimizer_ == nullptr;
    return {std::move(outcome), function.place(), true};
  }
  if (other == nullptr && after.has_foreign_function(function.name()))
    return declined(function, "it has become a function of another dialect");
  if (other != nullptr) return_unused_values(function, *other);
  VerifiedFunction verified{
      compare_functions(function, other, compare_), function.place(),
      is_rewritten(function, other) || (may_change_callees_ && makes_calls(function))};
  // A given program that is not valid is bad input, and no optimizer's fault.
  const Finding& finding = verified.outcome.finding;
  if (optimizer_ == nullptr && finding.verdict == Verdict::invalid &&
      finding.detail.starts_with(written.file + ":"))
    verified.outcome = {finding.function, Status::unsupported, finding.detail, true};
  if (verified.failed()) verified.function_text = function.text();
  return verified;
}

void ModuleRewrite::keep_source(std::size_t position, VerifiedFunction& failed) {
  if (functions_.size() <= most_functions_copied) {
    failed.before = given_.before.text;
    return;
  }
  if (!before_alone_) before_alone_.emplace(Module(given_.before, Unread::any));
  failed.before = before_alone_->text_with_only(position);
  failed.cut_from = &given_;
}

void ModuleRewrite::keep_rewritten(const Function* other, VerifiedFunction& failed) {
  if (failed.cut_from == nullptr) {
    failed.after = written_.text;
  } else if (other != nullptr) {
    if (!after_alone_) after_alone_.emplace(Module(written_, Unread::any));
    failed.after = after_alone_->text_with_only(other - rewritten_.data());
  }
}

VerifiedFunction ModuleRewrite::failed_run(const Function& function, const Source& sent,
                                           const OptimizerRun& run) const {
  if (!run.failure)
    return declined(function, "the optimizer wrote MLIR bytecode, and only text is read");
  FunctionOutcome own = compare_functions(function, &function, {.seed = compare_.seed, .cases = 1});
  // One input on which a loop is too long says nothing against the program.
  own.malformed = own.malformed && own.status == Status::unsupported;
  if (own.malformed) {
    own.malformed = sent.text.find("expected-error") == std::string::npos;
    return {std::move(own), function.place()};
  }
  if (run.failure == Verdict::invalid && run.text.empty()) {
    if (own.status == Status::unsupported) return {std::move(own), function.place()};
    if (const std::optional<Optimizer> reader = optimizer_->without_passes()) {
      if (const OptimizerRun empty = optimizer_->run({"module {}\n"}); empty.failure)
        throw InputError("the optimizer fails on an empty module: " + empty.detail);
      if (const OptimizerRun read = reader->run(sent); read.failure) {
        const std::vector<std::string> lines = split(read.detail, '\n');
        return declined(function,
                        "the optimizer cannot read it: " + lines[lines.size() > 1 ? 1 : 0]);
      }
    }
    if (const auto reason = optimizer_->reason_to_decline(sent, run.detail))
      return declined(function, *reason);
  }
  FunctionOutcome outcome = failure(function, *run.failure, run.detail);
  if (own.status != Status::unsupported)
    mark_extensions(outcome, draw_instances(function, function.signature(), compare_.seed, 1)[0]);
  return {std::move(outcome), function.place(), std::nullopt, function.text(), sent.text, run.text};
}

}  // namespace tensorcheck
