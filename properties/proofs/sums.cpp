// Reductions, products and windows.

#include <algorithm>
#include <bit>

#include "properties/proofs/operators.h"
#include "reference/kernels/graph_kernels.h"

namespace tensorcheck::proofs {
namespace {

/// A sum that overflows if it does in some order.
class SymbolicSum {
 public:
  explicit SymbolicSum(const Application& at) : at_(&at), sum_(predictable(at.constant(0))) {}

  void add(Element a, DType a_type, Element b, DType b_type) {
    const Term left = wrapped(a.value, a_type, at_->type);
    sum_ = {sum_.value + left * wrapped(b.value, b_type, at_->type),
            sum_.unpredictable | a.unpredictable | b.unpredictable};
    if (at_->wraps) return;
    const Number factor(a.value, a_type);
    terms_.push_back(factor * Number(b.value, b_type));
  }
  void add(const SymbolicTensor& a, Int i, const SymbolicTensor& b, Int j) {
    add(a[i], a.dtype(), b[j], b.dtype());
  }
  void add(Element x, DType type) {
    sum_ = {sum_.value + wrapped(x.value, type, at_->type), sum_.unpredictable | x.unpredictable};
    if (!at_->wraps) terms_.emplace_back(x.value, type);
  }

  Element total() const { return terms_.empty() ? sum_ : spoiled_if(overflows(), sum_); }

 private:
  /// The furthest that an order gets is the sum of all terms of one sign.
  Term overflows() const {
    const int width = std::ranges::max(terms_, {}, &Number::bits).bits() +
                      static_cast<int>(std::bit_width(terms_.size() - 1));
    if (is_signed_integer(at_->type) && width <= bit_width(at_->type))
      return at_->terms.truth(false);
    const Term zero = terms_[0].like(0).low_bits(width);
    Term most = zero;
    Term least = zero;
    for (const Number& term : terms_) {
      const Term x = term.low_bits(width);
      const Term falls = negative(x);
      most = most + choose(falls, zero, x);
      least = least + choose(falls, x, zero);
    }
    const Term too_high = Number(most, Sign::with_sign).outside(at_->type);
    return too_high | Number(least, Sign::with_sign).outside(at_->type);
  }

  const Application* at_;
  Element sum_;
  std::vector<Number> terms_;
};

Elements totals(const std::vector<SymbolicSum>& sums) {
  Elements y;
  for (const SymbolicSum& sum : sums) y.push_back(sum.total());
  return y;
}

/// The elements of `x` in one list for each element of `kept`, which has 1 along some axes.
std::vector<Elements> rows_of(const SymbolicTensor& x, const Shape& kept) {
  std::vector<Elements> rows;
  for (const std::vector<Int>& places : slices(x.shape(), kept)) {
    Elements& row = rows.emplace_back();
    for (const Int place : places) row.push_back(x[place]);
  }
  return rows;
}

Shape plane_of(const Shape& shape) { return dims(shape, 2, rank(shape)); }

/// For each window of a convolution and each tap, the cell that it meets, or -1 for padding.
std::vector<Int> cells_met(const Window& axes, const Shape& windows, const Shape& kernel,
                           const Shape& cells) {
  std::vector<Int> met;
  const Shape pairs = joined(windows, kernel);
  Index at(pairs.size());
  for (Int left = element_count(pairs); left > 0; --left, advance(at, pairs)) {
    Int cell = 0;
    for (Int d = 0; d < rank(cells) && cell >= 0; ++d) {
      const Int position = axes[d].position(at[d], at[rank(cells) + d]);
      cell = position >= 0 && position < cells[d] ? cell * cells[d] + position : -1;
    }
    met.push_back(cell);
  }
  return met;
}

}  // namespace

Element reduced(ReduceKind kind, const Elements& elements, DType type, const Application& at) {
  if (kind == ReduceKind::sum) {
    SymbolicSum sum(at);
    for (const Element& x : elements) sum.add(x, type);
    return sum.total();
  }
  if (kind == ReduceKind::mean || is_norm(kind)) throw NotEncoded(name(kind));
  const bool multiplies = kind == ReduceKind::product;
  if (elements.empty()) return multiplies ? predictable(at.constant(1)) : at.anything();
  const BinaryFunction function = multiplies                ? BinaryFunction::mul
                                  : kind == ReduceKind::max ? BinaryFunction::max
                                                            : BinaryFunction::min;
  Element result = converted(elements[0], type, at.type);
  for (const Element& x : std::span(elements).subspan(1))
    result = combined(function, result, converted(x, type, at.type), at);
  return result;
}

Elements encode(const Reduce& op, Application& at) {
  Elements y;
  for (const Elements& row : rows_of(at[0], at.shape))
    y.push_back(reduced(op.kind, row, at[0].dtype(), at));
  return y;
}

Elements encode(const ArgMax& op, Application& at) {
  Shape kept = at[0].shape();
  if (kept[op.axis] - 1 > max_integer(at.type)) throw NotEncoded("an index past its type");
  kept[op.axis] = 1;
  Elements y;
  for (const Elements& row : rows_of(at[0], kept)) {
    Element& place = y.emplace_back(row.empty() ? at.anything() : predictable(at.constant(0)));
    if (row.empty()) continue;
    Term largest = row[0].value;
    for (Int k = 0; k < std::ssize(row); ++k) {
      const Term exceeds = less(largest, row[k].value, sign_of(at[0].dtype()));
      largest = choose(exceeds, row[k].value, largest);
      place = {choose(exceeds, at.constant(k), place.value),
               place.unpredictable | row[k].unpredictable};
    }
  }
  return y;
}

Elements encode(const MatMul& op, Application& at) {
  const Int dimensions = rank(at.shape);
  const Shape batch = dims(at.shape, 0, dimensions - 2);
  const Int rows = at.shape[dimensions - 2];
  const Int columns = at.shape.back();
  const Int depth = at[0].shape().end()[op.transpose_a ? -2 : -1];
  const auto matrices_of = [&](const Shape& shape) {
    return broadcast_offsets(dims(shape, 0, rank(shape) - 2), batch);
  };
  const std::vector<Int> left = matrices_of(at[0].shape());
  const std::vector<Int> right = matrices_of(at[1].shape());
  const Elements bias = at.operands.size() == 3 ? at.broadcast(2) : Elements();
  std::vector<SymbolicSum> sums(at.size(), SymbolicSum(at));
  Index place(3);
  for (Int i = 0; i < at.size(); ++i, advance(place, {std::ssize(left), rows, columns})) {
    const Int a = left[place[0]] * rows * depth + place[1] * (op.transpose_a ? 1 : depth);
    const Int b = right[place[0]] * depth * columns + place[2] * (op.transpose_b ? depth : 1);
    for (Int k = 0; k < depth; ++k) {
      sums[i].add(at[0], a + k * (op.transpose_a ? rows : 1),  //
                  at[1], b + k * (op.transpose_b ? 1 : columns));
    }
    if (!bias.empty()) sums[i].add(bias[i], at[2].dtype());
  }
  return totals(sums);
}

Elements encode(const InnerProduct&, Application& at) {
  std::array matrices{at[0], at[1]};
  Application flat = at;
  for (const int k : {0, 1}) {
    Shape& shape = matrices[k].type.shape;
    shape = {shape[0], matrices[k].size() / shape[0]};
    flat.operands[k] = &matrices[k];
  }
  return encode(MatMul{.transpose_b = true}, flat);
}

Elements encode(const Conv& op, Application& at) {
  const SymbolicTensor& x = at[0];
  const SymbolicTensor& w = at[1];
  const Shape x_plane = plane_of(x.shape());
  const Shape y_plane = plane_of(at.shape);
  const Int taps = element_count(plane_of(w.shape()));
  const std::vector<Int> met = cells_met(op.window, op.transposed ? x_plane : y_plane,
                                         plane_of(w.shape()), op.transposed ? y_plane : x_plane);
  const Int outputs = at.shape[1];
  const Int inputs = w.shape()[1];
  const Int x_size = element_count(x_plane);
  const Int y_size = element_count(y_plane);
  std::vector<SymbolicSum> sums(at.size(), SymbolicSum(at));
  for (Int plane = 0; plane < at.shape[0] * outputs; ++plane) {
    const Int output = plane % outputs;
    const Int first = plane / outputs * x.shape()[1] + output / (outputs / op.groups) * inputs;
    for (Int k = 0; k < std::ssize(met); ++k) {
      const Int from = op.transposed ? k / taps : met[k];
      const Int to = op.transposed ? met[k] : k / taps;
      for (Int c = 0; c < inputs && met[k] >= 0; ++c) {
        sums[plane * y_size + to].add(x, (first + c) * x_size + from,  //
                                      w, (output * inputs + c) * taps + k % taps);
      }
    }
    for (Int p = 0; p < y_size && at.operands.size() == 3; ++p)
      sums[plane * y_size + p].add(at[2][output], at[2].dtype());
  }
  return totals(sums);
}

std::vector<Elements> pooled_windows(const Pool& pool, const Application& at) {
  const Shape x_plane = plane_of(at[0].shape());
  const Shape y_plane = plane_of(at.shape);
  const Int y_size = element_count(y_plane);
  std::vector<Elements> windows(at.size());
  for (Int i = 0; i < at.size(); ++i) {
    for (const Int cell : cells_of(pool, x_plane, unflatten(y_plane, i % y_size)).real)
      windows[i].push_back(at[0][i / y_size * element_count(x_plane) + cell]);
  }
  return windows;
}

Elements encode(const Pool& op, Application& at) {
  if (op.kind != PoolKind::max) throw NotEncoded(name(op.kind));
  Elements y;
  for (const Elements& window : pooled_windows(op, at))
    y.push_back(reduced(ReduceKind::max, window, at[0].dtype(), at));
  return y;
}

/// It is linear, so its kernel gives the weights of a cell when that alone is 1.
Elements encode(const Resize& op, Application& at) {
  const SymbolicTensor& x = at[0];
  if (op.interpolation == Interpolation::nearest) at.require_own_type(0);
  const Int cells = x.shape()[1] * x.shape()[2];
  const Int samples = at.shape[1] * at.shape[2];
  const Int channels = at.shape[3];
  at.terms.spend(static_cast<double>(cells) * static_cast<double>(samples));
  std::vector<SymbolicSum> sums(at.size(), SymbolicSum(at));
  for (Int cell = 0; cell < cells; ++cell) {
    BoundTensor unit(TensorType{DType::s64, {1, x.shape()[1], x.shape()[2], 1}});
    unit[cell] = Bound::exactly_integer(1);
    const BoundTensor weights = evaluate(op, {&unit}, DType::s64, {})[0];
    for (Int sample = 0; sample < samples; ++sample) {
      const Bound& weight = weights[sample];
      if (weight.integer == 0 && !weight.unpredictable) continue;
      const Element factor{at.terms.constant(weight.integer, 64),
                           at.terms.truth(weight.unpredictable)};
      for (Int k = 0; k < at.shape[0] * channels; ++k) {
        const Int image = k / channels;
        sums[(image * samples + sample) * channels + k % channels].add(
            x[(image * cells + cell) * channels + k % channels], x.dtype(), factor, DType::s64);
      }
    }
  }
  return totals(sums);
}

}  // namespace tensorcheck::proofs
