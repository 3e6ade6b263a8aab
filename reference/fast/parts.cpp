#include "reference/fast/parts.h"

#include <algorithm>
#include <numeric>

#include "reference/fast/conv_part.h"
#include "reference/kernels/fused.h"

namespace tensorcheck::fast {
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

/// A batch and channels, which run along those of the main output.
Alignment first_two(const Shape& shape) {
  Alignment alignment = only(shape, 0, 0);
  alignment[1] = 1;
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
Alignment in_layer(const Problem& problem, const Argument& argument) {
  const Shape& shape = argument.type.shape;
  const auto* conv = std::get_if<Conv>(&problem.op);
  // The channels of all tensors then run along the groups.
  const bool grouped = conv != nullptr && conv->groups > 1;
  if (problem.pass == Pass::backward_weights) {
    return argument.name == "src" ? only(shape, 1, grouped ? 0 : 1)
                                  : only(shape, argument.name == "bias" ? 0 : 1, 0);
  }
  if (argument.name == "src" || argument.name == "dst")
    return grouped ? first_two(shape) : only(shape, 0, 0);
  return only(shape, problem.pass == Pass::backward_data && !grouped ? 1 : 0, 1);
}

/// Of a scale, a shift or statistics.
Alignment in_normalization(const Normalization& norm, const Argument& argument, const Shape& x) {
  const Shape& shape = argument.type.shape;
  if (norm.kind == NormKind::batch || argument.name == "scale" || argument.name == "shift")
    return {norm.channel_axis(x)};
  return trailing(shape, rank(shape));
}

Alignment alignment_of(const Problem& problem, const Argument& argument, const Argument& output) {
  const Shape& shape = output.type.shape;
  if (argument.name != output.name && argument.role != Role::post_op) {
    if (const auto* matmul = std::get_if<MatMul>(&problem.op))
      return in_matmul(*matmul, argument, rank(shape));
    if (problem.is_product()) return in_layer(problem, argument);
    const auto* norm = std::get_if<Normalization>(&problem.op);
    if (norm != nullptr && argument.index > 0) return in_normalization(*norm, argument, shape);
  }
  return trailing(argument.type.shape, rank(shape));
}

/// Whether the results along dimension `d` of the main output can be computed apart.
bool is_separable(const Problem& problem, Int d) {
  return std::visit(
      Overloaded{[&](const Conv& conv) {
                   return problem.pass != Pass::backward_weights || conv.groups == 1 || d != 1;
                 },
                 [&](const InnerProduct&) { return d <= 1; }, [&](const Pool&) { return d <= 1; },
                 [&](const Resample&) { return d <= 1; },
                 [&](const Softmax& softmax) { return d != softmax.axis; },
                 [&](const Concat& concat) { return d != concat.axis; },
                 [&](const Reduce& reduce) { return std::ranges::count(reduce.axes, d) == 0; },
                 [&](const Normalization& norm) {
                   if (norm.statistics == Statistics::given) return true;
                   if (norm.kind == NormKind::layer)
                     return d != norm.channel_axis(problem.operands[0].shape);
                   return norm.kind == NormKind::batch ? d == 1 : d <= 1;
                 },
                 []<class Op>(const Op&)
                   requires std::is_same_v<Op, MatMul> || std::is_same_v<Op, Unary> ||
                            std::is_same_v<Op, Binary> || std::is_same_v<Op, Select> ||
                            std::is_same_v<Op, Cast> || std::is_same_v<Op, WeightedSum>
                 { return true; }},
                 problem.op);
}

/// The least box of the main output, which has `shape`. Each other one is made of such grains.
Shape grain_of(const Problem& problem, const Shape& shape) {
  Shape grain = shape;
  for (Int d = 0; d < rank(shape); ++d) {
    if (is_separable(problem, d)) grain[d] = std::min<Int>(shape[d], 1);
  }
  if (const auto* conv = std::get_if<Conv>(&problem.op); conv != nullptr && conv->groups > 1) {
    const Int channels = problem.pass == Pass::backward_weights ? 0 : 1;
    grain[channels] = shape[channels] / conv->groups;
  }
  const auto* norm = std::get_if<Normalization>(&problem.op);
  if (norm != nullptr && norm->kind == NormKind::group) grain[1] = shape[1] / norm->groups;
  return grain;
}

/// What a tensor of `shape` contributes to `box` of an output of shape `whole`. Unless it is
/// broadcast, it has the same share of each dimension, though its groups may be of another size.
Box projected(const Box& box, const Shape& whole, const Shape& shape, const Alignment& alignment) {
  Box part = Box::whole(shape);
  for (Int d = 0; d < rank(shape); ++d) {
    const Int along = alignment[d];
    if (along == none || box.size[along] == whole[along] || shape[d] == 1) continue;
    part.start[d] = box.start[along] * shape[d] / whole[along];
    part.size[d] = box.size[along] * shape[d] / whole[along];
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
  for (const Argument& argument : arguments) {
    part.boxes.push_back(projected(box, output.type.shape, argument.type.shape,
                                   alignment_of(call.problem, argument, output)));
  }
  if (std::holds_alternative<Conv>(call.problem.op)) {
    part.problem.op = conv_part(call.problem, part.boxes[0], part.boxes[1],
                                part.boxes[call.problem.operands.size()]);
  }
  auto* const norm = std::get_if<Normalization>(&part.problem.op);
  if (norm != nullptr && box.size[1] != output.type.shape[1]) {
    norm->groups =
        norm->kind == NormKind::group ? norm->groups * box.size[1] / output.type.shape[1] : 1;
  }
  for (Int i = 0; i < std::ssize(arguments); ++i) {
    const Argument& argument = arguments[i];
    const Box& own = part.boxes[i];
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
  if (elements <= most || element_count(shape) == 0) return {Box::whole(shape)};

  Shape grain = grain_of(problem, shape);
  // Each element of a bias's gradient belongs to one part.
  if (problem.pass == Pass::backward_weights && problem.has_bias())
    std::copy(shape.begin() + 1, shape.end(), grain.begin() + 1);
  Shape grains(shape.size());
  std::ranges::transform(shape, grain, grains.begin(), std::divides());
  Shape extents = grains;
  narrow(extents, trailing(shape, rank(shape)), element_count(grains) * most / elements);
  std::vector<Box> boxes = boxes_of(grains, extents);
  for (Box& box : boxes) {
    std::ranges::transform(box.start, grain, box.start.begin(), std::multiplies());
    std::ranges::transform(box.size, grain, box.size.begin(), std::multiplies());
  }
  return boxes;
}

Box box_around(const Problem& problem, Int argument, const Index& index) {
  const std::vector<Argument> arguments = problem.arguments();
  const Argument& output = arguments[main_output(arguments)];
  const Shape& whole = output.type.shape;
  if (element_count(whole) == 0) return Box::whole(whole);
  const Alignment alignment = alignment_of(problem, arguments[argument], output);
  Box box{Index(whole.size()), grain_of(problem, whole)};
  for (Int d = 0; d < rank(index); ++d) {
    const Int along = alignment[d];
    if (along == none) continue;
    const Int place = index[d] * whole[along] / arguments[argument].type.shape[d];
    box.start[along] = place - place % box.size[along];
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

}  // namespace tensorcheck::fast
