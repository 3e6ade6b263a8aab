#pragma once

// A matrix product that reads floats where they lie and converts them as it goes. A library's GEMM
// wants them converted first and then packs them, which takes half as long again as the sums do.
// Only gemm_variant.cpp includes this, once for each instruction set.

#include <cstring>

#include "reference/fast/gemm.h"

namespace tensorcheck::oracle {

#ifdef __AVX512F__
constexpr int vector_bytes = 64;
constexpr int band_rows = 8;
#elif defined(__AVX2__)
constexpr int vector_bytes = 32;
constexpr int band_rows = 4;
#else
constexpr int vector_bytes = 16;
constexpr int band_rows = 3;
#endif
/// The sums of a band of rows and a panel of columns fill the registers.
constexpr int panel_vectors = 3;

/// c += convert(a) convert(b). `convert` must have internal linkage, or the linker would take the
/// code of one instruction set for another's.
template <class Number, Number (*convert)(float)>
class PanelProduct {
 public:
  static void add(const FloatGemmCall<Number>& call) {
    const PanelProduct product(call);
    product.pack_panels();
    Size row = 0;
    for (; row + band_rows <= call.rows; row += band_rows) product.add_band<band_rows>(row);
    for (; row < call.rows; ++row) product.add_band<1>(row);
  }

 private:
  using Size = std::int64_t;
  using Vector [[gnu::vector_size(vector_bytes)]] = Number;
  static constexpr Size lanes = vector_bytes / sizeof(Number);
  static constexpr Size floats_in_line = 16;
  using Band = Number[band_rows][most_float_gemm_depth + floats_in_line];

  explicit PanelProduct(const FloatGemmCall<Number>& call)
      : call_(call), vectors_((call.columns + lanes - 1) / lanes) {}

  /// Of the panel that starts at vector `first`. One vector alone would leave the adders waiting.
  Size width_at(Size first) const {
    const Size left = vectors_ - first;
    return left == panel_vectors + 1 ? 2 : left < panel_vectors ? left : panel_vectors;
  }

  static Vector converted(const float* from) {
    Vector vector;
    for (Size lane = 0; lane < lanes; ++lane) vector[lane] = convert(from[lane]);
    return vector;
  }

  void pack_panels() const {
    constexpr Size ahead = 4;
    const Size whole = call_.columns / lanes;
    for (Size k = 0; k < call_.depth; ++k) {
      const float* const from = call_.b + k * call_.b_stride;
      for (Size j = 0; k + ahead < call_.depth && j < call_.columns; j += floats_in_line)
        __builtin_prefetch(from + ahead * call_.b_stride + j);
      for (Size first = 0, width = 0; first < vectors_; first += width) {
        width = width_at(first);
        Number* to = call_.room + (first * call_.depth + k * width) * lanes;
        for (Size v = first; v < first + width; ++v, to += lanes) {
          Vector vector{};
          if (v < whole) {
            vector = converted(from + v * lanes);
          } else {
            for (Size j = v * lanes; j < call_.columns; ++j) vector[j % lanes] = convert(from[j]);
          }
          std::memcpy(to, &vector, sizeof vector);
        }
      }
    }
  }

  template <int Rows>
  void add_band(Size row) const {
    alignas(vector_bytes) Band band;
    const Size depth = call_.depth;
    for (Size i = 0; i < Rows; ++i) {
      const float* const from = call_.a + (row + i) * call_.a_stride;
      for (Size k = 0; k < depth; ++k) band[i][k] = convert(from[k]);
    }
    for (Size first = 0; first < vectors_; first += width_at(first)) {
      switch (width_at(first)) {
        case 1: add_panel<Rows, 1>(band, row, first); break;
        case 2: add_panel<Rows, 2>(band, row, first); break;
        default: add_panel<Rows, panel_vectors>(band, row, first);
      }
    }
  }

  template <int Rows, int Width>
  [[gnu::noinline]] void add_panel(const Band& band, Size row, Size first) const {
    Vector sums[Rows][Width] = {};
    const Number* panel = call_.room + first * call_.depth * lanes;
    const bool prefetches = first == 0 && row + Rows + Rows <= call_.rows;
    const float* const next = call_.a + (prefetches ? row + Rows : row) * call_.a_stride;
    const Size stride = call_.a_stride;
#pragma GCC unroll 4
    for (Size k = 0, depth = call_.depth; k < depth; ++k, panel += Width * lanes) {
      // The next band arrives meanwhile.
      __builtin_prefetch(next + k % Rows * stride + k);
      Vector terms[Width];
#pragma GCC unroll 8
      for (int v = 0; v < Width; ++v) std::memcpy(&terms[v], panel + v * lanes, sizeof(Vector));
#pragma GCC unroll 8
      for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 8
        for (int v = 0; v < Width; ++v) sums[i][v] += band[i][k] * terms[v];
      }
    }
    const Size columns = call_.columns;
    Number* const c = call_.c + row * columns + first * lanes;
    const Size left = columns - first * lanes;
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 8
      for (int v = 0; v < Width; ++v)
        add_to(c + i * columns + v * lanes, sums[i][v], left - v * lanes);
    }
  }

  [[gnu::always_inline]] static void add_to(Number* to, Vector sums, Size count) {
    if (count < lanes) {
      for (Size lane = 0; lane < count; ++lane) to[lane] += sums[lane];
      return;
    }
    Vector before;
    std::memcpy(&before, to, sizeof before);
    sums += before;
    std::memcpy(to, &sums, sizeof sums);
  }

  FloatGemmCall<Number> call_;
  Size vectors_;
};

}  // namespace tensorcheck::oracle
