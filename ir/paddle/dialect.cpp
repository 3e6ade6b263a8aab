// The dialects of Paddle's infrt runtime.

#include "ir/dialect.h"

#include <ostream>

#include "ir/importer.h"
#include "ir/inlined_size.h"
#include "ir/paddle/operators.h"
#include "ir/paddle/runtime.h"
#include "support/text.h"

namespace tensorcheck {
namespace paddle {
namespace {

std::size_t context_operands(mlir::Operation* op) { return dialect_of(op) == "phi_cpu" ? 1 : 0; }

void require_arity(mlir::Operation* op, std::size_t operands, std::size_t results) {
  if (op->getNumOperands() == operands && op->getNumResults() == results) return;
  throw InputError("takes " + std::to_string(operands) + " operands and gives " +
                   std::to_string(results) + " results, not " +
                   std::to_string(op->getNumOperands()) + " and " +
                   std::to_string(op->getNumResults()));
}

void check_name_and_arity(mlir::Operation* op) {
  if (const ComputingOperator* const computing = find_computing_operator(name_of(op))) {
    // Only a batch_norm has several results, and it may leave out all but the first.
    const bool first_only = computing->results > 1 && op->getNumResults() == 1;
    require_arity(op, context_operands(op) + computing->operands,
                  first_only ? 1 : computing->results);
  } else if (const RuntimeOperator* const runtime = find_runtime_operator(name_of(op))) {
    require_arity(op, runtime->operands, runtime->results);
  } else {
    throw InputError("unknown operator");
  }
}

Results lower_any(const OperationSite& site) {
  check_name_and_arity(site.op);
  const ComputingOperator* const computing = find_computing_operator(site.name);
  if (computing == nullptr) return find_runtime_operator(site.name)->lower(site);
  Results operands;
  for (std::size_t i = context_operands(site.op); i < site.operands.size(); ++i) {
    operands.push_back(tensor_operand(site, i));
    if (site.dtype(i) != DType::f32)
      throw ShapeError("computes on f32, not " + name(site.dtype(i)));
  }
  Results results = computing->lower(site.op, site.builder, operands);
  if (computing->has_destination()) {
    const Shape shape = site.builder.shape(results[0]);
    const Shape room = site.builder.shape(operands.back());
    if (shape != room) {
      throw ShapeError("the result has shape " + to_string(shape) + ", but its destination " +
                       to_string(room));
    }
    site.importer.overwrite(site.operands.back(), results[0]);
  }
  results.resize(site.op->getNumResults());
  return results;
}

void check_before_running(mlir::Operation* function, mlir::SymbolTableCollection& symbols) {
  if (name_of(function) != "func.func")
    fail_at(function, "only functions may stand at the top level");
  for (mlir::Operation& op : function->getRegion(0).getOps()) {
    if (has_role(&op, OperatorRole::call)) {
      mlir::Operation* const callee = callee_of(&op, symbols);
      if (callee->getRegion(0).empty()) fail_at(&op, "the callee has no body");
      const mlir::FunctionType type = function_type(callee);
      located(&op, [&] { require_arity(&op, type.getNumInputs(), type.getNumResults()); });
    } else if (!has_role(&op, OperatorRole::terminator)) {
      located(&op, [&] { check_name_and_arity(&op); });
    }
  }
}

/// Names each function, runs those without arguments, and writes what they print.
void run_as_infrtexec(const Module& module, const GraphRunner& run, std::ostream& out) {
  mlir::Block& functions = module.root()->getRegion(0).front();
  mlir::SymbolTableCollection symbols;
  for (mlir::Operation& function : functions) check_before_running(&function, symbols);
  for (mlir::Operation& function : functions) {
    out << '@' << printable(*word_attribute(&function, "sym_name")) << '\n';
    if (function_type(&function).getNumInputs() > 0 || function.getRegion(0).empty()) continue;
    const Graph graph = import_function(&function, {}, {});
    const std::vector<Tensor> results = run(graph);
    for (std::size_t i = 0; i < graph.prints.size(); ++i)
      out << find_runtime_operator(graph.origins[graph.prints[i]].op)->line(results[i]) << '\n';
  }
  out << '\n';
}

std::vector<DialectOperator> all_operators() {
  std::vector<DialectOperator> operators = runtime_operators();
  operators.push_back({"infrt.call", OperatorRole::call, SideEffects::any});
  operators.push_back({"infrt.return", OperatorRole::terminator});
  for (const ComputingOperator& entry : computing_operators()) {
    operators.push_back({std::string(entry.name), OperatorRole::computation,
                         entry.has_destination() ? SideEffects::any : SideEffects::reads});
  }
  return operators;
}

}  // namespace
}  // namespace paddle

Dialect paddle_dialect() {
  return {.name = "pd",
          .title = "Paddle",
          .prefixes = {"pd", "phi", "phi_cpu", "phi_dt", "dt", "ts", "infrt", "external"},
          .syntax = {.parse = paddle::parse_operation},
          .own_type = paddle::runtime_type,
          .operators = paddle::all_operators(),
          .lower = paddle::lower_any,
          .result_types = ResultTypes::ignored,
          .run_module = paddle::run_as_infrtexec};
}

}  // namespace tensorcheck
