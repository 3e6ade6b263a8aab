#include "reference/fast/vector_math.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "tests/oracle/on_vector_target.h"

namespace tensorcheck::fast {
namespace {

std::vector<double> arguments_of_all_sizes() {
  std::vector<double> x{0, HUGE_VAL, std::numeric_limits<double>::quiet_NaN()};
  for (int step = 1; step < 40'000; ++step) x.push_back(step * 1.9e-4);
  for (int step = -16'000; step < 13'000; ++step) x.push_back(std::exp2(step * 0.0101));
  for (const double positive : std::vector(x)) x.push_back(-positive);
  x.push_back(1);
  return x;
}

TEST(VectorMath, KeepsToItsStatedErrorOnEachInstructionSet) {
  using enum Elementary;
  const std::vector<std::pair<Elementary, double (*)(double)>> functions{
      {exp, [](double x) { return std::exp(std::abs(x) > widest_exponent ? x * HUGE_VAL : x); }},
      {log, std::log},
      {tanh, std::tanh},
      {erf, std::erf},
      {sin, std::sin},
      {cos, std::cos}};
  const std::vector<double> x = arguments_of_all_sizes();
  std::vector<double> y(x.size());
  for (const std::int64_t target : vector_targets()) {
    const OnVectorTarget on(target);
    for (const auto& [function, library] : functions) {
      apply_each(function, x, y.data());
      for (std::size_t i = 0; i < x.size(); ++i) {
        const double expected = library(x[i]);
        const double scale =
            function == cos || (function == sin && std::abs(x[i]) > 1) ? 1 : std::abs(expected);
        const bool right = std::isfinite(expected)
                               ? std::abs(y[i] - expected) <= vector_math_error * scale
                               : y[i] == expected || (std::isnan(y[i]) && std::isnan(expected));
        ASSERT_TRUE(right) << "function " << static_cast<int>(function) << " of " << x[i] << " is "
                           << y[i] << ", off by " << y[i] - expected;
      }
    }
  }
}

}  // namespace
}  // namespace tensorcheck::fast
