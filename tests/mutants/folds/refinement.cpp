// Rewrites whose results seldom leave the bounds of their source, though they allow more than it.

#include <mlir/IR/BuiltinTypes.h>

#include "folding/rules/rule.h"
#include "tests/mutants/folds/folds.h"
#include "tests/mutants/folds/operands.h"

namespace tensorcheck::mutants {
namespace {

using List = std::vector<Int>;

mlir::Value cast(Site& site, mlir::Value value, mlir::Type element) {
  return site.create("tosa.cast", value, static_type_of(value).clone(element))->getResult(0);
}

/// Does the operator on `element`s, between two casts.
bool compute_in(Site& site, mlir::Type element) {
  mlir::RankedTensorType result = static_type_of(site.result());
  mlir::Operation* const inner =
      site.copy(site.op(), cast(site, site.operand(0), element), result.clone(element));
  return site.replace(cast(site, inner->getResult(0), result.getElementType()));
}

bool function_in_other_type(Site& site, bool faulty) {
  mlir::MLIRContext* const context = site.op()->getContext();
  if (type_of(site.result()) == DType::f32)
    return faulty && compute_in(site, mlir::Float16Type::get(context));
  return type_of(site.result()) != DType::f64 && compute_in(site, mlir::Float32Type::get(context));
}

bool accumulator_as_result(Site& site, bool faulty) {
  if (type_of(site.result()) != DType::f16) return false;
  mlir::MLIRContext* const context = site.op()->getContext();
  mlir::Operation* const changed = site.copy(site.op(), site.operand(0));
  const mlir::Type type =
      faulty ? mlir::Type(mlir::Float16Type::get(context)) : mlir::Float32Type::get(context);
  set_attribute(changed, "acc_type", mlir::TypeAttr::get(type));
  return site.replace(changed);
}

bool inexact_rescale(Site& site, bool faulty) {
  mlir::MLIRContext* const context = site.op()->getContext();
  if (!faulty || word_attribute(site.op(), "rounding_mode") != "SINGLE_ROUND") return false;
  mlir::Operation* const changed = site.copy(site.op(), site.operand(0));
  set_attribute(
      changed, "rounding_mode",
      mlir::OpaqueAttr::get(mlir::StringAttr::get(context, "tosa"), "rounding_mode<INEXACT_ROUND>",
                            mlir::NoneType::get(context)));
  return site.replace(changed);
}

/// Sums all but the last term, and then adds that one.
bool peel_a_term(Site& site, bool faulty) {
  const Int axis = integer_attribute(site.op(), "axis").value();
  mlir::RankedTensorType type = static_type_of(site.operand(0));
  const Int length = type.getDimSize(axis);
  // The mistake is made only where the other terms' roundings could hide it.
  constexpr Int long_sum = 12;
  if (type_of(site.result()) != DType::bf16 || length < long_sum) return false;
  const auto part = [&](Int first, Int count) {
    List start(type.getRank());
    List size(type.getShape().begin(), type.getShape().end());
    start[axis] = first;
    size[axis] = count;
    return site
        .create("tosa.slice", {site.operand(0), site.create_shape(start), site.create_shape(size)},
                type.clone(size))
        ->getResult(0);
  };
  const mlir::Value most = site.copy(site.op(), part(0, length - 1))->getResult(0);
  if (faulty) return site.replace(most);
  return site.replace(site.create("tosa.add", {most, part(length - 1, 1)}, most.getType()));
}

bool square_as_power(Site& site, bool faulty) {
  if (!faulty || site.operand(0) != site.operand(1) || !is_float(type_of(site.result())))
    return false;
  const TensorType type = tensor_type_of(site.result()).value();
  const Tensor two({type.dtype, Shape(type.shape.size(), 1)}, {2});
  return site.replace(site.create("tosa.pow", {site.operand(0), site.create_constant(two)},
                                  site.result().getType()));
}

bool i64_through_f64(Site& site, bool faulty) {
  if (type_of(site.result()) != (faulty ? DType::s64 : DType::s32)) return false;
  mlir::RankedTensorType type = static_type_of(site.result());
  // Only an argument's low bits are left to the drawn inputs.
  if (!mlir::isa<mlir::BlockArgument>(site.operand(0))) return false;
  const mlir::Value real = cast(site, site.operand(0), mlir::Float64Type::get(type.getContext()));
  return site.replace(site.copy(site.op(), cast(site, real, type.getElementType())));
}

/// x > c is x >= c + 1.
bool inclusive_threshold(Site& site, bool faulty) {
  std::optional<Tensor> limits = tensor_of(site.operand(1));
  if (!limits || !is_signed_integer(limits->dtype()) || elements_of(site.operand(0))) return false;
  for (Int i = 0; i < limits->size(); ++i) {
    const WideInt limit = limits->integer_at(i);
    if (limit == max_integer(limits->dtype())) return false;
    const bool forgotten = faulty && i > 0 && (limit > 40 || limit < -40);
    limits->set_integer(i, forgotten ? limit : limit + 1);
  }
  return site.replace(site.create("tosa.greater_equal",
                                  {site.operand(0), site.create_constant(*limits)},
                                  site.result().getType()));
}

}  // namespace

std::vector<Fold> refinement_folds() {
  return {
      {"peel-a-term", "reduce_sum", "a long sum in bf16 loses its last term", peel_a_term},
      {"square-as-power", "mul", "x * x is pow(x, 2), which needs x >= 0", square_as_power},
      {"sigmoid-in-half", "sigmoid", "an f32 function is computed in f16", function_in_other_type},
      {"narrow-accumulator", "conv2d", "f16 products are summed in f16", accumulator_as_result},
      {"inexact-rescale", "rescale", "an exact rescale may round in floats", inexact_rescale},
      {"i64-through-f64", "concat pad reshape reverse slice tile transpose",
       "an i64 is taken to fit an f64", i64_through_f64, /*starts_from_each=*/true},
      {"inclusive-threshold", "greater", "x > c is x >= c for the later, large elements of c",
       inclusive_threshold},
  };
}

}  // namespace tensorcheck::mutants
