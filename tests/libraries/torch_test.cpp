#include "optimized/worker/problem_json.h"
#include "tests/libraries/fuzzing.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;

class Torch : public OnLibrary {
 protected:
  void SetUp() override {
    OnLibrary::SetUp();
    const char* const probe = "import importlib.util as u; exit(not u.find_spec('torch'))";
    if (run(shell_quote(TORCH_PYTHON) + " -c " + shell_quote(probe)).status != 0)
      GTEST_SKIP() << "no Python with PyTorch was found";
  }

  /// Keeps to the code that every CPU runs.
  Ran fuzz_torch(const std::string& flags, const std::string& environment = "") const {
    return fuzz(std::string("torch:") + TORCH_PYTHON, flags,
                "ATEN_CPU_CAPABILITY=default ONEDNN_MAX_CPU_ISA=SSE41 " + environment);
  }

  /// With `torch.nn.functional.NAME` replaced by `faulty`, which may call the `real` one.
  Ran fuzz_planted(const std::string& name, const std::string& faulty,
                   const std::string& flags) const {
    write("sitecustomize.py",
          "import os, torch, torch.nn.functional as F\n"
          "real = F." +
              name + "\n" + faulty + "\nF." + name + " = faulty\n");
    return fuzz_torch("--no-known-faults " + flags, "PYTHONPATH=.");
  }
};

TEST_F(Torch, PassesEachOperator) {
  const Ran ran = fuzz_torch("--cases 400 --threads 2");
  ASSERT_EQ(ran.status, 0) << ran.output;
  EXPECT_GE(result().counts.passed, 360) << ran.output;
  for (const Family family : every<Family>()) {
    if (family != Family::rope) {
      EXPECT_THAT(ran.output, HasSubstr("\n" + name(family) + " "));
    }
  }
}

TEST_F(Torch, GetsTheGuardedBuffersThemselves) {
  const Ran ran = fuzz_planted("prelu", "def faulty(x, w): y = real(x, w); x.fill_(7); return y",
                               "--op prelu --cases 10");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, HasSubstr("memory: prelu"));
}

TEST_F(Torch, CannotPassOffFreedMemoryAsItsResult) {
  const Ran ran =
      fuzz_planted("channel_shuffle", "def faulty(x, n): return torch.empty(real(x, n).shape)",
                   "--op shuffle --dtype f32 --values exact --cases 10");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, HasSubstr(" is nan, expected"));
}

TEST_F(Torch, GetsChannelsLastWithBiasWhereEveryWindowLiesInThePadding) {
  const Ran ran = fuzz_planted("conv2d", R"(
def faulty(x, w, b, *rest):
    if b is not None and x.numel() and x.stride(1) == 1 < x.shape[1] and min(rest[2]) > 0:
        if not real(torch.ones(x.shape), torch.ones(w.shape), None, *rest).any():
            os.abort()
    return real(x, w, b, *rest))",
                               "--op conv --dtype f32 --threads 1 --cases 250");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, HasSubstr("signal 6"));
}

TEST_F(Torch, GetsScalesOfZeroAndBelow) {
  for (const std::string scales : {"== 0", "< 0"}) {
    const Ran ran =
        fuzz_planted("scaled_dot_product_attention",
                     "def faulty(*tensors, scale, **rest):\n"
                     "    wrong = scale is not None and scale " +
                         scales +
                         "\n"
                         "    return real(*tensors, scale=1 if wrong else scale, **rest)",
                     "--op attention --impl math --dtype f32 --threads 1 --cases 80");
    EXPECT_EQ(ran.status, 1) << ran.output;
    EXPECT_THAT(ran.output, HasSubstr(scales == "< 0" ? "scale -" : "zero_scale"));
  }
}

TEST_F(Torch, AllowsFlashAttentionItsCubicExponentialAndLittleMore) {
  // The keys fill one vector of AVX-512, and v is the identity, so the results are the weights.
  const std::size_t keys = 16;
  std::vector<int> identity(keys * keys);
  for (std::size_t i = 0; i < keys; ++i) identity[i * keys + i] = 1;
  Json weights = Json::parse(R"({
    "format": 4,
    "problem": {
      "op": {"attention": {"scale": 0.25}},
      "pass": "inference",
      "operands": [{"dtype": "f16", "shape": [1, 1, 1024, 16]},
                   {"dtype": "f16", "shape": [1, 1, 16, 16]},
                   {"dtype": "f16", "shape": [1, 1, 16, 16]}],
      "results": [{"dtype": "f16", "shape": [1, 1, 1024, 16]}]},
    "execution": {"threads": 1, "implementation": "flash"},
    "values": "exact",
    "fills": {
      "q": {"distribution": "integers", "seed": 1, "low": -16, "high": 16, "step": 0.0625},
      "k": {"distribution": "integers", "seed": 2, "low": -16, "high": 16, "step": 0.0625}}})");
  weights["fills"]["v"] = {{"distribution", "literal"}, {"values", identity}};
  write("weights.json", weights.dump());
  // With this CPU's own vector code.
  const std::string check =
      "tensorcheck check weights.json --shrink-time 50ms --out out --backend " +
      shell_quote(std::string("torch:") + TORCH_PYTHON);
  const Ran real = run(check);
  ASSERT_EQ(real.status, 0) << real.output;
  EXPECT_THAT(real.output, HasSubstr(" 1 passed, 0 failed"));

  write("sitecustomize.py",
        "import torch.nn.functional as F\n"
        "real = F.scaled_dot_product_attention\n"
        "F.scaled_dot_product_attention = lambda *x, **rest: real(*x, **rest) * (1 + 2**-9)\n");
  const Ran planted = run("PYTHONPATH=. " + check);
  EXPECT_EQ(planted.status, 1) << planted.output;
  EXPECT_THAT(planted.output, HasSubstr("wrong: attention on sdpa:flash"));
}

TEST_F(Torch, SaysHowToInstallIt) {
  // Without its site directory, it has no packages.
  write("bare", "#!/bin/sh\nexec " + shell_quote(TORCH_PYTHON) + " -I -S \"$@\"\n");
  permissions(directory / "bare", std::filesystem::perms::owner_all);
  expect_refusal("torch:./bare", " -m pip install torch");
}

using TorchAbsent = OnLibrary;

TEST_F(TorchAbsent, NamesAPythonThatIsNotThere) {
  expect_refusal("torch:no-such-python", "there is no program 'no-such-python'");
  expect_refusal("torch:./", "pip install torch");
}

TEST(AttentionScale, IsTheDefaultWhereACaseStoresZero) {
  const auto read = [](const char* text) {
    Attention op;
    decode(Json::parse(text), op, "");
    return op;
  };
  EXPECT_EQ(read(R"({"scale": 0})").scale, std::nullopt);
  for (const Attention& op : {Attention(), Attention{.scale = 0}, Attention{.scale = -2}})
    EXPECT_EQ(read(encode(op).dump().c_str()), op);
  EXPECT_THROW(read(R"({"scale": 2, "zero_scale": true})"), ShapeError);
}

}  // namespace
}  // namespace tensorcheck
