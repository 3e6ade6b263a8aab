#pragma once

#include <mlir/IR/SymbolTable.h>

#include "ir/operation.h"

// A few lines of calls can stand for more operations than any memory holds. This measures them as
// they are written. This header includes MLIR.

namespace tensorcheck {

/// The function that `call` names, or null.
mlir::Operation* find_callee(mlir::Operation* call, mlir::SymbolTableCollection& symbols);

/// A function with its calls inlined. The counts are floats, which do not overflow.
struct InlinedSize {
  double operations = 0;
  double constant_elements = 0;
  Int depth = 0;  ///< Of calls and regions within one another.
};

/// Visits each function once.
class InlinedSizes {
 public:
  explicit InlinedSizes(mlir::SymbolTableCollection& symbols) : symbols_(&symbols) {}

  /// What lies past the limit on depth is left out.
  InlinedSize of(mlir::Operation* function) { return of_function(function, 0); }
  /// The operations of the functions visited so far, each counted once.
  double written() const { return written_; }

  /// Throws LimitError, with the place, for too many operations or constants, or too great a depth.
  void check(mlir::Operation* function);

 private:
  InlinedSize of_function(mlir::Operation* function, Int depth);
  InlinedSize of_regions(mlir::Operation* owner, Int depth);

  mlir::SymbolTableCollection* symbols_;
  llvm::DenseMap<mlir::Operation*, InlinedSize> known_;
  mlir::Operation* too_deep_ = nullptr;
  double written_ = 0;
};

/// Throws LimitError if the constants of one graph may not have this many elements together.
void check_constant_total(double elements);

}  // namespace tensorcheck
