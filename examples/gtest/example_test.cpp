// Two kernels under test: by properties, and by the matcher on tensors that the test already has.

#include <gmock/gmock.h>
#include <tensorcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace {

void matmul(const float* a, const float* b, float* c, int64_t m, int64_t n, int64_t depth) {
  std::fill_n(c, m * n, 0.0F);
  for (int64_t i = 0; i < m; ++i) {
    for (int64_t k = 0; k < depth; ++k) {
      for (int64_t j = 0; j < n; ++j) c[i * n + j] += a[i * depth + k] * b[k * n + j];
    }
  }
}

void softmax(const float* x, float* y, int64_t rows, int64_t width) {
  for (int64_t row = 0; row < rows; ++row, x += width, y += width) {
    const float largest = *std::max_element(x, x + width);
    float sum = 0;
    for (int64_t j = 0; j < width; ++j) {
      y[j] = std::exp(x[j] - largest);
      sum += y[j];
    }
    for (int64_t j = 0; j < width; ++j) y[j] /= sum;
  }
}

TEST(MatMul, AgreesWithTheReference) {
  EXPECT_TRUE(tensorcheck::holds({.op = "matmul"}, [](const tensorcheck::Call& call) {
    matmul(call.input(0), call.input(1), call.output(), call.output_size(0), call.output_size(1),
           call.input_size(0, 1));
  }));
}

TEST(Softmax, AgreesWithTheReferenceInPlaceToo) {
  const tensorcheck::Property property{.op = "softmax", .ranks = "2", .features = "in_place"};
  EXPECT_TRUE(tensorcheck::holds(property, [](const tensorcheck::Call& call) {
    softmax(call.input(0), call.output(), call.output_size(0), call.output_size(1));
  }));
}

TEST(MatMul, GivesTheProductOfMyOwnData) {
  constexpr int64_t m = 3;
  constexpr int64_t n = 5;
  constexpr int64_t depth = 700;
  std::vector<float> a(m * depth);
  std::vector<float> b(depth * n);
  std::vector<float> c(m * n);
  float angle = 0;
  for (float& x : a) x = std::sin(++angle);
  for (float& x : b) x = std::cos(++angle);

  matmul(a.data(), b.data(), c.data(), m, n, depth);
  EXPECT_THAT(c, tensorcheck::is_result_of({.op = "matmul"}, {{a, {m, depth}}, {b, {depth, n}}}));
}

}  // namespace
