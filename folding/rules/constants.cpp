// Rules that evaluate an operator whose operands are constants.

#include <llvm/ADT/DenseSet.h>

#include "folding/arithmetic/evaluate.h"
#include "folding/rules/rule.h"

namespace tensorcheck {
namespace {

/// An absent operand has the type `none`.
bool is_absent(mlir::Value value) { return mlir::isa<mlir::NoneType>(value.getType()); }

std::optional<Tensor> known_tensor(mlir::Value value) {
  if (!is_absent(value)) return tensor_of(value);
  const DeclaredType none = to_declared(value.getType());
  return Tensor({none.dtype, *none.shape});
}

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
    return elements_of(operand) || is_absent(operand);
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
  const auto tensors = folded_results(op, known_tensor);
  if (!tensors || tensors->size() != op->getNumResults()) return false;
  Int growth = -stored;
  for (const auto [tensor, result] : llvm::zip(*tensors, op->getResults())) {
    if (tensor.size() == 0 || tensor.type() != tensor_type_of(result)) return false;
    growth += is_splat(tensor) ? 1 : tensor.size();
  }
  if (growth > max_growth) return false;
  std::vector<mlir::DenseElementsAttr> results;
  for (const auto [tensor, result] : llvm::zip(*tensors, op->getResults()))
    results.push_back(to_attribute(tensor, static_type_of(result)));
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
  const auto is_one_number = [](mlir::Value operand) { return splat_of(operand).has_value(); };
  if (!type || type.getNumElements() == 0 || !llvm::all_of(site.op()->getOperands(), is_one_number))
    return false;
  const auto scalars = folded_results(site.op(), splat_tensor_of);
  return scalars && scalars->at(0).dtype() == dtype_of(site.result()) &&
         site.replace_with_constants(to_attribute(scalars->at(0), type));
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

std::optional<std::vector<Tensor>> folded_results(mlir::Operation* op, const KnownValues& known) {
  try {
    return evaluate_constants(import_operation(op, known));
  } catch (const Unsupported&) {
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;  // It is past a limit, or its operands do not fit.
  }
}

std::string operators_of(std::string_view dialect, std::initializer_list<OperatorRole> roles) {
  std::string names;
  for (const DialectOperator& op : find_dialect(dialect)->operators) {
    if (op.effects != SideEffects::any && llvm::is_contained(roles, op.role))
      names += op.name + " ";
  }
  return names;
}

Rule constant_operator_rule(std::string_view name, std::string_view dialect) {
  return {{name, PassKind::fold_constants, Exactness::bounded,
           "evaluates any operator whose operands are constants, within max-growth, unless it "
           "has a quantized type"},
          operators_of(dialect, {OperatorRole::elementwise, OperatorRole::computation}),
          fold_any};
}

std::vector<Rule> constant_rules() {
  using enum Exactness;
  using enum PassKind;
  return {
      {{"splat-elementwise", canonicalize, bounded,
        "evaluates an elementwise operator whose operands are all splats"},
       operators_of("tosa", {OperatorRole::elementwise}),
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
       operators_of("tosa", {OperatorRole::elementwise, OperatorRole::computation}) + "while_loop",
       fold_any},
  };
}

}  // namespace tensorcheck
