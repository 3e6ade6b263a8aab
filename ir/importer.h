#pragma once

#include <mlir/IR/SymbolTable.h>

#include "ir/constants.h"
#include "ir/import.h"
#include "ir/lowering.h"

// The walk behind ir/import.h. This header includes MLIR.

namespace tensorcheck {

/// Builds one graph.
class Importer {
 public:
  Graph import(mlir::Operation* function, const std::vector<mlir::Operation*>& variables,
               const std::vector<Shape>& shapes);
  Graph import_with_producers(mlir::Operation* op);
  /// Small constant operands keep their values, and the rest are arguments.
  void import_alone(mlir::Operation* op);

  // For the operations that need more than an OperationSite.
  GraphBuilder& builder() { return builder_; }
  Graph& graph() { return builder_.graph(); }
  bool in_region() const { return depth_ > 0; }
  void note_origin(mlir::Operation* op);
  ValueId constant(mlir::Attribute elements, DType dtype);
  Results import_region(mlir::Operation* owner, unsigned index, const Results& arguments);

 private:
  ValueId argument(mlir::Type declared, const Shape& shape);
  Results operands_of(mlir::Operation* op) const;
  void bind(mlir::ValueRange names, const Results& values, const char* what);
  void import_located(mlir::Operation* op);
  Results import_simple(mlir::Operation* op, const Results& operands);
  Results call(mlir::Operation* op, const Results& operands);

  GraphBuilder builder_;
  ConstantDecoder constants_;
  llvm::DenseMap<mlir::Value, ValueId> values_;
  mlir::SymbolTableCollection symbols_;  ///< Or each call would search the whole module.
  int depth_ = 0;
  Int operations_ = 0;
};

bool is_terminator(mlir::Operation* op);
std::vector<DeclaredType> result_types(mlir::Operation* op);
/// Throws InputError unless `op` has that many.
void require_counts(mlir::Operation* op, std::size_t operands, std::size_t results);

}  // namespace tensorcheck
