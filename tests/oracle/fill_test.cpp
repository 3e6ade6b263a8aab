#include "properties/values/fill.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <utility>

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

std::uint32_t word(std::uint64_t key, Int j) {
  auto x = static_cast<std::uint32_t>(key + j * 0x9E3779B9);
  x = (x ^ x >> 16) * 0x21F0AAAD;
  x = static_cast<std::uint32_t>(((x ^ x >> 15) + (key >> 32)) * 0x735A2D97);
  return x ^ x >> 15;
}

Int small_draw(std::uint64_t key, Int j, Int count) {
  return (word(key, j % 128) >> (j / 128 * 16)) % 65536 * count / 65536;
}

/// The same for the quick distributions.
double quick_element(const Fill& fill, Int i) {
  for (Int k = 7; fill.rarity != 0 && k >= 0; --k) {
    const Int stretch = 8 * fill.rarity;
    const std::uint64_t random = mix(mix(~fill.seed, 1), i / stretch * 8 + k);
    if (std::cmp_equal(below(stretch, random), i % stretch))
      return fill.values[below(fill.values.size(), mix(random, 0))];
  }
  const std::uint64_t key = mix(fill.seed, i / 256);
  const std::uint32_t random = word(key, i % 256);
  const auto f32 = [](auto number) { return static_cast<float>(number); };
  if (fill.distribution == Distribution::quick_integers) {
    const auto count = static_cast<Int>(fill.high - fill.low) + 1;
    return (f32(fill.low) + f32(small_draw(key, i % 256, count))) * f32(fill.step);
  }
  const float uniform =
      fill.low == -fill.high
          ? f32(static_cast<std::int32_t>(random | 1)) * f32(fill.high * 0x1p-31)
          : f32(fill.low) + f32(random >> 1 | 1) * f32((fill.high - fill.low) * 0x1p-31);
  const Int shift = small_draw(mix(key, 0), i % 256, fill.spread + 1);
  return std::ldexp(uniform, -static_cast<int>(shift));
}

TEST(Fill, QuickVectorCodeGivesTheBitsOfTheDefinitionFromAnyElementOn) {
  for (const DType dtype : every<DType>()) {
    const std::vector<double> special = special_values(is_float(dtype) ? dtype : DType::f32, {});
    for (const Fill& slow :
         {Fill::integers(1, -7, 7), Fill::integers(2, 0, 255), Fill::integers(3, -32, 32, 0.1),
          Fill::reals(4, -2, 2), Fill::reals(5, -100, 100, 64), Fill::reals(6, 0.9, 1.1),
          Fill::reals(7, 0, 0x1p-20, 64), Fill::reals(8, 0, 1).mixed_with(special, 16),
          Fill::integers(9, -1, 1).mixed_with({4, 5}, 577)}) {
      const Fill fill = slow.quickened();
      ASSERT_NE(fill.distribution, slow.distribution) << fill.seed;
      for (const Int first : {0, 1, 4615}) {
        Tensor expected(TensorType{dtype, {5001}});
        Tensor drawn = expected;
        for (Int i = 0; i < expected.size(); ++i) expected.set(i, quick_element(fill, first + i));
        materialize(fill, first, drawn);
        EXPECT_TRUE(drawn == expected) << name(dtype) << ", seed " << fill.seed << ", " << first;
      }
    }
  }
}

TEST(Fill, NumbersThatF32CouldSpoilHaveNoQuickForm) {
  Fill sparse = Fill::integers(1, -1, 1);
  sparse.sparsity = 3;
  for (Fill fill : {sparse, Fill::integers(2, 0, 256), Fill::integers(3, 0, 1, 0x1p-21),
                    Fill::reals(4, 0, 1, 65), Fill::reals(5, -1e39, 1e39),
                    Fill::reals(6, 0, 1).mixed_with({2}, 15)}) {
    EXPECT_EQ(fill.quickened(), fill) << fill.seed;
    fill.distribution = fill.distribution == Distribution::reals ? Distribution::quick_reals
                                                                 : Distribution::quick_integers;
    EXPECT_THROW(materialize(fill, {DType::f32, {1}}), InputError) << fill.seed;
  }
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

TEST(Fill, EachRowGetsItsStretchAlongAnyAxisAndInAnyParts) {
  Fill fill = Fill::literal({1});
  fill.stretches = {{0, 2, 7}, {2, 1, 8}, {}};
  fill.rows = {3, 1};
  EXPECT_EQ(materialize(fill, {DType::f32, {4, 3}}).values(),
            (std::vector<double>{7, 7, 1, 8, 1, 8, 1, 1, 1, 7, 7, 1}));
  fill.rows = {3, 2};
  EXPECT_EQ(materialize(fill, {DType::s8, {2, 3, 2}}).values(),
            (std::vector<double>{7, 8, 7, 1, 1, 8, 1, 7, 1, 7, 1, 1}));
  Tensor part(TensorType{DType::f16, {5}});
  materialize(fill, 3, part);
  EXPECT_EQ(part.values(), (std::vector<double>{1, 1, 8, 1, 7}));
}

TEST(Fill, OverlaysFollowTheirDefinitionFromAnyElementOn) {
  Fill fill = Fill::literal({1, std::nan(""), 2, INFINITY, 3});
  fill.stretches = {{0, 2, 7},  {5, 3, 8},   {}, {-4, 1 << 20, std::nan("")},
                    {6, 7, -9}, {900, -1, 4}};
  fill.nans = {NanKind::quiet, NanKind::negative_quiet};
  for (const DType dtype : {DType::f64, DType::f32, DType::bf16, DType::f8_e4m3, DType::s8}) {
    for (const Rows rows : {Rows{1, 1}, {7, 1}, {1000, 1}, {7, 4}, {9, 100}}) {
      fill.rows = rows;
      for (const Int first : {0, 5, 4099}) {
        Tensor expected(TensorType{dtype, {2500}});
        Tensor drawn = expected;
        for (Int i = first; i < first + expected.size(); ++i) {
          const Int row = i / rows.stride / rows.length * rows.stride + i % rows.stride;
          const Stretch& stretch = fill.stretches[row % fill.stretches.size()];
          const double value =
              stretch.covers(i / rows.stride % rows.length) ? stretch.value : element(fill, i);
          expected.set(i - first, std::isnan(value) && i % 2 == 1 ? -value : value);
        }
        materialize(fill, first, drawn);
        EXPECT_TRUE(drawn == expected) << name(dtype) << ", " << rows.length << ", " << first;
      }
    }
  }
}

TEST(Fill, NanHasTheBitsOfItsKindInEachType) {
  Fill fill = Fill::literal({std::nan("")});
  fill.nans = every<NanKind>();
  const auto bits = [&](DType dtype) {
    const Tensor tensor = materialize(fill, {dtype, {6}});
    std::vector<std::uint64_t> words(6);
    for (std::size_t i = 0; i < words.size(); ++i)
      std::memcpy(&words[i], &tensor.bytes()[i * byte_size(dtype)], byte_size(dtype));
    return words;
  };
  using Words = std::vector<std::uint64_t>;
  EXPECT_EQ(bits(DType::f32),
            (Words{0x7FC00000, 0x7F800001, 0x7FFFFFFF, 0xFFC00000, 0xFF800001, 0xFFFFFFFF}));
  EXPECT_EQ(bits(DType::f16), (Words{0x7E00, 0x7C01, 0x7FFF, 0xFE00, 0xFC01, 0xFFFF}));
  EXPECT_EQ(bits(DType::bf16), (Words{0x7FC0, 0x7F81, 0x7FFF, 0xFFC0, 0xFF81, 0xFFFF}));
  EXPECT_EQ(bits(DType::f64)[4], 0xFFF0000000000001);
  fill.nans = {NanKind::drawn};
  for (const double value : materialize(fill, {DType::bf16, {1000}}).values())
    ASSERT_TRUE(std::isnan(value));
}

}  // namespace
}  // namespace tensorcheck
