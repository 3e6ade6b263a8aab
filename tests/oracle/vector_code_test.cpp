// Vector code against plain loops, on each target that this CPU has.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "optimized/backend.h"
#include "properties/kernels/oracle.h"
#include "properties/values/fill.h"
#include "reference/fast/byte_gemm.h"
#include "reference/fast/float_view.h"
#include "reference/fast/gemm.h"
#include "reference/fast/magnitude_range.h"
#include "support/set_elements.h"
#include "tests/kernels/primitives.h"
#include "tests/oracle/on_vector_target.h"

namespace tensorcheck::fast {
namespace {

std::vector<float> drawn(const Fill& fill, Int count) {
  const Tensor tensor = materialize(fill, {DType::f32, {count}});
  const FloatView view(tensor);
  return {view.numbers().begin(), view.numbers().end()};
}

class VectorCode : public testing::TestWithParam<std::int64_t> {
  OnVectorTarget target_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(, VectorCode, testing::ValuesIn(vector_targets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

/// The sums of the elements of `fill` must be exact in any order.
void expect_plain_sums(Fill fill, double (*term)(double),
                       const std::function<void(const Matrix&, const Matrix&, double*)>& add) {
  for (const Int rows : {1, 3, 8, 19}) {
    for (const Int depth : {Int{1}, Int{7}, most_gemm_depth}) {
      for (const Int columns : {1, 4, 15, 16, 17, 32, 49, 64, 113}) {
        const Int a_stride = depth + 3;
        const Int b_stride = columns + 5;
        ++fill.seed;
        const std::vector<float> a = drawn(fill, (rows - 1) * a_stride + depth);
        ++fill.seed;
        const std::vector<float> b = drawn(fill, (depth - 1) * b_stride + columns);
        std::vector<double> expected(rows * columns, 1);
        std::vector<double> sums = expected;
        for (Int i = 0; i < rows * columns; ++i) {
          const float* const row = &a[i / columns * a_stride];
          const float* const column = &b[i % columns];
          double sum = 0;
          for (Int k = 0; k < depth; ++k) sum += term(row[k]) * term(column[k * b_stride]);
          expected[i] += sum;
        }
        add({a.data(), rows, depth, a_stride}, {b.data(), depth, columns, b_stride}, sums.data());
        ASSERT_EQ(sums, expected) << rows << " x " << depth << " x " << columns;
      }
    }
  }
}

void expect_plain_sums_in_each_form(SummedIn type, double largest, double largest_squared) {
  const auto in = [&](Form form) {
    return [=](const Matrix& a, const Matrix& b, double* sums) {
      add_product(form, type, {a, 4}, {b, 0.25}, sums);
    };
  };
  const Fill wide = Fill::integers(1, -largest, largest);
  const Fill narrow = Fill::integers(1, -largest_squared, largest_squared);
  expect_plain_sums(wide, [](double x) { return x; }, in(Form::value));
  expect_plain_sums(wide, [](double x) { return std::abs(x); }, in(Form::magnitude));
  expect_plain_sums(narrow, [](double x) { return x * x; }, in(Form::square));
}

TEST_P(VectorCode, MultipliesMatrices) {
  expect_plain_sums_in_each_form(SummedIn::f32, 200, 9);
  expect_plain_sums_in_each_form(SummedIn::f64, 0x1p20, 0x1p10);
}

TEST_P(VectorCode, LeavesOutliersOutOfSumsInF32) {
  const std::vector<float> a{1, 0x1p50F, -0x1p-50F, 0x1.000002p50F, 0x1.fffffep-51F, NAN, INFINITY};
  const float b = -2;
  std::vector<double> sums(a.size());
  add_product(Form::value, SummedIn::f32, {{a.data(), 7, 1}}, {{&b, 1, 1}}, sums.data());
  add_product(Form::value, SummedIn::f32, {{&b, 1, 1}}, {{a.data(), 1, 7}}, sums.data());
  EXPECT_EQ(sums, (std::vector<double>{-4, -0x1p52, 0x1p-48, 0, 0, 0, 0}));
  for (std::size_t i = 0; i < a.size(); ++i) EXPECT_EQ(is_outlier(a[i]), sums[i] == 0) << a[i];
}

TEST_P(VectorCode, MultipliesMatricesOfBytes) {
  expect_plain_sums(
      Fill::integers(1, -11, 11, 0.25), [](double x) { return x; },
      [](const Matrix& a, const Matrix& b, double* sums) {
        add_byte_product({a, 0.25F, 11}, {b, 0.25F, 11}, sums);
      });
}

TEST_P(VectorCode, HoldsTheLargestSumsOfBytes) {
  constexpr int most = most_byte_product;
  for (const auto& [x, y] : {std::pair(1, most), {-1, most}, {most, 1}, {-most, 1}, {most, -1}}) {
    const std::vector<float> a(most_byte_depth, x);
    const std::vector<float> b(most_byte_depth, y);
    double sum = 0;
    add_byte_product({{a.data(), 1, most_byte_depth}, 1, std::abs(x)},
                     {{b.data(), most_byte_depth, 1}, 1, std::abs(y)}, &sum);
    EXPECT_EQ(sum, most_byte_depth * x * y);
  }
}

TEST_P(VectorCode, DrawsTheSameElementsAsThePortableTarget) {
  for (const DType dtype : {DType::f32, DType::bf16, DType::s8, DType::u8, DType::s32}) {
    for (const Fill& slow : {Fill::integers(1, -100, 100, 0.5), Fill::reals(2, -300, 300, 20),
                             Fill::reals(3, 1, 9).mixed_with({NAN, 0x1p-130}, 900),
                             Fill::integers(4, -9, 9).mixed_with({0.5}, 8),
                             Fill::reals(5, -1, 1).mixed_with({2, 3, 4}, 2)}) {
      for (const Fill& fill : {slow, slow.quickened()}) {
        const Tensor here = materialize(fill, {dtype, {3001}});
        const OnVectorTarget portable(vector_targets().back());
        EXPECT_TRUE(here == materialize(fill, here.type())) << name(dtype) << " " << fill.seed;
      }
    }
  }
}

TEST_P(VectorCode, ConvertsAsTensorsDo) {
  const std::vector<double> values =
      materialize(Fill::integers(1, -2000, 2000, 0.25), {DType::f64, {1001}}).values();
  for (const DType dtype : {DType::f32, DType::bf16, DType::s8, DType::u8, DType::s32}) {
    const Tensor expected({dtype, {1001}}, values);
    Tensor converted(expected.type());
    set_elements(converted, 0, values);
    EXPECT_TRUE(converted == expected) << name(dtype);
    EXPECT_TRUE(std::ranges::equal(FloatView(expected).numbers(), expected.values()));
  }
}

TEST_P(VectorCode, RoundsAroundEachSmallFloatAsTensorsDo) {
  for (const DType dtype :
       {DType::f16, DType::bf16, DType::f8_e4m3, DType::f8_e5m2, DType::f4_e2m1}) {
    std::vector<double> values{NAN, -NAN, INFINITY, -INFINITY, 1e300, -1e300, 1e-300, -0x1p-1074};
    for (int code = 0; code < 1 << bit_width(dtype); ++code) {
      const double number = decode_float(code, dtype);
      const double tie = number + std::copysign(ulp(number, dtype) / 2, number);
      values.insert(values.end(),
                    {number, tie, std::nextafter(tie, 0), std::nextafter(tie, 2 * tie)});
    }
    const Tensor expected({dtype, {std::ssize(values)}}, values);
    Tensor converted(expected.type());
    set_elements(converted, 0, values);
    EXPECT_TRUE(converted == expected) << name(dtype);
  }
}

TEST_P(VectorCode, Transposes) {
  for (const DType dtype : {DType::f32, DType::bf16, DType::s8}) {
    for (const Shape& shape : {Shape{8, 8}, {9, 23}, {37, 16}, {75, 9}}) {
      const Tensor tensor = materialize(Fill::reals(1, -100, 100), {dtype, shape});
      Tensor memory(tensor.type());
      const Buffer buffer{memory.bytes().data(), tensor.type(),
                          Layout{.order = {1, 0}}.place(shape)};
      buffer.scatter(tensor);
      for (Int i = 0; i < tensor.size(); ++i)
        ASSERT_EQ(memory.at(i % shape[1] * shape[0] + i / shape[1]), tensor.at(i));
      EXPECT_TRUE(buffer.gather() == tensor);
    }
  }
}

TEST_P(VectorCode, FindsTheSameMagnitudesInPartsOfAnySize) {
  std::vector<float> numbers = drawn(Fill::integers(1, -9, 9, 4), 3000);
  numbers[511] = NAN;
  numbers[512] = -0x1p51F;
  numbers[700] = 0x1p50F;
  numbers[1500] = 0x3p-20F;  // Subnormal in f16.
  numbers[2999] = -INFINITY;
  for (const std::size_t size : {1, 100, 512, 3000}) {
    MagnitudeScanner wide(DType::f32);
    MagnitudeScanner narrow(DType::f16);
    for (std::size_t first = 0; first < numbers.size(); first += size) {
      for (MagnitudeScanner* scanner : {&wide, &narrow})
        scanner->add(std::span(numbers).subspan(first, std::min(size, numbers.size() - first)));
    }
    EXPECT_EQ(wide.outliers(), (std::vector<Int>{511, 512, 2999}));
    EXPECT_EQ(narrow.outliers(), (std::vector<Int>{511, 512, 1500, 2999}));
    const MagnitudeRange found = wide.magnitude_range();
    EXPECT_FALSE(found.finite);
    EXPECT_EQ(found.largest, 0x1p51);
    EXPECT_EQ(found.least, 0x3p-20);
    EXPECT_EQ(found.grid, 0x1p-20);
  }
}

TEST_P(VectorCode, FindsTheSameMagnitudesWhileInputsAreDrawn) {
  for (const DType dtype : {DType::f32, DType::f16, DType::s8}) {
    KernelCase test{.problem = with_results(
                        {.op = MatMul{}, .operands = {{dtype, {200, 200}}, {dtype, {200, 2}}}})};
    test.fills["weights"] = Fill::literal({1});
    for (const Fill& fill :
         {Fill::integers(1, -7, 7), Fill::integers(2, -3, 3, 0x1p15),
          Fill::integers(3, 0, 3, 0x1p-18), Fill::integers(4, -1, 1).mixed_with({0.5, NAN}, 4000),
          Fill::reals(5, -2, 2, 12)}) {
      test.fills["src"] = fill.quickened();
      const DrawnInputs drawn(test);
      MagnitudeScanner whole(dtype);
      whole.add(FloatView(drawn.tensors[0]).numbers());
      EXPECT_TRUE(drawn.tensors[0] == test.inputs()[0]);
      EXPECT_EQ(drawn.scanners.at(0).magnitude_range(), whole.magnitude_range())
          << name(dtype) << " " << fill.seed;
      EXPECT_EQ(drawn.scanners.at(0).outliers(), whole.outliers())
          << name(dtype) << " " << fill.seed;
    }
  }
}

}  // namespace
}  // namespace tensorcheck::fast
