#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "ir/extract.h"
#include "properties/verify/given_functions.h"
#include "properties/verify/optimizer.h"

namespace tensorcheck {

/// What became of a `GivenFunction`.
struct VerifiedFunction {
  FunctionOutcome outcome;
  std::string place;
  std::optional<bool> changed;  ///< Nothing unless there is a rewritten form.

  // For a failure.
  std::string function_text;
  std::string before;  ///< The programs that hold it.
  std::string after;
  /// If those leave out the other functions of a large module: that module.
  const GivenModule* cut_from = nullptr;
  bool needs_whole_module = false;  ///< It is not the function alone that fails.

  bool failed() const { return outcome.status == Status::failed; }
};

/// One call of the optimizer on a whole module. The first job that needs it makes it for all.
struct WholeRun {
  std::mutex mutex;
  Source sent;
  std::optional<OptimizerRun> run;
  std::atomic<bool> explained = false;  ///< Some function makes the optimizer fail by itself.
};

/// A module beside its rewritten form, parsed once for all its functions. It belongs to one thread.
class ModuleRewrite {
 public:
  /// `optimizer` is null if the rewritten form is given. All arguments must outlive this.
  ModuleRewrite(const GivenModule& given, const Optimizer* optimizer, WholeRun& whole,
                const VerifyOptions& options, const CompareOptions& compare);

  VerifiedFunction verify(std::size_t position);
  /// The optimizer's failure on the module, if it fails on none of its functions alone.
  std::optional<VerifiedFunction> joint_failure();

 private:
  std::vector<TensorType> draw(Module& module) const;
  Module drawn_source() const;
  /// Sends one function to the optimizer, since it must not take the others down with it.
  OptimizerRun run_alone(std::size_t position, Source& sent, std::optional<Module>& after);
  VerifiedFunction compare(const Function& function, const Function* other, const Module& after,
                           const Source& written) const;
  /// The optimizer is to blame only for a program that is valid, and that it can read.
  VerifiedFunction failed_run(const Function& function, const Source& sent,
                              const OptimizerRun& run) const;
  void keep_source(std::size_t position, VerifiedFunction& failed);
  void keep_rewritten(const Function* other, VerifiedFunction& failed);

  const GivenModule& given_;
  const Optimizer* optimizer_;
  WholeRun& whole_;
  const VerifyOptions& options_;
  const CompareOptions& compare_;

  Module before_;
  std::vector<Function> functions_;
  OptimizerRun run_;
  Source written_;
  std::optional<Module> after_;  ///< Nothing if the optimizer has failed on the whole.
  std::vector<Function> rewritten_;
  std::vector<const Function*> others_;
  bool may_change_callees_ = false;

  // Made when they are first needed.
  std::optional<FunctionExtractor> drawn_alone_;
  std::optional<FunctionExtractor> before_alone_;
  std::optional<FunctionExtractor> after_alone_;
};

}  // namespace tensorcheck
