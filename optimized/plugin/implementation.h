#pragma once

#include <tensorcheck/plugin.h>

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "optimized/formula_scope.h"
#include "optimized/plugin/call.h"

namespace tensorcheck::plugin {

/// One kernel of a plugin, as it is declared.
class Implementation {
 public:
  /// Throws InputError when the declaration is malformed.
  Implementation(const TensorcheckKernel& kernel, const TensorcheckPlugin& plugin);

  const std::string& name() const { return name_; }
  const std::variant<Scope, FormulaScope>& scope() const { return scope_; }
  /// Whether `problem` has its operator or its formula.
  bool computes(const Problem& problem) const;
  /// What puts `problem` outside its scope, or "".
  std::string objection(const Problem& problem) const;

 private:
  friend class Binding;

  std::vector<std::string> input_names() const;

  TensorcheckKernel kernel_;
  std::string name_;
  std::variant<Scope, FormulaScope> scope_;
  std::vector<std::string> weights_;  ///< Empty for all inputs but the first.
};

/// An implementation with a problem within its scope. Both must outlive this.
class Binding {
 public:
  Binding(const Implementation& implementation, const Problem& problem, Int threads);

  /// The reason that its `decline` gives, or "".
  std::string objection();
  /// This must outlive it.
  Kernel kernel();

 private:
  std::unique_ptr<CallFrame> new_frame() const;
  Preparation preparation();

  const Implementation& implementation_;
  const Problem& problem_;
  Int threads_;
  const Scope* listed_;  ///< Null for a formula.
  std::vector<Placement> placements_;
  std::unique_ptr<CallFrame> frame_;
  std::unique_ptr<CallFrame> prepared_frame_;
  void* state_ = nullptr;
};

}  // namespace tensorcheck::plugin
