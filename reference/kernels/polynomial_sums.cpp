// The long sums of a polynomial. Adding zero rounds nothing, so only the other terms count, and
// sparse inputs get bounds as tight as those of a short sum.

#include <algorithm>
#include <utility>

#include "reference/bounds/real.h"
#include "reference/kernels/graph_kernels.h"
#include "reference/kernels/polynomial.h"

namespace tensorcheck {
namespace {

/// The first term is not added to anything, but it is rounded into a narrow accumulator.
double roundoff_of_adding(Int terms, const Grouping& sums, const Arithmetic& arithmetic) {
  return sums.accumulator_roundoff > 0
             ? static_cast<double>(terms) * sums.accumulator_roundoff
             : static_cast<double>(std::max<Int>(terms - 1, 0)) * arithmetic.unit_roundoff();
}

/// The elements of one row or column that meet in a sum.
struct Line {
  struct Element {
    double value = 0;
    double radius = 0;
    double magnitude = 0;
    double grid = 0;
  };

  std::vector<Element> elements;  ///< Zero where one is not finite.
  std::vector<Int> nonzero;
  std::vector<Int> irregular;  ///< Those that are not finite.
  Terms worst;
  const Bound* first = nullptr;
  Int stride = 0;

  const Bound& bound(Int k) const { return first[k * stride]; }
};

Line line_of(const Polynomial& x, Int start, Int stride, Int length) {
  Line line{.elements = std::vector<Line::Element>(length),
            .first = x.bounds.elements.data() + start,
            .stride = stride};
  for (Int k = 0; k < length; ++k) {
    const Bound& bound = line.bound(k);
    const Terms& terms = x.grouping.terms[start + k * stride];
    if (!bound.finite() || !std::isfinite(bound.value)) {
      line.irregular.push_back(k);
      continue;
    }
    line.worst.reach = std::max(line.worst.reach, terms.reach);
    if (terms.magnitude == 0 && bound.low == bound.high) continue;
    line.nonzero.push_back(k);
    line.elements[k] = {bound.value, bound.radius(), terms.magnitude, terms.grid};
    line.worst.finest = std::min(line.worst.finest, terms.finest);
    line.worst.roundoff = std::max(line.worst.roundoff, terms.roundoff);
  }
  return line;
}

/// The rows of all matrices, or their columns.
std::vector<Line> lines_of(const Polynomial& x, bool rows) {
  const Shape& shape = x.bounds.shape();
  const Int height = shape[rank(shape) - 2];
  const Int width = shape.back();
  std::vector<Line> lines;
  for (Int matrix = 0; matrix < element_count(dims(shape, 0, rank(shape) - 2)); ++matrix) {
    for (Int i = 0; i < (rows ? height : width); ++i) {
      const Int start = matrix * height * width + (rows ? i * width : i);
      lines.push_back(line_of(x, start, rows ? 1 : width, rows ? width : height));
    }
  }
  return lines;
}

/// An infinity keeps to IEEE 754 only while its factors are as the formula has them.
Bound with_irregular_terms(Bound sum, const Line& a, const Line& b, bool regrouped) {
  for (const Line* line : {&a, &b}) {
    for (const Int k : line->irregular) {
      const Bound term = unrounded_product(a.bound(k), b.bound(k));
      const bool certain =
          !line->bound(k).has_numbers() || (!regrouped && line->bound(k).definite());
      sum = unrounded_sum(sum, certain ? term : unpredictable(term));
      if (sum.unpredictable) return unpredictable(sum);
    }
  }
  return sum;
}

}  // namespace

Grouping Grouping::of_long_sums(const Grouping& terms, const Arithmetic& arithmetic) {
  Grouping sums = of_sum(terms, terms);
  ++sums.operations;
  if (const std::optional<DType> accumulator = arithmetic.accumulator()) {
    const Precision narrow = Precision::of(*accumulator, arithmetic);
    sums.precision = sums.precision.with(narrow);
    sums.accumulator_roundoff = narrow.unit_roundoff;
  }
  return sums;
}

Grouping Grouping::of_matrix_product(const Grouping& a, const Grouping& b,
                                     const Arithmetic& arithmetic) {
  return of_long_sums({.precision = a.precision.with(b.precision), .degree = a.degree + b.degree},
                      arithmetic);
}

Polynomial total_of(const Polynomial& x, const Shape& shape, const Arithmetic& arithmetic) {
  Polynomial y{BoundTensor(TensorType{x.bounds.type.dtype, shape})};
  y.grouping = Grouping::of_long_sums(x.grouping, arithmetic);
  y.grouping.terms.resize(y.bounds.size());
  std::vector<Int> counts(y.bounds.size());
  const std::vector<Int> owner = broadcast_offsets(shape, x.bounds.shape());
  for (Int i = 0; i < x.bounds.size(); ++i) {
    const Terms& term = x.grouping.terms[i];
    Terms& sum = y.grouping.terms[owner[i]];
    y.bounds[owner[i]] = unrounded_sum(y.bounds[owner[i]], x.bounds[i]);
    if (term.magnitude == 0 && term.reach == 1) continue;
    ++counts[owner[i]];
    sum = {sum.magnitude + term.magnitude, sum.reach + term.reach, std::min(sum.grid, term.grid),
           std::min(sum.finest, term.finest), std::max(sum.roundoff, term.roundoff)};
  }
  for (Int i = 0; i < y.bounds.size(); ++i)
    y.grouping.terms[i].roundoff += roundoff_of_adding(counts[i], y.grouping, arithmetic);
  return y;
}

Polynomial matrix_product(const MatMul& op, const Polynomial& a, const Polynomial& b,
                          const Shape& shape, const Arithmetic& arithmetic) {
  Polynomial y{BoundTensor(TensorType{a.bounds.type.dtype, shape})};
  y.grouping = Grouping::of_matrix_product(a.grouping, b.grouping, arithmetic);
  y.grouping.terms.resize(y.bounds.size());
  const std::vector<Line> all_rows = lines_of(a, !op.transpose_a);
  const std::vector<Line> all_columns = lines_of(b, op.transpose_b);
  const auto batch = [](const Shape& matrices) { return dims(matrices, 0, rank(matrices) - 2); };
  const auto a_matrix = broadcast_offsets(batch(a.bounds.shape()), batch(shape));
  const auto b_matrix = broadcast_offsets(batch(b.bounds.shape()), batch(shape));
  const Int rows = shape[rank(shape) - 2];
  const Int columns = shape.back();
  const bool regrouped = a.grouping.operations + b.grouping.operations > 0;
  for (Int i = 0; i < y.bounds.size(); ++i) {
    const Line& row = all_rows[a_matrix[i / (rows * columns)] * rows + i / columns % rows];
    const Line& column = all_columns[b_matrix[i / (rows * columns)] * columns + i % columns];
    Line::Element sum{.grid = infinity};
    Int count = 0;
    // A weight that ends up negligible was 1 while its score was the largest so far.
    Int held = 0;
    for (const Int k : (row.nonzero.size() < column.nonzero.size() ? row : column).nonzero) {
      const Line::Element& p = row.elements[k];
      const Line::Element& q = column.elements[k];
      const double magnitude = p.magnitude * q.magnitude;
      sum.value += p.value * q.value;
      sum.radius += std::abs(p.value) * q.radius + p.radius * (std::abs(q.value) + q.radius);
      sum.magnitude += magnitude;
      sum.grid = std::min(sum.grid, magnitude > 0 ? p.grid * q.grid : infinity);
      count += magnitude > 0 ? 1 : 0;
      held += (p.magnitude + p.radius) * (q.magnitude + q.radius) > 0 ? 1 : 0;
    }
    y.bounds[i] = with_irregular_terms(widened(Bound::exactly(sum.value), sum.radius), row, column,
                                       regrouped);
    y.grouping.terms[i] = {
        sum.magnitude,
        static_cast<double>(std::max<Int>(held, 1)) * row.worst.reach * column.worst.reach,
        sum.grid, row.worst.finest * column.worst.finest,
        row.worst.roundoff + column.worst.roundoff + arithmetic.unit_roundoff() +
            roundoff_of_adding(count, y.grouping, arithmetic)};
    // Terms of either sign may overflow before a factor brings them back.
    if (y.grouping.terms[i].reach > y.grouping.precision.max_finite && y.bounds[i].has_numbers())
      y.bounds[i] = unpredictable(y.bounds[i]);
  }
  return y;
}

}  // namespace tensorcheck
