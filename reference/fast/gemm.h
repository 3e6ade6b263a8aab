#pragma once

#include <cstdint>
#include <vector>

namespace tensorcheck::oracle {

/// c += a b, for dense row-major a [rows, depth], b [depth, columns] and c [rows, columns].
template <class Number>
struct GemmCall {
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
  const Number* a;
  const Number* b;
  Number* c;
};

inline constexpr std::int64_t most_float_gemm_depth = 256;

/// The same for floats whose rows may lie apart.
template <class Number>
struct FloatGemmCall {
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
  const float* a;
  std::int64_t a_stride;
  const float* b;
  std::int64_t b_stride;
  Number* c;
  Number* room;  ///< For `depth` rows of `columns` + 15 numbers; best aligned to 64 bytes.
};

inline constexpr float least_sampled_factor = 0x1p-30F;
inline constexpr float largest_sampled_factor = 0x1p28F;

/// Eigen's GEMM and that of panel_product.h, as compiled for one instruction set.
struct Gemm {
  const char* isa;
  void (*add_f64)(const GemmCall<double>& call);
  void (*add_f32)(const GemmCall<float>& call);
  /// In f64, which holds the product of any two floats exactly.
  void (*add_widened)(const FloatGemmCall<double>& call);
  /// Of the squares of the elements. A magnitude counts as at most `largest_sampled_factor`, and as
  /// zero below `least_sampled_factor`.
  void (*add_clamped_squares)(const FloatGemmCall<float>& call);
};

/// Those that this CPU can run, the fastest first.
const std::vector<Gemm>& usable_gemms();

}  // namespace tensorcheck::oracle
