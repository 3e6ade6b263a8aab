#include "reference/fast/byte_gemm.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/vector_targets.h"

#define HWY_TARGET_INCLUDE "reference/fast/byte_gemm.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::fast::HWY_NAMESPACE {
namespace {

// Terms k and k + pairs share a lane of 16 bits, a byte each. The bytes of `a` are signed. Those of
// `b` must not be, so they are raised by its `steps`, and each sum starts that much lower. A sum
// may wrap on its way, since only its end has to fit.

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<std::int16_t>;
using Vector = hn::Vec<Tag>;

constexpr Int lanes = hn::MaxLanes(Tag());
constexpr int band_rows = 4;
constexpr int panel_vectors = 2;
constexpr Int panel_columns = panel_vectors * lanes;

/// In each lane, the two unsigned bytes of `b` times the two signed ones that each half of `a` has.
/// Highway names this instruction only from version 1.0.5 on.
HWY_INLINE Vector sum_of_two_products(Vector b, std::int32_t a) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
  return {_mm512_maddubs_epi16(b.raw, _mm512_set1_epi32(a))};
#elif HWY_TARGET == HWY_AVX2
  return {_mm256_maddubs_epi16(b.raw, _mm256_set1_epi32(a))};
#elif HWY_TARGET == HWY_SSE4
  return {_mm_maddubs_epi16(b.raw, _mm_set1_epi32(a))};
#else
  const auto times = [](Vector bytes, std::int8_t factor) {
    return hn::Mul(hn::And(bytes, hn::Set(Tag(), 0xFF)), hn::Set(Tag(), factor));
  };
  return hn::Add(times(b, static_cast<std::int8_t>(a)),
                 times(hn::ShiftRight<8>(b), static_cast<std::int8_t>(a >> 8)));
#endif
}

class ByteProduct {
 public:
  ByteProduct(const ByteFactor& a, const ByteFactor& b, double* sums)
      : a_(a),
        b_(b),
        sums_(sums),
        pairs_((b.matrix.rows + 1) / 2),
        // An odd count of panels spreads each of them over the cache.
        stride_(((b.matrix.columns + panel_columns - 1) / panel_columns | 1) * panel_columns),
        packed_(room(pairs_ * stride_)) {}

  void add() {
    for (Int pair = 0; pair < pairs_; ++pair) pack_b(pair);
    for (Int row = 0; row < a_.matrix.rows; row += band_rows) {
      const Int rows = std::min<Int>(band_rows, a_.matrix.rows - row);
      for (Int i = 0; i < rows; ++i) pack_a(row + i, i);
      for (Int column = 0; column < b_.matrix.columns; column += panel_columns)
        add_panel(row, rows, column);
    }
  }

 private:
  /// Grows and never shrinks, so that the blocks of a thread cost no allocation.
  static std::int16_t* room(Int count) {
    struct HWY_ALIGN Lanes {
      std::int16_t numbers[lanes];
    };
    thread_local std::vector<Lanes> buffer;
    if (std::ssize(buffer) < count / lanes) buffer.resize(count / lanes);
    return buffer.front().numbers;
  }

  void pack_b(Int pair) const {
    const Matrix b = b_.matrix;
    // The odd term out meets a zero in `a`.
    const Int other = std::min(pair + pairs_, b.rows - 1);
    b.prefetch_after(pair);
    b.prefetch_after(other);
    const float* const low = b.row(pair);
    const float* const high = b.row(other);
    const float scale = 1 / b_.grid;
    const auto raise = static_cast<float>(257 * b_.steps);
    std::int16_t* __restrict const to = packed_ + pair * stride_;
    for (Int j = 0; j < b.columns; ++j) {
      const float both = (low[j] + 256 * high[j]) * scale + raise;
      to[j] = static_cast<std::int16_t>(static_cast<std::int32_t>(both));
    }
  }

  void pack_a(Int row, Int in_band) {
    const Matrix a = a_.matrix;
    a.prefetch_after(row);
    const float* const from = a.row(row);
    const float scale = 1 / a_.grid;
    std::int32_t numbers[most_byte_depth + 1];
    std::int32_t sum = 0;
    for (Int k = 0; k < a.columns; ++k) {
      numbers[k] = static_cast<std::int32_t>(from[k] * scale);
      sum += numbers[k];
    }
    numbers[a.columns] = 0;
    for (Int k = 0, pairs = pairs_; k < pairs; ++k) {
      const std::int32_t both = (numbers[k] & 0xFF) | (numbers[k + pairs] & 0xFF) << 8;
      band_[in_band][k] = both | both << 16;
    }
    starts_[in_band] = static_cast<std::int16_t>(-sum * b_.steps);
  }

  HWY_NOINLINE void add_panel(Int row, Int rows, Int column) const {
    Vector sums[band_rows][panel_vectors];
#pragma GCC unroll 8
    for (int i = 0; i < band_rows * panel_vectors; ++i)
      sums[i / panel_vectors][i % panel_vectors] = hn::Set(Tag(), starts_[i / panel_vectors]);
    const std::int16_t* panel = packed_ + column;
#pragma GCC unroll 2
    for (Int k = 0; k < pairs_; ++k, panel += stride_) {
#pragma GCC unroll 8
      for (int i = 0; i < band_rows * panel_vectors; ++i) {
        Vector& sum = sums[i / panel_vectors][i % panel_vectors];
        sum = hn::Add(sum, sum_of_two_products(hn::Load(Tag(), panel + i % panel_vectors * lanes),
                                               band_[i / panel_vectors][k]));
      }
    }
    HWY_ALIGN std::int16_t done[band_rows * panel_columns];
#pragma GCC unroll 8
    for (int i = 0; i < band_rows * panel_vectors; ++i)
      hn::Store(sums[i / panel_vectors][i % panel_vectors], Tag(), done + i * lanes);
    const Int columns = b_.matrix.columns;
    const Int count = std::min(panel_columns, columns - column);
    const double unit = static_cast<double>(a_.grid) * b_.grid;
    for (Int i = 0; i < rows; ++i) {
      double* const to = sums_ + (row + i) * columns + column;
      for (Int j = 0; j < count; ++j) to[j] += unit * done[i * panel_columns + j];
    }
  }

  ByteFactor a_;
  ByteFactor b_;
  double* sums_;
  Int pairs_;
  Int stride_;
  std::int16_t* packed_;  ///< All of `b`, as [pairs, stride].
  std::int32_t band_[band_rows][most_byte_depth / 2] = {};
  std::int16_t starts_[band_rows] = {};
};

void add_bytes(const ByteFactor& a, const ByteFactor& b, double* sums) {
  ByteProduct(a, b, sums).add();
}

}  // namespace
}  // namespace tensorcheck::fast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorcheck::fast {

void add_byte_product(const ByteFactor& a, const ByteFactor& b, double* sums) {
  TENSORCHECK_DISPATCH(add_bytes)(a, b, sums);
}

}  // namespace tensorcheck::fast
#endif
