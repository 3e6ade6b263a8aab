// With centres a and b and radii r and s, the ends of a term reach |a| s + r max(|b| - s, 0) to
// either side of a b. All sums are matrix products in f64, whose errors lie within the share of the
// roundings that `settled` leaves unused.

#include "reference/fast/inner/matrix_product.h"

#include <algorithm>

#include "reference/fast/gemm.h"
#include "reference/fast/inner/mapped.h"

namespace tensorcheck::fast {
namespace {

constexpr Int block_columns = 192;

Shape batch_of(const Shape& matrices) { return dims(matrices, 0, rank(matrices) - 2); }

/// What the elements of each row or column have in common, as far as they are not zero.
struct Lines {
  Numbers count;
  Numbers reach;
  Numbers coarsest_grid;
  Numbers roundoff;
};

Lines lines_of(const InnerTerms& terms, Int summed_from_end) {
  const Shape& shape = terms.magnitude.shape();
  Shape kept = shape;
  kept.end()[-summed_from_end] = 1;
  const double* const magnitude = terms.magnitude.data();
  const auto worst = [&](const Numbers& property) {
    return folded<Most>(shape, kept, [=, of = property.data()](Int i, Int) {
      const double own = of[i];
      return magnitude[i] > 0 ? own : 0;
    });
  };
  return {folded<Plus>(shape, kept, [=](Int i, Int) { return magnitude[i] > 0 ? 1.0 : 0.0; }),
          worst(terms.reach), worst(terms.grid), worst(terms.roundoff)};
}

void add_lines(const Lines& more, Lines& lines) {
  for (Numbers Lines::* const property : {&Lines::reach, &Lines::coarsest_grid, &Lines::roundoff}) {
    double* const own = (lines.*property).data();
    std::transform(own, own + lines.count.size(), (more.*property).data(), own, greater);
  }
  std::transform(more.count.data(), more.count.data() + more.count.size(), lines.count.data(),
                 lines.count.data(), Plus());
}

/// One side of a product, in the forms that are multiplied.
class Side {
 public:
  explicit Side(const InnerValue& x) : ends_(x.ends), magnitude_(x.terms->magnitude) {
    const auto ends = ends_.view();
    centre_ =
        ends_.is_point() ? ends_.low() : tabulated(shape(), [=](Int i) { return middle(ends[i]); });
    if (has_radius()) radius_ = tabulated(shape(), [=](Int i) { return fast::radius(ends[i]); });
  }

  const Shape& shape() const { return ends_.shape(); }
  bool has_radius() const { return !ends_.is_point(); }
  const Numbers& centre() const { return centre_; }
  const Numbers& radius() const { return radius_; }
  const Numbers& magnitude() const { return magnitude_; }

  const Numbers& size() {
    if (size_.size() == 0)
      size_ = tabulated(shape(), [from = centre_.data()](Int i) { return std::abs(from[i]); });
    return size_;
  }
  Numbers least_size() const {
    return tabulated(shape(), [ends = ends_.view()](Int i) {
      return greater(std::abs(middle(ends[i])) - fast::radius(ends[i]), 0);
    });
  }
  const Numbers& presence() {
    if (presence_.size() == 0)
      presence_ =
          tabulated(shape(), [from = magnitude_.data()](Int i) { return from[i] > 0 ? 1.0 : 0.0; });
    return presence_;
  }

 private:
  Inner ends_;
  Numbers magnitude_;
  Numbers centre_;
  Numbers radius_;
  Numbers size_;
  Numbers presence_;
};

/// The sums for all rows and some columns.
class ColumnBlock {
 public:
  explicit ColumnBlock(const Shape& shape)
      : centre_(shape, 0), radius_(shape, 0), magnitude_(shape, 0), count_(shape, 0) {}

  /// The terms of `b` meet those of `a` from `first` on.
  void add(Side& a, Int first, const InnerValue& b) {
    Side side(b);
    add_products(a.centre(), first, side.centre(), centre_);
    add_products(a.magnitude(), first, side.magnitude(), magnitude_);
    if (side.has_radius()) add_products(a.size(), first, side.radius(), radius_);
    if (a.has_radius()) add_products(a.radius(), first, side.least_size(), radius_);
    has_radius_ = has_radius_ || a.has_radius() || side.has_radius();

    const Lines lines = lines_of(*b.terms, 2);
    count_terms(a, first, side, lines);
    if (first == 0) {
      columns_ = lines;
      grouping_ = b.terms->grouping;
    } else {
      add_lines(lines, columns_);
    }
  }

  InnerValue finished(const Lines& rows, const Grouping& of_rows, const Arithmetic& arithmetic) && {
    const Shape& shape = centre_.shape();
    const Grouping grouping = Grouping::of_matrix_product(of_rows, grouping_, arithmetic);
    Inner ends(Numbers{shape}, Numbers{shape}, arithmetic);
    const bool regrouped = of_rows.operations + grouping_.operations > 0;
    Numbers reaches(shape);
    Numbers grid(shape);
    Numbers roundoff(shape);
    for_each_broadcast(
        shape, rows.count.shape(), columns_.count.shape(),
        [centres = centre_.data(), radii = radius_.data(), sizes = magnitude_.data(),
         counts = count_.data(), row_reach = rows.reach.data(),
         row_grid = rows.coarsest_grid.data(), row_roundoff = rows.roundoff.data(),
         column_reach = columns_.reach.data(), column_grid = columns_.coarsest_grid.data(),
         column_roundoff = columns_.roundoff.data(), adding = AddingRoundoff(grouping),
         largest = grouping.precision.max_finite / usable_share,
         endless = regrouped ? infinity : std::nan(""), to = ends.writer(),
         to_reach = reaches.data(), to_grid = grid.data(),
         to_roundoff = roundoff.data()](Int i, Int row, Int column) {
          const double centre = centres[i];
          const double radius = is_finite(radii[i]) ? radii[i] : 0;
          const Ends y{centre - radius, centre + radius};
          const double reach =
              greater(counts[i], 1) * greater(row_reach[row], 1) * greater(column_reach[column], 1);
          const bool may_overflow =
              ((reach > largest) & (centre == centre)) | (std::abs(centre) == endless);
          // The reference leaves factors that are not finite out of its terms.
          const double kept = is_finite(centre) ? 1 : 0;
          to_reach[i] = kept != 0 ? reach : 1;
          to.set(i, {may_overflow ? unpredictable_end : y.low,
                     may_overflow ? unpredictable_end : y.high});
          // The grid of the terms divides their sum, and is no coarser than that of any one.
          const double own = lesser(lowest_bit(centre), row_grid[row] * column_grid[column]);
          const double size = sizes[i];
          sizes[i] = kept != 0 ? size : 0;
          to_grid[i] = sizes[i] > 0 ? own : infinity;
          to_roundoff[i] = kept * (row_roundoff[row] + column_roundoff[column] + f32_roundoff +
                                   adding(counts[i]));
        });
    return {has_radius_ ? ends : Inner(ends.low(), arithmetic),
            {{magnitude_, reaches, grid, roundoff, grouping}}};
  }

 private:
  static void add_products(const Numbers& a, Int first, const Numbers& b, Numbers& sums) {
    const Int rows = sums.shape().end()[-2];
    const Int columns = sums.shape().back();
    const Int depth = b.shape().end()[-2];
    const Int stride = a.shape().back();
    const std::vector<Int> in_a = broadcast_offsets(batch_of(a.shape()), batch_of(sums.shape()));
    const std::vector<Int> in_b = broadcast_offsets(batch_of(b.shape()), batch_of(sums.shape()));
    for (Int i = 0; i < std::ssize(in_a); ++i) {
      add_product(MatrixOf<double>{a.data() + in_a[i] * rows * stride + first, rows, depth, stride},
                  MatrixOf<double>{b.data() + in_b[i] * depth * columns, depth, columns},
                  sums.data() + i * rows * columns);
    }
  }

  /// Those that are not zero. Where the columns are full, the rows alone decide.
  void count_terms(Side& a, Int first, Side& b, const Lines& columns) {
    const Int depth = b.shape().end()[-2];
    if (std::ranges::min(columns.count.span()) < static_cast<double>(depth))
      return add_products(a.presence(), first, b.presence(), count_);
    Shape kept = count_.shape();
    kept.back() = 1;
    Numbers in_rows(kept, 0);
    add_products(a.presence(), first, Numbers({depth, 1}, 1), in_rows);
    for_each_broadcast(
        count_.shape(), count_.shape(), kept,
        [more = in_rows.data(), to = count_.data()](Int i, Int, Int row) { to[i] += more[row]; });
  }

  Numbers centre_;
  Numbers radius_;
  Numbers magnitude_;
  Numbers count_;
  bool has_radius_ = false;
  Lines columns_;
  Grouping grouping_;
};

}  // namespace

InnerValue matrix_product(const InnerValue& a, const FactorBlocks& b, const Shape& shape,
                          const Arithmetic& arithmetic) {
  Side side(a);
  const Lines rows = lines_of(*a.terms, 1);
  const Int depth = a.ends.shape().back();
  Numbers low(shape);
  Numbers high(shape);
  InnerTerms terms{Numbers(shape), Numbers(shape), Numbers(shape), Numbers(shape)};
  bool is_point = true;
  Shape extents = shape;
  extents.back() = std::min(block_columns, shape.back());
  for (const Box& columns : boxes_of(shape, extents)) {
    ColumnBlock block(columns.size);
    for (Int first = 0; first < depth; first += most_gemm_depth) {
      block.add(side, first,
                b({{first, columns.start.back()},
                   {std::min(most_gemm_depth, depth - first), columns.size.back()}}));
    }
    const InnerValue part = std::move(block).finished(rows, a.terms->grouping, arithmetic);
    place(part.ends.low(), columns.start, low);
    place(part.ends.high(), columns.start, high);
    place(part.terms->magnitude, columns.start, terms.magnitude);
    place(part.terms->reach, columns.start, terms.reach);
    place(part.terms->grid, columns.start, terms.grid);
    place(part.terms->roundoff, columns.start, terms.roundoff);
    terms.grouping = part.terms->grouping;
    is_point = is_point && part.ends.is_point();
  }
  return {{low, is_point ? low : high, a.ends.arithmetic()}, std::move(terms)};
}

}  // namespace tensorcheck::fast
