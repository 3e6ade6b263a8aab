// MLIR's own dialects, which its own parsers and verifiers read. None of their folders is called.

#include "ir/dialect.h"

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Index/IR/IndexDialect.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/UB/IR/UBOps.h>

#include <algorithm>

#include "ir/core/emitter.h"

namespace tensorcheck {
namespace core {
namespace {

const std::map<std::string_view, Rule>& rules() {
  static const auto by_name = [] {
    std::map<std::string_view, Rule> all;
    for (const auto table : {integer_rules(), float_rules(), conversion_rules(), affine_rules(),
                             tensor_rules(), slice_rules(), linalg_rules(), scf_rules()}) {
      for (const Rule& rule : table) all.emplace(rule.name, rule);
    }
    return all;
  }();
  return by_name;
}

void register_dialects(mlir::DialectRegistry& registry) {
  registry.insert<mlir::affine::AffineDialect, mlir::arith::ArithDialect, mlir::index::IndexDialect,
                  mlir::linalg::LinalgDialect, mlir::math::MathDialect, mlir::scf::SCFDialect,
                  mlir::tensor::TensorDialect, mlir::ub::UBDialect>();
}

Results lower_by_rule(const Emitter& emit) {
  const bool at_points = emit.nesting().points.has_value();
  if (at_points && llvm::any_of(emit.op->getResultTypes(), llvm::IsaPred<mlir::ShapedType>))
    throw Unsupported("it makes a tensor or a vector within a structured operation");
  const auto found = rules().find(emit.name);
  if (found == rules().end()) {
    if (std::optional<Results> results = lower_structured(emit)) return *std::move(results);
    throw Unsupported("tensorcheck lacks this operator");
  }
  for (std::size_t k = 1; found->second.role == each && !at_points && k < emit.operands.size(); ++k)
    require(emit.shape(k) == emit.shape(), "the shapes of its operands differ");
  return found->second.lower(emit);
}

Results lower(const OperationSite& site) {
  site.importer.note_origin(site.op);
  const auto action = [&] { return lower_by_rule(Emitter(site)); };
  return has_role(site.op, OperatorRole::control) ? located(site.op, action) : action();
}

}  // namespace
}  // namespace core

Dialect core_dialect() {
  std::vector<DialectOperator> operators{{"arith.constant", OperatorRole::constant},
                                         {"index.constant", OperatorRole::constant},
                                         {"index.bool.constant", OperatorRole::constant},
                                         {"func.call", OperatorRole::call, SideEffects::any},
                                         {"tensor.cast", OperatorRole::type_cast}};
  for (const char* name : {"func.return", "linalg.yield", "scf.condition", "scf.forall.in_parallel",
                           "scf.reduce", "scf.reduce.return", "scf.yield", "tensor.yield"})
    operators.push_back({name, OperatorRole::terminator});
  // The folder has no rules for these, and leaves alone what may have effects.
  for (const auto& [name, rule] : core::rules())
    operators.push_back({std::string(name), rule.role, SideEffects::any});
  return {.name = "arith",
          .title = "MLIR",
          .prefixes = {"affine", "arith", "index", "linalg", "math", "scf", "tensor", "ub"},
          .upstream = core::register_dialects,
          .operators = std::move(operators),
          .lower = core::lower,
          .numerics = {.fp8_overflow = Fp8Overflow::non_finite,
                       .close_sinusoids = true,
                       .determinacy = Determinacy::rounding,
                       .has_poison = true}};
}

}  // namespace tensorcheck
