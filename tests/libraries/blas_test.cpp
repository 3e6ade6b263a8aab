#include "tests/libraries/fuzzing.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;

const std::string naive_blas = "blas:" LIBRARY_DIRECTORY "/libnaive_blas.so";

class Blas : public OnLibrary {};

TEST_F(Blas, DrawsOnlyWhatTheLibraryHas) {
  expect_clean(fuzz(naive_blas, "--cases 100"));
  EXPECT_THAT(result().coverage, testing::ElementsAre(testing::Key("matmul")));
}

TEST_F(Blas, TakesWideIntegersUnderOtherSymbols) {
  expect_clean(fuzz("blas:" LIBRARY_DIRECTORY "/libnaive_blas64.so", "--cases 100"));
}

TEST_F(Blas, RefusesWhatIsNoCblas) {
  expect_refusal("blas", "needs a library");
  expect_refusal("blas:", "needs a library");
  expect_refusal("blas:libabsent.so", "libabsent.so: cannot open");
  expect_refusal("blas:libm.so.6", "it is no CBLAS");
  write("notes.so", "no library");
  expect_refusal("blas:notes.so", "it cannot be loaded");
}

class FaultyBlas : public OnLibrary, public testing::WithParamInterface<std::string> {};

TEST_P(FaultyBlas, IsFound) {
  const Ran ran = fuzz(naive_blas, "--cases 100", "FAULT=" + GetParam());
  EXPECT_EQ(ran.status, 1) << ran.output;
}

INSTANTIATE_TEST_SUITE_P(Planted, FaultyBlas,
                         testing::Values("reads_c", "reads_factors", "beta_for_each_block",
                                         "returns_without_terms", "alpha_without_sign",
                                         "ignores_ldb", "ignores_incx", "column_major_transposed"),
                         [](const auto& fault) { return fault.param; });

TEST_F(Blas, OpenBlasPassesAndNamesItself) {
  if (!std::filesystem::exists(OPENBLAS)) GTEST_SKIP() << "OpenBLAS is not installed";
  // Every x86-64 CPU runs these kernels, and others ignore the variable.
  const Ran ran = fuzz("blas:" OPENBLAS, "--cases 120", "OPENBLAS_CORETYPE=Prescott");
  expect_clean(ran);
  EXPECT_THAT(ran.output, HasSubstr("OpenBLAS 0."));
}

TEST_F(Blas, BlisHasNoFaultsButTheKnownOnes) {
  if (!std::filesystem::exists(BLIS)) GTEST_SKIP() << "BLIS is not installed";
  const Ran ran = fuzz("blas:" BLIS, "--cases 100 --threads 1");
  if (ran.output.find("BLIS 0.9.0 (haswell)") == std::string::npos &&
      ran.output.find("BLIS 0.9.0 (zen") == std::string::npos)
    GTEST_SKIP() << "the faults of these kernels are not listed";
  EXPECT_EQ(ran.status, 0) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("blis-sgemm-reads-past-c"));
  EXPECT_THAT(result().stale_faults, testing::IsEmpty());
}

TEST_F(Blas, DiffTellsTwoLibrariesApart) {
  if (!std::filesystem::exists(OPENBLAS)) GTEST_SKIP() << "OpenBLAS is not installed";
  const Ran ran =
      run("FAULT=ignores_ldb tensorcheck diff --seed 1 --cases 60 --jobs 1 --dtype f32 "
          "--shrink-time 50ms --speed-time 0 --base blas:" OPENBLAS " --head " +
          shell_quote(naive_blas));
  EXPECT_EQ(ran.status, 1) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("OpenBLAS 0."));
  EXPECT_THAT(ran.output, HasSubstr("libnaive_blas.so"));
}

}  // namespace
}  // namespace tensorcheck
