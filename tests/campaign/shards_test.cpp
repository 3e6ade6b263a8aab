#include "tests/campaign/campaigns.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class Sharding : public Campaigns {
 protected:
  /// What `report` says of two shards, when `change` has run between them.
  std::string merged_across(const std::string& command, const std::string& change) const {
    const std::string shard = command + " --backend reference --cases 2 --shard ";
    run(shard + "0/2 --out 0; " + change + "; " + shard + "1/2 --out 1");
    return run("tensorcheck report 0 1").output;
  }
};

TEST_F(Sharding, OnlyTheFirstShardNamesMalformedLines) {
  run(given + "--shard 0/3 --out 0; " + given + "--shard 1/3 --out 1");
  EXPECT_THAT(result_in("0").input_errors, testing::ElementsAre(HasSubstr("problems:62")));
  EXPECT_THAT(result_in("1").input_errors, IsEmpty());
}

TEST_F(Sharding, OtherProblemsMakeAShardForeign) {
  write("outer", "--eltwise --batch=inner\n");
  for (const char* command :
       {"tensorcheck check outer", "tensorcheck check - <outer", "tensorcheck fuzz --near outer"}) {
    write("inner", "--eltwise 3 4 5\n");
    EXPECT_THAT(merged_across(command, ":"), testing::Not(HasSubstr("foreign"))) << command;
    EXPECT_THAT(merged_across(command, "echo --eltwise 3 4 6 >inner"),
                HasSubstr("foreign: problems is"))
        << command;
  }
  EXPECT_THAT(merged_across("tensorcheck check outer --max-problems ${MOST:-9}", "MOST=2"),
              HasSubstr("foreign: problems is"));
}

TEST_F(Sharding, AShardOfAnotherReleaseIsForeign) {
  EXPECT_THAT(
      merged_across("tensorcheck fuzz", R"(sed -i 's/"tensorcheck": "/&9./' 0/result.json)"),
      HasSubstr("foreign: tensorcheck is"));
}

TEST_F(Sharding, AnInterruptedShardIsNamed) {
  run(kernels + "--shard 0/2 --out 0; rm calls; " + disruption("TERM", "1") + kernels +
      "--shard 1/2 --out 1");
  EXPECT_THAT(run("tensorcheck report 0 1").output, HasSubstr("shard 1/2 was interrupted"));
}

}  // namespace
}  // namespace tensorcheck
