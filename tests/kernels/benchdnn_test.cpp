#include "optimized/onednn/benchdnn/benchdnn.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "optimized/onednn/contract.h"
#include "optimized/registry.h"
#include "properties/kernels/checker.h"
#include "properties/kernels/generator.h"
#include "properties/kernels/value_plan.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;

std::vector<ProblemEntry> read(const std::string& text) {
  return benchdnn::read(text, "lines", std::nullopt);
}

Primitive problem(const std::string& line) {
  const auto entries = read(line);
  EXPECT_EQ(entries.size(), 1);
  EXPECT_EQ(entries.at(0).error + entries.at(0).unsupported, "");
  return entries.at(0).problem.value().primitive();
}

TEST(Benchdnn, FillsInTheDefaultsOfAConvolution) {
  const Primitive conv = problem("./benchdnn --conv ic3ih8oc4oh4kh3sh2n\"name:1\"");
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

TEST(Benchdnn, ReadsTheFunctionsOfRelease2) {
  EXPECT_EQ(std::get<Unary>(problem("--eltwise --alg=soft_relu_v2 --alpha=2 4x4").op),
            (Unary{UnaryFunction::soft_relu, 2}));
  EXPECT_EQ(problem("--ip --attr-post-ops=hardswish+hardswish:0.25 ic2oc2").post_ops,
            (std::vector<PostOp>{Unary{UnaryFunction::hard_swish, 1.0F / 6, 0.5},
                                 Unary{UnaryFunction::hard_swish, 0.25}}));
}

TEST(Benchdnn, ReadsTensorsThatEarlyRelease2JoinsWithUnderscores) {
  EXPECT_EQ(problem("--conv --attr-zero-points=src:common:1*_dst:per_dim_1:2* ic2oc2iw1kw1"),
            problem("--conv --attr-zero-points=src:common:1+dst:per_dim_1 ic2oc2iw1kw1"));
  EXPECT_EQ(problem("--binary --attr-scales=src:common:0.5_src1:common:2 2x3:2x3"),
            problem("--binary --attr-scales=src:common:0.5+src1:common:2 2x3:2x3"));
  EXPECT_EQ(read("--conv --attr-scales=attr_post_op_dw_wei:per_oc ic2oc2iw1kw1").at(0).unsupported,
            "scales of a post-op");
}

TEST(Benchdnn, ReadsTypesLayoutsAndAttributes) {
  const Primitive matmul = problem(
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
  const Primitive named = problem("--conv --cfg=u8s8u8 --stag=nChw8c --wtag=hwigo g2ic4oc4ih3kh1");
  EXPECT_EQ(named.operands[0].layout.tag(4) + " " + named.operands[1].layout.tag(4), "aBcd8b cdba");
  EXPECT_EQ(named.results[0].dtype, DType::u8);
}

TEST(Benchdnn, KeepsOptionsUntilResetAndMultipliesLists) {
  const auto entries =
      read("--eltwise --dt=f32,bf16 --alg=exp,log # a comment 9x9\n2x3\n--reset --match=5 4 5\n");
  ASSERT_EQ(entries.size(), 5);
  EXPECT_EQ(entries[3].problem->primitive().operands[0].dtype, DType::bf16);
  EXPECT_EQ(std::get<Unary>(entries[4].problem->primitive().op), Unary());
  EXPECT_EQ(entries[4].place, "lines:3:21");
}

TEST(Benchdnn, ReadsLrnAndShuffle) {
  EXPECT_TRUE(problem("--lrn ic3ih4").op == PrimitiveOperator(LocalResponse{.alpha = 0x1p-13}));
  EXPECT_TRUE(problem("--lrn --alg=WITHIN ic3ih4_ls3alpha1e-1beta0.5k2n\"norm\"").op ==
              PrimitiveOperator(LocalResponse{Neighbourhood::within, 3, 0.1F, 0.5, 2}));
  EXPECT_TRUE(problem("--shuffle --group=4 --axis=2 2x5x12").op ==
              PrimitiveOperator(Shuffle{2, 3}));
}

TEST(Benchdnn, ABackwardPassHasTheBuffersOfItsDirection) {
  const auto buffers = [](const std::string& line) {
    std::string text;
    for (const Argument& argument : problem(line).arguments())
      text += (argument.written ? " >" : " ") + argument.name;
    return text;
  };
  EXPECT_EQ(buffers("--pool --dir=BWD_D --alg=avg_p ic1iw2kw2"), " >src dst");
  EXPECT_EQ(buffers("--pool --dir=BWD_D ic1iw2kw2"), " src dst >diff_src");
  EXPECT_EQ(buffers("--softmax --dir=BWD_D 2x3"), " >src dst result");
  EXPECT_EQ(buffers("--prelu --dir=BWD_DW 2x3:1x3"), " src src1 dst >diff_src >diff_src1");
  EXPECT_EQ(buffers("--lnorm --dir=BWD_D --flags=GC 2x3"),
            " src scale mean variance dst >diff_src");
  EXPECT_EQ(buffers("--bnorm --dir=BWD_DW --flags=HR ic2iw3"),
            " src shift dst mean variance >diff_src >diff_shift");
}

TEST(Benchdnn, ASumPostOpInPlaceAddsTheSource) {
  const Problem summing(problem("--lnorm --inplace=true --attr-post-ops=sum 2x3"));
  const KernelGraph& graph = summing.graph();
  EXPECT_EQ(graph.loaded_from(graph.chain_to(graph.main_output()).steps.back()->operands[1]), 0);
}

TEST(Benchdnn, NeverIgnoresAnOptionThatChangesTheMeaning) {
  for (const char* line :
       {"--matmul --attr-scales=dst:mx:e8m0:1x32 2x32:32x32",
        "--engine=gpu --matmul --reset 2x2:2x2", "--matmul --attr-acc-mode=s32 2x2:2x2",
        "--matmul --attr-dropout=0.5 2x2:2x2", "--matmul --encoding=csr+0.9:: 2x2:2x2",
        "--ip --attr-scales=wei:3 ic2oc2", "--matmul --attr-post-ops=sum:1:0:s8 2x2:2x2",
        "--reorder --attr-rounding-mode=diff_src:stochastic 2",
        "--conv --cfg=f32_wino ic1oc1iw1kw1",
        "--conv --dir=BWD_D --attr-scales=src:common:2 ic1oc1iw1kw1",
        "--matmul --dt=f4_e3m0 2x2:2x2", "--conv --alg=wino ic1oc1iw1kw1",
        "--pool --dir=BWD_W ic1iw1kw1", "--bnorm --flags=A ic1iw1", "--rnn l1t1mb1sic1"}) {
    EXPECT_NE(read(line).at(0).unsupported, "") << line;
  }
}

TEST(Benchdnn, NamesAMalformedLineAndGoesOn) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"--matmul 2x3:4x5", "inner sizes"},
      {"--matmul --dt=f33 2x2:2x2", "'f33'"},
      {"--matmul --frobnicate=1", "unknown option"},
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

TEST(Benchdnn, RunsNothingUnderAnUnknownOption) {
  const auto entries = read("--eltwise --frobnicate=1\n2\n--reset 3");
  ASSERT_EQ(entries.size(), 3);
  EXPECT_THAT(entries[1].unsupported, HasSubstr("--frobnicate"));
  EXPECT_TRUE(entries[2].problem);
}

TEST(Benchdnn, JoinsContinuedListsButNotTheWordsOfAShellCommand) {
  const auto entries = read(
      "benchdnn -v5 --eltwise \\\n '--dt=f32' --alg=exp, \\\n log,\\ # why\n tanh \\\n "
      "2x3_n\"fc:1*12\" "
      "4*2");
  ASSERT_EQ(entries.size(), 6);
  EXPECT_EQ(std::get<Unary>(entries[2].problem.value().primitive().op).function,
            UnaryFunction::tanh);
  EXPECT_EQ(entries[2].name, "fc:1");
  EXPECT_EQ(entries[5].problem.value().primitive().operands[0].shape, Shape{4});
}

TEST(Benchdnn, MatchesTheWholeLineOfAProblem) {
  EXPECT_EQ(read("--eltwise --dt=f32,bf16 --match=dt=bf16 2 3").size(), 2);
  EXPECT_EQ(read("--eltwise --match=.*one.*\\|two 2n\"one\" 3n\"two\" 4n\"three\"").size(), 2);
  EXPECT_EQ(read("--conv --match=ic1oc2 ic1_oc2_iw1kw1 ic1_oc3_iw1kw1").size(), 1);
  EXPECT_EQ(read("--eltwise --match=(1*)*z " + std::string(60, '1')).size(), 0);
}

TEST(Benchdnn, HonoursItsImplementationFilters) {
  const auto entries =
      read("--eltwise --impl=jit,ref 1 --skip-impl=ref,gemm 2 --global-impl=x --reset 3");
  ASSERT_EQ(entries.size(), 3);
  EXPECT_EQ(entries[0].implementation, "jit,ref");
  EXPECT_EQ(entries[2].implementation, "x");
  const Execution skipping{.implementation = "first," + entries[1].implementation};
  EXPECT_FALSE(skipping.selects("x64:gemm:jit", true));
  EXPECT_TRUE(skipping.selects("jit:avx2", true));
  EXPECT_FALSE(skipping.selects("jit:avx2", false));
}

TEST(Benchdnn, ReadsTheSpellingsOfVersion2) {
  const Primitive matmul = problem(
      "--matmul --cfg=u8s8f32 --attr-oscale=common:2.25* --runtime_m=true "
      "--attr-post-ops=\"'sum;brelu:6:0:2'\" mb2m3n4k5n\"fc\"");
  EXPECT_EQ(matmul.operands[1].shape, (Shape{2, 5, 4}));
  EXPECT_EQ(matmul.operands[1].scale, Coefficients{{2.25}});
  EXPECT_EQ(matmul.results[0].runtime_dims, 0b010);
  EXPECT_EQ(matmul.post_ops, (std::vector<PostOp>{SumPostOp(), Unary{UnaryFunction::clip, 0, 6},
                                                  Unary{UnaryFunction::linear, 2}}));
}

TEST(Benchdnn, StatesWhatTheBackendsThenRun) {
  for (const char* backend : {"eigen", "onednn"}) {
    if (backend == std::string("onednn") && std::string(ONEDNN_INSTALLS).empty()) continue;
    Checker checker(find_backend(backend), Seconds(60));
    if (checker.info().name == "onednn" && checker.info().version.starts_with('2')) continue;
    for (const char* line :
         {"--lnorm --flags=CM 5x19", "--lnorm --flags=GCHM --stat_tag=ba 2x5x19",
          "--bnorm --flags=CHR --tag=axb mb3ic19iw5",
          "--matmul --stag=ab --wtag=ba --dtag=ab --bia-dt=f32 --runtime_dims_masks=3:3 5x7:7x9",
          "--reorder --dtag=axb --runtime-dim-mask=63 2x3x4",
          "--reorder --dtag=debcA8a 9x1x1x3x3"}) {
      KernelCase test{.problem = problem(line)};
      plan_values(test, ValueFamily::real, 1);
      EXPECT_EQ(checker.check(test).status, Status::passed) << backend << " " << line;
      EXPECT_EQ(case_from_json(case_to_json(test), "").problem, test.problem);
      EXPECT_EQ(problem(benchdnn::line_for(test.problem.primitive(), "").text).op,
                test.problem.primitive().op);
    }
  }
}

using BenchdnnBatch = InScratch;

TEST_F(BenchdnnBatch, TakesItsDriverFromItsDirectoryAndOptionsFromThePrefix) {
  const std::string shapes = write("conv/shapes", "mb50ic1oc1iw1kw1\n");
  const std::string commands =
      write("commands",
            "--batch=" + std::string("conv/shapes\n--pool mb9ic1iw1kw1 --reset mb9ic1iw1kw1"));
  const auto entries = benchdnn::read(read_text(commands), commands, std::nullopt,
                                      {.preamble = "--dir=FWD_I --mb=1"});
  ASSERT_EQ(entries.size(), 3);
  EXPECT_EQ(entries[0].place, shapes + ":1:1");
  EXPECT_FALSE(entries[0].problem.value().primitive().has_bias());
  EXPECT_EQ(entries[1].problem.value().primitive().operands[0].shape[0], 1);
  EXPECT_EQ(entries[2].problem.value().primitive().operands[0].shape[0], 9);
}

TEST_F(BenchdnnBatch, ThatExplodesIsRefusedWithTheLimitAndItsOption) {
  for (Int i = 0; i < 40; ++i)
    write(fmt::format("{}", i), fmt::format("--batch={0} --batch={0}", i + 1));
  const std::string list(40, ',');
  for (const std::string& last :
       {std::string(), std::string("2x3"), fmt::format("--dt={0} --tag={0} --alg={0} 2", list)}) {
    write("40", last);
    const auto entries = benchdnn::read("--eltwise 1 --batch=0", directory / "main", std::nullopt,
                                        {.max_problems = 1000});
    ASSERT_EQ(entries.size(), 1);
    EXPECT_THAT(entries[0].error, testing::ContainsRegex("limit of [0-9]+ .*--max-problems"));
  }
  write("lists", "--eltwise --dt=f32,bf16 2 3");
  EXPECT_EQ(run("tensorcheck check lists --backend eigen --max-problems 3").status, 2);
  EXPECT_EQ(run("tensorcheck check lists --backend eigen --max-problems 4").status, 0);
}

TEST_F(BenchdnnBatch, IsFoundBesideItsFileAndMayNotIncludeItself) {
  write("shapes", "2x3 4\n");
  const std::string file = write("main", "--dt=bf16 --batch=shapes\n--batch=main\n");
  const auto entries = benchdnn::read(read_text(file), file, Family::eltwise);
  ASSERT_EQ(entries.size(), 3);
  EXPECT_EQ(entries[1].problem->primitive().operands[0].type(), (TensorType{DType::bf16, {4}}));
  EXPECT_THAT(entries[2].error, HasSubstr("includes itself"));
}

TEST(Benchdnn, ReadsBackWhatItWrites) {
  const KernelGenerator generator({.isas = onednn::isas_up_to("avx512_core_amx")}, {}, {});
  Int exact = 0;
  for (Int i = 0; i < 700; ++i) {
    const Primitive drawn = generator.draw(4, i).problem.primitive();
    const ProblemLine line = benchdnn::line_for(drawn, "");
    if (!line.exact) continue;
    ++exact;
    const Primitive reread = problem(line.text);
    ASSERT_EQ(benchdnn::line_for(reread, "").exact, true) << line.text;
    ASSERT_EQ(reread.is_backward(), drawn.is_backward());
    ASSERT_EQ(reread.pass == Pass::backward, drawn.pass == Pass::backward);
    ASSERT_EQ(reread.in_place, drawn.in_place);
    ASSERT_EQ(reread.results[0].type(), drawn.results[0].type()) << line.text;
    ASSERT_EQ(reread.post_ops.size(), drawn.post_ops.size());
    if (family_of(drawn) != Family::reduction) {
      ASSERT_TRUE(reread.op == drawn.op) << line.text;
    }
  }
  EXPECT_GT(exact, 500);
}

}  // namespace
}  // namespace tensorcheck
