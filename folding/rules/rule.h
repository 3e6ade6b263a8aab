#pragma once

#include <string>
#include <vector>

#include "folding/driver.h"
#include "folding/values.h"
#include "ir/import.h"

namespace mlir {
class RewriterBase;
}

namespace tensorcheck {

/// The operator that a rule looks at, and the ways to change it. New operations go in front of it.
/// The functions that replace it return whether they did, so that a rule can end with them.
class Site {
 public:
  Site(mlir::Operation* op, mlir::RewriterBase& rewriter, const PassSettings& settings)
      : op_(op), rewriter_(rewriter), settings_(settings) {}

  mlir::Operation* op() const { return op_; }
  mlir::Value operand(unsigned i) const { return op_->getOperand(i); }
  mlir::Value result() const { return op_->getResult(0); }
  const ConfiguredPass& pass() const { return settings_.pass; }

  /// Refuses values whose types differ from those of the results.
  bool replace(mlir::ValueRange values);
  bool replace(mlir::Operation* other) { return replace(other->getResults()); }
  bool replace_with_constants(llvm::ArrayRef<mlir::DenseElementsAttr> elements);
  /// Refuses a result whose shape is not static.
  bool replace_with_splat(Number value);
  /// Moves the operations of `block` here, and replaces the operator with what they yield.
  bool replace_with_block(mlir::Block& block, mlir::ValueRange arguments);

  /// A copy of `model` that reads `input` first, and has the result `type` if one is given.
  mlir::Operation* copy(mlir::Operation* model, mlir::Value input, mlir::Type type = {});
  mlir::Operation* create(std::string_view name, mlir::ValueRange operands, mlir::Type type);
  /// As the operator's dialect spells a constant.
  mlir::Value create_constant(mlir::DenseElementsAttr elements);
  mlir::Value create_constant(const Tensor& tensor);
  mlir::Value create_shape(const std::vector<Int>& sizes);
  /// Changes a list of an operation from `copy`, and keeps its length and the way it is given.
  void set_list(mlir::Operation* op, ListParameter parameter, const std::vector<Int>& list);

 private:
  mlir::Operation* op_;
  mlir::RewriterBase& rewriter_;
  const PassSettings& settings_;
};

struct Rule {
  RuleInfo info;
  /// The operators that it looks at, with spaces between them. Its own dialect's name is optional.
  std::string operators;
  /// Returns whether it fired. It changes nothing otherwise.
  bool (*apply)(Site&);
};

std::vector<Rule> constant_rules();
std::vector<Rule> identity_rules();
std::vector<Rule> chain_rules();
std::vector<Rule> window_rules();
std::vector<Rule> tf_rules();
std::vector<Rule> tfl_rules();
std::vector<Rule> tfl_quantization_rules();
std::vector<Rule> stablehlo_rules();
std::vector<Rule> paddle_rules();

/// `--fold-constants` for a dialect other than TOSA whose constants are values.
Rule constant_operator_rule(std::string_view name, std::string_view dialect);
/// The operators of `dialect` that have no effect and one of these roles, for `Rule::operators`.
std::string operators_of(std::string_view dialect, std::initializer_list<OperatorRole> roles);
/// The results of `op` where its operands are as `known` says. Nothing if it is to stay.
std::optional<std::vector<Tensor>> folded_results(mlir::Operation* op, const KnownValues& known);

}  // namespace tensorcheck
