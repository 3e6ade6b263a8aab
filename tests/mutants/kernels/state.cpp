// Mistakes that rest on where the buffers lie, or on what an earlier call has left behind.

#include <algorithm>
#include <bit>
#include <cfenv>
#include <map>
#include <utility>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "optimized/family.h"
#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {
namespace {

constexpr std::uintptr_t vector_bytes = 32;

std::uintptr_t misalignment(const Buffer& buffer) {
  return std::bit_cast<std::uintptr_t>(buffer.data) % vector_bytes;
}

void touch(const std::byte* place) {
  [[maybe_unused]] const auto loaded = *static_cast<const volatile std::byte*>(place);
}

}  // namespace

Buffer as_addressed(const Call& call, Int operand, std::span<const Buffer> buffers) {
  Buffer buffer = buffers[operand];
  const Int count = element_count(buffer.type.shape);
  if (count <= vector_width) return buffer;
  const auto element = static_cast<Int>(byte_size(buffer.type.dtype));
  if (call.has("eltwise-tail-loaded-whole") && count % vector_width != 0)
    touch(buffer.data + buffer.placement.extent(buffer.type.shape) * element);
  if (call.has("pool-loads-left-padding") && family_of(call.problem) == Family::pool)
    touch(buffer.data - element);

  // An aligned load takes no notice of the low bits of its address.
  const bool trusts_the_result = call.has("binary-aligned-like-the-result") &&
                                 misalignment(buffers[call.problem.operands.size()]) == 0;
  if (call.has("eltwise-aligned-loads") || trusts_the_result) buffer.data -= misalignment(buffer);
  return buffer;
}

Array as_cached(const Call& call, Int operand, const Buffer& buffer, Array loaded) {
  static std::map<Int, Array> cache;
  static const std::byte* weights_address = nullptr;
  static bool hit = false;
  const auto entry = cache.find(operand);
  const bool same_shape = entry != cache.end() && entry->second.shape == loaded.shape;
  const auto same_start = [&](Int count) {
    return same_shape &&
           std::equal(loaded.data.begin(), loaded.data.begin() + std::min(count, loaded.size()),
                      entry->second.data.begin());
  };
  bool stale = false;
  if (operand == 1 && call.has("matmul-weights-cached-by-address")) {
    stale = std::exchange(weights_address, buffer.data) == buffer.data && same_shape;
  } else if (operand == 1 && call.has("ip-weights-fingerprinted")) {
    stale = same_start(32);
  } else if (operand > 0 && call.has("ip-bias-cached-with-weights")) {
    if (operand == 1) hit = same_start(loaded.size());
    stale = hit && same_shape;
  } else if (operand == 1 && call.has("ip-weights-packed-twice")) {
    stale = same_start(loaded.size());
    if (stale) std::ranges::reverse(entry->second.data);
  } else {
    return loaded;
  }
  return stale ? entry->second : cache.insert_or_assign(operand, loaded).first->second;
}

void leave_modes(const Call& call) {
  if (call.has("reorder-leaves-rounding-mode") && !is_float(call.problem.results[0].dtype))
    std::fesetround(FE_TOWARDZERO);
  if (!call.has("lnorm-leaves-flush-to-zero") || family_of(call.problem) != Family::lnorm) return;
#if defined(__x86_64__)
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#elif defined(__aarch64__)
  std::fenv_t environment{};
  std::fegetenv(&environment);
  environment.__fpcr |= 1U << 24;
  std::fesetenv(&environment);
#endif
}

}  // namespace tensorcheck::mutants
