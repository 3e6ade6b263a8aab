#include "properties/verify/fault_evidence.h"

#include <algorithm>
#include <utility>

#include "ir/cut.h"
#include "properties/engine/symptoms.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

/// Null if `program` has no such function, or does not parse.
std::optional<Module> module_of(const std::string& program, const std::string& function) {
  try {
    Module module(Source{program});
    const std::vector<Function> functions = functions_of(module);
    const auto found = std::ranges::find(functions, function, &Function::name);
    if (found == functions.end()) return std::nullopt;
    keep_only(module, *found);
    return module;
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

std::optional<Function> function_in(const std::optional<Module>& module, const std::string& name) {
  if (!module) return std::nullopt;
  const std::vector<Function> functions = functions_of(*module);
  return *std::ranges::find(functions, name, &Function::name);
}

Names operators_of(const std::string& program, const std::string& name) {
  const std::optional<Module> module = module_of(program, name);
  Names ops = module ? function_in(module, name)->operators() : Names();
  std::ranges::sort(ops);
  return ops;
}

/// Those that `one` has more often than `other`. Both are sorted.
Names surplus(const Names& one, const Names& other) {
  Names more;
  std::ranges::set_difference(one, other, std::back_inserter(more));
  more.erase(std::ranges::unique(more).begin(), more.end());
  return more;
}

/// What the optimizer wrote before it stopped may be cut off anywhere.
std::string outcome_of(const FailedFunction& failed, const Finding& finding) {
  return finding.verdict == Verdict::wrong ? function_digest(failed.after, failed.name) : "";
}

bool is_saved_case(const KnownFault& fault, const FailedFunction& failed, const Finding& finding) {
  if (function_digest(read_text(fault.case_file), failed.name) !=
      function_digest(failed.before, failed.name))
    return false;
  if (!fault.outcome.empty()) return fault.outcome == outcome_of(failed, finding);
  // The directory of a finding has the rewritten program too.
  const fs::path after = fs::path(fault.case_file).replace_filename("after.mlir");
  return fs::path(fault.case_file).filename() != "before.mlir" || !fs::exists(after) ||
         function_digest(read_text(after), failed.name) ==
             function_digest(failed.after, failed.name);
}

}  // namespace

std::string function_digest(const std::string& program, const std::string& function) {
  const std::optional<Module> module = module_of(program, function);
  return module ? short_hash(module->print()) : "none";
}

FunctionEvidence::FunctionEvidence(const std::vector<fs::path>& sources, std::string subject,
                                   const Optimizer* optimizer)
    : subject_(std::move(subject)), optimizer_(optimizer), known_(sources, subject_, "") {}

FunctionEvidence::Rewrite FunctionEvidence::rewrite(const std::string& program,
                                                    const std::string& function,
                                                    const Compare& compare) const {
  const std::optional<Module> before = module_of(program, function);
  if (!before) return {{.status = Status::unsupported}};
  const Function source = *function_in(before, function);
  const OptimizerRun run = optimizer_->run({before->print()});
  if (run.failure) return {failure(source, *run.failure, run.detail)};
  const std::optional<Module> after = module_of(run.text, function);
  if (!after) return {failure(source, Verdict::invalid, "")};
  const Function rewritten = *function_in(after, function);
  const Names was = operators_of(program, function);
  const Names is = operators_of(run.text, function);
  return {compare(source, &rewritten), run.text, surplus(was, is), surplus(is, was)};
}

const std::optional<FunctionEvidence::Rewrite>& FunctionEvidence::replay(const KnownFault& fault,
                                                                         const Compare& compare) {
  const auto [entry, is_new] = replays_.try_emplace(&fault);
  if (!is_new) return entry->second;
  const Source saved = read_source(fault.case_file);
  const Module module(saved);
  for (const Function& function : functions_of(module)) {
    Rewrite run = rewrite(saved.text, function.name(), compare);
    // The same rewrite is as wrong as it was, whether or not these inputs show it.
    const bool shown = fault.outcome.empty()
                           ? run.outcome.status == Status::failed &&
                                 matches(fault.verdict, name(run.outcome.finding.verdict))
                           : fault.outcome == function_digest(run.after, function.name());
    if (shown) return entry->second = std::move(run);
  }
  return entry->second;
}

std::string FunctionEvidence::fault_behind(const FailedFunction& failed, const Finding& finding,
                                           const Compare& compare) {
  std::vector<const KnownFault*> faults = known_.suspects(finding);
  for (const KnownFault* const fault : faults) {
    if (is_saved_case(*fault, failed, finding)) return fault->id;
  }
  if (optimizer_ == nullptr) return "";
  // One that names its function by a digest is about no other.
  std::erase_if(faults, [&](const KnownFault* fault) {
    return holds("source=*", fault->features) || !replay(*fault, compare);
  });
  if (faults.empty()) return "";

  // All at once, since a function may hold several known faults.
  std::optional<Module> control = module_of(failed.before, failed.name);
  const auto is_trigger = [&](const std::string& op) {
    return std::ranges::any_of(faults, [&](const KnownFault* fault) {
      return std::ranges::any_of(fault->ops,
                                 [&](const std::string& one) { return matches(one, op); });
    });
  };
  if (!control || !cut_operations(*control, failed.name, is_trigger)) return "";
  const Rewrite rest = rewrite(control->print(), failed.name, compare);
  if (rest.outcome.status == Status::failed) return "";

  // An entry that was typed says little, so the rewrite must look like that of its case: it takes
  // away what that does, and adds nothing that neither that nor the rest of the function explains.
  const Names was = operators_of(failed.before, failed.name);
  const Names is = operators_of(failed.after, failed.name);
  const auto is_shown = [&](const KnownFault* fault) {
    if (fault->trigger) return true;
    const Rewrite& saved = *replay(*fault, compare);
    if (rest.outcome.status != Status::passed) return false;
    if (finding.verdict != Verdict::wrong)
      return symptoms_of(finding) == symptoms_of(saved.outcome.finding);
    Names unexplained = surplus(surplus(is, was), rest.gained);
    for (const KnownFault* const other : faults)
      unexplained = surplus(unexplained, replay(*other, compare)->gained);
    return unexplained.empty() && std::ranges::includes(surplus(was, is), saved.lost);
  };
  const auto shown = std::ranges::find_if(faults, is_shown);
  return shown == faults.end() ? "" : (*shown)->id;
}

FaultDraft FunctionEvidence::draft_for(const FailedFunction& failed, const Finding& finding) const {
  FaultDraft draft = draft_of(finding, subject_, "");
  // Which elements are wrong depends on the inputs. The rewrite itself says more.
  if (finding.verdict == Verdict::wrong) draft.symptoms.clear();
  draft.outcome = outcome_of(failed, finding);
  return draft;
}

void FunctionEvidence::attribute_given(const FailedFunction& failed, Finding& finding,
                                       const Compare& compare) {
  const std::string source = "source=" + function_digest(failed.before, failed.name);
  Finding facts = finding;
  facts.features.push_back(source);
  finding.excuse.known_fault = fault_behind(failed, facts, compare);
  if (finding.known()) return;
  finding.excuse.draft = draft_for(failed, finding);
  finding.excuse.draft->features = {source};
}

}  // namespace tensorcheck
