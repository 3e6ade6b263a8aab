#include "properties/oracle/float_view.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "support/prefetch.h"
#include "support/vector_code.h"

namespace tensorcheck::oracle {
namespace {

constexpr std::int32_t infinity_bits = 0x7F800000;
constexpr std::int32_t fraction_bits = 0x007FFFFF;

/// The bits of floats that are not negative are ordered as the floats are.
struct SurveyBits {
  std::int32_t most = 0;
  std::int32_t largest = 0;
  std::int32_t least = infinity_bits;
  std::int32_t grid = infinity_bits;
};

SurveyBits extended(SurveyBits so_far, std::span<const float> numbers) {
  auto [most, largest, least, grid] = so_far;
  for (const float number : numbers) {
    const std::int32_t bits = std::bit_cast<std::int32_t>(number) & 0x7FFFFFFF;
    const bool counts = (bits != 0) & (bits < infinity_bits);
    // Taking off the same number without its lowest bit leaves that bit.
    const std::int32_t rest = (bits & fraction_bits) == 0 ? 0 : bits & (bits - 1);
    const auto lowest =
        std::bit_cast<std::int32_t>(std::bit_cast<float>(bits) - std::bit_cast<float>(rest));
    const std::int32_t kept = -static_cast<std::int32_t>(counts);
    most = std::max(most, bits);
    largest = std::max(largest, bits & kept);
    least = std::min(least, (bits & kept) | (infinity_bits & ~kept));
    grid = std::min(grid, (lowest & kept) | (infinity_bits & ~kept));
  }
  return {most, largest, least, grid};
}

TENSORCHECK_VECTOR_CODE
SurveyBits survey_bits(std::span<const float> numbers) {
  constexpr std::size_t step = 256;
  SurveyBits bits;
  for (; numbers.size() > step; numbers = numbers.subspan(step)) {
    prefetch(numbers, prefetch_bytes / sizeof(float), step);
    bits = extended(bits, numbers.first(step));
  }
  return extended(bits, numbers);
}

template <class Stored>
std::span<const Stored> elements(const Tensor& tensor) {
  return {reinterpret_cast<const Stored*>(tensor.bytes().data()),
          static_cast<std::size_t>(tensor.size())};
}

TENSORCHECK_VECTOR_CODE
void widen(const Tensor& tensor, float* to) {
  switch (tensor.dtype()) {
    case DType::s8: std::ranges::copy(elements<std::int8_t>(tensor), to); return;
    case DType::u8: std::ranges::copy(elements<std::uint8_t>(tensor), to); return;
    case DType::s32: std::ranges::copy(elements<std::int32_t>(tensor), to); return;
    case DType::bf16:
      std::ranges::transform(elements<std::uint16_t>(tensor), to,
                             [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16); });
      return;
    default:
      for (Int i = 0; i < tensor.size(); ++i) to[i] = static_cast<float>(tensor.at(i));
  }
}

}  // namespace

Survey survey(std::span<const float> numbers) {
  const SurveyBits bits = survey_bits(numbers);
  return {bits.most < infinity_bits, std::bit_cast<float>(bits.largest),
          std::bit_cast<float>(bits.least), std::bit_cast<float>(bits.grid)};
}

FloatView::FloatView(const Tensor& tensor) {
  if (tensor.dtype() == DType::f32) {
    borrowed_ = elements<float>(tensor);
    return;
  }
  copy_.resize(tensor.size());
  widen(tensor, copy_.data());
}

std::span<float> FloatView::own() {
  if (copy_.empty()) copy_.assign(borrowed_.begin(), borrowed_.end());
  return copy_;
}

}  // namespace tensorcheck::oracle
