#include "ir/inlined_size.h"

#include <algorithm>

#include "ir/dialect.h"
#include "ir/import.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

/// 0 for a constant that is too large by itself, and gets a message of its own.
double elements_held(mlir::Operation* op) {
  const auto elements = mlir::dyn_cast_if_present<mlir::ElementsAttr>(constant_elements(op));
  if (!elements) return 0;
  double count = 1;
  for (const Int size : elements.getShapedType().getShape()) count *= static_cast<double>(size);
  return count <= static_cast<double>(program_element_limit()) ? count : 0;
}

}  // namespace

mlir::Operation* find_callee(mlir::Operation* call, mlir::SymbolTableCollection& symbols) {
  const auto symbol = mlir::dyn_cast_if_present<mlir::SymbolRefAttr>(attribute(call, "callee"));
  mlir::Operation* const callee = symbol ? symbols.lookupNearestSymbolFrom(call, symbol) : nullptr;
  return callee != nullptr && name_of(callee) == "func.func" ? callee : nullptr;
}

InlinedSize InlinedSizes::of_function(mlir::Operation* function, Int depth) {
  if (function == nullptr) return {};
  // A function that is met again before it is done calls itself without end.
  const auto [entry, fresh] =
      known_.try_emplace(function, InlinedSize{.depth = limit(Limit::call_depth)});
  if (!fresh) return entry->second;
  const InlinedSize size = of_regions(function, depth);
  known_[function] = size;
  return size;
}

InlinedSize InlinedSizes::of_regions(mlir::Operation* owner, Int depth) {
  InlinedSize size{.depth = 1};
  if (depth >= limit(Limit::call_depth)) return size;
  for (mlir::Region& region : owner->getRegions()) {
    for (mlir::Operation& op : region.getOps()) {
      if (op.getNextNode() == nullptr) continue;
      const InlinedSize inner = has_role(&op, OperatorRole::call)
                                    ? of_function(find_callee(&op, *symbols_), depth + 1)
                                : has_role(&op, OperatorRole::control) ? of_regions(&op, depth + 1)
                                                                       : InlinedSize();
      if (too_deep_ == nullptr && depth + 1 + inner.depth > limit(Limit::call_depth))
        too_deep_ = &op;
      ++written_;
      size.operations += 1 + inner.operations;
      size.constant_elements += elements_held(&op) + inner.constant_elements;
      size.depth = std::max(size.depth, 1 + inner.depth);
    }
  }
  return size;
}

void InlinedSizes::check(mlir::Operation* function) {
  const InlinedSize size = of(function);
  if (too_deep_ != nullptr) throw LimitError(message_at(too_deep_, past_limit(Limit::call_depth)));
  if (size.operations > static_cast<double>(limit(Limit::operations))) {
    throw LimitError(message_at(
        function, "with its calls inlined, the function is " + past_limit(Limit::operations)));
  }
  located(function, [&] { check_constant_total(size.constant_elements); });
}

void check_constant_total(double elements) {
  const Int most = program_element_limit();
  if (elements <= 4 * static_cast<double>(most)) return;
  throw LimitError("the constants together are four times " + past_limit(Limit::elements, most));
}

}  // namespace tensorcheck
