// Rules that evaluate an operator whose operands are constants.

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "folding/arithmetic/neutral.h"
#include "folding/rules/rule.h"
#include "ir/import.h"
#include "ir/lowering.h"

namespace tensorcheck {
namespace {

using Tensors = std::vector<Tensor>;

/// Evaluates one operator, and the operators in its regions, within one budget.
class Evaluation {
 public:
  /// Throws Declined.
  Tensors results_of(mlir::Operation* op) {
    if (dialect_of(op) != "tosa") return lowered_results_of(op);
    Tensors inputs = operands_of(op);
    if (name_of(op) == "tosa.while_loop") return loop(op, std::move(inputs));
    if (name_of(op) == "tosa.cond_if") {
      mlir::Region& taken = op->getRegion(is_true(inputs[0]) ? 0 : 1);
      return run(taken, {inputs.begin() + 1, inputs.end()});
    }
    Call call{op, std::move(inputs), {}, budget_};
    for (const mlir::Value result : op->getResults()) {
      call.results.emplace_back(known(tensor_type_of(result)));
    }
    evaluate(call);
    return std::move(call.results);
  }

 private:
  Tensors lowered_results_of(mlir::Operation* op) {
    try {
      return evaluate_constant_graph(import_operation(op), budget_);
    } catch (const Unsupported&) {
      throw Declined{};
    } catch (const InputError&) {
      throw Declined{};  // It is past a limit, or its declared result is not the true one.
    }
  }

  static bool is_true(const Tensor& condition) {
    need(condition.size() == 1);
    return condition.at(0) != 0;
  }

  Tensors operands_of(mlir::Operation* op) {
    Tensors tensors;
    for (const mlir::Value operand : op->getOperands()) {
      const auto found = values_.find(operand);
      tensors.push_back(found != values_.end() ? found->second : known(tensor_of(operand)));
      budget_.spend_on_elements(tensors.back().size());
    }
    return tensors;
  }

  void bind(mlir::ValueRange values, const Tensors& tensors) {
    need(values.size() == tensors.size());
    for (std::size_t i = 0; i < values.size(); ++i) values_[values[i]] = tensors[i];
  }

  Tensors run(mlir::Region& region, const Tensors& arguments) {
    bind(region.getArguments(), arguments);
    for (mlir::Operation& op : region.front()) {
      budget_.spend_on_operator();
      if (&op == &region.front().back()) break;
      if (!is_constant(&op)) bind(op.getResults(), results_of(&op));
    }
    return operands_of(&region.front().back());
  }

  Tensors loop(mlir::Operation* op, Tensors carried) {
    while (true) {
      const Tensors condition = run(op->getRegion(0), carried);
      need(condition.size() == 1);
      if (!is_true(condition[0])) return carried;
      carried = run(op->getRegion(1), carried);
    }
  }

  llvm::DenseMap<mlir::Value, Tensor> values_;
  Budget budget_;
};

Int stored_count(mlir::ElementsAttr elements) {
  if (!elements) return 0;
  const auto dense = mlir::dyn_cast<mlir::DenseElementsAttr>(elements);
  return dense && dense.isSplat() ? 1
                                  : std::clamp<Int>(elements.getNumElements(), 0, max_parameter);
}

/// Replaces the operator with its results, if they store at most `max_growth` more elements than
/// its operands do.
bool fold(Site& site, Int max_growth) {
  mlir::Operation* const op = site.op();
  const auto is_known = [](mlir::Value operand) {
    return elements_of(operand) || producer(operand, "tfl.no_value");
  };
  if (!llvm::all_of(op->getOperands(), is_known) || !is_pure(op)) return false;
  Int stored = 0;
  const llvm::DenseSet<mlir::Value> distinct(op->operand_begin(), op->operand_end());
  for (const mlir::Value operand : distinct) stored += stored_count(elements_of(operand));
  // Varied data seldom gives a splat, so a result that is too large is not worth computing.
  const auto first = tensor_type_of(op->getResult(0));
  if (!first || (op->getNumOperands() > 0 && stored_count(elements_of(op->getOperand(0))) > 1 &&
                 element_count(first->shape) - stored > max_growth)) {
    return false;
  }
  std::vector<mlir::DenseElementsAttr> results;
  try {
    const Tensors tensors = Evaluation().results_of(op);
    need(tensors.size() == op->getNumResults());
    Int growth = -stored;
    for (const auto [tensor, result] : llvm::zip(tensors, op->getResults())) {
      need(tensor.size() > 0 && tensor.type() == tensor_type_of(result));
      growth += is_splat(tensor) ? 1 : tensor.size();
    }
    need(growth <= max_growth);
    for (const auto [tensor, result] : llvm::zip(tensors, op->getResults())) {
      results.push_back(to_attribute(tensor, static_type_of(result)));
    }
  } catch (const Declined&) {
    return false;
  }
  return site.replace_with_constants(results);
}

bool fold_any(Site& site) { return fold(site, site.pass().max_growth); }

bool fold_dense(Site& site) { return dense_of(site.operand(0)) && fold(site, 0); }

/// With another user the operand would stay, and the program would hold its data twice.
bool fold_sole_user(Site& site) { return site.operand(0).hasOneUse() && fold_dense(site); }

bool fold_reduction(Site& site) {
  return site.pass().aggressive_reduce ? fold_dense(site) : fold_sole_user(site);
}

bool fold_single_element(Site& site) {
  const mlir::RankedTensorType type = static_type_of(site.result());
  return type && type.getNumElements() == 1 && fold_dense(site);
}

/// One element stands for all, so the size of the tensor does not matter.
bool fold_splat_elementwise(Site& site) {
  const mlir::RankedTensorType type = static_type_of(site.result());
  const auto dtype = dtype_of(site.result());
  if (!type || !dtype || type.getNumElements() == 0) return false;
  Budget budget;
  Call call{site.op(), {}, {}, budget};
  for (const mlir::Value operand : site.op()->getOperands()) {
    auto scalar = splat_tensor_of(operand);
    if (!scalar) return false;
    call.inputs.push_back(std::move(*scalar));
  }
  call.results.emplace_back(TensorType{*dtype, {}});
  try {
    evaluate(call);
  } catch (const Declined&) {
    return false;
  }
  return site.replace_with_constants(to_attribute(call.results[0], type));
}

bool fold_splat_movement(Site& site) {
  mlir::DenseElementsAttr input = dense_of(site.operand(0));
  const mlir::RankedTensorType type = static_type_of(site.result());
  return input && input.isSplat() && type && type.getNumElements() > 0 &&
         type.getElementType() == input.getElementType() &&
         site.replace_with_constants(input.resizeSplat(type));
}

bool take_branch(Site& site) {
  const auto condition = splat_of(site.operand(0));
  return condition && site.replace_with_block(site.op()->getRegion(*condition != 0 ? 0 : 1).front(),
                                              site.op()->getOperands().drop_front());
}

}  // namespace

Rule neutral_constant_rule(std::string_view name, std::string_view dialect) {
  std::string operators;
  for (const std::string_view op : find_lowering(dialect)->operators()) {
    operators += std::string(op) + " ";
  }
  return {{name, PassKind::fold_constants, Exactness::bounded,
           "evaluates any operator whose operands are constants, within max-growth, unless it "
           "has a quantized type"},
          operators,
          [](Site& site) { return !is_constant(site.op()) && fold_any(site); }};
}

std::vector<Rule> constant_rules() {
  using enum Exactness;
  using enum PassKind;
  return {
      {{"splat-elementwise", canonicalize, bounded,
        "evaluates an elementwise operator whose operands are all splats"},
       operator_names(elementwise_evaluators()),
       fold_splat_elementwise},
      {{"splat-movement", canonicalize, exact,
        "a reshape, reverse, slice, tile or transpose of a splat is a splat"},
       "reshape reverse slice tile transpose",
       fold_splat_movement},
      {{"constant-reshape", canonicalize, exact, "reshapes a constant that has no other user"},
       "reshape",
       fold_sole_user},
      {{"constant-element", canonicalize, exact, "takes a slice of one element from a constant"},
       "slice",
       fold_single_element},
      {{"constant-condition", canonicalize, exact,
        "replaces a cond_if on a constant with the branch that it takes"},
       "cond_if",
       take_branch},
      {{"constant-transpose", layerwise_fold, exact,
        "transposes a constant that has no other user"},
       "transpose",
       fold_sole_user},
      {{"constant-reciprocal", layerwise_fold, bounded,
        "takes the reciprocal of a constant that has no other user"},
       "reciprocal",
       fold_sole_user},
      {{"constant-reduction", layerwise_fold, bounded,
        "reduces a constant that has no other user, or any with aggressive-reduce-constant"},
       "reduce_all reduce_any reduce_max reduce_min reduce_prod reduce_product reduce_sum",
       fold_reduction},
      {{"constant-operator", fold_constants, bounded,
        "evaluates any operator without state whose operands are constants, within max-growth"},
       operator_names(all_evaluators()) + " while_loop",
       fold_any},
  };
}

}  // namespace tensorcheck
