#include "reference/fast/programs/stored_bounds.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <list>

#include "reference/fast/programs/integer_product.h"
#include "reference/fast/programs/vector_kernels.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

/// With fewer elements, setting the vector code up takes longer than the naive kernel.
constexpr Int least_vectorized_elements = 64;

using StoredOperands = std::vector<const StoredBounds*>;
using VectorKernel = fast::PackedBounds (*)(const fast::Application&);

bool has_lanes(DType type) { return is_float(type) && !is_storage_only(type); }
bool can_be_packed(DType type) { return has_lanes(type) || type == DType::boolean; }

bool is_forward_product(const Operator& op) {
  return is_product(op) && !std::holds_alternative<LayerGradient>(op);
}

/// Null for an operator that has none for these types.
VectorKernel vector_kernel_of(const Operator& op, const std::vector<DType>& operands, DType result,
                              DType computes_in) {
  const auto have_result_type = [&](std::size_t count) {
    return computes_in == result && std::all_of(operands.begin(), operands.begin() + count,
                                                [&](DType type) { return type == result; });
  };
  if (is_movement(op))
    return can_be_packed(result) && have_result_type(operands.size()) ? fast::moved : nullptr;
  if (kernel_if<Select>(op) != nullptr)
    return has_lanes(result) && have_result_type(2) ? fast::mapped : nullptr;
  if (!has_lanes(computes_in) || !std::ranges::all_of(operands, has_lanes)) return nullptr;
  if (kernel_if<Binary>(op) != nullptr) return can_be_packed(result) ? fast::mapped : nullptr;
  if (!has_lanes(result)) return nullptr;
  if (kernel_if<Unary>(op) != nullptr) return fast::mapped;
  if (kernel_if<Cast>(op) != nullptr) return computes_in == result ? fast::mapped : nullptr;
  if (const auto* norm = kernel_if<Normalization>(op)) {
    const bool is_affine = norm->kind == NormKind::batch && norm->statistics == Statistics::given;
    return is_affine ? fast::mapped : nullptr;
  }
  if (const auto* reduce = kernel_if<Reduce>(op)) {
    const bool adds = reduce->kind == ReduceKind::sum || reduce->kind == ReduceKind::mean;
    const bool picks = reduce->kind == ReduceKind::max || reduce->kind == ReduceKind::min;
    return adds || (picks && have_result_type(1)) ? fast::reduced : nullptr;
  }
  if (const auto* pool = kernel_if<Pool>(op))
    return pool->kind != PoolKind::max || have_result_type(1) ? fast::pooled : nullptr;
  if (const auto* softmax = kernel_if<Softmax>(op))
    return softmax->logarithm ? nullptr : fast::softmax_of;
  return is_forward_product(op) ? fast::multiplied : nullptr;
}

/// Nothing if some tensor is empty, or all are small.
std::optional<Shape> shape_if_worthwhile(const Operator& op, const StoredOperands& operands) {
  std::vector<Shape> shapes;
  shapes.reserve(operands.size() + 1);
  for (const StoredBounds* operand : operands) shapes.push_back(operand->type().shape);
  shapes.push_back(infer_shapes(op, shapes)[0]);
  std::vector<Int> counts(shapes.size());
  std::ranges::transform(shapes, counts.begin(), allocatable_count);
  if (std::ranges::min(counts) == 0 || std::ranges::max(counts) < least_vectorized_elements)
    return std::nullopt;
  return shapes.back();
}

std::optional<BoundTensor> by_integer_product(const Operator& op, const StoredOperands& operands,
                                              DType result_type, const Numerics& numerics,
                                              std::optional<DType> accumulator) {
  const DType computes_in = accumulator.value_or(result_type);
  if (!is_forward_product(op) || is_float(computes_in) || is_float(result_type))
    return std::nullopt;
  Operands plain;
  for (const StoredBounds* operand : operands) {
    if (operand->plain() == nullptr || is_float(operand->type().dtype)) return std::nullopt;
    plain.push_back(operand->plain());
  }
  const std::optional<Shape> y = shape_if_worthwhile(op, operands);
  if (!y) return std::nullopt;
  std::optional<BoundTensor> sums = fast::integer_product(op, plain, *y, {computes_in, numerics});
  return sums ? std::optional(converted(*std::move(sums), result_type, numerics)) : std::nullopt;
}

std::optional<fast::PackedBounds> by_vector_kernel(const Operator& op,
                                                   const StoredOperands& operands,
                                                   DType result_type, const Numerics& numerics,
                                                   std::optional<DType> accumulator) {
  if (numerics.declares_precision() || numerics.to_float != Rounding::nearest_even)
    return std::nullopt;
  std::vector<DType> types;
  types.reserve(operands.size());
  for (const StoredBounds* operand : operands) types.push_back(operand->type().dtype);
  const bool compares = kernel_if<Binary>(op) != nullptr && result_type == DType::boolean;
  const DType computes_in = accumulator.value_or(compares ? types[0] : result_type);
  const VectorKernel kernel = vector_kernel_of(op, types, result_type, computes_in);
  const std::optional<Shape> y =
      kernel != nullptr ? shape_if_worthwhile(op, operands) : std::nullopt;
  if (!y) return std::nullopt;
  fast::Application step{op, {}, {result_type, *y}, computes_in, numerics};
  for (const StoredBounds* operand : operands) {
    step.operands.push_back(operand->packed() != nullptr ? *operand->packed()
                                                         : fast::packed(*operand->plain()));
  }
  return kernel(step);
}

}  // namespace

BoundTensor unpacked(const StoredBounds& bounds) {
  return bounds.plain() != nullptr ? *bounds.plain() : fast::unpacked(*bounds.packed());
}

BoundTensor& editable(StoredBounds& bounds) {
  if (bounds.plain() == nullptr) bounds.form_ = fast::unpacked(*bounds.packed());
  return std::get<BoundTensor>(bounds.form_);
}

bool has_unpredictable(const StoredBounds& bounds) {
  if (bounds.packed() != nullptr) return bounds.packed()->has_unpredictable();
  return std::ranges::any_of(bounds.plain()->elements, &Bound::unpredictable);
}

bool identical(const StoredBounds& a, const StoredBounds& b) {
  if (&a == &b) return true;
  if (a.type() != b.type()) return false;
  if (a.packed() != nullptr && b.packed() != nullptr)
    return fast::same_elements(*a.packed(), *b.packed());
  const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
  const BoundsView first = a;
  const BoundsView second = b;
  for (Int i = 0; i < first.size(); ++i) {
    const Bound x = first[i];
    const Bound y = second[i];
    if (bits(x.value) != bits(y.value) || bits(x.low) != bits(y.low) ||
        bits(x.high) != bits(y.high) || x.integer != y.integer || x.nan != y.nan ||
        x.unpredictable != y.unpredictable)
      return false;
  }
  return true;
}

BoundsView::BoundsView(const StoredBounds& bounds) : type(bounds.type()), plain_(bounds.plain()) {
  if (plain_ != nullptr) return;
  const fast::PackedBounds dense = bounds.packed()->dense();
  planes_ = dense.planes;
  elements_ = dense.stretch();
}

Tensor BoundsView::values() const {
  if (plain_ != nullptr) return plain_->values();
  Tensor tensor(type);
  for (Int i = 0; i < size_; ++i) tensor.set(i, elements_.value[i]);
  return tensor;
}

StoredBounds stored(const BoundSemantics& semantics, const Tensor& tensor) {
  const bool packs = semantics.kernels == Kernels::vectorized && can_be_packed(tensor.dtype()) &&
                     tensor.size() >= least_vectorized_elements;
  return packs ? StoredBounds(fast::packed(tensor)) : StoredBounds(BoundTensor(tensor));
}

std::vector<StoredBounds> evaluate(const Operator& op, const StoredOperands& operands,
                                   DType result_type, const BoundSemantics& semantics,
                                   std::optional<DType> accumulator) {
  std::vector<StoredBounds> results;
  if (semantics.kernels == Kernels::vectorized && !operands.empty()) {
    if (auto result =
            by_vector_kernel(op, operands, result_type, semantics.numerics, accumulator)) {
      results.emplace_back(*std::move(result));
    } else if (auto sums =
                   by_integer_product(op, operands, result_type, semantics.numerics, accumulator)) {
      results.emplace_back(*std::move(sums));
    }
    if (!results.empty()) return results;
  }
  std::list<BoundTensor> copies;
  Operands plain;
  plain.reserve(operands.size());
  for (const StoredBounds* operand : operands) {
    plain.push_back(operand->plain() != nullptr ? operand->plain()
                                                : &copies.emplace_back(unpacked(*operand)));
  }
  for (BoundTensor& result : evaluate(op, plain, result_type, semantics.numerics, accumulator))
    results.emplace_back(std::move(result));
  return results;
}

}  // namespace tensorcheck
