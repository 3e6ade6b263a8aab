// One element of a constant that is far too long for each element to get its turn.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <numeric>

#include "properties/verify/compare.h"

namespace tensorcheck {
namespace {

constexpr const char* counts_limits = R"(
func.func @f(%x: tensor<1xi32>) -> tensor<1xi32> {{
  %all = stablehlo.broadcast_in_dim %x, dims = [0] : (tensor<1xi32>) -> tensor<1x5000xi32>
  %limits = stablehlo.constant dense<[[{}]]> : tensor<1x5000xi32>
  %above = stablehlo.compare GT, %all, %limits : (tensor<1x5000xi32>, tensor<1x5000xi32>) -> tensor<1x5000xi1>
  %ones = stablehlo.convert %above : (tensor<1x5000xi1>) -> tensor<1x5000xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %count = stablehlo.reduce(%ones init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<1x5000xi32>, tensor<i32>) -> tensor<1xi32>
  return %count : tensor<1xi32>
}})";

constexpr const char* looks_up = R"(
func.func @f(%row: tensor<1x1xi32>) -> tensor<1x1x2xi32> {{
  %flat = "tosa.const"() <{{values = dense<[{}]> : tensor<5000xi32>}}> : () -> tensor<5000xi32>
  %shape = tosa.const_shape {{values = dense<[1, 2500, 2]> : tensor<3xindex>}} : () -> !tosa.shape<3>
  %rows = tosa.reshape %flat, %shape : (tensor<5000xi32>, !tosa.shape<3>) -> tensor<1x2500x2xi32>
  %y = tosa.gather %rows, %row : (tensor<1x2500x2xi32>, tensor<1x1xi32>) -> tensor<1x1x2xi32>
  return %y : tensor<1x1x2xi32>
}})";

TEST(AlteredConstant, IsMetWhereverTheElementLies) {
  std::vector<int> numbers(5000);
  std::iota(numbers.begin(), numbers.end(), 100'000);
  for (int& number : numbers) number *= 7;
  for (const char* pattern : {counts_limits, looks_up}) {
    const auto program = [&](const std::vector<int>& elements) {
      return Source{
          fmt::format(fmt::runtime(pattern), fmt::format("{}", fmt::join(elements, ", ")))};
    };
    for (const int place : {1, 3777, 4999}) {
      std::vector<int> altered = numbers;
      ++altered[place];
      EXPECT_EQ(compare_programs(program(numbers), program(altered), {}).at(0).status,
                Status::failed)
          << place << pattern;
    }
  }
}

}  // namespace
}  // namespace tensorcheck
