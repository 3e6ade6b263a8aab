#include "properties/verify/corners.h"

#include <algorithm>
#include <cmath>

#include "properties/values/fill.h"

namespace tensorcheck {
namespace {

Tensor integer_edges(DType type, WideInt least, WideInt most) {
  std::vector<WideInt> numbers{0, least, -1, most, 1, least + 1, 2};
  std::erase_if(numbers, [&](WideInt x) { return x < least || x > most; });
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  Tensor edges(TensorType{type, {std::ssize(numbers)}});
  for (Int i = 0; i < edges.size(); ++i) edges.set_integer(i, numbers[i]);
  return edges;
}

/// Without `extremes`, no product of two overflows.
Tensor float_edges(DType type, bool finite, bool extremes) {
  const FloatFormat& format = float_format(type);
  std::vector<double> numbers = special_values(type, {.non_finite = !finite});
  // Where adding a half rounds, where the fractions end, and where integer types do.
  const double whole = std::ldexp(1.0, format.precision - 1);
  for (const double size : {0.5 - ulp(0.25, type), whole - 0.5, whole + 1, 0x1p32, 0x1p63}) {
    if (size <= format.max_finite) numbers.insert(numbers.end(), {size, -size});
  }
  std::erase_if(numbers, [&](double x) {
    return !extremes && std::isfinite(x) && std::abs(x) > std::sqrt(format.max_finite) / 2;
  });
  return {{type, {std::ssize(numbers)}}, numbers};
}

}  // namespace

CornerInputs::CornerInputs(const Graph& graph, bool finite) : graph_(&graph) {
  constexpr Int most_rounds = Int{1} << 40;
  // Where the order of a sum is open, the largest numbers overflow in one and not in another.
  bool ordered = graph.numerics.determinacy == Determinacy::rounding;
  for_each_node(graph.body, [&](const Node& node) {
    ordered = ordered && (node.liberties & may_reassociate) == 0;
  });
  for (const ValueId argument : graph.body.arguments) {
    const DType type = graph.types[argument].dtype;
    if (const auto narrow = graph.narrow_ranges.find(argument);
        narrow != graph.narrow_ranges.end()) {
      edges_.push_back(integer_edges(type, narrow->second.first, narrow->second.second));
    } else {
      edges_.push_back(is_float(type) ? float_edges(type, finite, ordered)
                                      : integer_edges(type, min_integer(type), max_integer(type)));
    }
    rounds_ = std::min(rounds_ * edges_.back().size(), most_rounds);
  }
}

std::vector<Tensor> CornerInputs::draw(Int round) const {
  // Being a prime that is longer than any list, this step meets each combination once.
  constexpr Int step = 1'000'003;
  Int combination = round * step;
  std::vector<Tensor> inputs;
  for (const Tensor& edges : edges_) {
    const Int choice =
        rounds_ < step ? combination : static_cast<Int>(mix(round, inputs.size()) / 2);
    combination /= edges.size();
    const std::size_t width = byte_size(edges.dtype());
    const auto edge = edges.bytes().subspan(choice % edges.size() * width, width);
    Tensor input(graph_->types[graph_->body.arguments[inputs.size()]]);
    for (Int i = 0; i < input.size(); ++i) std::ranges::copy(edge, &input.bytes()[i * width]);
    inputs.push_back(std::move(input));
  }
  return inputs;
}

}  // namespace tensorcheck
