#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "optimized/onednn/contract.h"
#include "optimized/onednn/names.h"
#include "optimized/registry.h"
#include "properties/kernels/checker.h"
#include "properties/kernels/given_cases.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* exec = "onednn_verbose,v1,primitive,exec,cpu,";

std::string relu(const std::string& sizes, const std::string& tensor = "data:f32::blocked:ab::f0") {
  return fmt::format("eltwise,jit:avx2,forward_inference,{},,alg:eltwise_relu alpha:0 beta:0,{}",
                     tensor, sizes);
}

class Log : public InScratch {
 protected:
  std::vector<GivenCase> read(const std::string& text) {
    result = {};
    return read_given_cases({write("log", text)}, options, result);
  }

  Primitive problem(const std::string& line) {
    const auto cases = read(line + ",0.1\n");
    EXPECT_THAT(result.input_errors, IsEmpty());
    EXPECT_THAT(result.not_judged, IsEmpty());
    return cases.at(0).test.problem.primitive();
  }

  CampaignOptions options;
  Result result;
};

TEST_F(Log, GivesEachProblemOnceWhateverSurroundsIt) {
  const std::string call = relu("2x3");
  const auto cases = read(
      "[12:00] starting\n"
      "onednn_verbose,v1,info,cpu,runtime:OpenMP,nthr:6\n"
      "onednn_verbose,v1,info,cpu,isa:Intel AVX-512 with AVX512BW, AVX512VL, and AVX512DQ "
      "extensions\n"
      "onednn_verbose,v1,primitive,create:dispatch,eltwise,cpu,eltwise,jit:x,bad tag,src/a.cpp:1\n"
      "onednn_verbose,v1,primitive,create:cache_miss,cpu," +
      call +
      ",3\n"
      "10%\r20%[rank0]: onednn_verbose,v1,1693533460193.346924,primitive,exec,cpu," +
      call +
      ",0.5loss 2\n"
      "dnnl_verbose,exec,cpu," +
      relu("2x3", "data_f32::blocked:ab:f0 diff_undef::undef::f0") + ",1" + exec + relu("4x5") +
      ",2\r\n"
      "onednn_verbose,v1,common,error,runtime,something failed\n" +
      exec + relu("6x7"));
  ASSERT_EQ(cases.size(), 2);
  EXPECT_EQ(cases[0].test.execution, (Execution{6, "avx512_core", ""}));
  EXPECT_THAT(cases[0].test.origin, testing::EndsWith("log:5"));
  EXPECT_EQ(cases[1].test.problem.primitive().operands[0].shape, (Shape{4, 5}));
  EXPECT_THAT(result.input_errors, IsEmpty());
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("log:9: the log ends within this line")));
}

TEST_F(Log, FollowsItsTemplate) {
  const auto cases = read(
      "onednn_verbose,primitive,info,template:timestamp,operation,engine,primitive,problem_desc,"
      "implementation,prop_kind,memory_descriptors,attributes,auxiliary,exec_time\n"
      "onednn_verbose,17.5,primitive,exec,cpu,reorder,8x9,jit:uni,undef,src_f32::blocked:ab::f0 "
      "dst_s8::blocked:ba::f0,,,0.1\n");
  ASSERT_EQ(cases.size(), 1);
  EXPECT_EQ(cases[0].test.problem.primitive().results[0],
            (TensorSpec{DType::s8, {8, 9}, {.order = {1, 0}}}));
}

TEST_F(Log, ReadsAsPeopleSaveIt) {
  std::string text;
  for (Int i = 0; i < 3000; ++i) text += exec + relu(fmt::format("2x{}", 1 + i % 7)) + ",0.1\r\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : text) utf16 += {c, '\0'};
  std::string returns = text;
  std::erase(returns, '\n');
  for (const std::string& saved : {"\xEF\xBB\xBF" + text, utf16, returns}) {
    const auto cases = read(saved);
    ASSERT_EQ(cases.size(), 7);
    // Lines are numbered as grep does.
    EXPECT_THAT(cases[6].test.origin, testing::EndsWith(saved == returns ? "log:1" : "log:7"));
    EXPECT_THAT(result.input_errors, IsEmpty());
  }
}

TEST_F(Log, IsReadThroughColours) {
  const std::string mark = "\x1B[01;31m\x1B[Konednn_verbose\x1B[m\x1B[K";
  const auto cases = read(mark + ",v1,info,cpu,runtime:OpenMP,nthr:5\n" + mark +
                          ",v1,primitive,\x1B[1mexec\x1B[0m,cpu," + relu("2x3") + ",1\n");
  ASSERT_EQ(cases.size(), 1);
  EXPECT_EQ(cases[0].test.execution.threads, 5);
  EXPECT_THAT(result.input_errors, IsEmpty());
}

TEST_F(Log, NamesThePlaceWhereItsEncodingChanges) {
  const std::string line = exec + relu("2x3") + ",1\n";
  std::string little;
  std::string big;
  for (const char c : line) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  const std::vector<std::string> files{line + little,
                                       line + "\xFF\xFE" + little,
                                       line + big,
                                       "\xFF\xFE" + little + line + line,
                                       "\xFF\xFE" + little + " " + line,
                                       "\xFE\xFF" + big + line,
                                       "\xFE\xFF" + big + " " + line};
  for (const std::string& joined : files) {
    EXPECT_EQ(read(joined).size(), 1);
    EXPECT_THAT(result.input_errors, ElementsAre(testing::ContainsRegex("log:2:1: .*encoding")));
  }
}

TEST_F(Log, AndBenchdnnsLinesInOneFileAreBothRead) {
  const auto cases = read(
      "usage: train\n  --sum   add the losses\n--batch=32\n224x224\n12:30:00\n"
      "./benchdnn --matmul --dt=bf16 \\\n  2x3:3x4\n" +
      (exec + relu("2x3")) +
      ",1\n"
      "5x6:6x7\n"
      "0:PASSED __REPRO: --matmul 1x1:1x1\n"
      "mb is 4\n"
      "--conv\n--dir=FWD_I\nmb1ic2oc3ih4kh1nfirst\n");
  std::vector<std::string> places;
  places.reserve(cases.size());
  for (const GivenCase& given : cases)
    places.push_back(given.test.origin.substr(given.test.origin.rfind("log:")));
  ASSERT_THAT(places, ElementsAre("log:8", "log:7", "log:9", "log:14 (first)"));
  EXPECT_EQ(cases[2].test.problem.primitive().operands[0].dtype, DType::bf16);
  EXPECT_THAT(result.input_errors, IsEmpty());
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("mixes a log with benchdnn's lines")));
}

TEST_F(Log, HonoursLayoutsAndAttributes) {
  const Primitive matmul = problem(
      exec +
      std::string(
          "matmul,brg:avx2,undef,src:u8::blocked:ab:16x1:f0 wei:s8:a:blocked:BA16a64b4a::f8:zpm2 "
          "bia:f32::blocked:ab::f0_mask2 dst:f32::blocked:ab::f0,attr-scratchpad:user "
          "attr-scales:wei:2:f32 "
          "attr-zero-points:src0:0:s32 "
          "attr-post-ops:eltwise_clip:0:1e+06+binary_mul:f32:3:ba,,3x5:5x4"));
  EXPECT_EQ(matmul.operands[0].layout.place({3, 5}).strides, (Shape{16, 1}));
  EXPECT_TRUE(matmul.operands[1].layout.any);
  EXPECT_EQ(matmul.operands[1].scale.mask, 2);
  EXPECT_FALSE(matmul.operands[0].zero_point.empty());
  EXPECT_EQ(matmul.operands[2].shape, (Shape{1, 4}));
  EXPECT_EQ(
      matmul.post_ops,
      (std::vector<PostOp>{Unary{UnaryFunction::clip, 0, 1e6},
                           BinaryPostOp{BinaryFunction::mul, DType::f32, 3, {.order = {1, 0}}}}));

  const Primitive early = problem(
      "dnnl_verbose,exec,cpu,convolution,jit:avx2,forward_inference,src_u8::blocked:acb:f0 "
      "wei_s8::blocked:abc:f0 bia_undef::undef::f0 dst_u8::blocked:acb:f0,oscale:0:0.25;"
      "post_ops:'sum;eltwise_hardswish;';,alg:convolution_direct,mb1_ic3oc4_iw8ow4kw3sw2dw0pw1");
  EXPECT_EQ(early.operands[1].scale, Coefficients{{0.25}});
  EXPECT_EQ(std::get<Conv>(early.op).window, (Window{{2, 1, 1, 1}}));
  EXPECT_EQ(early.post_ops,
            (std::vector<PostOp>{SumPostOp(), Unary{UnaryFunction::hard_swish, 1.0F / 6, 0.5}}));
}

TEST_F(Log, IgnoresTheParametersOfHardswishWhereItsReleaseDoes) {
  const auto function = [&](const std::string& release) {
    return std::get<Unary>(
        problem("onednn_verbose,info,oneDNN v" + release +
                " (commit 0)\nonednn_verbose,exec,cpu,eltwise,jit:avx2,forward_inference,"
                "data_f32::blocked:ab:f0,,alg:eltwise_hardswish alpha:1 beta:0,2x3")
            .op);
  };
  EXPECT_EQ(function("2.7.3"), (Unary{UnaryFunction::hard_swish, 1.0F / 6, 0.5}));
  EXPECT_EQ(function("3.0.1"), (Unary{UnaryFunction::hard_swish, 1}));
}

TEST_F(Log, KeepsTheOrderOfDepthwiseWeights) {
  const Primitive conv = problem(
      "dnnl_verbose,exec,cpu,convolution,ref:any,forward_inference,src_f32::blocked:acb:f0 "
      "wei_f32::blocked:dbca:f0 dst_f32::blocked:acb:f0,,alg:convolution_direct,"
      "g4mb1_ic4oc4_iw8ow8kw3sw1dw0pw1");
  EXPECT_EQ(conv.operands[1].layout.place({4, 1, 3}).offsets({4, 1, 3}),
            (Shape{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11}));
}

TEST_F(Log, ReadsCompressedWeights) {
  const auto entries = read(
      "onednn_verbose,v1,primitive,exec,cpu,matmul,ref:any,undef,src:f32::blocked:ab::f0 "
      "wei:u4::blocked:ab::f0 dst:f32::blocked:ab::f0,attr-fpmath:bf16:true attr-acc-mode:relaxed "
      "attr-scales:src0:0:f32:host_scalar+wei:3:f16:32x1 attr-zero-points:wei:2:u4,,"
      "4x64:64x8,0.1\n");
  const Primitive& matmul = entries.at(0).test.problem.primitive();
  EXPECT_EQ(matmul.modes, (Modes{FloatMath::bf16, true, SumType::relaxed}));
  EXPECT_TRUE(matmul.operands[0].scale.by_value);
  const TensorSpec& weights = matmul.operands[1];
  EXPECT_EQ(to_string(weights.scale.stored(weights.shape, DType::f32).type()), "2x8xf16");
  EXPECT_EQ(to_string(weights.zero_point.stored(weights.shape, DType::s32).type()), "1x8xu4");
}

TEST_F(Log, CountsWhatItCannotRunOnceWithTheReason) {
  const std::string reorder = "reorder,jit:uni,undef,src:f32::blocked:a::f0 ";
  for (const auto& [record, reason] : std::vector<std::pair<std::string, std::string>>{
           {"exec,gpu:0," + relu("2x3"), "engine gpu"},
           {"exec,cpu,rnn,ref:any,forward_inference,data:f32::blocked:ab::f0,,alg:rnn,mb1ic2",
            "primitive rnn"},
           {"exec,cpu," + relu("2x3", "data:f32:0:blocked:ab::f0"), "offset"},
           {"exec,cpu," + reorder + "dst:s8::blocked:a::f1:s8m1,,,4", "compensation"},
           {"exec,cpu," + reorder + "dst:f4_e3m0::blocked:a::f0,,,4", "f4_e3m0"},
           {"exec,cpu," + reorder +
                "dst:f32::blocked:a::f0,attr-scales:dst:1:e8m0:1x32:dynamic_mx,,4",
            "computes"},
           {"exec,cpu," + reorder + "dst:f32::blocked:a::f0,attr-novel:1,,4", "novel"},
           {"graph,exec,cpu,100002,sdp,a;b,,in0_f32,fpm:strict,kernel,dnnl_backend", "graph"}}) {
    EXPECT_THAT(read(fmt::format("onednn_verbose,{0},1\nonednn_verbose,{0},2\n", record)),
                IsEmpty());
    EXPECT_THAT(result.not_judged, ElementsAre(testing::Pair(HasSubstr(reason), 1))) << record;
  }
}

TEST_F(Log, NamesAMalformedLineAndGoesOn) {
  // Without a propagation kind, a layer has a bias.
  const std::string lacks_bias =
      "inner_product,gemm:jit,undef,src_f32::blocked:ab:f0 wei_f32::blocked:ab:f0 "
      "dst_f32::blocked:ab:f0,,,mb6ic11oc7,1";
  for (const std::string& bad :
       {lacks_bias, relu("2x3"), relu("2xx3") + ",1", relu("2x3x4") + ",1",
        relu("2x3", "data:f33::blocked:ab::f0") + ",1", relu("2x3", "data") + ",1",
        relu("2x3", "") + ",1", std::string("eltwise")}) {
    EXPECT_EQ(read(fmt::format("other\n{0}{1}\n{0}{2},1\n", exec, bad, relu("2x3"))).size(), 1)
        << bad;
    EXPECT_THAT(result.input_errors, ElementsAre(HasSubstr("log:2:1: "))) << bad;
  }
  options.reading.max_problems = 1;
  read(exec + relu("2x3") + ",1\n" + exec + relu("2x4") + ",1\n");
  EXPECT_THAT(result.input_errors, ElementsAre(HasSubstr("--max-problems")));
}

TEST_F(Log, HasALargeProblemRunAsItWasLogged) {
  const auto cases = read(
      "onednn_verbose,info,cpu,runtime:OpenMP,nthr:3\nonednn_verbose,info,cpu,isa:Intel AVX2\n" +
      (exec + relu("8192x4096")) + ",1\n");
  const BackendInfo backend{.isas = {{"avx2"}, {"avx512_core"}}, .scopes = onednn::scopes(true, 3)};
  const Execution execution = variants_of(cases.at(0), backend, options, {})[0].execution;
  EXPECT_EQ(execution, (Execution{3, "avx2", "first,jit:avx2", execution.calls}));
  EXPECT_TRUE(execution.selects("brg:avx2", true));
  EXPECT_TRUE(execution.selects("jit:avx2", false));
  EXPECT_FALSE(execution.selects("ref:any", false));
}

/// All that a log says of a problem, but for the parameters that it rounds or leaves out.
std::string logged_facts(const Primitive& problem, bool with_layouts) {
  std::string text = name(family_of(problem)) + (problem.is_backward() ? name(problem.pass) : "");
  const std::vector<PrimitiveArgument> arguments = problem.arguments();
  const std::vector<onednn::Description> tensors = onednn::describe(problem);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const auto& tensor = tensors[i];
    text +=
        fmt::format(" {}:{}:{}", arguments[i].name, name(tensor.dtype), to_string(tensor.shape));
    if (!with_layouts || i > 0) continue;
    if (tensor.layout.any) text += ":any";
    std::string offsets;
    for (const Int offset : tensor.layout.place(tensor.shape).offsets(tensor.shape))
      offsets += std::to_string(offset) + ",";
    text += ":" + short_hash(offsets);
  }
  for (const PostOp& step : problem.post_ops) {
    const auto* function = std::get_if<Unary>(&step);
    text += " " + (function != nullptr ? name(function->function) : std::to_string(step.index()));
  }
  if (const auto* function = std::get_if<Unary>(&problem.op))
    text += " " + name(function->function);
  if (const auto* binary = std::get_if<Binary>(&problem.op)) text += " " + name(binary->function);
  if (const auto* softmax = std::get_if<Softmax>(&problem.op))
    text += fmt::format(" {} {}", softmax->axis, softmax->logarithm);
  if (const auto* conv = std::get_if<Conv>(&problem.op)) {
    for (const WindowAxis& axis : conv->window)
      text += fmt::format(" s{}d{}p{}", axis.stride, axis.dilation, axis.pad_before);
  }
  return text;
}

/// What the adapter runs first, where a backward pass needs a workspace.
Primitive forward_pass_of(Primitive problem) {
  problem.pass = Pass::training;
  if (auto* const norm = std::get_if<Normalization>(&problem.op)) {
    norm->statistics = Statistics::given;
    problem.operands.insert(problem.operands.end(), problem.results.begin() + 1,
                            problem.results.end());
    problem.results.resize(1);
  }
  return problem;
}

TEST_F(Log, OfEachInstalledReleaseStatesTheProblemsThatRan) {
  for (const std::string& prefix : split(ONEDNN_INSTALLS, ':')) {
    if (prefix.empty()) continue;
    Checker checker(find_backend("onednn:" + prefix), Seconds(60));
    const BackendInfo backend = checker.info();
    const bool version_2 = backend.version.starts_with('2');
    const KernelGenerator generator(
        backend, {}, {.threads = 1, .isa = backend.isas.back().name, .implementation = "first"});
    std::set<std::string> drawn;
    for (Int i = 0; i < 330; ++i) {
      const KernelCase test = generator.draw(3, i);
      if (test.problem.primitive().is_composite() || test.work() > 1 << 13 ||
          test.output_elements() == 0)
        continue;
      // Shrinking a failure would log other problems.
      if (checker.check(test).status == Status::failed) continue;
      write(fmt::format("{}/{}.json", backend.version, i), case_to_json(test));
      // 2.x prints neither strides nor that a layout was left to it.
      drawn.insert(logged_facts(test.problem.primitive(), !version_2));
      if (test.problem.primitive().is_backward())
        drawn.insert(logged_facts(forward_pass_of(test.problem.primitive()), !version_2));
    }
    const Ran ran = run(fmt::format(
        "ONEDNN_VERBOSE=1 tensorcheck check {}/*.json --jobs 1 --shrink-time 1ms --backend {}",
        backend.version, shell_quote("onednn:" + prefix)));
    std::set<Family> families;
    for (const GivenCase& given : read(ran.output)) {
      const Primitive& problem = given.test.problem.primitive();
      const bool was_drawn = drawn.contains(logged_facts(problem, !version_2));
      if (was_drawn) families.insert(family_of(problem));
      // The adapter and the library make reorders of their own.
      EXPECT_TRUE(was_drawn || family_of(problem) == Family::reorder)
          << backend.version << " " << logged_facts(problem, true);
    }
    EXPECT_THAT(result.input_errors, IsEmpty());
    EXPECT_EQ(families.size(), every<Family>().size() - (version_2 ? 3 : 2)) << backend.version;
  }
}

TEST_F(Log, AndBatchFilesFromOutsideAreReadWhole) {
  const std::filesystem::path outside = std::filesystem::path(SHARED_DIR) / "conformance";
  if (!std::filesystem::exists(outside)) GTEST_SKIP() << "there is no " << outside;
  for (const char* kind : {"logs", "benchdnn"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(outside / kind)) {
      if (!file.is_regular_file() || file.path().filename() == "LICENSE") continue;
      result = {};
      EXPECT_FALSE(read_given_cases({file.path()}, options, result).empty()) << file;
      EXPECT_THAT(result.input_errors, IsEmpty());
      EXPECT_THAT(result.not_judged, IsEmpty()) << file;
    }
  }
}

}  // namespace
}  // namespace tensorcheck
