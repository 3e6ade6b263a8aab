#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "properties/values/fill.h"
#include "reference/fast/expectation.h"
#include "reference/fast/tile_sums.h"
#include "tests/kernels/primitives.h"

namespace tensorcheck::fast {

inline std::vector<Primitive> long_products() {
  using enum DType;
  const Conv padded{.window = {{1, 1, 1, 1}, {2, 2, 2, 1}}, .groups = 2};
  const std::vector<TensorSpec> layer{{f32, {2, 60, 4, 5}}, {f32, {10, 30, 3, 2}}, {f32, {10}}};
  return {{.op = MatMul{}, .operands = {{f32, {9, 64}}, {f32, {64, 21}}}},
          {.op = MatMul{true, true}, .operands = {{f32, {2, 600, 5}}, {f32, {1, 7, 600}}}},
          {.op = MatMul{}, .operands = {{f32, {9, 99}}, {f32, {99, 21}}, {f32, {1, 21}}}},
          {.op = MatMul{}, .operands = {{bf16, {9, 70}}, {bf16, {70, 21}}, {bf16, {9, 1}}}},
          {.op = MatMul{}, .operands = {{f16, {9, 70}}, {f16, {70, 21}}}},
          {.op = MatMul{},
           .operands = {{f32, {9, 80}}, {f32, {80, 21}}, {f32, {1, 21}}},
           .post_ops = {Unary(), BinaryPostOp{.mask = 0b10}}},
          {.op = padded, .operands = layer},
          {.op = padded, .operands = layer, .post_ops = {Unary()}},
          {.op = Conv{.window = {{2, 1, 1, 1}}, .transposed = true},
           .operands = {{f32, {2, 60, 6}}, {f32, {7, 60, 3}}}},
          {.op = Conv{.window = {{1, 1, 1, 1}}},
           .pass = Pass::backward_weights,
           .operands = {{f32, {2, 4, 300}}, {f32, {5, 4, 3}}, {f32, {5}}}}};
}

inline void expect_within(const Bound& inner, const Bound& outer) {
  if (outer.unpredictable) return;
  EXPECT_TRUE(!inner.unpredictable && (outer.nan || !inner.nan) &&
              (!inner.has_numbers() || (outer.contains(inner.low) && outer.contains(inner.high))))
      << allowed_text(inner, DType::f64) << " is not within " << allowed_text(outer, DType::f64);
}

/// Returns how many have room for errors.
inline Int expect_allowed_sums(const TileSums& sums, const BoundTensor& naive) {
  const Tile& tile = sums.tile();
  const std::vector<float> no_bias(tile.columns());
  std::vector<double> errors(tile.columns());
  Int wide = 0;
  for (Int i = 0; i < std::ssize(sums.values()); ++i) {
    if (i % tile.columns() == 0) sums.allowed_errors(i / tile.columns(), no_bias.data(), errors);
    const Bound& bound = naive[flat_index(naive.shape(), tile.index_of(i))];
    const Bound plain = widened(Bound::exactly(sums.values()[i]), errors[i % tile.columns()]);
    if (plain.magnitude() < float_format(DType::f32).max_finite) expect_within(plain, bound);
    expect_within(sums.inner_sum(i).total(), bound);
    wide += plain.low < plain.high ? 1 : 0;
  }
  return wide;
}

/// Moves some elements of one of the `outputs`, one at a time. Returns how many values were wrong.
inline Int expect_just_outside_refused(Expectation& expectation, std::vector<Tensor>& outputs,
                                       const std::vector<BoundTensor>& naive, Int argument,
                                       Int index) {
  Int refused = 0;
  Tensor& output = outputs[argument];
  const DType dtype = output.dtype();
  for (Int draw = 0; draw < 12; ++draw) {
    const Int i = mix(index, draw) % output.size();
    const Bound& bound = naive[argument][i];
    const double right = output.at(i);
    for (const double wrong :
         {bound.low - ulp(bound.low, dtype) / 2, bound.high + ulp(bound.high, dtype) / 2,
          draw % 2 == 0 ? infinity : -infinity, std::nan("")}) {
      output.set(i, wrong);
      if (accepts(bound, output, i)) continue;
      ++refused;
      EXPECT_FALSE(expectation.clears(outputs))
          << output.text_at(i) << " is outside " << allowed_text(bound, DType::f64);
    }
    output.set(i, right);
  }
  return refused;
}

}  // namespace tensorcheck::fast
