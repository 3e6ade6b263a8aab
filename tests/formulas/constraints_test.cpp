#include "reference/formula/constraints.h"

#include <gmock/gmock.h>

#include "reference/formula/inputs.h"

namespace tensorcheck {
namespace {

TEST(Constraints, TheFirstWishIsMetAsCloselyAsByTryingAll) {
  struct Row {
    const char* where;
    bool (*holds)(Int a, Int b);
  };
  const std::vector<Row> rows{
      {"A % 8 == 0, B <= A", [](Int a, Int b) { return a % 8 == 0 && b <= a; }},
      {"A % B == 0 and B > 4", [](Int a, Int b) { return a % b == 0 && b > 4; }},
      {"A == 3 * B + 1", [](Int a, Int b) { return a == 3 * b + 1; }},
      {"A in (16, 24) or A // B == 7",
       [](Int a, Int b) { return a == 16 || a == 24 || a / b == 7; }},
      {"A & (A - 1) == 0, A != 32, 2 < B < 4",
       [](Int a, Int b) { return (a & (a - 1)) == 0 && a != 32 && b == 3; }},
      {"A / B == 2.5; max(A, B) >= 20", [](Int a, Int b) { return 2 * a == 5 * b && a >= 20; }}};
  constexpr Int most = 70;
  for (const Row& row : rows) {
    const Constraints constraints(row.where, {"A", "B"});
    for (Int wanted = 1; wanted <= most; ++wanted) {
      Int least_distance = most;
      for (Int a = 1; a <= most; ++a) {
        for (Int b = 1; b <= most; ++b) {
          const bool is_new = a == wanted;
          ASSERT_TRUE(!is_new || constraints.hold({{"A", a}, {"B", b}}) == row.holds(a, b))
              << row.where;
          if (row.holds(a, b)) least_distance = std::min(least_distance, std::abs(a - wanted));
        }
      }
      const NamedSizes found =
          constraints.nearest({{"A", wanted, 1, most}, {"B", 9, 1, most}}).value();
      EXPECT_TRUE(row.holds(found.at("A"), found.at("B"))) << row.where;
      EXPECT_EQ(std::abs(found.at("A") - wanted), least_distance) << row.where;
    }
  }
}

TEST(Constraints, OneThatNothingSatisfiesIsNamed) {
  const auto refusal = [](const char* where) -> std::string {
    try {
      Constraints(where, {"M", "N", "K"}).require_satisfiable();
    } catch (const InputError& error) {
      return error.what();
    }
    return "none";
  };
  EXPECT_THAT(refusal("N % 32 == 0, N < 32, M > 1"),
              testing::StartsWith("where, column 16: no sizes"));
  EXPECT_THAT(refusal("M < N, N < M"), testing::StartsWith("where, column 10"));
  EXPECT_THAT(refusal("K % 0 == 0"), testing::StartsWith("where, column 7"));
  EXPECT_THAT(refusal("1 > 2"), testing::StartsWith("where, column 3"));
  EXPECT_EQ(refusal("M * N == 4096 * 4096, K % 997 == 0, K % 991 == 0"), "none");
  EXPECT_EQ(refusal(""), "none");
}

TEST(Constraints, SizesOfInputsAreWholeAndAboveZero) {
  const DeclaredInputs inputs("w: u4[K], s: f16[K / 32], rest: f32[N - 5]");
  EXPECT_EQ(inputs.constraints("K > 32").smallest(), (NamedSizes{{"K", 64}, {"N", 6}}));
  EXPECT_EQ(inputs.sizes_of({{DType::u4, {96}}, {DType::f16, {3}}, {DType::f32, {2}}}),
            (NamedSizes{{"K", 96}, {"N", 7}}));
  EXPECT_THROW(inputs.sizes_of({{DType::u4, {96}}, {DType::f16, {2}}, {DType::f32, {2}}}),
               InputError);
}

}  // namespace
}  // namespace tensorcheck
