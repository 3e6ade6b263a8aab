#include "reference/fast/programs/map_stretches.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

namespace tensorcheck::fast {

PackedBounds map_stretches(std::vector<PackedBounds> operands, const TensorType& result,
                           const StretchFunction& function) {
  std::vector<Int> order(result.shape.size());
  std::iota(order.begin(), order.end(), 0);
  for (PackedBounds& operand : operands) operand = operand.broadcast(result.shape);
  const auto leader = std::ranges::find_if(operands, [&](const PackedBounds& operand) {
    return std::ranges::none_of(
        order, [&](Int d) { return operand.strides[d] == 0 && result.shape[d] > 1; });
  });
  if (leader != operands.end()) order = leader->memory_order();
  std::vector<StretchReader> readers;
  for (PackedBounds& operand : operands) {
    operand = operand.transposed(order);
    readers.emplace_back(operand);
  }
  auto planes = std::make_shared<Planes>(operands[0].size());
  std::vector<Stretch> in(operands.size());
  in_stretches(operands[0].size(), [&](Int first, Int count) {
    for (std::size_t k = 0; k < in.size(); ++k) in[k] = readers[k].read(first, count);
    planes->append(function(in, count), count);
  });
  std::vector<Int> back(order.size());
  for (Int d = 0; d < std::ssize(order); ++d) back[order[d]] = d;
  return PackedBounds{{result.dtype, operands[0].shape()}, std::move(planes)}.transposed(back);
}

}  // namespace tensorcheck::fast
