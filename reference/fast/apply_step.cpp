#include <cmath>
#include <functional>
#include <limits>

#include "reference/fast/steps.h"
#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

constexpr double largest_number = std::numeric_limits<float>::max();

template <class Function>
void apply_each(const Step& step, std::span<double> numbers, const float* __restrict operands,
                Function function) {
  const double scale = step.scale;
  const double shift = step.shift;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const double operand = scale * operands[i] + shift;
    const double result = function(numbers[i], operand);
    const bool in_range = (std::abs(numbers[i]) < largest_number) &
                          (std::abs(operand) < largest_number) &
                          (std::abs(result) < largest_number);
    numbers[i] = in_range ? result : std::numeric_limits<double>::quiet_NaN();
  }
}

void apply_step(const Step& step, std::span<double> numbers, const float* operands) {
  using enum Step::Function;
  const auto each = [&](auto function) { apply_each(step, numbers, operands, function); };
  switch (step.function) {
    case add: return each(std::plus());
    case multiply: return each(std::multiplies());
    case divide: return each(std::divides());
    case max: return each([](double x, double y) { return x > y ? x : y; });
    case min: return each([](double x, double y) { return x < y ? x : y; });
    case leaky: return each([](double x, double slope) { return x > 0 ? x : slope * x; });
  }
}

}  // namespace

void Step::apply(std::span<double> numbers, const float* operands) const {
  vectorized<apply_step>(*this, numbers, operands);
}

}  // namespace tensorcheck::fast
