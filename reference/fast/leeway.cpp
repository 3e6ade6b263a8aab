#include "reference/fast/leeway.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

class NarrowingRadius {
 public:
  explicit NarrowingRadius(FloatMath mode)
      : in_bf16_(mode == FloatMath::bf16 || mode == FloatMath::any ? 1 : 0),
        in_f16_(mode == FloatMath::f16 || mode == FloatMath::any ? 1 : 0) {}

  float operator()(float number) const {
    const auto larger = [](float a, float b) { return a > b ? a : b; };
    const float size = std::abs(number);
    const auto bits = std::bit_cast<std::uint32_t>(size);
    const auto power = std::bit_cast<float>(bits & 0x7F800000);
    const float of_tf32 = (bits & 0x1FFF) != 0 ? size * 0x1p-10F : 0;
    const float of_bf16 = (bits & 0xFFFF) != 0 ? in_bf16_ * power * 0x1p-8F : 0;
    const float f16_spacing = larger(power, 0x1p-14F) * 0x1p-10F;
    // Beside this, f32 has just that spacing.
    const float large = f16_spacing * 0x1p23F;
    const float of_f16 = size + large - large != size ? in_f16_ * f16_spacing / 2 : 0;
    const float flushed = size < std::numeric_limits<float>::min() ? size : 0;
    return larger(larger(of_tf32, flushed), larger(of_bf16, of_f16));
  }

 private:
  float in_bf16_;
  float in_f16_;
};

template <class Function>
void write_mapped(const Matrix& matrix, Function function, float* __restrict to) {
  for (Int i = 0; i < matrix.rows; ++i, to += matrix.columns) {
    const float* const row = matrix.row(i);
    for (Int j = 0, columns = matrix.columns; j < columns; ++j) to[j] = function(row[j]);
  }
}

/// Adds the magnitudes of the terms that `of_dense` and `of_gathered` make of the elements.
template <class Dense, class Gathered>
void add_mapped_terms(const Block& block, SummedIn type, Dense of_dense, Gathered of_gathered,
                      double* sums) {
  const Matrix& a = block.dense;
  const Matrix& b = block.gathered;
  thread_local std::vector<float> buffer;
  buffer.resize(a.rows * a.columns + b.rows * b.columns);
  float* const left = buffer.data();
  float* const right = left + a.rows * a.columns;
  vectorized<write_mapped<Dense>>(a, of_dense, left);
  vectorized<write_mapped<Gathered>>(b, of_gathered, right);
  add_product(Form::magnitude, type, {{left, a.rows, a.columns}}, {{right, b.rows, b.columns}},
              sums);
}

}  // namespace

float narrowing_radius(float number, FloatMath mode) {
  return mode == FloatMath::strict ? 0 : NarrowingRadius(mode)(number);
}

void add_radii(const Block& block, FloatMath mode, SummedIn type, double* radii) {
  const NarrowingRadius radius(mode);
  add_mapped_terms(block, type, [](float x) { return x; }, radius, radii);
  add_mapped_terms(block, type, radius, [=](float y) { return std::abs(y) + radius(y); }, radii);
}

void count_terms(const Block& block, double* counts) {
  const auto is_there = [](float number) { return number != 0 ? 1.0F : 0.0F; };
  add_mapped_terms(block, SummedIn::f32, is_there, is_there, counts);
}

}  // namespace tensorcheck::fast
