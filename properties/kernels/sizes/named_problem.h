#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "optimized/problem.h"
#include "optimized/subject.h"
#include "properties/kernels/sizes/rule.h"

namespace tensorcheck::sizes {

/// A problem with the sizes that its kernel's declaration has names for. It has none where there is
/// no such declaration, as in a library that takes whatever it can.
class NamedProblem {
 public:
  /// `backend` must outlive this. `implementation` may be empty, for the first that takes it.
  NamedProblem(Problem problem, const BackendInfo& backend, const std::string& implementation);

  const Problem& problem() const { return problem_; }
  const std::vector<std::string>& names() const { return names_; }
  const Point& values() const { return values_; }
  /// What the kernel declares beside an operator, or "".
  std::string declared_inputs() const { return scope_ == nullptr ? "" : scope_->inputs; }

  /// At the sizes nearest to `wanted` that the kernel takes. Those that are to change have the
  /// first say, and the others follow if they must.
  std::optional<NamedProblem> nearest(const Point& wanted) const;

 private:
  void read_sizes();

  Problem problem_;
  const Scope* scope_ = nullptr;
  std::shared_ptr<const Constraints> constraints_;  ///< Of a formula.
  std::vector<std::string> names_;
  std::vector<std::string> keys_;  ///< As the constraints have the names.
  Point values_;
};

}  // namespace tensorcheck::sizes
