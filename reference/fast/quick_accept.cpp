#include "reference/fast/quick_accept.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "reference/fast/inner/loops.h"
#include "reference/fast/product_bounds.h"
#include "reference/fast/selection.h"
#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

/// Sums up to these are finite, in floats and in 32-bit integers.
constexpr double largest_real_sum = std::numeric_limits<float>::max();
constexpr double largest_integer_sum = 0x1p30;

/// So many elements stay in the cache on their way through the steps.
constexpr Int most_elements_in_steps = 1 << 13;

/// For a row of f32 sums whose only step adds a bias. That is a term of the sum, so this also
/// follows a total up to the limit of f32, and to infinity past it. Returns how many are doubtful.
Int flag_bare_sums(const double* values, std::span<const double> allowed, const float* bias,
                   const float* actual, Int* __restrict doubtful) {
  constexpr double limit = largest_real_sum;
  const Int columns = std::ssize(allowed);
  Int count = 0;
  for (Int j = 0; j < columns; ++j) {
    const double y = actual[j];
    const double error = std::abs(y - (values[j] + bias[j]));
    doubtful[j] = ((std::abs(y) <= limit) & (error <= allowed[j])) ? 0 : 1;
    count += doubtful[j];
  }
  if (count == 0) return 0;
  count = 0;
  for (Int j = 0; j < columns; ++j) {
    const double term = bias[j];
    const double total = values[j] + term;
    const double y = actual[j];
    const bool nearest = (std::abs(y) < limit) & (actual[j] == static_cast<float>(total));
    const bool overflows = (std::abs(term) <= limit) &
                           (((y > limit) & (total > limit)) | ((y < -limit) & (total < -limit)));
    const bool undefined = std::isnan(y) & std::isnan(total);
    doubtful[j] &= (nearest | overflows | undefined) ? 0 : 1;
    count += doubtful[j];
  }
  return count;
}

/// The sums of a tile, row by row, each with its bias and the error that it is allowed.
class SumRows {
 public:
  explicit SumRows(const TileSums& sums)
      : sums_(sums), no_bias_(sums.tile().columns()), allowed_(no_bias_.size()) {
    if (const std::optional<Broadcast>& bias = sums.product().bias)
      bias_.emplace(bias->view.numbers(), sums.tile().offsets(bias->strides));
  }

  struct Row {
    const double* values;
    const float* bias;
    std::span<const double> allowed;
  };

  /// Valid until the next call.
  Row operator[](Int row) {
    const float* const bias = bias_ ? bias_->row(row).data() : no_bias_.data();
    sums_.allowed_errors(row, bias, allowed_);
    return {&sums_.values()[row * sums_.tile().columns()], bias, allowed_};
  }

 private:
  const TileSums& sums_;
  std::optional<RowReader> bias_;
  std::vector<float> no_bias_;
  std::vector<double> allowed_;
};

std::vector<Int> sift_bare_sums(const TileSums& sums, const Tensor& output) {
  const Tile& tile = sums.tile();
  const FloatView view(output);
  RowReader outputs(view.numbers(), tile.offsets(row_major_strides(output.shape())));
  SumRows rows(sums);
  std::vector<Int> flags(tile.columns());
  std::vector<Int> doubtful;
  for (Int row = 0; row < tile.rows(); ++row) {
    const auto [values, bias, allowed] = rows[row];
    Int left =
        vectorized<flag_bare_sums>(values, allowed, bias, outputs.row(row).data(), flags.data());
    for (Int j = 0; left > 0; left -= flags[j++]) {
      if (flags[j] != 0) doubtful.push_back(row * tile.columns() + j);
    }
  }
  return doubtful;
}

void set_ends(const Product& product, const SumRows::Row& row, EndsView<double> to) {
  const bool bias_is_a_term = product.chain.head->operands.size() == 3;
  const double most = product.overflow_voids ? largest_real_sum : infinity;
  const auto set_each = [&](auto ends_of) {
    for_each_index(std::ssize(row.allowed), [=, values = row.values, bias = row.bias,
                                             allowed = row.allowed.data()](Int j) {
      const Ends ends = ends_of(Ends{values[j] - allowed[j], values[j] + allowed[j]}, bias[j]);
      const bool is_void = std::abs(values[j] + bias[j]) > most;
      to.set(j, {is_void ? unpredictable_end : ends.low, is_void ? unpredictable_end : ends.high});
    });
  };
  if (!bias_is_a_term) return set_each([](Ends sum, double) { return in_range(sum); });
  set_each([](Ends sum, double bias) { return rounded({sum.low + bias, sum.high + bias}); });
}

/// The inner bounds of the product itself, in the shape of its tile's box.
Inner head_of(const TileSums& sums, const Offsets& places, const Arithmetic& arithmetic) {
  const Tile& tile = sums.tile();
  Inner head(Numbers(tile.box().size), Numbers(tile.box().size), arithmetic);
  const EndsView<double> to = head.writer();
  Inner apart = head.blank({tile.columns()});
  const bool contiguous = places.columns.back() == tile.columns() - 1;
  SumRows rows(sums);
  for (Int row = 0; row < tile.rows(); ++row) {
    const Int first = places.rows[row];
    set_ends(sums.product(), rows[row],
             contiguous ? EndsView<double>{to.low + first, to.high + first} : apart.writer());
    for (Int j = 0; !contiguous && j < tile.columns(); ++j)
      to.set(first + places.columns[j], apart.view()[j]);
  }
  return head;
}

std::vector<Int> sift_through_steps(const TileSums& sums, const InnerGraph& steps,
                                    const Tensor& output) {
  const Tile& tile = sums.tile();
  const Box& box = tile.box();
  Offsets places = tile.offsets(row_major_strides(box.size));
  for (std::vector<Int>* const offsets : {&places.rows, &places.columns}) {
    for (const Int origin = offsets->front(); Int& offset : *offsets) offset -= origin;
  }
  const Inner head = head_of(sums, places, steps.arithmetic());
  Shape extents = box.size;
  narrow(extents, trailing(extents, rank(extents)), most_elements_in_steps);
  std::vector<bool> is_doubtful;
  for (const Box& part : boxes_of(box.size, extents)) {
    OutputBox wanted{sums.product().contraction.output, part};
    std::ranges::transform(part.start, box.start, wanted.box.start.begin(), std::plus());
    const InnerPiece piece =
        steps.complete(wanted, head.each_end([&](const Numbers& end) { return cut(end, part); }));
    for (const Int position : doubtful_elements(piece, output)) {
      is_doubtful.resize(head.size());
      is_doubtful[flat_index(box.size, part.start) + position] = true;
    }
  }
  // Such a sum may have wrapped.
  const bool may_wrap = sums.product().arithmetic.is_integer() &&
                        !(sums.product().largest_sum() < largest_integer_sum);
  if (is_doubtful.empty() && !may_wrap) return {};
  is_doubtful.resize(head.size());
  std::vector<Int> doubtful;
  for (Int row = 0, element = 0; row < tile.rows(); ++row) {
    for (const Int column : places.columns) {
      if (is_doubtful[places.rows[row] + column] ||
          (may_wrap && !(std::abs(sums.values()[element]) < largest_integer_sum)))
        doubtful.push_back(element);
      ++element;
    }
  }
  return doubtful;
}

/// The elements that need a bound.
std::vector<Int> sift(const TileSums& sums, const InnerGraph& steps, const Tensor& output) {
  const Product& product = sums.product();
  return product.bare && output.dtype() == DType::f32 && !product.arithmetic.is_integer()
             ? sift_bare_sums(sums, output)
             : sift_through_steps(sums, steps, output);
}

/// The elements of a tile that are not yet known to be right.
class Doubts {
 public:
  Doubts(const TileSums& sums, const InnerGraph& steps, const Tensor& output)
      : sums_(&sums), output_(&output), elements_(sift(sums, steps, output)) {
    if (!elements_.empty()) places_ = sums.tile().offsets(row_major_strides(output.shape()));
  }

  const std::vector<Int>& elements() const { return elements_; }

  /// Whether wider errors might clear more of them than it costs to measure those.
  bool are_many() const {
    const auto is_moderate = [&](Int i) {
      return std::abs(sums_->values()[i]) < ordinary_range &&
             std::isfinite(output_->at(place_of(i)));
    };
    return std::ranges::count_if(elements_, is_moderate) * 100 > std::ssize(sums_->values());
  }

  /// `bounds` has one for each.
  void drop_those_within(const BoundTensor& bounds) {
    std::vector<Int> left;
    for (Int i = 0; i < bounds.size(); ++i) {
      if (!accepts(bounds[i], *output_, place_of(elements_[i]))) left.push_back(elements_[i]);
    }
    elements_ = std::move(left);
  }

 private:
  Int place_of(Int element) const {
    const Int columns = sums_->tile().columns();
    return places_.rows[element / columns] + places_.columns[element % columns];
  }

  const TileSums* sums_;
  const Tensor* output_;
  std::vector<Int> elements_;
  Offsets places_;
};

/// The reference's own steps after the inner sums. They are not told what went into a sum, and so
/// allow less than after the real one.
BoundTensor inner_bounds(const TileSums& sums, const Call& call, std::span<const Int> elements) {
  const Product& product = sums.product();
  const Selection selection(call, product.chain, product.contraction.output, sums.tile(), elements);
  BoundTensor totals(TensorType{product.arithmetic.type(), {1, std::ssize(elements)}});
  for (Int i = 0; i < totals.size(); ++i) {
    Sum sum = sums.inner_sum(elements[i]);
    if (selection.bias().size() > 0) sum.add(selection.bias()[i], DType::f32);
    totals[i] = sum.total();
  }
  return selection.completed(std::move(totals));
}

}  // namespace

bool accept_quickly(TileSums& sums, const InnerGraph& steps, const Call& call,
                    const Tensor& output) {
  Doubts doubts(sums, steps, output);
  if (!sums.measured() && doubts.are_many()) {
    sums.measure();
    doubts = Doubts(sums, steps, output);
  }
  if (!doubts.elements().empty())
    doubts.drop_those_within(inner_bounds(sums, call, doubts.elements()));
  if (!doubts.elements().empty())
    doubts.drop_those_within(
        bounds_of(call, sums.product(), sums.tile(), doubts.elements(), false));
  return doubts.elements().empty();
}

}  // namespace tensorcheck::fast
