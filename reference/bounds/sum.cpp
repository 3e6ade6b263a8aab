#include "reference/bounds/sum.h"

#include <algorithm>
#include <bit>

#include "reference/bounds/real.h"

namespace tensorcheck {
namespace {

bool is_ordinary(const Bound& bound) { return bound.finite() && std::isfinite(bound.value); }

}  // namespace

double grid_of(double number) {
  if (number == 0) return infinity;
  const auto fraction = std::bit_cast<std::uint64_t>(number) | std::uint64_t{1} << 52;
  return ulp(number, DType::f64) * static_cast<double>(fraction & -fraction);
}

Factor::Factor(const BoundTensor& tensor) : tensor_(&tensor), values_(tensor.size()) {
  for (Int i = 0; i < tensor.size(); ++i) {
    const Bound& element = tensor[i];
    values_[i] = element.value;
    if (!is_ordinary(element)) {
      finite_ = false;
      continue;
    }
    grid_ = std::min(grid_, grid_of(element.value));
    if (element.low != element.value || element.high != element.value) {
      radii_.resize(values_.size());
      radii_[i] = element.radius();
    }
  }
}

void Sum::add(const Bound& term, DType type) {
  if (arithmetic_->is_integer()) {
    add_integer(term, term.integer_in(type));
  } else {
    add_real(term);
  }
}

void Sum::add_summed(double value, const SumScale& scale, double grid, Int zeros, double radius) {
  value_ += value;
  radius_ += radius;
  scale_ = {scale_.terms + scale.terms, scale_.magnitude + scale.magnitude,
            scale_.squares + scale.squares};
  nonzero_terms_ += scale.terms - zeros;
  grid_ = std::min(grid_, grid);
  if (arithmetic_->is_integer()) low_bits_ += static_cast<Int>(value);
}

void Sum::add_with_care(const Factor& a, Int i, const Factor& b, Int j) {
  const Bound& x = (*a.tensor_)[i];
  const Bound& y = (*b.tensor_)[j];
  if (!arithmetic_->is_integer()) {
    add_real(fusable_product(x, y));
    // f64 may have rounded the product onto a coarser grid than its true one.
    grid_ = std::min(grid_, a.grid_ * b.grid_);
    return;
  }
  const std::uint64_t low_bits =
      static_cast<std::uint64_t>(x.integer) * static_cast<std::uint64_t>(y.integer);
  const bool definite = x.definite() && y.definite();
  add_integer(definite ? Bound::exactly(x.value * y.value) : unrounded_product(x, y), low_bits);
}

void Sum::add_real(const Bound& term) {
  if (term.has_numbers() && term.magnitude() < infinity && !term.unpredictable) {
    // A term that may be NaN is rounded like any other when it is not.
    const double centre = std::isfinite(term.value) ? term.value : term.low;
    add_number(centre, grid_of(centre));
    nonzero_terms_ += centre == 0 && term.low < term.high ? 1 : 0;
    radius_ += std::max(term.high - centre, centre - term.low);
    special_.nan = special_.nan || term.nan;
    if (!std::isfinite(term.value)) special_.value += term.value;
  } else {
    // It may be finite after all, and then it is rounded with the others.
    const bool may_be_finite = term.low < term.high;
    special_ = unrounded_sum(
        special_, may_be_finite ? hull(term, {.low = -infinity, .high = infinity}) : term);
  }
}

void Sum::add_integer(const Bound& term, WideInt low_bits) {
  low_bits_ += static_cast<std::uint64_t>(low_bits);
  if (term.unpredictable) {
    special_ = term;
    return;
  }
  add_number(term.value, 1);
  radius_ += term.radius();
}

Bound Sum::integer_total() const {
  const DType type = arithmetic_->type();
  const Bound result = Bound::exactly_integer(wrap(low_bits_, type));
  // The largest partial sums that some order reaches.
  const double most = (scale_.magnitude + value_) / 2 + radius_;
  const double least = (value_ - scale_.magnitude) / 2 - radius_;
  const bool overflows = most > static_cast<double>(max_integer(type)) ||
                         least < static_cast<double>(min_integer(type));
  const bool wraps = arithmetic_->numerics().integers_wrap && radius_ == 0;
  if (special_.unpredictable || (overflows && !wraps)) return hull(result, Bound::anything());
  return widened(result, radius_);
}

Bound Sum::total() const {
  if (arithmetic_->is_integer()) return integer_total();
  const std::optional<DType> narrow = arithmetic_->accumulator();
  if (!narrow) return real_total(*arithmetic_, scale_.terms);
  // Adding zero rounds nothing, so a sparse sum is judged as sharply as a short one. A product is
  // rounded before it is added, and a conversion may have two unit roundoffs.
  const Arithmetic accumulator(*narrow, arithmetic_->numerics());
  const double roundoff =
      static_cast<double>(nonzero_terms_ + 1) * arithmetic_->roundoff_to(*narrow);
  const Bound sum = real_total(accumulator, std::lround(roundoff / accumulator.unit_roundoff()));
  if (sum.definite() && sum.finite()) return sum;
  const Bound either = hull(real_total(*arithmetic_, scale_.terms), sum);
  return roundoff > most_telling_roundoff ? hull(either, Bound::anything()) : either;
}

Bound Sum::real_total(const Arithmetic& accumulator, Int roundings) const {
  const FloatFormat& format = accumulator.format();
  const double magnitude = scale_.magnitude + radius_;
  const bool exact =
      radius_ == 0 && grid_ >= format.min_normal && magnitude * format.unit_roundoff <= grid_;
  double error = 0;
  if (!exact) {
    // Each term may underflow: to the subnormal grid, or to zero where subnormals are flushed.
    const bool flushes = accumulator.numerics().subnormals != Subnormals::kept;
    const double underflow = format.min_normal * (flushes ? 2 : 2 * format.unit_roundoff);
    error = radius_ + accumulator.gamma(roundings) * magnitude + roundings * underflow;
  }
  Bound result = widened(Bound::exactly(value_), error);
  // Some order adds all terms of one sign first, and may overflow on the way.
  if (!(magnitude + error <= format.max_finite)) {
    const bool up = !(magnitude / 2 + value_ / 2 + error <= format.max_finite);
    const bool down = !(magnitude / 2 - value_ / 2 + error <= format.max_finite);
    if (up) result.include(infinity);
    if (down) result.include(-infinity);
    result.nan = result.nan || (up && down);
  }
  const bool ordinary = special_.definite() && special_.value == 0;
  return accumulator.in_range(ordinary ? result : unrounded_sum(result, special_));
}

void store(BoundTensor& result, Int i, const Sum& sum) {
  result.sums.resize(result.elements.size());
  result[i] = sum.total();
  result.sums[i] = sum.scale();
}

}  // namespace tensorcheck
