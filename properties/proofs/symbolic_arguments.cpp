#include "properties/proofs/symbolic_arguments.h"

#include <algorithm>
#include <utility>

namespace tensorcheck::proofs {
namespace {

struct ValidRange {
  WideInt least;
  WideInt most;

  Sign sign() const { return least < 0 ? Sign::with_sign : Sign::plain; }
  WideInt least_in(int bits) const { return least < 0 ? -(WideInt{1} << (bits - 1)) : 0; }
  WideInt most_in(int bits) const { return least_in(bits) + (WideInt{1} << bits) - 1; }
  int bits() const {
    int needed = 1;
    while (least < least_in(needed) || most > most_in(needed)) ++needed;
    return needed;
  }
};

bool must_be_zero(const Graph& graph, ValueId argument) {
  return std::ranges::count(graph.required_zeros, argument) > 0;
}

ValidRange valid_range(const Graph& graph, ValueId argument) {
  if (must_be_zero(graph, argument)) return {0, 0};
  const auto narrow = graph.narrow_ranges.find(argument);
  if (narrow != graph.narrow_ranges.end()) return {narrow->second.first, narrow->second.second};
  return {min_integer(graph.types[argument].dtype), max_integer(graph.types[argument].dtype)};
}

/// Clamped, so that no question needs a premise about it.
Term within(const ValidRange& range, Term x) {
  if (range.least == range.most) return x.like(range.least);
  if (range.least > range.least_in(x.width())) x = larger(x, x.like(range.least), range.sign());
  if (range.most < range.most_in(x.width())) x = smaller(x, x.like(range.most), range.sign());
  return x;
}

}  // namespace

SymbolicArguments::SymbolicArguments(const Graph& graph, Terms& terms) : graph_(&graph) {
  for (const ValueId argument : graph.body.arguments) {
    SymbolicTensor tensor{graph.types[argument]};
    std::vector<Term>& variables = variables_.emplace_back();
    SymbolicValue& value = values_.emplace_back();
    if (is_float(tensor.dtype())) continue;
    const ValidRange range = valid_range(graph, argument);
    const int bits = range.bits();
    terms.spend(static_cast<double>(element_count(tensor.shape())));
    for (Int i = element_count(tensor.shape()); i > 0; --i) {
      const Term x = within(range, variables.emplace_back(terms.variable(bits)));
      tensor.elements.push_back(predictable(resized(x, bit_width(tensor.dtype()), range.sign())));
    }
    value = std::make_shared<const SymbolicTensor>(std::move(tensor));
  }
}

std::vector<Tensor> SymbolicArguments::tensors(const Assignment& assignment) const {
  std::vector<Tensor> tensors;
  for (std::size_t k = 0; k < values_.size(); ++k) {
    const ValueId argument = graph_->body.arguments[k];
    Tensor& tensor = tensors.emplace_back(graph_->types[argument]);
    if (is_float(tensor.dtype())) {
      // Few functions are undefined at 1.
      for (Int i = 0; i < tensor.size() && !must_be_zero(*graph_, argument); ++i) tensor.set(i, 1);
      continue;
    }
    const ValidRange range = valid_range(*graph_, argument);
    for (Int i = 0; i < tensor.size(); ++i) {
      const Term variable = variables_[k][i];
      const Bits bits = assignment.contains(variable.id) ? assignment.at(variable.id) : 0;
      const WideInt number = number_of(bits, variable.width(), range.sign());
      tensor.set_integer(i, std::clamp(number, range.least, range.most));
    }
  }
  return tensors;
}

}  // namespace tensorcheck::proofs
