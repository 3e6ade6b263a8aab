#pragma once

#include <mlir/IR/SymbolTable.h>

#include <map>
#include <set>

#include "ir/dialect.h"
#include "ir/import.h"

// The walk behind ir/import.h. This header includes MLIR.

namespace tensorcheck {

/// What surrounds the operation that is being imported.
struct Nesting {
  /// Those of a structured operation, whose body is imported once for all of them: each scalar is
  /// then a tensor that broadcasts to this shape.
  std::optional<Shape> points;
  Results loop_indices;           ///< At the points, for each loop.
  std::optional<ValueId> active;  ///< The points that take this branch, unless all do.
  bool conditional = false;       ///< It runs only on some inputs, or at some points.
  Int copies = 1;                 ///< That unrolled loops make of it.
};

/// Builds one graph.
class Importer {
 public:
  explicit Importer(mlir::SymbolTableCollection& symbols) : symbols_(&symbols) {}

  /// The function must have passed `InlinedSizes::check`.
  Graph import(mlir::Operation* function, const std::vector<mlir::Operation*>& variables,
               const std::vector<Shape>& shapes, const SizeArguments& sizes);
  /// The work of what `import` gives, without its branches and loops. Of calls that are alike, only
  /// the first is inlined.
  double measure_work(mlir::Operation* function, const std::vector<mlir::Operation*>& variables,
                      const std::vector<Shape>& shapes, const SizeArguments& sizes);
  Graph import_on_constants(mlir::Operation* op, const KnownValues& known);
  /// Small constant operands keep their values, and the rest are arguments.
  void import_alone(mlir::Operation* op);

  // For the operations that have regions.
  bool in_region() const { return depth_ > 0; }
  void note_origin(mlir::Operation* op);
  Results import_region(mlir::Operation* owner, unsigned index, const Results& arguments);
  void import_bound(mlir::Operation* op);
  void define(mlir::Value name, ValueId value) { values_[name] = value; }
  ValueId value_of(mlir::Operation* user, mlir::Value name) const;
  Nesting& nesting() { return nesting_; }

  // For a dialect whose tensors are buffers. The value that a buffer first holds stands for it.
  ValueId contents(ValueId buffer) const;
  void overwrite(ValueId buffer, ValueId value) { contents_[buffer] = value; }
  /// Makes `value` the next of the results in `Graph::prints`.
  void print(ValueId value);

 private:
  struct MeasuredCall {
    double work;
    std::vector<TensorType> results;
  };

  Graph& graph() { return builder_.graph(); }
  Graph finished(Results results);
  ValueId argument(mlir::Type declared, const Shape& shape);
  Results operands_of(mlir::Operation* op) const;
  void bind(mlir::Operation* op, mlir::ValueRange names, const Results& values, const char* what);
  Results results_of(mlir::Operation* op);
  OperationSite site_of(mlir::Operation* op, Results operands);
  Results lower(mlir::Operation* op, const Results& operands);
  Results call(mlir::Operation* op, const Results& operands);
  Results measured_call(mlir::Operation* callee, const Results& operands);
  double work_from(std::size_t first_node);

  mlir::SymbolTableCollection* symbols_;  ///< Or each call would search the whole module.
  GraphBuilder builder_;
  llvm::DenseMap<mlir::Value, ValueId> values_;
  std::map<ValueId, ValueId> contents_;
  Results printed_;
  std::set<const Dialect*> computes_with_;
  std::set<const Dialect*> constants_of_;
  int depth_ = 0;
  Nesting nesting_;
  double constant_elements_ = 0;

  bool measures_ = false;
  /// By the callee and a description of the operands.
  std::map<std::pair<mlir::Operation*, std::string>, MeasuredCall> measured_;
  double skipped_work_ = 0;
};

std::vector<DeclaredType> result_types(mlir::Operation* op);
/// Throws InputError unless `op` has that many.
void require_counts(mlir::Operation* op, std::size_t operands, std::size_t results);

}  // namespace tensorcheck
