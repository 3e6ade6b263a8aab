#include "properties/kernels/tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reference/fast/together.h"

namespace tensorcheck {
namespace {

/// The position of a finite number among the values of `type`, counted from zero. The longer type
/// holds that of every f64.
long double ordinal(double number, DType type) {
  if (!is_float(type)) return number;
  const FloatFormat& format = float_format(type);
  const double size = std::abs(number);
  const int binades = std::max(std::ilogb(size), format.min_exponent) - format.min_exponent;
  const long double steps =
      std::ldexp(static_cast<long double>(binades), format.precision - 1) + size / ulp(size, type);
  return number < 0 ? -steps : steps;
}

/// What is allowed is measured on the side of the error, or for NaN on the wider one.
std::optional<Ulps> ulps_of(double actual, const Bound& bound, DType type) {
  if (!bound.has_numbers() || std::isnan(bound.value)) return std::nullopt;
  const double expected = round_to(bound.value, type);
  if (!std::isfinite(expected)) return std::nullopt;
  const auto steps_to = [&](double number) {
    return std::isfinite(number) ? static_cast<double>(std::floor(
                                       std::abs(ordinal(number, type) - ordinal(expected, type))))
                                 : infinity;
  };
  const double below = bound.low < expected ? steps_to(bound.low) : 0;
  const double above = bound.high > expected ? steps_to(bound.high) : 0;
  // A contract that truncates can refuse the nearest value itself, which no distance explains.
  if (actual == expected) return std::nullopt;
  return Ulps{name(type), steps_to(actual),
              std::isnan(actual)  ? std::max(below, above)
              : actual < expected ? below
                                  : above};
}

}  // namespace

void Refusals::add(Int offset, const Bound& bound, std::optional<double> usual_error) {
  if (count_ == 0) refused_.resize(actual_->size());
  refused_[offset] = true;
  if (count_++ > 0 && offset > first_) return;
  first_ = offset;
  first_bound_ = bound;
  first_usual_error_ = usual_error;
}

Mismatch Refusals::mismatch(const std::string& name) const {
  const Bound allowed = first_usual_error_
                            ? widened(Bound::exactly(first_bound_.value), *first_usual_error_)
                            : first_bound_;
  return {.tensor = name,
          .index = unflatten(actual_->shape(), first_),
          .expected = value_text(first_bound_, actual_->dtype()),
          .actual = actual_->text_at(first_),
          .bound = first_usual_error_ ? fmt::format("{:.3g} for most elements", *first_usual_error_)
                                      : allowed_text(first_bound_, actual_->dtype()),
          .wrong = count_,
          .elements = actual_->size(),
          .map = map_errors(actual_->shape(), refused_),
          .ulps = ulps_of(actual_->at(first_), allowed, actual_->dtype())};
}

void Tally::add(const fast::Piece& piece, bool together) {
  const BoundTensor& bounds = piece.bounds;
  together = together && actual->dtype() == DType::f32;
  const std::vector<Int> offsets = piece.box.offsets_in(actual->shape());
  for (Int i = 0; i < bounds.size(); ++i) {
    if (!accepts(bounds[i], *actual, offsets[i])) wrong.add(offsets[i], bounds[i]);
    const std::optional<double> limit = together ? fast::usual_error(bounds, i) : std::nullopt;
    if (!limit) continue;
    ++judged_together;
    if (!(std::abs(actual->at(offsets[i]) - bounds[i].value) <= *limit))
      unusual.add(offsets[i], bounds[i], limit);
  }
}

}  // namespace tensorcheck
