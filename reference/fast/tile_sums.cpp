#include "reference/fast/tile_sums.h"

#include <algorithm>
#include <cmath>

#include "reference/fast/block_product.h"
#include "reference/fast/leeway.h"
#include "reference/fast/outlier.h"
#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

constexpr Int tile_rows = 256;
constexpr Int tile_columns = 256;
constexpr double sum_roundoff = 0x1p-24;

/// Shorter runs in f32 are no faster than f64.
constexpr Int shortest_run = 24;
/// `compounded` changes its formula at twice this, where gamma(K) is below gamma(K - d).
constexpr Int most_terms_in_f32 = 1 << 19;

bool sums_are_exact(const Product& product) {
  return product.arithmetic.is_integer() || product.largest_sum() * sum_roundoff <= product.grid();
}

/// How many terms are summed in f32 at a time, if any. Each column keeps half of its roundings.
Int run_for(const Product& product, std::span<const Int> terms) {
  if (product.arithmetic.is_integer() || has_exact_blocks(product) ||
      product.contraction.terms() > most_terms_in_f32 || product.dense.has_many_outliers ||
      product.gathered.has_many_outliers)
    return 0;
  Int run = most_block_depth;
  for (const Int count : terms) run = count == 0 ? run : std::min(run, count / 2);
  return run < shortest_run || sums_are_exact(product) ? 0 : run;
}

/// The root mean square of the first elements over their mean magnitude.
double unevenness(std::span<const float> numbers) {
  double count = 0;
  double magnitudes = 0;
  double squares = 0;
  for (const float number : numbers.first(std::min<std::size_t>(numbers.size(), 128))) {
    const double size = std::min(std::abs(number), 4.0F);
    if (is_outlier(number)) continue;
    count += 1;
    magnitudes += size;
    squares += size * size;
  }
  return magnitudes == 0 ? 1 : std::sqrt(squares * count) / magnitudes;
}

/// This only affects speed. A correct kernel errs by less than K u times the root mean square of
/// the terms, so a sample should reach a few of those.
Int sample_for(const Product& product) {
  if (sums_are_exact(product)) return product.contraction.terms();
  return std::lround(10 * unevenness(product.dense.view.numbers()) *
                     unevenness(product.gathered.view.numbers()));
}

/// No sum of magnitudes is below that of some of its terms, or below its value.
double least_magnitude(double value, double sample) {
  return magnitude_discount * (sample > std::abs(value) ? sample : std::abs(value));
}

/// K u times the magnitudes is less than `Sum::total` allows, unless it takes the sum for exact.
void set_allowed_errors(const double* values, const double* samples, const float* bias,
                        const double* roundings, double grid, std::span<double> errors) {
  double* __restrict const to = errors.data();
  for (std::size_t j = 0; j < errors.size(); ++j) {
    const double magnitude = least_magnitude(values[j], samples[j]);
    const double error = roundings[j] * sum_roundoff * (magnitude + std::abs(bias[j]));
    to[j] = ((sum_roundoff * magnitude > grid) & (error < infinity)) ? error : 0;
  }
}

/// Where `Sum::total` does not take n terms for exact in a narrow accumulator, it allows n + 1
/// roundings there. An eighth of one, at least 2^-14 M, covers the errors of the runs in f32.
class NarrowSums {
 public:
  NarrowSums(const Product& product, DType type)
      : format_(float_format(type)),
        roundoff_(product.arithmetic.roundoff_to(type)),
        underflow_(product.arithmetic.numerics().subnormals == Subnormals::kept
                       ? ulp(0, type)
                       : 2 * format_.min_normal),
        grid_(product.grid() < format_.min_normal ? 0 : product.grid()),
        bias_is_a_term_(product.chain.head->operands.size() == 3) {}

  /// None for a sum that, moved by `radius`, may overflow.
  double error(double value, double sample, double count, double bias, double radius) const {
    const double magnitude = least_magnitude(value, sample);
    const double term = bias_is_a_term_ ? std::abs(bias) : 0;
    const double error = (count + 0.875) * (roundoff_ * (magnitude + term) + underflow_);
    const bool rounds = count > 0 && format_.unit_roundoff * magnitude > grid_;
    return rounds && std::abs(value) + term + radius + error < format_.max_finite ? error : 0;
  }

 private:
  FloatFormat format_;
  double roundoff_;
  double underflow_;
  double grid_;
  bool bias_is_a_term_;
};

}  // namespace

TileSums::TileSums(const Product& product, Box box)
    : product_(&product),
      tile_(product.contraction, std::move(box)),
      sampled_terms_(sample_for(product)),
      values_(tile_.rows() * tile_.columns()),
      magnitudes_(sums_are_exact(product) ? 0 : values_.size()) {
  const std::vector<Int> terms = tile_.terms();
  const Int run = run_for(product, terms);
  for (const Int count : terms) spare_roundings_.push_back(std::max<Int>(count - run, 0));
  for_each_block([&](const Block& block, Int first) {
    if (run == 0) {
      add_block(Form::value, product, block, &values_[first]);
    } else {
      add_ordinary_terms(block, run, &values_[first]);
      add_outlying_terms(product, block, &values_[first], &magnitudes_[first]);
    }
    if (!magnitudes_.empty())
      add_ordinary_magnitudes(block, 0, sampled_terms_, &magnitudes_[first]);
  });
}

void TileSums::for_each_block(const std::function<void(const Block&, Int)>& visit) const {
  tile_.for_each_block(
      product_->dense.view.numbers(), product_->gathered.view.numbers(),
      [&](const Block& block) { visit(block, block.strip.first_row * tile_.columns()); });
}

bool TileSums::measured() const {
  return sampled_terms_ >= product_->contraction.terms() &&
         (product_->dense.narrowing == FloatMath::strict || !radii_.empty()) &&
         (!product_->arithmetic.accumulator() || !counts_.empty());
}

void TileSums::measure() {
  if (measured()) return;
  const Int terms = product_->contraction.terms();
  const FloatMath narrowing = product_->dense.narrowing;
  if (narrowing != FloatMath::strict) radii_.resize(values_.size());
  if (product_->arithmetic.accumulator()) {
    if (magnitudes_.empty()) sampled_terms_ = 0;
    magnitudes_.resize(values_.size());
    counts_.resize(values_.size());
  }
  for_each_block([&](const Block& block, Int first) {
    if (!magnitudes_.empty())
      add_ordinary_magnitudes(block, sampled_terms_, terms, &magnitudes_[first]);
    if (!radii_.empty()) add_radii(block, narrowing, SummedIn::f32, &radii_[first]);
    if (!counts_.empty()) count_terms(block, &counts_[first]);
  });
  for (double& radius : radii_) radius *= magnitude_discount;
  sampled_terms_ = terms;
}

void TileSums::allowed_errors(Int row, const float* bias, std::span<double> errors) const {
  const Int first = row * tile_.columns();
  if (magnitudes_.empty()) {
    std::ranges::fill(errors, 0);
  } else {
    vectorized<set_allowed_errors>(&values_[first], &magnitudes_[first], bias,
                                   spare_roundings_.data(), product_->grid(), errors);
  }
  if (const std::optional<DType> type = product_->arithmetic.accumulator();
      type && !counts_.empty()) {
    const NarrowSums narrow(*product_, *type);
    for (Int j = 0, i = first; j < tile_.columns(); ++j, ++i) {
      errors[j] = std::max(errors[j], narrow.error(values_[i], magnitudes_[i], counts_[i], bias[j],
                                                   radii_.empty() ? 0 : radii_[i]));
    }
  }
  for (Int j = 0; !radii_.empty() && j < tile_.columns(); ++j) errors[j] += radii_[first + j];
}

Sum TileSums::inner_sum(Int element) const {
  Sum sum(product_->arithmetic);
  const double value = values_[element];
  if (std::isfinite(value)) {
    const auto roundings = static_cast<Int>(spare_roundings_[element % tile_.columns()]);
    const double sample = magnitudes_.empty() ? 0 : magnitudes_[element];
    // For all that is known here the terms are zero, which a narrow accumulator does not round.
    sum.add_summed(value, {roundings, least_magnitude(value, sample)},
                   roundings == 0 ? infinity : product_->grid(), roundings);
  } else {
    sum.add(Bound::exactly(value), DType::f32);
  }
  return sum;
}

std::vector<Box> gemm_boxes(const Product& product) {
  return tile_boxes(product.contraction, tile_rows, tile_columns);
}

}  // namespace tensorcheck::fast
