#include "properties/kernels/onednn/benchdnn.h"

#include <gmock/gmock.h>

#include "optimized/onednn/contract.h"
#include "properties/kernels/generator.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;

std::vector<benchdnn::Entry> read(const std::string& text) {
  return benchdnn::read(text, "lines", std::nullopt);
}

Problem problem(const std::string& line) {
  const auto entries = read(line);
  EXPECT_EQ(entries.size(), 1);
  EXPECT_EQ(entries.at(0).error + entries.at(0).unsupported, "");
  return entries.at(0).problem.value();
}

TEST(Benchdnn, FillsInTheDefaultsOfAConvolution) {
  const Problem conv = problem("./benchdnn --conv ic3ih8oc4oh4kh3sh2n\"name:1\"");
  EXPECT_EQ(conv.operands[0].shape, (Shape{2, 3, 8, 8}));
  EXPECT_EQ(std::get<Conv>(conv.op).window, Window(2, {2, 1, 0, 1}));
  EXPECT_TRUE(conv.has_bias());
  EXPECT_TRUE(conv.operands[1].layout.any);
}

TEST(Benchdnn, DerivesTheTrailingPaddingAndCountsDilationFromZero) {
  EXPECT_EQ(std::get<Conv>(problem("--conv ic1oc1iw32ow16kw1sw2pw0").op).window,
            (Window{{2, 1, 0, -1}}));
  EXPECT_EQ(problem("--conv ic1oc1iw9kw3dw1pw1").results[0].shape, (Shape{2, 1, 7}));
  EXPECT_EQ(problem("--deconv --mb=5 ic1oc1iw4kw3sw2pw1").results[0].shape, (Shape{5, 1, 7}));
}

TEST(Benchdnn, ReadsTypesLayoutsAndAttributes) {
  const Problem matmul = problem(
      "--matmul --dt=u8:s8:s32 --stag=acb --strides=::24x4x1 --bia-dt=f32 --bia_mask=4 "
      "--attr-scales=src:common:0.25+wei:per_oc "
      "--attr-zero-points=dst:common:-2 --attr-post-ops=sum:0.5+clip:-1:2+mul:s8:5:abc "
      "2x3x5:1x5x4");
  EXPECT_EQ(matmul.operands[2].shape, (Shape{1, 1, 4}));
  EXPECT_EQ(matmul.results[0].layout.place({2, 3, 4}).strides, (Shape{24, 4, 1}));
  EXPECT_EQ(matmul.operands[0].scale, Coefficients{{0.25}});
  EXPECT_EQ(matmul.operands[1].scale.mask, 4);
  EXPECT_EQ(matmul.results[0].zero_point, Coefficients{{-2}});
  EXPECT_EQ(matmul.post_ops,
            (std::vector<PostOp>{SumPostOp{0.5}, Unary{UnaryFunction::clip, -1, 2},
                                 BinaryPostOp{BinaryFunction::mul, DType::s8, 5}}));
  const Problem named = problem("--conv --cfg=u8s8u8 --stag=nChw8c --wtag=hwigo g2ic4oc4ih3kh1");
  EXPECT_EQ(named.operands[0].layout.tag(4) + " " + named.operands[1].layout.tag(4), "aBcd8b cdba");
  EXPECT_EQ(named.results[0].dtype, DType::u8);
}

TEST(Benchdnn, KeepsOptionsUntilResetAndMultipliesLists) {
  const auto entries =
      read("--eltwise --dt=f32,bf16 --alg=exp,log # a comment 9x9\n2x3\n--reset --match=5 4 5\n");
  ASSERT_EQ(entries.size(), 5);
  EXPECT_EQ(entries[3].problem->operands[0].dtype, DType::bf16);
  EXPECT_EQ(std::get<Unary>(entries[4].problem->op), Unary());
  EXPECT_EQ(entries[4].place, "lines:3:21");
}

TEST(Benchdnn, NeverIgnoresAnOptionThatChangesTheMeaning) {
  for (const char* line :
       {"--matmul --attr-fpmath=bf16 2x2:2x2", "--matmul --runtime_dims_masks=1:0 2x2:2x2",
        "--matmul --dt=f8_e5m2 2x2:2x2", "--conv --alg=wino ic1oc1iw1kw1",
        "--pool --dir=BWD_D ic1iw1kw1", "--bnorm --flags=R ic1iw1", "--lrn ic1ih1"}) {
    EXPECT_NE(read(line).at(0).unsupported, "") << line;
  }
}

TEST(Benchdnn, NamesAMalformedLineAndGoesOn) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"--matmul 2x3:4x5", "inner sizes"},
      {"--matmul --dt=f33 2x2:2x2", "'f33'"},
      {"--matmul --frobnicate=1 2x2:2x2", "unknown option"},
      {"--conv ic1oc1iw1kw1zz3", "at 'zz3'"},
      {"--conv ic1oc1iw1", "lacks kw"},
      {"--conv ic1oc1iw4kw1sw0", "stride"},
      {"--eltwise --tag=abc 2x2", "not a layout of rank 2"},
      {"--eltwise 1000000x1000000", "past the limit"},
      {"--eltwise 99999999999999999999", "out of range"},
      {"--eltwise --match=( 2", "regular expression"}};
  for (const auto& [line, cause] : mistakes) {
    const auto entries = read("\n" + line + "\n--eltwise 3");
    ASSERT_EQ(entries.size(), 2) << line;
    EXPECT_THAT(entries[0].place, testing::StartsWith("lines:2:"));
    EXPECT_THAT(entries[0].error, HasSubstr(cause));
    EXPECT_TRUE(entries[1].problem);
  }
}

using BenchdnnBatch = InScratch;

TEST_F(BenchdnnBatch, IsFoundBesideItsFileAndMayNotIncludeItself) {
  write("shapes", "2x3 4\n");
  const std::string file = write("main", "--dt=bf16 --batch=shapes\n--batch=main\n");
  const auto entries = benchdnn::read(read_text(file), file, Family::eltwise);
  ASSERT_EQ(entries.size(), 3);
  EXPECT_EQ(entries[1].problem->operands[0].type(), (TensorType{DType::bf16, {4}}));
  EXPECT_THAT(entries[2].error, HasSubstr("includes itself"));
}

TEST(Benchdnn, ReadsBackWhatItWrites) {
  const KernelGenerator generator({.isas = onednn::isas_up_to("avx512_core_amx")}, {}, {});
  Int exact = 0;
  for (Int i = 0; i < 700; ++i) {
    const Problem drawn = generator.draw(4, i).problem;
    const benchdnn::Line line = benchdnn::line_for(drawn, "");
    if (!line.exact) continue;
    ++exact;
    const Problem reread = problem(line.arguments);
    ASSERT_EQ(benchdnn::line_for(reread, "").exact, true) << line.arguments;
    ASSERT_EQ(reread.is_backward(), drawn.is_backward());
    ASSERT_EQ(reread.in_place, drawn.in_place);
    ASSERT_EQ(reread.results[0].type(), drawn.results[0].type()) << line.arguments;
    ASSERT_EQ(reread.post_ops.size(), drawn.post_ops.size());
    if (drawn.family() != Family::reduction) {
      ASSERT_TRUE(reread.op == drawn.op) << line.arguments;
    }
  }
  EXPECT_GT(exact, 500);
}

}  // namespace
}  // namespace tensorcheck
