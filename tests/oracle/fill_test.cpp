#include "properties/values/fill.h"

#include <gtest/gtest.h>

#include <cmath>

namespace tensorcheck {
namespace {

std::uint64_t below(std::uint64_t count, std::uint64_t random) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::uint64_t>(Wide{random} * count >> 64);
}

/// What format 1 of saved cases means by a recipe, one element at a time.
double element(const Fill& fill, Int i) {
  if (fill.distribution == Distribution::literal) return fill.values[i % fill.values.size()];
  const std::uint64_t random = mix(fill.seed, i);
  if (fill.rarity != 0 && below(fill.rarity, mix(random, 1)) == 0)
    return fill.values[below(fill.values.size(), mix(random, 2))];
  if (fill.sparsity != 0 && below(fill.sparsity, mix(random, 3)) != 0) return 0;
  if (fill.distribution == Distribution::integers) {
    const auto count = static_cast<std::uint64_t>(fill.high - fill.low) + 1;
    return (fill.low + static_cast<double>(below(count, random))) * fill.step;
  }
  const double uniform =
      fill.low + (fill.high - fill.low) * static_cast<double>(random >> 11) * 0x1p-53;
  return std::ldexp(uniform, -static_cast<int>(below(fill.spread + 1, mix(random, 4))));
}

TEST(Fill, VectorCodeGivesTheBitsOfTheDefinition) {
  Fill sparse = Fill::integers(3, -9, 9, 0.25);
  sparse.sparsity = 3;
  for (const DType dtype : every<DType>()) {
    const std::vector<double> special = special_values(is_float(dtype) ? dtype : DType::f32, {});
    for (const Fill& fill :
         {Fill::literal({1, -2.5, 300}), Fill::integers(1, -7, 7),
          Fill::integers(2, -1000, 1000, 0.5), sparse, sparse.mixed_with({4, 5}, 5),
          Fill::integers(4, -0x1p30, 0x1p30 - 2), Fill::integers(5, -0x1p40, 0x1p40),
          Fill::reals(6, -2, 2), Fill::reals(7, -100, 100, 12), Fill::reals(8, -1, 1, 160),
          Fill::reals(9, 0, 1, 1022), Fill::reals(10, -1, 1, 1100), Fill::reals(11, -1e39, 1e39),
          Fill::reals(12, 0, 1).mixed_with(special, 4),
          Fill::reals(13, 0, 1).mixed_with({1 + 0x1p-8, 1 + 0x3p-8, -0.0}, 1)}) {
      Tensor expected(TensorType{dtype, {1500}});
      for (Int i = 0; i < expected.size(); ++i) expected.set(i, element(fill, i));
      EXPECT_TRUE(materialize(fill, expected.type()) == expected)
          << name(dtype) << ", seed " << fill.seed;
    }
  }
}

}  // namespace
}  // namespace tensorcheck
