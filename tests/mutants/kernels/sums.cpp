// Sums, in each order and accumulator.

#include <algorithm>

#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {
namespace {

/// `add(i, partial)` adds term i to a partial sum.
template <class Add>
float pairwise(Int begin, Int end, const Add& add) {
  if (end - begin <= 2) return end - begin == 2 ? add(begin + 1, add(begin, 0)) : add(begin, 0);
  const Int middle = (begin + end) / 2;
  return pairwise(begin, middle, add) + pairwise(middle, end, add);
}

template <class Add>
float blocked(Int count, const Add& add) {
  constexpr Int block = 64;
  float total = 0;
  for (Int begin = 0; begin < count; begin += block) {
    std::array<float, vector_width> lanes{};
    for (Int i = begin; i < std::min(begin + block, count); ++i)
      lanes[i % vector_width] = add(i, lanes[i % vector_width]);
    for (const float lane : lanes) total += lane;
  }
  return total;
}

template <class Add>
float in_order(Order order, Int count, const Add& add) {
  if (count == 0) return 0;
  if (order == Order::pairwise) return pairwise(0, count, add);
  if (order == Order::blocked) return blocked(count, add);
  float total = 0;
  for (Int i = 0; i < count; ++i) total = add(order == Order::reversed ? count - 1 - i : i, total);
  return total;
}

float integer_dot(const Call& call, std::span<const float> a, std::span<const float> b) {
  const Int count = std::ssize(a);
  const bool negates = call.has("ip-negates-minimum");
  const auto product = [&](Int i) -> Int {
    if (i >= count) return 0;
    return static_cast<Int>(a[i] * b[i]) * (negates && a[i] < 0 && b[i] == INT8_MIN ? -1 : 1);
  };
  const bool saturates = call.has("matmul-int8-pairs-saturate");
  Int total = 0;
  for (Int i = 0; i < count; i += 2) {
    const Int pair = product(i) + product(i + 1);
    total += saturates ? std::clamp<Int>(pair, INT16_MIN, INT16_MAX) : pair;
  }
  if (call.has("ip-s16-accumulator")) return static_cast<std::int16_t>(total);
  return static_cast<std::int32_t>(total);
}

/// Keeps the sum in `type` after every `block` terms.
float narrow_dot(std::span<const float> a, std::span<const float> b, DType type, Int block) {
  float total = 0;
  for (Int i = 0; i < std::ssize(a); ++i) {
    if (i % block == 0) total = round_to(total, type);
    total += a[i] * b[i];
  }
  return total;
}

}  // namespace

float sum(const Call& call, std::span<const float> terms) {
  return in_order(call.order, std::ssize(terms),
                  [&](Int i, float partial) { return partial + terms[i]; });
}

float dot(const Call& call, std::span<const float> a, std::span<const float> b) {
  return in_order(call.order, std::ssize(a),
                  [&](Int i, float partial) { return call.multiply_add(a[i], b[i], partial); });
}

float accumulated(const Call& call, std::span<const float> a, std::span<const float> b) {
  const DType type = call.source_type();
  if (is_8bit(type) && call.problem.sums_integers() && !call.has("matmul-int8-in-f32"))
    return integer_dot(call, a, b);
  if ((type == DType::bf16 && call.has("conv-bf16-accumulator")) ||
      (type == DType::f16 && call.has("matmul-f16-accumulator"))) {
    return narrow_dot(a, b, type, 1);
  }
  if (call.has("matmul-bf16-partial-sums") && type == DType::bf16 &&
      call.problem.results[0].dtype == type) {
    return narrow_dot(a, b, type, 256);
  }
  if (call.has("matmul-skips-zeros")) {
    return in_order(call.order, std::ssize(a), [&](Int i, float partial) {
      return a[i] == 0 ? partial : partial + a[i] * b[i];
    });
  }
  return dot(call, a, b);
}

}  // namespace tensorcheck::mutants
