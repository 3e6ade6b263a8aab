// Loads, stores and conversions.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {
namespace {

double to_integer(const Call& call, float value, DType type) {
  if (std::isnan(value)) return 0;
  double whole = std::nearbyint(value);
  if (call.has("reorder-truncates")) whole = std::trunc(value);
  if (call.has("reorder-ties-up")) whole = std::floor(value + 0.5);

  auto low = static_cast<double>(min_integer(type));
  const auto high = static_cast<double>(max_integer(type));
  if (call.has("reorder-symmetric-range") && type == DType::s8) low = -high;
  if (call.has("reorder-wraps") && is_8bit(type))
    return static_cast<double>(wrap(static_cast<WideInt>(round_to(whole, DType::s32)), type));
  if (call.has("reorder-s32-limit")) {
    const float limited = std::clamp<float>(whole, low, high);
    return static_cast<double>(wrap(static_cast<WideInt>(limited), type));
  }
  return std::clamp(whole, low, high);
}

void misread_small_types(const Call& call, DType type, Array& x) {
  for (Int i = 0; i < x.size(); ++i) {
    if (call.has("matmul-nibbles-swapped") && is_packed(type) && i % 2 == 1)
      std::swap(x[i - 1], x[i]);
    if (call.has("matmul-s4-not-extended") && type == DType::s4 && x[i] < 0) x[i] += 16;
    if (call.has("matmul-u4-extended") && type == DType::u4 && x[i] >= 8) x[i] -= 16;
    if (call.has("reorder-fp8-subnormals") && type == DType::f8_e4m3 && std::abs(x[i]) < 0x1p-6F)
      x[i] = 0;
    if (call.has("reorder-e4m3-infinity") && type == DType::f8_e4m3 && std::abs(x[i]) >= 256)
      x[i] *= HUGE_VALF;
  }
}

}  // namespace

float with_precision(float value, int bits) {
  if (!std::isfinite(value)) return value;
  int exponent = 0;
  const float fraction = std::frexp(value, &exponent);
  return std::ldexp(std::nearbyint(std::ldexp(fraction, bits)), exponent - bits);
}

double narrowed(const Call& call, float value, DType type) {
  if (!is_float(type)) return to_integer(call, value, type);
  if (type == DType::bf16 && call.has("reorder-bf16-truncates"))
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & 0xFFFF0000U);
  if (type == DType::bf16 && std::isnan(value)) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    if (call.has("reorder-bf16-nan-carries"))
      return std::bit_cast<float>((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000U);
    if (call.has("reorder-bf16-nan-truncated")) return std::bit_cast<float>(bits & 0xFFFF0000U);
  }
  if (type == DType::f16 && call.has("reorder-f16-subnormals") && std::abs(value) < 0x1p-14F)
    return 0;
  if (type == DType::f16 && call.has("reorder-f16-saturates") && std::isfinite(value))
    value = std::clamp(value, -65504.0F, 65504.0F);
  return round_to(value, type);
}

Array load(const Call& call, const Buffer& buffer) {
  const Tensor tensor = buffer.gather();
  Array array(tensor.shape());
  if (tensor.dtype() == DType::f32 && array.size() > 0) {
    std::memcpy(array.data.data(), tensor.bytes().data(), tensor.bytes().size());
  } else if (tensor.dtype() == DType::u8 && call.has("ip-unsigned-as-signed")) {
    for (Int i = 0; i < array.size(); ++i) array[i] = static_cast<std::int8_t>(tensor.bytes()[i]);
  } else {
    for (Int i = 0; i < array.size(); ++i) array[i] = tensor.at(i);
  }
  misread_small_types(call, tensor.dtype(), array);
  if (call.has("eltwise-flushes-subnormals")) {
    for (float& x : array.data) x = std::fpclassify(x) == FP_SUBNORMAL ? 0 : x;
  }
  return array;
}

void store(const Call& call, const Array& array, const Buffer& buffer) {
  if (array.size() == 0) return;
  const bool drops_tail = call.has("eltwise-tail-unwritten");
  Tensor tensor = drops_tail ? buffer.gather() : Tensor(buffer.type);
  const Int tail = array.size() % vector_width;
  const Int count = array.size() - (drops_tail ? tail : 0);
  if (tensor.dtype() == DType::f32) {
    std::memcpy(tensor.bytes().data(), array.data.data(), count * sizeof(float));
  } else {
    for (Int i = 0; i < count; ++i) tensor.set(i, narrowed(call, array[i], tensor.dtype()));
  }
  buffer.scatter(tensor);

  const bool dense = buffer.placement.extent(array.shape) == array.size();
  if (call.has("eltwise-tail-overrun") && dense && tail > 0) {
    std::memset(buffer.data + tensor.bytes().size(), 0,
                (vector_width - tail) * byte_size(tensor.dtype()));
  }
}

}  // namespace tensorcheck::mutants
