// Products with declared precision, a math mode or compressed weights, against the naive kernels.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "properties/kernels/oracle.h"
#include "properties/kernels/value_plan.h"
#include "reference/fast/expectation.h"
#include "reference/fast/leeway.h"
#include "reference/fast/product_bounds.h"
#include "reference/kernels/factors.h"
#include "tests/kernels/primitives.h"
#include "tests/oracle/long_products.h"
#include "tests/oracle/on_vector_target.h"
#include "tests/oracle/same_bounds.h"

namespace tensorcheck::fast {
namespace {

Primitive compressed_product(DType dtype, const std::vector<double>& scales,
                             const std::vector<double>& zero_points = {},
                             const std::vector<PostOp>& post_ops = {}) {
  TensorSpec weights{dtype, {96, 14}};
  weights.scale = {scales, 0b11, {32, 1}};
  if (!zero_points.empty()) weights.zero_point = {zero_points, 0b11, {32, 1}};
  Primitive product{.op = MatMul{},
                    .operands = {{DType::f32, {9, 96}}, weights},
                    .post_ops = post_ops,
                    .modes = {.converts_integers = !is_float(dtype)}};
  if (!post_ops.empty()) product.operands.push_back({DType::f32, {1, 14}});
  return product;
}

std::vector<Primitive> narrow_products() {
  using enum DType;
  const std::vector<double> scales{0.0123F, 0.77F, -0.301F, 1.9F, 0.05F};
  std::vector<Primitive> products = long_products();
  products.insert(
      products.end(),
      {compressed_product(s8, scales), compressed_product(u4, scales, {8, 7, 0, 15}),
       compressed_product(u4, {0.5, 2, 4}, {8, 7, 0, 15}),
       compressed_product(u8, scales, {128, 3}, {Unary()}), compressed_product(f8_e4m3, scales),
       compressed_product(f8_e5m2, {4, 0.3F, 0}), compressed_product(f4_e2m1, {0x1p-30, 0x1p25, 1}),
       compressed_product(s4, {3e-8F, 7e-9F})});
  return products;
}

Numerics narrow_contract(Int index) {
  Numerics numerics = contracts[mix(1, index) % contracts.size()];
  Int turn = 10;
  const auto chance = [&](Int sides) { return mix(++turn, index) % sides == 0; };
  if (chance(3)) numerics.accumulates = chance(2) ? DType::f16 : DType::bf16;
  if (chance(3)) numerics.factors = every<FloatMath>()[1 + mix(4, index) % 4];
  if (chance(4)) numerics.intermediates = chance(2) ? DType::f16 : DType::bf16;
  if (chance(6)) numerics.relative_error = 1e-4;
  if (chance(6)) numerics.absolute_error = 1e-6;
  return numerics;
}

/// Calls `check(case, call, naive bounds, index)`.
template <class Check>
void for_narrow_products(Check check) {
  Int index = 0;
  for (const Primitive& primitive : narrow_products()) {
    for (Int draw = 0; draw < 30 && !testing::Test::HasFailure(); ++draw, ++index) {
      const Numerics numerics = narrow_contract(index);
      KernelCase test{.problem = with_results(primitive)};
      // Values that were not planned for a narrow accumulator mostly leave the case undetermined.
      plan_values(test, every<ValueFamily>()[draw % 3], index,
                  draw % 7 == 0 ? Numerics() : numerics);
      SCOPED_TRACE("case " + std::to_string(index) + ": " + describe(test));
      const OnVectorTarget target(vector_targets()[mix(2, index) % vector_targets().size()]);
      const std::vector<Tensor> inputs = test.inputs();
      check(test, Call{test.problem.graph(), inputs, numerics},
            evaluate(test.problem.graph(), inputs, numerics), index);
    }
  }
}

TEST(NarrowProducts, HaveTheRadiiOfTheReference) {
  for (Int i = 0; i < 20000; ++i) {
    const std::uint32_t kept_bits = ~std::uint32_t{0} << mix(1, i) % 24;
    const auto number = std::bit_cast<float>(static_cast<std::uint32_t>(mix(2, i)) & kept_bits);
    const FloatMath mode = every<FloatMath>()[1 + i % 4];
    BoundTensor seen(TensorType{DType::f32, {}});
    seen[0] = Bound::exactly(number);
    allow_narrowing(seen, mode);
    if (!seen[0].finite()) continue;
    // Below this the radius of tf32 is subnormal.
    if (std::abs(number) < 0x1p-116F && std::isnormal(number)) continue;
    ASSERT_NEAR(narrowing_radius(number, mode), seen[0].radius(), 0x1p-40 * seen[0].radius())
        << number;
  }
}

TEST(NarrowProducts, ReadEachF16) {
  Tensor all(TensorType{DType::f16, {1 << 16}});
  for (Int code = 0; code < all.size(); ++code) all.set(code, decode_float(code, DType::f16));
  for (const auto& target : vector_targets()) {
    const OnVectorTarget on(target);
    const FloatView view(all);
    for (Int i = 0; i < all.size(); ++i) {
      const double number = view.numbers()[i];
      ASSERT_TRUE(number == all.at(i) || (std::isnan(number) && std::isnan(all.at(i)))) << i;
    }
  }
}

TEST(NarrowProducts, AreEstimatedWithinTheNaiveBounds) {
  Int wide = 0;
  for_narrow_products(
      [&](const KernelCase&, const Call& call, const std::vector<BoundTensor>& naive, Int) {
        for (const Product& product : products_of(call)) {
          const BoundTensor& bounds = naive[product.contraction.output];
          if (!product.bare || product.bias || bounds.type.dtype != DType::f32) continue;
          TileSums sums(product, Box::whole(bounds.shape()));
          expect_allowed_sums(sums, bounds);
          sums.measure();
          wide += expect_allowed_sums(sums, bounds);
        }
      });
  EXPECT_GT(wide, 15000);
}

/// It may lack the three roundings of a dequantized element, of about a hundred.
void expect_nearly_all_of(const Bound& fast, const Bound& naive, bool full) {
  // The sums of f64 differ in their order.
  expect_within(fast,
                widened(naive, std::isfinite(naive.magnitude()) ? 0x1p-45 * naive.magnitude() : 0));
  if (!full) return;
  EXPECT_EQ(fast.unpredictable, naive.unpredictable);
  if (!naive.finite() || naive.low == 0) return;
  EXPECT_GE(fast.high - fast.low, 0.95 * (naive.high - naive.low));
}

TEST(NarrowProducts, HaveNearlyTheNaiveBoundsAndNoMore) {
  Int full = 0;
  for_narrow_products(
      [&](const KernelCase&, const Call& call, const std::vector<BoundTensor>& naive, Int index) {
        for (const Product& product : products_of(call)) {
          const BoundTensor& bounds = naive[product.contraction.output];
          if (rank(bounds.shape()) == 1) continue;
          const Box box = Box::whole(bounds.shape());
          const Piece piece = piece_of(call, product, box, false);
          const Tile tile(product.contraction, box);
          // An element that was rounded to few bits, as 20 * 0.05 is, does not seem to need
          // narrowing.
          const bool is_full =
              product.has_full_bounds && bounds.type.dtype == DType::f32 &&
              (!product.is_dequantized() || call.numerics.factors == FloatMath::strict);
          full += is_full ? 1 : 0;
          for (Int i = 0; i < bounds.size() && !testing::Test::HasFailure(); ++i) {
            expect_nearly_all_of(piece.bounds[i], bounds[i], is_full);
            if ((i + index) % 16 != 0) continue;
            expect_nearly_all_of(bounds_of(call, product, tile, {&i, 1}, false)[0],
                                 bounds[flat_index(bounds.shape(), tile.index_of(i))], is_full);
          }
        }
      });
  EXPECT_GT(full, 250);
}

/// Each a third of the way to an end of its bound, as far as its type has such a number.
std::vector<Tensor> with_large_errors(const std::vector<BoundTensor>& naive) {
  std::vector<Tensor> outputs = values_of(naive);
  for (std::size_t k = 0; k < naive.size(); ++k) {
    for (Int i = 0; i < naive[k].size(); ++i) {
      const Bound& bound = naive[k][i];
      if (!bound.finite()) continue;
      outputs[k].set(i, bound.value + ((i % 2 == 0 ? bound.low : bound.high) - bound.value) / 3);
      if (!accepts(bound, outputs[k], i)) outputs[k].set(i, bound.value);
    }
  }
  return outputs;
}

TEST(NarrowProducts, AreClearedWithLargeErrorsAndNeverJustOutsideTheirBounds) {
  Int cleared = 0;
  Int refused = 0;
  for_narrow_products([&](const KernelCase&, const Call& call,
                          const std::vector<BoundTensor>& naive, Int index) {
    std::vector<Tensor> outputs = with_large_errors(naive);
    Expectation expectation(call, {.keeps = true});
    if (!expectation.clears(outputs)) return;
    ++cleared;
    refused +=
        expect_just_outside_refused(expectation, outputs, naive, call.graph.main_output(), index);
  });
  EXPECT_GT(cleared, 380);
  EXPECT_GT(refused, 5000);
}

bool says_enough(const std::vector<BoundTensor>& naive, const Numerics& numerics) {
  bool says_something = false;
  bool has_values = false;
  for (const BoundTensor& bounds : naive) {
    for (const Bound& bound : bounds.elements) {
      if (!informative(bound, bounds.type.dtype)) continue;
      if (!numerics.declares_precision() || !bound.contains(0)) return true;
      says_something = true;
      has_values = has_values || std::abs(bound.value) > float_format(bounds.type.dtype).min_normal;
    }
  }
  return says_something && !has_values;
}

TEST(NarrowProducts, DoNotPassZerosWhereOneFineElementBlursAllSums) {
  KernelCase test{.problem =
                      with_results({.op = MatMul(),
                                    .operands = {{DType::f32, {8, 200}}, {DType::f32, {200, 8}}}})};
  test.fills = {{"src", Fill::literal({1})}, {"weights", Fill::literal({1})}};
  std::vector<Tensor> inputs = test.inputs();
  inputs[0].set(0, 0x1p-10);
  const Oracle oracle(test, inputs, {.accumulates = DType::bf16});
  EXPECT_TRUE(oracle.judge({{}, {}, Tensor({DType::f32, {8, 8}})}) || !oracle.informative());
}

TEST(NarrowProducts, AreUndeterminedWhereTheNaiveBoundsSayTooLittle) {
  Int undetermined = 0;
  for_narrow_products(
      [&](const KernelCase& test, const Call& call, const std::vector<BoundTensor>& naive, Int) {
        const Oracle oracle(test, call.inputs, call.numerics);
        oracle.judge(values_of(naive));
        EXPECT_EQ(oracle.informative(), says_enough(naive, call.numerics));
        undetermined += oracle.informative() ? 0 : 1;
      });
  EXPECT_GT(undetermined, 10);
}

}  // namespace
}  // namespace tensorcheck::fast
