// The contract of `fuzz` and `check` as commands: exit statuses, messages and JSON.

#include <gmock/gmock.h>

#include "reference/vocabulary/shape.h"
#include "support/json.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;
using Commands = InScratch;

TEST_F(Commands, ACleanCampaignExits0AndWritesItsResult) {
  const Ran ran =
      run("tensorcheck fuzz --backend eigen --seed 7 --cases 40 --op pool --op binary --dtype f32 "
          "--json result.json");
  ASSERT_EQ(ran.status, 0) << ran.output;
  const Json result = Json::parse(read_text(folder / "result.json"));
  EXPECT_EQ(result["format"], 1);
  EXPECT_EQ(result["seed"], 7);
  EXPECT_TRUE(result["seconds"].is_number());
  EXPECT_EQ(result["findings"], Json::array());
  Int total = 0;
  for (const char* status : {"passed", "failed", "unsupported", "undetermined"})
    total += result["counts"].at(status).get<Int>();
  EXPECT_EQ(total, 40);
  EXPECT_EQ(result["coverage"].size(), 2);
}

TEST_F(Commands, NothingJudgedExits3) {
  EXPECT_EQ(run("tensorcheck fuzz --backend eigen --cases 5 --dtype f64").status, 3);
  EXPECT_EQ(run("echo '--lrn ic1ih1' | tensorcheck check - --backend eigen").status, 3);
  EXPECT_EQ(run("tensorcheck check - --backend eigen").status, 3);
}

TEST_F(Commands, AMalformedCaseIsNamedAndTheOthersGoOn) {
  write("my lines", "--matmul 2x3:3x4\n--matmul 2x3:4x5\n--eltwise 7");
  const Ran ran = run("tensorcheck check 'my lines' absent.json --backend reference");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.output, HasSubstr("my lines:2:10: the inner sizes of 2x3 and 4x5 differ"));
  EXPECT_THAT(ran.output, HasSubstr("absent.json: cannot open: No such file"));
  EXPECT_THAT(ran.output, HasSubstr("2 passed, 0 failed"));
}

TEST_F(Commands, CasesThatWereNotReachedAreCounted) {
  EXPECT_THAT(run("echo '--eltwise 1 2 3' | tensorcheck check - --backend eigen --cases 1").output,
              HasSubstr("1 passed, 0 failed, 0 unsupported, 2 undetermined"));
}

TEST_F(Commands, BadUsageExits2WithTheCause) {
  write("libdnnl.so", "not a library");
  write("faults.json",
        R"({"format": 1, "faults": [{"id": "wide", "subject": "*", "versions": "*"}]})");
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"--frobnicate", "--frobnicate"},
      {"--op convv", "unknown operator 'convv'"},
      {"--dtype f33", "--dtype: 'f33'"},
      {"--values odd", "--values: 'odd'"},
      {"--seed -1", "--seed"},
      {"--cases 1e3", "--cases: '1e3' is not an integer"},
      {"--time soon", "--time: 'soon'"},
      {"--jobs 0", "--jobs: 0 is not from 1"},
      {"--shard 2/2", "--shard: 2 is not from 0 to 1"},
      {"--threads 0", "--threads"},
      {"--isa avx3", "--isa"},
      {"--backend cuda", "unknown backend 'cuda'"},
      {"--backend onednn:.", "no libdnnl.so.3"},
      {"--backend onednn:absent", "absent: no such file"},
      {"--backend onednn:libdnnl.so", "not a shared library of oneDNN"},
      {"--known-faults faults.json", "fault 'wide' has no \"verdict\""},
      {"--out libdnnl.so/out", "cannot write"}};
  for (const auto& [arguments, cause] : mistakes) {
    const Ran ran = run("tensorcheck fuzz --backend eigen --cases 1 " + arguments);
    EXPECT_EQ(ran.status, 2) << arguments;
    EXPECT_THAT(ran.output, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace tensorcheck
