#include "properties/verify/assertions.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

namespace tensorcheck {
namespace {

/// The place of a finite element among the numbers of its type, with both zeros at 0.
WideInt ordinal(const Tensor& tensor, Int i) {
  const std::size_t size = byte_size(tensor.dtype());
  std::uint64_t bits = 0;
  std::memcpy(&bits, &tensor.bytes()[i * size], size);
  const WideInt sign = WideInt{1} << (8 * size - 1);
  return bits >= sign ? sign - bits : WideInt{bits};
}

bool holds(const Assertion& assertion, const Tensor& actual, const Tensor& expected, Int i) {
  if (!is_float(actual.dtype())) return actual.integer_at(i) == expected.integer_at(i);
  const double a = actual.at(i);
  const double b = expected.at(i);
  if (assertion.kind == AssertionKind::equal) return a == b;
  if (!std::isfinite(a) || !std::isfinite(b)) {
    return (a == b || (std::isnan(a) && std::isnan(b))) && assertion.least_ulps == 0;
  }
  if (assertion.kind == AssertionKind::near) return std::abs(a - b) <= assertion.tolerance;
  const WideInt steps = ordinal(actual, i) - ordinal(expected, i);
  const WideInt distance = steps < 0 ? -steps : steps;
  return assertion.least_ulps <= distance && distance <= assertion.most_ulps;
}

std::string allowance(const Assertion& assertion) {
  if (assertion.kind == AssertionKind::equal) return "";
  if (assertion.kind == AssertionKind::near) return fmt::format(" within {}", assertion.tolerance);
  return fmt::format(" at a distance of {} to {} ulp", assertion.least_ulps, assertion.most_ulps);
}

}  // namespace

std::optional<std::string> violation(const Assertion& assertion, const Tensor& actual,
                                     const Tensor& expected) {
  Int wrong = 0;
  Int first = 0;
  for (Int i = 0; i < actual.size(); ++i) {
    if (!holds(assertion, actual, expected, i) && wrong++ == 0) first = i;
  }
  if (wrong == 0) return std::nullopt;
  return fmt::format("element [{}] is {}, expected {}{}; {} of {} differ",
                     fmt::join(unflatten(actual.shape(), first), ", "), actual.text_at(first),
                     expected.text_at(first), allowance(assertion), wrong, actual.size());
}

}  // namespace tensorcheck
