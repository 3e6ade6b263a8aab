#include "properties/verify/inputs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <utility>

namespace tensorcheck {
namespace {

/// The least size that the elements of `argument`, moved or resized, must stay below; else 0.
Int required_range(const Graph& graph, ValueId argument) {
  std::set<ValueId> indices{argument};
  std::map<ValueId, Int> sizes;   // Of the constants.
  std::map<ValueId, Int> ranges;  // Of the comparisons of indices with those.
  Int least = 0;
  for (const Node& node : graph.body.nodes) {
    const auto* constant = std::get_if<Constant>(&node.action);
    if (constant != nullptr && constant->tensor->type() == TensorType{DType::s64, {}})
      sizes[node.results[0]] = static_cast<Int>(constant->tensor->integer_at(0));
    if (node.op() == nullptr) continue;
    if (const auto range = ranges.find(node.operands[0]);
        range != ranges.end() && std::holds_alternative<Precondition>(*node.op()))
      least = least == 0 ? range->second : std::min(least, range->second);
    if (!indices.contains(node.operands[0])) continue;
    const auto* word = std::get_if<WordOperation>(node.op());
    if (word != nullptr ? word->function >= WordFunction::resize_signed : is_movement(*node.op()))
      indices.insert(node.results[0]);
    if (word != nullptr && word->function == WordFunction::lt_unsigned &&
        sizes.contains(node.operands[1]))
      ranges[node.results[0]] = sizes[node.operands[1]];
  }
  return least;
}

/// The rows that `argument` picks from, where it is the indices of a gather or a scatter; else 0.
Int indexed_rows(const Graph& graph, ValueId argument) {
  for (const Node& node : graph.body.nodes) {
    const bool indexes = std::get_if<Gather>(node.op()) || std::get_if<Scatter>(node.op());
    if (indexes && node.operands[1] == argument) return graph.types[node.operands[0]].shape[1];
  }
  return graph.numerics.has_poison && !is_float(graph.types[argument].dtype)
             ? required_range(graph, argument)
             : 0;
}

/// Indices below `rows`, none repeated before all have had their turn.
Fill shuffled_indices(Int rows, std::uint64_t seed) {
  std::vector<double> indices(std::min(rows, Int{1} << 24));
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const std::size_t j = mix(seed, i) % (i + 1);
    indices[i] = static_cast<double>(i);
    std::swap(indices[i], indices[j]);
  }
  return Fill::literal(std::move(indices));
}

/// A fill goes through doubles, which leave the low bits of a large 64-bit integer zero.
void draw_low_bits(Tensor& tensor, ValueFamily family, std::uint64_t seed) {
  const DType type = tensor.dtype();
  for (Int i = 0; i < tensor.size(); ++i) {
    if (std::abs(tensor.at(i)) < 0x1p53) continue;
    const std::uint64_t random = mix(~seed, i);
    if (family == ValueFamily::special) {
      const WideInt neighbour = tensor.integer_at(i) + static_cast<Int>(random % 3) - 1;
      tensor.set_integer(i, std::clamp(neighbour, min_integer(type), max_integer(type)));
    } else {
      // Half of them take the whole type, and the others any length past 32 bits.
      const std::uint64_t shift = mix(random, 0) % 64;
      tensor.set_integer(i, wrap(random, type) >> (shift < 32 ? shift : 0));
    }
  }
}

void add_landmarks(const Graph& graph, std::vector<double>& landmarks) {
  constexpr std::size_t most = 16;
  const auto add = [&](double value) {
    if (std::isfinite(value) && landmarks.size() < most && !std::ranges::count(landmarks, value)) {
      landmarks.push_back(value);
    }
  };
  for_each_node(graph.body, [&](const Node& node) {
    if (const auto* constant = std::get_if<Constant>(&node.action)) {
      if (constant->tensor->size() > 0) add(constant->tensor->at(0));
    } else if (const auto* unary = node.op() ? kernel_if<Unary>(*node.op()) : nullptr) {
      add(unary->alpha);
      add(unary->beta);
    }
  });
  // A short constant may hold a threshold for each element. Long ones are weights.
  constexpr Int longest = 8;
  for_each_node(graph.body, [&](const Node& node) {
    const auto* constant = std::get_if<Constant>(&node.action);
    if (constant == nullptr || constant->tensor->size() > longest) return;
    for (Int i = 1; i < constant->tensor->size(); ++i) add(constant->tensor->at(i));
  });
}

}  // namespace

InputDrawer::InputDrawer(const Graph& graph, const Graph& rewritten, std::uint64_t seed,
                         bool finite)
    : graph_(&graph), seed_(seed), finite_(finite) {
  for (const ValueId argument : graph.body.arguments)
    rows_.push_back(indexed_rows(graph, argument));
  add_landmarks(graph, landmarks_);
  add_landmarks(rewritten, landmarks_);
}

std::vector<double> InputDrawer::edges(DType type) const {
  std::vector<double> values = special_values(type, {.non_finite = !finite_});
  if (!is_float(type) && bit_width(type) == 64) {
    // Where 32 bits end, and where the integers of f64 do.
    values.insert(values.end(), {0x1p31, -0x1p31 - 1, 0x1p32, 0x1p53, -0x1p53});
  }
  for (const double landmark : landmarks_) {
    const double step = is_float(type) ? ulp(landmark, type) : 1;
    values.insert(values.end(), {landmark, landmark, landmark - step, landmark + step});
  }
  return values;
}

Fill InputDrawer::float_fill(DType type, ValueFamily family, Int round, Int argument,
                             std::uint64_t seed) const {
  if (family == ValueFamily::exact) {
    return pick(std::array{Fill::integers(seed, -4, 4), Fill::integers(seed, -32, 32, 0.25),
                           Fill::integers(seed, 1, 3), Fill::integers(seed, -1, 1)},
                round);
  }
  if (family == ValueFamily::real) {
    const bool narrow = type == DType::f16;
    const double wide = narrow ? 0x1p5 : 0x1p12;
    const double widest = narrow ? 0x1p7 : 0x1p34;
    return pick(std::array{Fill::reals(seed, -2, 2), Fill::reals(seed, -wide, wide, 16),
                           Fill::reals(seed, 0, 4, 3), Fill::reals(seed, -16, 16, 3),
                           Fill::reals(seed, -widest, widest, narrow ? 16 : 60)},
                round);
  }
  // The largest numbers go to one argument at a time. In several, they would overflow one order of
  // any sum and not another, and no reassociation could pass.
  const double largest = float_format(type).max_finite;
  const bool huge = round / 2 % std::ssize(graph_->body.arguments) == argument;
  std::vector<double> extremes{0, -0.0};
  if (huge) extremes.insert(extremes.end(), {largest, -largest});
  if (!finite_) {
    constexpr double inf = std::numeric_limits<double>::infinity();
    extremes.insert(extremes.begin(), {std::nan(""), -inf, inf});
  }
  // Whole tensors of one extreme reach the cases that need it in every cell of a window.
  if (round % 2 == 1 && (argument == 0 || round > 2 * std::ssize(extremes))) {
    if (round / 2 < 3 * std::ssize(extremes)) return Fill::literal({pick(extremes, round / 2)});
  }
  std::vector<double> values = edges(type);
  std::erase_if(values, [&](double value) {
    return (std::isfinite(value) || finite_) && std::abs(round_to(value, type)) > largest / 2;
  });
  for (std::size_t copies = values.size() / 12 + 1; copies > 0; --copies) {
    values.insert(values.end(), extremes.begin(), extremes.end());
  }
  return Fill::reals(seed, -4, 4)
      .mixed_with(std::move(values), pick(std::array{2, 1, 8}, round / 2));
}

Fill InputDrawer::integer_fill(DType type, ValueFamily family, Int round,
                               std::uint64_t seed) const {
  const auto within = [&](double low, double high) {
    return Fill::integers(seed, std::max(low, static_cast<double>(min_integer(type))),
                          std::min(high, static_cast<double>(max_integer(type))));
  };
  if (type == DType::boolean) {
    // A reduction is false or true only when every element is.
    const bool uniform = family == ValueFamily::special && round % 4 > 1;
    return uniform ? Fill::literal({static_cast<double>(mix(seed, 0) % 2)}) : within(0, 1);
  }
  switch (family) {
    case ValueFamily::exact:
      return pick(std::array{within(-8, 8), within(0, 7), within(2, 31), within(0, 1)}, round);
    case ValueFamily::real: {
      const double limit = pick(std::array{0x1p15, 0x1p61, 0x1p8, 0x1p29}, round);
      return within(-limit, limit);
    }
    default: return within(-8, 8).mixed_with(edges(type), pick(std::array{2, 1, 8}, round));
  }
}

std::vector<Tensor> InputDrawer::draw(ValueFamily family, Int round) const {
  const std::uint64_t base = mix(mix(seed_, static_cast<std::uint64_t>(family)), round);
  std::vector<Tensor> inputs;
  for (const ValueId argument : graph_->body.arguments) {
    const TensorType& type = graph_->types[argument];
    const Int position = std::ssize(inputs);
    const std::uint64_t seed = mix(base, position);
    const Int rows = rows_[position];
    const Fill fill = rows > 0               ? shuffled_indices(rows, seed)
                      : is_float(type.dtype) ? float_fill(type.dtype, family, round, position, seed)
                                             : integer_fill(type.dtype, family, round, seed);
    Tensor& input = inputs.emplace_back(materialize(fill, type));
    if (!is_float(type.dtype) && bit_width(type.dtype) == 64) draw_low_bits(input, family, seed);
  }
  return made_valid(std::move(inputs));
}

std::vector<Tensor> InputDrawer::draw_near_one(ValueFamily family, Int round, int exponent) const {
  std::vector<Tensor> inputs =
      draw(family == ValueFamily::real ? ValueFamily::exact : family, round);
  if (family == ValueFamily::special) return inputs;
  const double unit = std::ldexp(1.0, exponent);
  const bool positive = round % 2 == 1;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!is_float(inputs[i].dtype())) continue;
    const std::uint64_t seed = mix(mix(~seed_, round), i);
    Fill fill = Fill::reals(seed, positive ? 0 : -2 * unit, 2 * unit);
    if (family == ValueFamily::exact) {
      fill = Fill::integers(seed, 1, 2, unit);
      if (!positive) fill = fill.mixed_with({-unit, -2 * unit}, 2);
    }
    inputs[i] = materialize(fill, inputs[i].type());
  }
  return made_valid(std::move(inputs));
}

std::vector<Tensor> InputDrawer::made_valid(std::vector<Tensor> inputs) const {
  for (std::size_t position = 0; position < inputs.size(); ++position) {
    const ValueId argument = graph_->body.arguments[position];
    Tensor& input = inputs[position];
    if (std::ranges::count(graph_->required_zeros, argument) > 0) input = Tensor(input.type());
    if (!graph_->narrow_ranges.contains(argument)) continue;
    const auto [least, most] = graph_->narrow_ranges.at(argument);
    // A narrow word keeps the low bits, so that not all large numbers become one of two.
    const auto count = static_cast<std::uint64_t>(most - least) + 1;
    const bool is_word = least == ~most && std::has_single_bit(count);
    for (Int i = 0; i < input.size(); ++i) {
      const WideInt x = input.integer_at(i);
      const bool extreme =
          x <= min_integer(input.dtype()) + 1 || x >= max_integer(input.dtype()) - 1;
      input.set_integer(i, is_word && !extreme ? as_signed(x, std::countr_zero(count))
                                               : std::clamp<WideInt>(x, least, most));
    }
  }
  return inputs;
}

std::vector<TensorType> draw_weights(Module& module, std::uint64_t seed) {
  std::vector<TensorType> types;
  replace_placeholders(module, [&](const Placeholder& placeholder) {
    const std::uint64_t own = mix(~seed, types.size());
    types.push_back(placeholder.type);
    if (const DType dtype = placeholder.type.dtype; !is_float(dtype)) {
      // Other than weights, they may be the shifts of a rescale, which start at 2.
      const bool weights = placeholder.fan_in > 0 || dtype == DType::boolean;
      const double low = weights ? std::max<double>(min_integer(dtype), -127) : 2;
      const double high = weights ? std::min<double>(max_integer(dtype), 127) : 31;
      return materialize(Fill::integers(own, low, high), placeholder.type);
    }
    if (placeholder.fan_in > 0) {
      // A variance of 1 / fan_in keeps that of the input.
      const double limit = std::sqrt(3.0 / placeholder.fan_in);
      return materialize(Fill::reals(own, -limit, limit), placeholder.type);
    }
    // It may be a variance or a scale, so it keeps its sign and stays clear of zero.
    const double centre = std::copysign(1.0, placeholder.value);
    return materialize(Fill::reals(own, centre - 0.5, centre + 0.5), placeholder.type);
  });
  return types;
}

}  // namespace tensorcheck
