#include "tests/limits/limits.h"

namespace tensorcheck {
namespace {

TEST_F(Limits, OfAKernelCaseNameTheirOptions) {
  const std::string check = "check --backend reference --values exact --no-known-faults ";
  write("small", "--eltwise --alg=relu 30x40");
  expect_raised(check + "small --max-file-size 10", "--max-file-size", "1K");
  expect_raised(check + "small --max-elements 1K", "--max-elements", "1200");
  expect_raised(check + "small --max-memory 20K", "--max-memory", "1G");
  write("deep", "--eltwise --alg=relu 2" + repeated("x1", 13));
  expect_raised(check + "deep", "--max-rank", "14");
  write("huge", "--eltwise --alg=relu 1000000x1000000");
  expect_refused(check + "huge", "--max-elements");
  write("many", "--sum --sdt=f32" + repeated(":f32", 60) + " 16384x16384");
  expect_refused(check + "many --max-memory 2G", "--max-memory");
}

TEST_F(Limits, ThatOneJobKeepsToHoldForTwo) {
  write("wide", "--matmul 4x4096:4096x4096");
  const Ran ran =
      run("tensorcheck check wide --backend eigen --impl first --max-memory 200M --jobs 2");
  EXPECT_EQ(ran.status, 0) << ran.output;
}

TEST_F(Limits, OfJsonHoldForCasesAndResults) {
  write("deep.json", repeated("[", 200'000));
  expect_refused("check --backend reference deep.json", "--max-nesting");
  expect_refused("report deep.json --max-nesting 1000", "--max-nesting");
}

TEST_F(Limits, ALogMayBeLargerThanMemory) {
  write("line",
        "onednn_verbose,v1,primitive,exec,cpu,eltwise,jit:avx2,forward_inference,"
        "data:f32::blocked:ab::f0,,alg:eltwise_relu alpha:0 beta:0,3x4,0.1");
  const Ran ran =
      run("yes \"$(cat line)\" | head -n 800000 >log; ulimit -d 90000; "
          "tensorcheck check log --backend reference --jobs 1");
  EXPECT_EQ(ran.status, 0) << ran.output;
}

TEST_F(Limits, TakeOnlySensibleValues) {
  for (const char* flag : {"--max-rank 0", "--max-rank 21", "--max-rank 1K", "--max-memory lots",
                           "--max-work 9999999T"}) {
    const Ran ran = run(std::string("tensorcheck fuzz --cases 1 --backend reference ") + flag);
    EXPECT_EQ(ran.status, 2) << flag;
    EXPECT_THAT(ran.output, testing::HasSubstr(split(flag, ' ')[0]));
  }
}

}  // namespace
}  // namespace tensorcheck
