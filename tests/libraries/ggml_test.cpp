#include "tests/libraries/fuzzing.h"

namespace tensorcheck {
namespace {

const std::string installed_ggml = "ggml:" GGML_PREFIX;

class Ggml : public OnLibrary {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(GGML_PREFIX)) GTEST_SKIP() << "ci/setup has not installed ggml";
    OnLibrary::SetUp();
  }
};

TEST_F(OnLibrary, RefusesWhatIsNoGgml) {
  expect_refusal("ggml", "needs its installation");
  expect_refusal("ggml:absent", "absent: No such file");
  expect_refusal("ggml:.", "no libggml-cpu.so is there");
  expect_refusal("ggml:" LIBRARY_DIRECTORY "/libnaive_blas.so", "it is not ggml's CPU backend");
}

TEST_F(Ggml, IsFoundInABuildTreeAndAsABuildForOneCpu) {
  std::filesystem::create_directories(directory / "tree/build/bin");
  const std::filesystem::path libraries = GGML_PREFIX "/lib";
  create_symlink(libraries / "libggml-base.so.0", directory / "tree/build/bin/libggml-base.so.0");
  copy_file(libraries / "libggml-cpu.so", directory / "tree/build/bin/libggml-cpu-x64.so");
  const Ran ran = fuzz("ggml:tree", "--cases 20");
  expect_clean(ran);
  EXPECT_THAT(ran.output, testing::HasSubstr("ggml 0."));
}

class GgmlOperator : public Ggml, public testing::WithParamInterface<std::string> {};

TEST_P(GgmlOperator, Passes) {
  expect_clean(fuzz(installed_ggml, "--cases 100 --op " + GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Installed, GgmlOperator,
                         testing::Values("matmul", "ip", "attention", "rope", "eltwise", "softmax",
                                         "lnorm", "gnorm"),
                         [](const auto& op) { return op.param; });

struct PlantedFault {
  std::string name;
  std::string flags;
  std::string implementation;
};

class FaultyGgml : public Ggml, public testing::WithParamInterface<PlantedFault> {};

TEST_P(FaultyGgml, IsFound) {
  const auto& [name, flags, implementation] = GetParam();
  const Ran ran = fuzz(installed_ggml, "--cases 100 " + flags + " --impl " + implementation,
                       "FAULT=" + name + " LD_PRELOAD=" LIBRARY_DIRECTORY "/libfaulty_ggml.so");
  ASSERT_EQ(ran.status, 1) << ran.output;
  EXPECT_EQ(result().findings.at(0).verdict, Verdict::wrong) << ran.output;
}

INSTANTIATE_TEST_SUITE_P(
    Planted, FaultyGgml,
    testing::Values(PlantedFault{"nibbles", "--op matmul", "mul_mat:q4_0"},
                    PlantedFault{"scale_index", "--op matmul --cases 300", "mul_mat:q4_0"},
                    PlantedFault{"dropped_block", "--op matmul --cases 500", "mul_mat:q4_0"},
                    PlantedFault{"seven_bit_activations", "--op matmul", "mul_mat:q8_0"},
                    PlantedFault{"coarse_activations", "--op matmul", "mul_mat:f16"},
                    PlantedFault{"last_key", "--op attention --dtype f16 --cases 200",
                                 "flash_attn_ext"},
                    PlantedFault{"scale", "--op attention --dtype f16", "flash_attn_ext"},
                    PlantedFault{"base", "--op rope", "rope"},
                    PlantedFault{"quick_gelu", "--op eltwise --dtype f32", "gelu"}),
    [](const auto& fault) { return fault.param.name; });

TEST_F(Ggml, PassesWithNoFaultPlanted) {
  expect_clean(
      fuzz(installed_ggml, "--cases 100", "LD_PRELOAD=" LIBRARY_DIRECTORY "/libfaulty_ggml.so"));
}

}  // namespace
}  // namespace tensorcheck
