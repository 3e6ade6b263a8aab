// The oracle's vector loops against plain ones.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "properties/kernels/oracle.h"
#include "properties/values/fill.h"
#include "reference/fast/float_view.h"
#include "reference/fast/gemm.h"
#include "reference/fast/survey.h"

namespace tensorcheck::oracle {
namespace {

std::vector<float> drawn(const Fill& fill, Int count) {
  const Tensor tensor = materialize(fill, {DType::f32, {count}});
  const FloatView view(tensor);
  return {view.numbers().begin(), view.numbers().end()};
}

/// The sums of the elements of `fill` must be exact in any order.
template <class Number, class Term>
void expect_plain_sums(void (*add)(const FloatGemmCall<Number>&), Fill fill, Term term) {
  for (const Int rows : {1, 3, 8, 19}) {
    for (const Int depth : {Int{1}, Int{7}, most_float_gemm_depth}) {
      for (const Int columns : {1, 4, 15, 16, 17, 32, 49, 64, 113}) {
        const Int a_stride = depth + 3;
        const Int b_stride = columns + 5;
        ++fill.seed;
        const std::vector<float> a = drawn(fill, (rows - 1) * a_stride + depth);
        ++fill.seed;
        const std::vector<float> b = drawn(fill, (depth - 1) * b_stride + columns);
        std::vector<Number> expected(rows * columns, 1);
        std::vector<Number> sums = expected;
        for (Int i = 0; i < rows * columns; ++i) {
          for (Int k = 0; k < depth; ++k)
            expected[i] +=
                term(a[i / columns * a_stride + k]) * term(b[k * b_stride + i % columns]);
        }
        std::vector<Number> room(depth * (columns + 15));
        add({rows, depth, columns, a.data(), a_stride, b.data(), b_stride, sums.data(),
             room.data()});
        ASSERT_EQ(sums, expected) << rows << " x " << depth << " x " << columns;
      }
    }
  }
}

TEST(PanelProduct, SumsInF64OnEachInstructionSet) {
  for (const Gemm& gemm : usable_gemms()) {
    SCOPED_TRACE(gemm.isa);
    expect_plain_sums(gemm.add_widened, Fill::integers(1, -0x1p20, 0x1p20),
                      [](double x) { return x; });
  }
}

TEST(PanelProduct, SumsClampedSquaresOnEachInstructionSet) {
  for (const Gemm& gemm : usable_gemms()) {
    SCOPED_TRACE(gemm.isa);
    expect_plain_sums(gemm.add_clamped_squares, Fill::integers(1, -9, 9),
                      [](float x) { return x * x; });
    const std::vector<float> a{1, -0x1p100F, 0x1p-31F};
    const float b = -2;
    std::vector<float> sums(3);
    std::vector<float> room(16);
    gemm.add_clamped_squares({3, 1, 1, a.data(), 1, &b, 1, sums.data(), room.data()});
    EXPECT_EQ(sums, (std::vector<float>{4, 0x1p58F, 0}));
  }
}

TEST(Surveyor, LearnsTheSameFromPartsOfAnySize) {
  std::vector<float> numbers = drawn(Fill::integers(1, -9, 9, 4), 3000);
  numbers[511] = NAN;
  numbers[512] = -0x1p61F;
  numbers[700] = 0x1p60F;
  numbers[1500] = 0x3p-20F;  // Subnormal in f16.
  numbers[2999] = -INFINITY;
  for (const std::size_t size : {1, 100, 512, 3000}) {
    Surveyor wide(DType::f32);
    Surveyor narrow(DType::f16);
    for (std::size_t first = 0; first < numbers.size(); first += size) {
      for (Surveyor* surveyor : {&wide, &narrow})
        surveyor->add(std::span(numbers).subspan(first, std::min(size, numbers.size() - first)));
    }
    EXPECT_EQ(wide.outliers(), (std::vector<Int>{511, 512, 2999}));
    EXPECT_EQ(narrow.outliers(), (std::vector<Int>{511, 512, 1500, 2999}));
    const Survey found = wide.survey();
    EXPECT_FALSE(found.finite);
    EXPECT_EQ(found.largest, 0x1p61);
    EXPECT_EQ(found.least, 0x3p-20);
    EXPECT_EQ(found.grid, 0x1p-20);
  }
}

TEST(Surveyor, LearnsAsMuchWhileInputsAreDrawnAsFromTheWholeTensors) {
  for (const DType dtype : {DType::f32, DType::f16, DType::s8}) {
    KernelCase test{
        .problem = {.op = MatMul{}, .operands = {{dtype, {200, 200}}, {dtype, {200, 2}}}}};
    test.problem.derive_results();
    test.fills["weights"] = Fill::literal({1});
    for (const Fill& fill :
         {Fill::integers(1, -7, 7), Fill::integers(2, -3, 3, 0x1p15),
          Fill::integers(3, 0, 3, 0x1p-18), Fill::integers(4, -1, 1).mixed_with({0.5, NAN}, 4000),
          Fill::reals(5, -2, 2, 12)}) {
      test.fills["src"] = fill.quickened();
      const DrawnInputs drawn(test);
      Surveyor whole(dtype);
      whole.add(FloatView(drawn.tensors[0]).numbers());
      EXPECT_TRUE(drawn.tensors[0] == test.inputs()[0]);
      EXPECT_EQ(drawn.surveys.at(0).survey(), whole.survey()) << name(dtype) << " " << fill.seed;
      EXPECT_EQ(drawn.surveys.at(0).outliers(), whole.outliers())
          << name(dtype) << " " << fill.seed;
    }
  }
}

}  // namespace
}  // namespace tensorcheck::oracle
