#include "reference/fast/programs/integer_product.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "reference/bounds/sum.h"
#include "reference/fast/programs/ordered_sums.h"

namespace tensorcheck::fast {
namespace {

struct ProductSums {
  PackedBounds values;
  PackedBounds magnitudes;
};

ProductSums product_sums(const Application& step) {
  const ProductPlan plan = plan_of(step);
  const ScannedFactor without_radii;
  OrderedSums ordered(plan, without_radii, without_radii);
  const auto values = std::make_shared<Planes>(element_count(step.result.shape));
  const auto magnitudes = std::make_shared<Planes>(element_count(step.result.shape));
  std::vector<Int> offsets(OrderedSums::most_rows * plan.taps, -1);
  for (Int batch = 0; batch < plan.batches; ++batch) {
    for (Int first = 0; first < plan.rows; first += OrderedSums::most_rows) {
      const Int rows = std::min(OrderedSums::most_rows, plan.rows - first);
      plan.find_taps(batch * plan.rows + first, rows, offsets.data());
      ordered.compute({batch, offsets.data(), rows});
      for (Int line = 0; line < rows * plan.groups; ++line) {
        const Int at = ordered.place(line / plan.groups, line % plan.groups);
        values->append({ordered.values() + at}, plan.columns);
        magnitudes->append({ordered.magnitudes() + at}, plan.columns);
      }
    }
  }
  return {product_result(step, values).dense(), product_result(step, magnitudes).dense()};
}

}  // namespace

std::optional<BoundTensor> integer_product(const Operator& op, const Operands& operands,
                                           const Shape& y, const Arithmetic& arithmetic) {
  for (const int k : {0, 1}) {
    if (!std::ranges::all_of(operands[k]->elements, &Bound::definite)) return std::nullopt;
  }
  const ProductSums sums = product_sums(
      {op, {packed(*operands[0]), packed(*operands[1])}, {DType::f64, y}, DType::f64, {}});
  const double* const values = sums.values.stretch().value;
  const double* const magnitudes = sums.magnitudes.stretch().value;
  BoundTensor result({arithmetic.type(), y});
  const BoundTensor* const bias = operands.size() == 3 ? operands[2] : nullptr;
  const std::vector<Int> in_bias =
      bias == nullptr
          ? std::vector<Int>()
          : broadcast_offsets(kernel_if<Conv>(op) != nullptr ? masked(y, 0b10) : bias->shape(), y);
  for (Int i = 0; i < result.size(); ++i) {
    if (magnitudes[i] >= 0x1p53) return std::nullopt;
    Sum sum(arithmetic);
    sum.add_summed(values[i], {.magnitude = magnitudes[i]}, 1);
    if (bias != nullptr) sum.add((*bias)[in_bias[i]], bias->type.dtype);
    result[i] = sum.total();
  }
  return result;
}

}  // namespace tensorcheck::fast
