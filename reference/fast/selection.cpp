#include "reference/fast/selection.h"

#include <cstring>

#include "reference/fast/steps.h"
#include "reference/interpreter/kernel_bounds.h"
#include "reference/kernels/fused.h"

namespace tensorcheck::fast {
namespace {

/// Picks from what is broadcast to an output the elements that meet some of a tile.
struct Picker {
  const Call& call;
  const Shape& output;
  const Tile& tile;
  std::span<const Int> elements;

  Shape row() const { return {1, std::ssize(elements)}; }

  std::vector<Int> offsets_in(const Shape& shape) const {
    const Offsets all = tile.offsets(broadcast_strides(shape, output));
    const auto columns = static_cast<std::uint32_t>(tile.columns());
    std::vector<Int> offsets;
    offsets.reserve(elements.size());
    for (const std::uint32_t i : elements)
      offsets.push_back(all.rows[i / columns] + all.columns[i % columns]);
    return offsets;
  }

  Tensor operand(const Node& node, Int position) const {
    const Tensor& all = call.inputs[*call.graph.loaded_from(node.operands[position])];
    Tensor picked({all.dtype(), row()});
    const std::size_t size = byte_size(all.dtype());
    std::byte* next = picked.bytes().data();
    for (const Int offset : offsets_in(lined_up(call.graph, node, position))) {
      std::memcpy(next, all.bytes().data() + offset * size, size);
      next += size;
    }
    return picked;
  }

  Coefficients coefficients(const Coefficients& all) const {
    if (all.empty() || all.mask == 0) return {all.values};
    Coefficients picked{.mask = 0b10};
    picked.values.reserve(elements.size());
    const Shape varying = masked(output, all.mask);
    for (const Int offset : offsets_in(varying)) picked.values.push_back(all.at(varying, offset));
    return picked;
  }

  Operator step(const Operator& op) const {
    return visit_operator(
        [&]<class Op>(const Op& kind) -> Operator {
          if constexpr (HasCoefficients<Op>) {
            return Op{coefficients(kind.scale), coefficients(kind.zero_point)};
          } else if constexpr (std::is_same_v<Op, AddBias>) {
            return AddBias();
          } else {
            return kind;
          }
        },
        op);
  }
};

}  // namespace

Selection::Selection(const Call& call, const Chain& chain, Int output, const Tile& tile,
                     std::span<const Int> elements)
    : numerics_(call.numerics) {
  const TensorType& written = call.graph.arguments[output].type;
  const Picker picked{call, written.shape, tile, elements};
  const auto type_of = [&](ValueId value) { return call.graph.types[value].dtype; };
  if (const Node& head = *chain.head; head.operands.size() == 3) {
    const FusedArithmetic arithmetic(call.graph, call.numerics);
    bias_ = arithmetic.as_term_of(head, arithmetic.loaded(picked.operand(head, 2), DType::f32));
  }

  KernelGraphBuilder builder;
  ValueId y = builder.declare({type_of(chain.head->results[0]), picked.row()});
  builder.append(Unwritten(), {}, {y});
  for (const Node* node : chain.steps) {
    std::vector<ValueId> operands{y};
    for (Int i = 1; i < std::ssize(node->operands); ++i) {
      const Tensor& input = inputs_.emplace_back(picked.operand(*node, i));
      operands.push_back(
          *builder.add({.type = input.type(), .read = true}, type_of(node->operands[i])));
    }
    y = builder.apply(picked.step(*node->op()), std::move(operands), type_of(node->results[0]));
  }
  builder.add({.type = {written.dtype, picked.row()}, .written = true}, written.dtype);
  steps_ = std::move(builder).finish({y});
}

BoundTensor Selection::completed(BoundTensor sums) const {
  return std::move(evaluate(steps_, inputs_, numerics_, std::move(sums)).back());
}

}  // namespace tensorcheck::fast
