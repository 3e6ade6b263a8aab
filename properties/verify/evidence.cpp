#include "properties/verify/evidence.h"

#include <algorithm>

#include "properties/verify/agreement.h"

namespace tensorcheck {
namespace {

double distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b) : infinity;
}

}  // namespace

Observation observe(const BoundsView& source, const BoundsView& rewritten, bool finite, Int terms,
                    DType type) {
  const bool floats = is_float(type);
  const double scale = std::max(scale_of(source), floats ? float_format(type).min_normal : 1);
  // The average term is at least 1 / terms of the sum. A bound must be well below that, and the
  // values must be closer still before they count as the same without one.
  const double widest = scale / static_cast<double>(4 * terms);
  const double rounding = floats ? 2 * float_format(type).unit_roundoff * scale : 0;
  const double closest = std::min(widest / 4, rounding);
  Observation seen{.compared = source.size() == 0, .nonzero = !floats};
  for (Int i = 0; i < source.size(); ++i) {
    const Bound a = source[i];
    const Bound b = rewritten[i];
    if (a.unpredictable || (finite && !(a.finite() && std::isfinite(b.value)))) continue;
    const double gap = distance(a.value, b.value);
    seen.compared = true;
    seen.nonzero = seen.nonzero || (std::isfinite(a.value) && a.value != 0);
    seen.apart = seen.apart || gap > rounding / 8;
    seen.vague = seen.vague || (gap > closest && std::max(width(a), width(b)) >= widest);
  }
  return seen;
}

void Evidence::add(const Observation& seen, Weight weight) {
  const bool general = weight != Weight::special;
  compared_ = compared_ || (seen.compared && (general || !seen.vague));
  if (!general || !seen.compared) return;
  general_ = true;
  apart_ = apart_ || seen.apart;
  vague_ = vague_ || seen.vague;
  clear_ = clear_ || (weight == Weight::decisive && seen.nonzero && !seen.vague);
}

}  // namespace tensorcheck
