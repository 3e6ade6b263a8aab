#include "reference/fast/magnitude_range.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "support/prefetch.h"
#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

using Extremes = MagnitudeScanner::Extremes;

constexpr std::int32_t infinity_bits = 0x7F800000;
constexpr std::int32_t fraction_bits = 0x007FFFFF;
constexpr auto largest_ordinary_bits = std::bit_cast<std::int32_t>(ordinary_range);
constexpr Extremes of_no_numbers{0, 0, infinity_bits, infinity_bits};
constexpr std::size_t chunk_elements = 512;

std::int32_t magnitude_bits(float number) {
  return std::bit_cast<std::int32_t>(number) & 0x7FFFFFFF;
}

/// Taking off the same number without its lowest bit leaves that bit.
std::int32_t lowest_bit(std::int32_t bits) {
  const std::int32_t rest = (bits & fraction_bits) == 0 ? 0 : bits & (bits - 1);
  return std::bit_cast<std::int32_t>(std::bit_cast<float>(bits) - std::bit_cast<float>(rest));
}

/// All but `most` are right only if the numbers are finite.
Extremes extremes_of_finite(std::span<const float> numbers) {
  // One less than each, so that zero comes last.
  std::uint32_t least = infinity_bits - 1;
  std::uint32_t grid = least;
  std::int32_t most = 0;
  for (const float number : numbers) {
    const std::int32_t bits = magnitude_bits(number);
    most = std::max(most, bits);
    least = std::min(least, static_cast<std::uint32_t>(bits) - 1);
    grid = std::min(grid, static_cast<std::uint32_t>(lowest_bit(bits)) - 1);
  }
  return {most, most, static_cast<std::int32_t>(least + 1), static_cast<std::int32_t>(grid + 1)};
}

Extremes extremes_of(std::span<const float> chunk) {
  const Extremes all = extremes_of_finite(chunk);
  if (all.most < infinity_bits) return all;
  std::array<float, chunk_elements> kept;
  for (std::size_t i = 0; i < chunk.size(); ++i)
    kept[i] = magnitude_bits(chunk[i]) < infinity_bits ? chunk[i] : 0;
  Extremes finite = extremes_of_finite(std::span(kept).first(chunk.size()));
  finite.most = all.most;
  return finite;
}

void add_outliers(std::span<const float> chunk, float least, Int first, std::vector<Int>& offsets) {
  std::array<std::uint8_t, chunk_elements> flags;
  for (std::size_t i = 0; i < chunk.size(); ++i) flags[i] = is_outlier(chunk[i], least) ? 1 : 0;
  const std::string_view text(reinterpret_cast<const char*>(flags.data()), chunk.size());
  for (std::size_t i = text.find(1); i != std::string_view::npos; i = text.find(1, i + 1))
    offsets.push_back(first + static_cast<Int>(i));
}

}  // namespace

MagnitudeScanner::MagnitudeScanner(DType dtype)
    : least_ordinary_(static_cast<float>(std::max<double>(
          1 / ordinary_range, is_float(dtype) ? float_format(dtype).min_normal : 0))),
      extremes_(of_no_numbers) {}

void MagnitudeScanner::add(std::span<const float> numbers) {
  const std::int32_t least = magnitude_bits(least_ordinary_);
  while (!numbers.empty()) {
    prefetch(numbers, prefetch_bytes / sizeof(float), chunk_elements);
    const std::span chunk = numbers.first(std::min(chunk_elements, numbers.size()));
    const Extremes found = vectorized<extremes_of>(chunk);
    if (found.most > largest_ordinary_bits || found.least < least)
      vectorized<add_outliers>(chunk, least_ordinary_, count_, outliers_);
    extremes_ = {std::max(extremes_.most, found.most), std::max(extremes_.largest, found.largest),
                 std::min(extremes_.least, found.least), std::min(extremes_.grid, found.grid)};
    count_ += std::ssize(chunk);
    numbers = numbers.subspan(chunk.size());
  }
}

MagnitudeRange MagnitudeScanner::magnitude_range() const {
  return {extremes_.most < infinity_bits, std::bit_cast<float>(extremes_.largest),
          std::bit_cast<float>(extremes_.least), std::bit_cast<float>(extremes_.grid)};
}

MagnitudeRange magnitude_range(std::span<const float> numbers) {
  MagnitudeScanner scanner(DType::f32);
  scanner.add(numbers);
  return scanner.magnitude_range();
}

}  // namespace tensorcheck::fast
