#include "reports/error_distribution.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tensorcheck {

double ErrorDistribution::upper_edge(Int bin) {
  return std::exp2(static_cast<double>(bin) / bins_per_doubling);
}

void ErrorDistribution::add(double error_over_bound) {
  if (error_over_bound == 0) {
    ++without_error;
    return;
  }
  const double error = std::fmin(error_over_bound, std::numeric_limits<double>::infinity());
  const double bin = std::ceil(std::log2(error) * bins_per_doubling);
  ++bins[static_cast<Int>(std::clamp<double>(bin, -last_bin, last_bin))];
  worst = std::max(worst, error);
}

ErrorDistribution& ErrorDistribution::operator+=(const ErrorDistribution& other) {
  without_error += other.without_error;
  for (const auto& [bin, elements] : other.bins) bins[bin] += elements;
  worst = std::max(worst, other.worst);
  return *this;
}

Int ErrorDistribution::count() const {
  Int total = without_error;
  for (const auto& [bin, elements] : bins) total += elements;
  return total;
}

double ErrorDistribution::quantile(double share) const {
  Int missing = static_cast<Int>(std::ceil(share * static_cast<double>(count()))) - without_error;
  if (missing <= 0) return 0;
  for (const auto& [bin, elements] : bins) {
    missing -= elements;
    if (missing <= 0) return bin == last_bin ? worst : std::min(upper_edge(bin), worst);
  }
  return worst;
}

}  // namespace tensorcheck
