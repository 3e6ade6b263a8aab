#include "ir/size_arguments.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/TypeUtilities.h>

#include <map>
#include <set>

#include "ir/inlined_size.h"
#include "ir/operation.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

/// The operands that are no elements.
mlir::ValueRange size_operands(mlir::Operation* op) {
  const std::string_view name = name_of(op);
  const mlir::ValueRange operands = op->getOperands();
  if (name == "scf.for") return operands.take_front(3);
  if (name == "tensor.insert" || name == "tensor.splat") return operands.drop_front();
  const bool has_sizes = name == "scf.forall" || name == "scf.parallel" || name == "linalg.pack" ||
                         name == "linalg.unpack" ||
                         (dialect_of(op) == "tensor" && name != "tensor.from_elements" &&
                          name != "tensor.yield" && name != "tensor.cast");
  return has_sizes ? operands : mlir::ValueRange();
}

class SizeSearch {
 public:
  std::vector<Int> of(mlir::Operation* function, Int depth = 0);

 private:
  mlir::SymbolTableCollection symbols_;
  std::map<mlir::Operation*, std::vector<Int>> known_;
};

std::vector<Int> SizeSearch::of(mlir::Operation* function, Int depth) {
  // A function that calls itself, or too deeply, is refused on import.
  if (function == nullptr || depth > limit(Limit::call_depth)) return {};
  if (const auto [entry, fresh] = known_.try_emplace(function); !fresh) return entry->second;
  llvm::SetVector<mlir::Value> behind;
  function->walk([&](mlir::Operation* op) {
    if (name_of(op) == "func.call") {
      for (const Int position : of(find_callee(op, symbols_), depth + 1))
        behind.insert(op->getOperand(position));
    }
    for (const mlir::Value operand : size_operands(op)) {
      if (operand.getType().isIndex() || name_of(op) == "scf.for") behind.insert(operand);
    }
    if (name_of(op) == "tensor.reshape") behind.insert(op->getOperand(1));
  });
  std::set<Int> positions;
  for (std::size_t i = 0; i < behind.size(); ++i) {
    mlir::Value value = behind[i];
    if (!mlir::getElementTypeOrSelf(value).isIntOrIndex()) continue;
    const auto argument = mlir::dyn_cast<mlir::BlockArgument>(value);
    mlir::Operation* const owner =
        argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
    if (owner == function) {
      if (value.getType().isIntOrIndex() && argument.getOwner()->isEntryBlock())
        positions.insert(argument.getArgNumber());
    } else if (name_of(owner) != "tensor.dim" && dialect_of(owner) != "linalg") {
      // An induction variable rests on its bounds alone, which are there already.
      if (argument && argument.getArgNumber() == 0 && name_of(owner) == "scf.for") continue;
      behind.insert_range(owner->getOperands());
      for (mlir::Region& region : owner->getRegions()) {
        if (!region.empty() && !region.front().empty())
          behind.insert_range(region.front().back().getOperands());
      }
    }
  }
  return known_[function] = {positions.begin(), positions.end()};
}

}  // namespace

std::vector<Int> size_arguments(mlir::Operation* function) { return SizeSearch().of(function); }

std::vector<Int> stated_sizes(mlir::Operation* function) {
  std::set<Int> sizes;
  const auto add_shapes = [&](mlir::TypeRange types) {
    for (const mlir::Type type : types) {
      if (const auto ranked = mlir::dyn_cast<mlir::RankedTensorType>(type))
        sizes.insert(ranked.getShape().begin(), ranked.getShape().end());
    }
  };
  add_shapes(function->getRegion(0).getArgumentTypes());
  function->walk([&](mlir::Operation* op) {
    add_shapes(op->getResultTypes());
    const auto constant = mlir::dyn_cast_if_present<mlir::IntegerAttr>(attribute(op, "value"));
    if (constant) sizes.insert(constant.getValue().trySExtValue().value_or(0));
  });
  return {sizes.upper_bound(0), sizes.upper_bound(max_parameter)};
}

}  // namespace tensorcheck
