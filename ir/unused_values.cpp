#include <mlir/IR/TypeUtilities.h>

#include <algorithm>

#include "ir/dialect.h"
#include "ir/import.h"
#include "ir/operation.h"

namespace tensorcheck {
namespace {

/// What a function computes for nobody.
struct Leftovers {
  llvm::SmallVector<mlir::Value> values;
  std::vector<std::string_view> operators;  ///< All of its own, but for constants and casts.
};

/// Nothing if the function has a result or an effect.
std::optional<Leftovers> leftovers_of(mlir::Operation* function) {
  mlir::Region& body = function->getRegion(0);
  mlir::Operation* const end = &body.front().back();
  if (!body.hasOneBlock() || name_of(end) != "func.return" || end->getNumOperands() > 0)
    return std::nullopt;
  Leftovers leftovers;
  for (mlir::Operation& op : llvm::drop_end(body.front())) {
    if (op.getNumResults() == 0) return std::nullopt;
    if (constant_elements(&op)) continue;
    if (!has_role(&op, OperatorRole::type_cast)) leftovers.operators.push_back(name_of(&op));
    llvm::copy_if(op.getResults(), std::back_inserter(leftovers.values),
                  [](mlir::Value result) { return result.use_empty(); });
  }
  return leftovers;
}

void set_results(mlir::Operation* function, mlir::ValueRange values) {
  mlir::Block& body = function->getRegion(0).front();
  body.back().setOperands(values);
  const auto type =
      mlir::FunctionType::get(function->getContext(), body.getArgumentTypes(), values.getTypes());
  function->setAttr("function_type", mlir::TypeAttr::get(type));
}

}  // namespace

void return_unused_values(const Function& before, const Function& after) {
  if (before.has_caller_ || after.has_caller_) return;
  const std::optional<Leftovers> own = leftovers_of(before.op_);
  const std::optional<Leftovers> other = own ? leftovers_of(after.op_) : std::nullopt;
  const auto element = [](mlir::Value value) {
    return type_text(mlir::getElementTypeOrSelf(value));
  };
  if (!other || own->operators.size() != other->operators.size() ||
      !std::ranges::equal(own->values, other->values, {}, element, element)) {
    return;
  }
  // Values are paired by their order, which a rewrite is free to change.
  if (own->operators != other->operators &&
      std::ranges::is_permutation(own->operators, other->operators)) {
    return;
  }
  set_results(before.op_, own->values);
  set_results(after.op_, other->values);
}

}  // namespace tensorcheck
