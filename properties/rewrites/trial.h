#pragma once

#include <memory>
#include <span>

#include "properties/rewrites/patterns.h"
#include "properties/verify/compare.h"
#include "properties/verify/optimizer.h"
#include "reference/graph/executor.h"

namespace tensorcheck::rewrites {

struct RewriteCase {
  const Pattern* pattern = nullptr;
  Choices choices;
  std::uint64_t seed = 0;  ///< Of its inputs.

  FunctionWriter written() const;
};

struct RewriteTrial {
  FunctionOutcome outcome;
  std::vector<std::string> ops;
  bool changed = false;
  std::string output;  ///< What the optimizer wrote, if it was given this program alone.
};

/// Rewrites and compares programs. It belongs to one thread at a time.
class RewriteRunner {
 public:
  /// With the backend "reference", programs are compared by their bounds alone.
  RewriteRunner(const Optimizer& optimizer, const std::string& backend,
                const CampaignOptions& options);

  /// One call of the optimizer for all, or one for each if that fails. Adds to `fired`.
  std::vector<RewriteTrial> run(std::span<const RewriteCase> cases, RuleCounts& fired);
  CompareOptions compare_options(const RewriteCase& one) const;
  FunctionOutcome judge(const RewriteCase& one, const Function& before, const Function* after);

 private:
  const Optimizer* optimizer_;
  const CampaignOptions* options_;
  std::unique_ptr<Executor> executor_;
};

}  // namespace tensorcheck::rewrites
