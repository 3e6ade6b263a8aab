#include "reference/fast/selection.h"

#include <cstring>

#include "reference/fast/steps.h"

namespace tensorcheck::fast {

Selection select(const Call& call, const Tile& tile, std::span<const Int> elements) {
  constexpr Int along_the_row = 0b10;
  const Shape& whole = call.problem.results[0].shape;
  const Shape row{1, std::ssize(elements)};
  const auto offsets_in = [&](const Shape& shape) {
    const Offsets all = tile.offsets(broadcast_strides(shape, whole));
    const auto columns = static_cast<std::uint32_t>(tile.columns());
    std::vector<Int> offsets;
    offsets.reserve(elements.size());
    for (const std::uint32_t i : elements)
      offsets.push_back(all.rows[i / columns] + all.columns[i % columns]);
    return offsets;
  };
  const auto select_coefficients = [&](Coefficients& coefficients) {
    if (coefficients.empty() || coefficients.mask == 0) return;
    std::vector<double> values;
    values.reserve(elements.size());
    for (const Int offset : offsets_in(masked(whole, coefficients.mask)))
      values.push_back(coefficients.values[offset % coefficients.values.size()]);
    coefficients = {std::move(values), along_the_row};
  };

  Selection selection{call.problem};
  Problem& problem = selection.problem;
  const std::vector<Argument> arguments = problem.arguments();
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const Argument& argument = arguments[k];
    Tensor& selected = selection.inputs.emplace_back();
    if (!argument.read || k < 2) continue;
    selected = Tensor({argument.type.dtype, row});
    const std::size_t size = byte_size(argument.type.dtype);
    std::byte* next = selected.bytes().data();
    for (const Int offset : offsets_in(argument.role == Role::operand ? bias_shape(call.problem)
                                                                      : argument.type.shape)) {
      std::memcpy(next, call.inputs[k].bytes().data() + offset * size, size);
      next += size;
    }
  }
  problem.results[0].shape = row;
  for (TensorSpec& operand : problem.operands) select_coefficients(operand.scale);
  select_coefficients(problem.results[0].scale);
  select_coefficients(problem.results[0].zero_point);
  for (PostOp& step : problem.post_ops) {
    if (auto* binary = std::get_if<BinaryPostOp>(&step)) binary->mask = along_the_row;
  }
  return selection;
}

}  // namespace tensorcheck::fast
