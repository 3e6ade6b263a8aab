#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "optimized/primitive.h"
#include "properties/values/fill.h"

namespace tensorcheck {
namespace {

using Values = std::vector<double>;

TEST(HalfTypes, EveryBitPatternSurvivesARoundTrip) {
  for (const DType type : {DType::f16, DType::bf16}) {
    for (unsigned bits = 0; bits <= 0xFFFF; ++bits) {
      const double value = decode_float(bits, type);
      if (std::isnan(value)) {
        ASSERT_TRUE(std::isnan(decode_float(encode_float(value, type), type)));
      } else {
        ASSERT_EQ(encode_float(value, type), bits);
      }
    }
  }
}

TEST(HalfTypes, EveryTieGoesToTheEvenNeighbour) {
  for (const auto& [type, infinite] : {std::pair{DType::f16, 0x7C00U}, {DType::bf16, 0x7F80U}}) {
    for (unsigned bits = 0; bits + 1 < infinite; ++bits) {
      const double tie = (decode_float(bits, type) + decode_float(bits + 1, type)) / 2;
      ASSERT_EQ(encode_float(tie, type), bits + bits % 2);
      ASSERT_EQ(encode_float(std::nextafter(tie, 0), type), bits);
    }
  }
}

TEST(HalfTypes, HaveTheStandardValues) {
  EXPECT_EQ(decode_float(0x3C00, DType::f16), 1);
  EXPECT_EQ(decode_float(0x0001, DType::f16), 0x1p-24);
  EXPECT_EQ(decode_float(0xC049, DType::bf16), -3.140625);
  EXPECT_EQ(round_to(65519, DType::f16), 65504);
  EXPECT_EQ(round_to(65520, DType::f16), std::numeric_limits<double>::infinity());
}

TEST(Tensor, IntegersRoundToEvenAndSaturate) {
  EXPECT_EQ(Tensor({DType::s8, {5}}, {2.5, 3.5, -0.5, 200, -200}).values(),
            (Values{2, 4, 0, 127, -128}));
  EXPECT_EQ(Tensor({DType::u64, {1}}, {1e30}).text_at(0), "18446744073709551615");
  EXPECT_EQ(Tensor({DType::s64, {1}}, {-1e30}).text_at(0), "-9223372036854775808");
}

TEST(Tensor, RefusesSizesPastTheLimits) {
  EXPECT_THROW(Tensor({DType::f32, {1'000'000, 1'000'000}}), LimitError);
  EXPECT_THROW(Tensor({DType::f32, {Int{1} << 40, 0, Int{1} << 40}}), LimitError);
  EXPECT_THROW(Tensor({DType::f32, {2, -1}}), ShapeError);
}

TEST(Tensor, IsPutTogetherFromParts) {
  for (const Int size : {0, 5, 4096, 4097, 10'000}) {
    Values counted(size);
    std::iota(counted.begin(), counted.end(), 0);
    const TensorType type{DType::s32, {1, size}};
    const Tensor whole = Tensor::from_parts(type, [](Int first, Tensor& part) {
      for (Int i = 0; i < part.size(); ++i) part.set(i, static_cast<double>(first + i));
    });
    EXPECT_TRUE(whole == Tensor(type, counted)) << size;
  }
}

TEST(Layout, PlacesPermutedBlockedAndPaddedTensors) {
  EXPECT_EQ(Layout::from_tag("axb", 3).place({1, 2, 3}).offsets({1, 2, 3}),
            (Index{0, 2, 4, 1, 3, 5}));
  const Placement blocked = Layout::from_tag("aBx2b", 3).place({1, 3, 2});
  EXPECT_EQ(blocked.offsets({1, 3, 2}), (Index{0, 2, 1, 3, 4, 6}));
  EXPECT_EQ(blocked.extent({1, 3, 2}), 8);
  EXPECT_EQ(Layout::from_strides({16, 4, 2, 1}, {2, 2, 2, 2}).place({2, 2, 2, 2}).strides,
            (Shape{16, 4, 2, 1}));
  EXPECT_EQ(Layout::from_tag("ABcd4b16a4b", 4).tag(4), "ABcd4b16a4b");
}

TEST(Layout, RefusesWhatIsNoLayout) {
  for (const char* tag : {"ab", "abb", "abcd", "aBc8", "aBc8d", "aBc0b", "", "a?c"}) {
    EXPECT_THROW(Layout::from_tag(tag, 3), ShapeError) << tag;
  }
  EXPECT_THROW(Layout::from_strides({1, 1}, {2, 2}), Unsupported);
}

TEST(ShapeRules, CountWindows) {
  const WindowAxis axis{.stride = 2, .dilation = 2, .pad_before = 1};
  EXPECT_EQ(axis.window_count(9, 3), 3);
  EXPECT_EQ(axis.window_count(9, 3, true), 4);
  EXPECT_EQ(axis.covered_size(3, 3), 8);
  EXPECT_THROW(axis.window_count(3, 3), ShapeError);
}

TEST(ShapeRules, RefuseOperandsThatDoNotFit) {
  using Shapes = std::vector<Shape>;
  EXPECT_THROW(result_shapes(Conv{{{}}, 2}, Shapes{{1, 4, 5}, {3, 2, 1}}), ShapeError);
  EXPECT_THROW(result_shapes(MatMul(), Shapes{{2, 3}, {4, 5}}), ShapeError);
  EXPECT_THROW(result_shapes(Binary(), Shapes{{2, 3}, {2}}), ShapeError);
  EXPECT_THROW(result_shapes(Concat{0}, Shapes{{2, 3}, {2, 4}}), ShapeError);
  EXPECT_EQ(result_shapes(MatMul{true, false}, Shapes{{5, 1, 3, 2}, {4, 3, 7}})[0],
            (Shape{5, 4, 2, 7}));
}

// Stored cases rely on these. The first is SplitMix64's published first output for seed 0.
TEST(Fill, NeverChangesItsValues) {
  EXPECT_EQ(mix(0, 0), 0xE220A8397B1DCDAFU);
  const TensorType type{DType::f64, {4}};
  EXPECT_EQ(materialize(Fill::integers(7, -9, 9, 0.5), type).values(),
            (Values{-1.0, -4.5, 4.0, 1.0}));
  EXPECT_EQ(materialize(Fill::reals(7, -2, 2, 12), type).values(),
            (Values{-0x1.c341e1ba6cdf8p-6, -0x1.eecf0ca02f0e8p-4, 0x1.9a610202eac4ap-7,
                    0x1.53aeb70673e28p-6}));
  Fill sparse = Fill::integers(7, 1, 9).mixed_with({100, 200}, 3);
  sparse.sparsity = 2;
  EXPECT_EQ(materialize(sparse, {DType::f64, {8}}).values(), (Values{0, 0, 9, 100, 5, 100, 5, 3}));
}

TEST(Fill, NeverChangesItsQuickValues) {
  const TensorType type{DType::f32, {4}};
  EXPECT_EQ(materialize(Fill::integers(7, -9, 9, 0.5).quickened(), type).values(),
            (Values{-1.5, -1.0, -4.5, 2.0}));
  EXPECT_EQ(materialize(Fill::reals(7, -2, 2, 12).quickened(), type).values(),
            (Values{-0x1.dc050ep-13, -0x1.ac4678p+0, 0x1.b08020p-8, -0x1.61d46ap-6}));
  EXPECT_EQ(materialize(Fill::reals(7, 1, 4).quickened(), type).values(),
            (Values{0x1.a6bf0cp+1, 0x1.5f6594p+1, 0x1.22300cp+1, 0x1.ded416p+1}));
  Values rare(128);
  for (const auto& [i, value] : std::map<Int, double>{
           {21, 200}, {22, 100}, {35, 100}, {66, 200}, {71, 200}, {79, 100}, {93, 200}, {119, 200}})
    rare[i] = value;
  EXPECT_EQ(materialize(Fill::integers(7, 0, 0).mixed_with({100, 200}, 16).quickened(),
                        {DType::f32, {128}})
                .values(),
            rare);
}

}  // namespace
}  // namespace tensorcheck
