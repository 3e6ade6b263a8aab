#include "properties/kernels/tally.h"

#include <fmt/core.h>

#include <cmath>

#include "reference/fast/together.h"

namespace tensorcheck {

void Refusals::add(Int offset, const Bound& bound, std::optional<double> usual_error) {
  if (count_ == 0) refused_.resize(actual_->size());
  refused_[offset] = true;
  if (count_++ > 0 && offset > first_) return;
  first_ = offset;
  first_bound_ = bound;
  first_usual_error_ = usual_error;
}

Mismatch Refusals::mismatch(const std::string& name) const {
  return {.tensor = name,
          .index = unflatten(actual_->shape(), first_),
          .expected = value_text(first_bound_, actual_->dtype()),
          .actual = actual_->text_at(first_),
          .bound = first_usual_error_ ? fmt::format("{:.3g} for most elements", *first_usual_error_)
                                      : allowed_text(first_bound_, actual_->dtype()),
          .wrong = count_,
          .elements = actual_->size(),
          .map = map_errors(actual_->shape(), refused_)};
}

void Tally::add(const fast::Piece& piece, bool together) {
  const BoundTensor& bounds = piece.bounds;
  together = together && !bounds.sums.empty() && actual->dtype() == DType::f32;
  const std::vector<Int> offsets = piece.box.offsets_in(actual->shape());
  for (Int i = 0; i < bounds.size(); ++i) {
    if (!accepts(bounds[i], *actual, offsets[i])) wrong.add(offsets[i], bounds[i]);
    if (!together || bounds.sums[i].squares == 0 || !bounds[i].finite()) continue;
    ++judged_together;
    const double limit = std::sqrt(fast::squared_usual_error(
        static_cast<double>(bounds.sums[i].terms), bounds.sums[i].squares));
    if (!(std::abs(actual->at(offsets[i]) - bounds[i].value) <= limit))
      unusual.add(offsets[i], bounds[i], limit);
  }
}

}  // namespace tensorcheck
