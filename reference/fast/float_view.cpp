#include "reference/fast/float_view.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

template <class Stored>
std::span<const Stored> elements(const Tensor& tensor) {
  return {reinterpret_cast<const Stored*>(tensor.bytes().data()),
          static_cast<std::size_t>(tensor.size())};
}

void widen_by_table(const Tensor& tensor, float* to) {
  std::array<float, 256> table{};
  for (int code = 0; code < 1 << bit_width(tensor.dtype()); ++code)
    table[code] = static_cast<float>(decode_float(code, tensor.dtype()));
  std::ranges::transform(elements<std::uint8_t>(tensor), to,
                         [&](std::uint8_t code) { return table[code]; });
}

float from_f16(std::uint32_t bits) {
  const std::uint32_t size = bits & 0x7FFF;
  const std::uint32_t rebiased = (size << 13) + (size < 0x7C00 ? 0x38000000 : 0x70000000);
  const float subnormal = static_cast<float>(static_cast<std::int32_t>(size)) * 0x1p-24F;
  return std::bit_cast<float>((size < 0x0400 ? std::bit_cast<std::uint32_t>(subnormal) : rebiased) |
                              (bits ^ size) << 16);
}

void widen(const Tensor& tensor, float* to) {
  switch (tensor.dtype()) {
    case DType::s4:
    case DType::s8: std::ranges::copy(elements<std::int8_t>(tensor), to); return;
    case DType::u4:
    case DType::u8: std::ranges::copy(elements<std::uint8_t>(tensor), to); return;
    case DType::s32: std::ranges::copy(elements<std::int32_t>(tensor), to); return;
    case DType::bf16:
      std::ranges::transform(elements<std::uint16_t>(tensor), to,
                             [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16); });
      return;
    case DType::f16:
      std::ranges::transform(elements<std::uint16_t>(tensor), to,
                             [](std::uint32_t bits) { return from_f16(bits); });
      return;
    case DType::f8_e4m3:
    case DType::f8_e5m2:
    case DType::f4_e2m1:
    case DType::e8m0: widen_by_table(tensor, to); return;
    default:
      for (Int i = 0; i < tensor.size(); ++i) to[i] = static_cast<float>(tensor.at(i));
  }
}

}  // namespace

FloatView::FloatView(const Tensor& tensor) {
  if (tensor.dtype() == DType::f32) {
    borrowed_ = elements<float>(tensor);
    return;
  }
  copy_.resize(tensor.size());
  vectorized<widen>(tensor, copy_.data());
}

std::span<float> FloatView::own() {
  if (copy_.empty()) copy_.assign(borrowed_.begin(), borrowed_.end());
  return copy_;
}

}  // namespace tensorcheck::fast
