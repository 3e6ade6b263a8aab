#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "properties/verify/fault_evidence.h"
#include "properties/verify/module_rewrite.h"

namespace tensorcheck {

/// Judges given functions on one optimizer, or against their given rewritten forms.
class Verifier {
 public:
  /// `options` must outlive it. Known faults are sought under `subject`.
  Verifier(const VerifyOptions& options, const std::string& subject);

  // All jobs may call these two at once. The functions of a module share one call of the optimizer
  // in each `round`.

  VerifiedFunction verify(const GivenFunction& given, Int job, Int round = 0);
  /// The last function of a module stands for the whole too; see `ModuleRewrite::joint_failure`.
  std::optional<VerifiedFunction> joint_failure(const GivenFunction& given, Int job, Int round = 0);

  /// For a commit: saves the programs and the inputs of a failure, and finds its known fault.
  Finding finding_for(const VerifiedFunction& failed, Ledger& ledger);

 private:
  /// What a job has parsed last.
  struct Parsed {
    const GivenModule* module = nullptr;
    std::shared_ptr<WholeRun> whole;
    std::optional<ModuleRewrite> rewrite;
  };

  ModuleRewrite& rewrite_of(const GivenModule& module, Int job, Int round);
  /// Where it is saved, once for all its failures.
  std::filesystem::path saved_module(const GivenModule& module, Ledger& ledger);
  std::string replay_command(const std::filesystem::path& directory,
                             const VerifiedFunction& failed) const;

  const VerifyOptions& options_;
  CompareOptions compare_;
  std::optional<Optimizer> optimizer_;
  FunctionEvidence evidence_;
  std::vector<std::map<Int, Parsed>> parsed_;  ///< By job and round.
  std::mutex mutex_;
  std::map<std::pair<const GivenModule*, Int>, std::weak_ptr<WholeRun>> whole_runs_;
  std::map<const GivenModule*, std::filesystem::path> saved_modules_;
};

/// A function that is as it was passes whatever the optimizer's faults, so the user is told.
class UnchangedFunctions {
 public:
  void add(const std::string& file, const VerifiedFunction& one);
  /// One for each file that has some. `rewriter` is "the optimizer", say.
  std::vector<std::string> notes(const std::string& rewriter) const;

  template <class Io>
  friend void fields(Io& io, UnchangedFunctions& functions) {
    io("compared", functions.compared_);
    io("unchanged", functions.unchanged_);
  }

 private:
  std::map<std::string, Int> compared_;  ///< By file, as is the next.
  std::map<std::string, Int> unchanged_;
};

/// Its reason, after its name and its place.
std::string reason_with_place(const VerifiedFunction& one);

}  // namespace tensorcheck
