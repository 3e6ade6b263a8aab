#include "reference/fast/float_view.h"

#include <algorithm>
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
