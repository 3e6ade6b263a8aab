#include "properties/oracle/parts.h"

#include <algorithm>
#include <numeric>

#include "reference/kernels/fused.h"

namespace tensorcheck::oracle {
namespace {

/// A bound takes 64 bytes, and an evaluation holds several for each element.
constexpr Int most_part_elements = 1 << 14;
constexpr Int none = -1;

/// For each dimension of a tensor, the dimension of the main output that it runs along, or `none`.
using Alignment = std::vector<Int>;

Alignment trailing(const Shape& shape, Int output_rank) {
  Alignment alignment(shape.size());
  std::iota(alignment.begin(), alignment.end(), output_rank - rank(shape));
  return alignment;
}

Alignment only(const Shape& shape, Int dimension, Int along) {
  Alignment alignment(shape.size(), none);
  alignment[dimension] = along;
  return alignment;
}

Alignment in_matmul(const MatMul& op, const Argument& argument, Int output_rank) {
  Alignment alignment = trailing(argument.type.shape, output_rank);
  if (argument.role != Role::operand || argument.index == 2) return alignment;
  const Int last = rank(argument.type.shape) - 1;
  alignment[argument.index == 0 ? last : last - 1] = none;
  if (argument.index == 0 ? op.transpose_a : op.transpose_b)
    std::swap(alignment[last - 1], alignment[last]);
  return alignment;
}

/// Of a convolution or an inner product, for a tensor other than the main output.
Alignment in_layer(Pass pass, const Argument& argument) {
  const Shape& shape = argument.type.shape;
  const bool source = argument.name == "src";
  if (pass == Pass::backward_data)
    return argument.name == "dst" ? only(shape, 0, 0) : only(shape, 1, 1);
  if (pass != Pass::backward_weights) return only(shape, 0, source ? 0 : 1);
  return source ? only(shape, 1, 1) : only(shape, argument.name == "bias" ? 0 : 1, 0);
}

/// Of a scale, a shift or statistics.
Alignment in_normalization(const Normalization& norm, const Argument& argument, const Shape& x) {
  const Shape& shape = argument.type.shape;
  if (norm.kind == NormKind::batch || argument.name == "scale" || argument.name == "shift")
    return {norm.channel_axis(x)};
  return norm.kind == NormKind::group ? only(shape, 0, 0) : trailing(shape, rank(shape));
}

Alignment alignment_of(const Problem& problem, const Argument& argument, const Argument& output) {
  const Shape& shape = output.type.shape;
  if (argument.name != output.name && argument.role != Role::post_op) {
    if (const auto* matmul = std::get_if<MatMul>(&problem.op))
      return in_matmul(*matmul, argument, rank(shape));
    if (problem.is_product()) return in_layer(problem.pass, argument);
    const auto* norm = std::get_if<Normalization>(&problem.op);
    if (norm != nullptr && argument.index > 0) return in_normalization(*norm, argument, shape);
  }
  return trailing(argument.type.shape, rank(shape));
}

/// Whether the results along dimension `d` of the main output rest on separate inputs.
bool is_separable(const Problem& problem, Int d) {
  const auto in_layer = [&](bool grouped) {
    if (problem.pass == Pass::backward_weights)
      return !grouped && d <= (problem.has_bias() ? 0 : 1);
    return d <= (grouped ? 0 : 1);
  };
  return std::visit(
      Overloaded{[&](const Conv& conv) { return in_layer(conv.groups > 1); },
                 [&](const InnerProduct&) { return in_layer(false); },
                 [&](const Pool&) { return d <= 1; }, [&](const Resample&) { return d <= 1; },
                 [&](const Softmax& softmax) { return d != softmax.axis; },
                 [&](const Concat& concat) { return d != concat.axis; },
                 [&](const Reduce& reduce) { return std::ranges::count(reduce.axes, d) == 0; },
                 [&](const Normalization& norm) {
                   if (norm.kind == NormKind::layer)
                     return d != norm.channel_axis(problem.operands[0].shape);
                   return d == (norm.kind == NormKind::batch ? 1 : 0);
                 },
                 []<class Op>(const Op&)
                   requires std::is_same_v<Op, MatMul> || std::is_same_v<Op, Unary> ||
                            std::is_same_v<Op, Binary> || std::is_same_v<Op, Select> ||
                            std::is_same_v<Op, Cast> || std::is_same_v<Op, WeightedSum>
                 { return true; }},
                 problem.op);
}

/// What a tensor of `shape` contributes to `box` of an output of shape `whole`.
Box projected(const Box& box, const Shape& whole, const Shape& shape, const Alignment& alignment) {
  Box part = Box::whole(shape);
  for (Int d = 0; d < rank(shape); ++d) {
    const Int along = alignment[d];
    if (along == none || box.size[along] == whole[along] || shape[d] != whole[along]) continue;
    part.start[d] = box.start[along];
    part.size[d] = box.size[along];
  }
  return part;
}

void cut_coefficients(Coefficients& coefficients, const Box& box, const Shape& whole) {
  if (coefficients.empty() || coefficients.mask == 0) return;
  const Shape shape = masked(whole, coefficients.mask);
  std::vector<double> values;
  for (const Int i : projected(box, whole, shape, trailing(shape, rank(shape))).offsets_in(shape))
    values.push_back(coefficients.values[i % coefficients.values.size()]);
  if (!values.empty()) coefficients.values = std::move(values);
}

struct Part {
  Problem problem;
  std::vector<Tensor> inputs;
  std::vector<Box> boxes;  ///< Of each argument.
};

Part part_of(const Call& call, const Box& box) {
  const std::vector<Argument> arguments = call.problem.arguments();
  const Argument& output = arguments[main_output(arguments)];
  Part part{call.problem};
  for (Int i = 0; i < std::ssize(arguments); ++i) {
    const Argument& argument = arguments[i];
    const Box& own = part.boxes.emplace_back(projected(
        box, output.type.shape, argument.type.shape, alignment_of(call.problem, argument, output)));
    part.inputs.push_back(argument.read ? cut(call.inputs[i], own) : Tensor());
    if (argument.role != Role::operand && argument.role != Role::result) continue;
    TensorSpec& spec = (argument.role == Role::operand ? part.problem.operands
                                                       : part.problem.results)[argument.index];
    spec.shape = own.size;
    cut_coefficients(spec.scale, box, output.type.shape);
    cut_coefficients(spec.zero_point, box, output.type.shape);
  }
  return part;
}

}  // namespace

Int main_output(const std::vector<Argument>& arguments) {
  return std::ranges::find(arguments, true, &Argument::written) - arguments.begin();
}

std::vector<Box> independent_boxes(const Problem& problem) {
  const std::vector<Argument> arguments = problem.arguments();
  const Shape& shape = arguments[main_output(arguments)].type.shape;
  // Each part of a product would prepare the factor that it shares with the others again.
  Int elements = element_count(shape);
  if (!problem.is_product())
    elements = std::max(elements, element_count(problem.operands[0].shape));
  const Int most = most_part_elements * (problem.is_product() ? 64 : 1);
  if (elements <= most) return {Box::whole(shape)};

  std::vector<Int> separable;
  Int places = 1;
  for (Int d = 0; d < rank(shape); ++d) {
    if (!is_separable(problem, d)) continue;
    separable.push_back(d);
    places *= shape[d];
  }
  Shape extents = shape;
  narrow(extents, separable, places * most / elements);
  return boxes_of(shape, extents);
}

Box box_around(const Problem& problem, Int argument, const Index& index) {
  const std::vector<Argument> arguments = problem.arguments();
  const Argument& output = arguments[main_output(arguments)];
  const Alignment alignment = alignment_of(problem, arguments[argument], output);
  Box box = Box::whole(output.type.shape);
  for (Int d = 0; d < rank(index); ++d) {
    if (alignment[d] == none || !is_separable(problem, alignment[d])) continue;
    box.start[alignment[d]] = index[d];
    box.size[alignment[d]] = 1;
  }
  return box;
}

std::vector<Piece> evaluate_box(const Call& call, const Box& box) {
  const std::vector<Argument> arguments = call.problem.arguments();
  std::vector<Box> boxes;
  std::vector<BoundTensor> bounds;
  if (box.size == arguments[main_output(arguments)].type.shape) {
    for (const Argument& argument : arguments) boxes.push_back(Box::whole(argument.type.shape));
    bounds = evaluate(call.problem, call.inputs, call.numerics);
  } else {
    Part part = part_of(call, box);
    boxes = std::move(part.boxes);
    bounds = evaluate(part.problem, part.inputs, call.numerics);
  }
  std::vector<Piece> pieces;
  for (Int i = 0; i < std::ssize(arguments); ++i) {
    if (arguments[i].written) pieces.push_back({i, std::move(boxes[i]), std::move(bounds[i])});
  }
  return pieces;
}

}  // namespace tensorcheck::oracle
