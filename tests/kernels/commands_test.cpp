// The contract of `fuzz` and `check` as commands: exit statuses, messages and JSON.

#include <gmock/gmock.h>

#include "reference/tensor/shape.h"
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
  const Json result = Json::parse(read_text(directory / "result.json"));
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
  EXPECT_EQ(run("echo '--rnn l1t1mb1sic1' | tensorcheck check - --backend eigen").status, 3);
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

TEST_F(Commands, InputThatAddsNothingIsNamedBesideOtherInput) {
  write("good", "--eltwise 7");
  write("empty", "");
  write("comments", "# --eltwise 7\n--eltwise\n");
  write("unmatched", "--eltwise --match=99 7 8");
  write("includes", "--eltwise 7 --batch=empty");
  write("header.log", "onednn_verbose,v1,info,cpu,runtime:OpenMP,nthr:1\n");
  const std::vector<std::pair<std::string, std::string>> idle{
      {"empty", "empty: it is empty"},
      {"comments", "comments: it states no problem"},
      {"unmatched", "unmatched:1:22: --match=99 selects neither"},
      {"includes", "empty is empty"},
      {"header.log", "header.log: the log names no primitive"},
      {"good --impl reference,turbo", "'turbo' fits no implementation"},
      {"good --impl 'all,!turbo'", "'!turbo' fits no implementation"},
      {"good --op eltwise,pool", "--op pool selects none"},
      {"good --dtype f32,bf16", "--dtype bf16 selects none"}};
  for (const char* command : {"check --backend reference good ",
                              "diff --base reference --head reference --speed-time 0 good ",
                              "fuzz --backend reference --cases 3 --near good --near "}) {
    for (const auto& [arguments, message] : idle) {
      const Ran ran = run(std::string("tensorcheck ") + command + arguments);
      EXPECT_EQ(ran.status, 2) << command << arguments;
      EXPECT_THAT(ran.output, HasSubstr(message));
    }
  }
  const Ran alone = run("tensorcheck check --backend reference unmatched");
  EXPECT_EQ(alone.status, 3);
  EXPECT_THAT(alone.output, HasSubstr("--match=99 selects neither"));
}

TEST_F(Commands, AWordOfImplThatFitsIsNotBlamed) {
  write("good", "--eltwise 7");
  for (const char* arguments :
       {"check good --backend reference --impl ref,first",
        "diff good --base reference --head eigen --speed-time 0 --impl ref,eigen"}) {
    const Ran ran = run(std::string("tensorcheck ") + arguments);
    EXPECT_EQ(ran.status, 0) << ran.output;
  }
  // It rules out all there is.
  EXPECT_THAT(run("tensorcheck check good --backend reference --impl '!ref'").output,
              testing::Not(HasSubstr("fits no")));
}

TEST_F(Commands, ALoggedKernelThatDidNotRunIsNamed) {
  const auto check_log_of = [&](const std::string& kernel) {
    write("log",
          "onednn_verbose,v1,primitive,exec,cpu,eltwise," + kernel +
              ",forward_inference,data:f32::blocked:a::f0,,alg:eltwise_abs alpha:0 beta:0,9,1\n");
    return run("tensorcheck check log --backend reference").output;
  };
  EXPECT_THAT(check_log_of("jit:elsewhere"),
              testing::ContainsRegex("logged kernel jit:elsewhere did not run.*first for log:1"));
  EXPECT_THAT(check_log_of("reference"), testing::Not(HasSubstr("did not run")));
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
