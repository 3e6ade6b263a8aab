// What earlier releases stored still opens whole, and means the same.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "properties/kernels/kernel_case.h"
#include "support/json.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// Members may have been added, and the format's number raised.
void expect_nothing_lost(const Json& stored, const Json& now, const std::string& place) {
  if (stored.is_object()) {
    for (const auto& [key, member] : stored.items()) {
      if (key == "format") continue;
      const std::string inner = fmt::format("{}/{}", place, key);
      ASSERT_TRUE(now.contains(key)) << inner;
      expect_nothing_lost(member, now[key], inner);
    }
  } else if (stored.is_array()) {
    ASSERT_EQ(now.size(), stored.size()) << place;
    for (std::size_t i = 0; i < stored.size(); ++i)
      expect_nothing_lost(stored[i], now[i], fmt::format("{}/{}", place, i));
  } else {
    EXPECT_EQ(now, stored) << place;
  }
}

class Released : public InScratch, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    InScratch::SetUp();
    fs::copy(fs::path(RELEASED_DIR) / GetParam(), directory, fs::copy_options::recursive);
    fs::copy(RELEASED_DIR "/inputs", directory);
    fs::copy(RELEASED_PLUGIN, directory / "plugin.so");
  }

  Json json_in(const fs::path& file) const { return Json::parse(read_text(directory / file)); }

  std::vector<fs::path> files_in(const std::string& name) const {
    std::vector<fs::path> files{fs::directory_iterator(directory / name), {}};
    EXPECT_FALSE(files.empty()) << name;
    return files;
  }

  /// Returns the result of going on to `cases` cases.
  Json resumed(const std::string& name, const std::string& arguments, Int cases) const {
    Json checkpoint = json_in("checkpoints/" + name + ".checkpoint");
    const std::string command = checkpoint["result"]["command"];
    const auto run_to = [&](Int count, const std::string& more) {
      return run(fmt::format("tensorcheck {} {} --jobs 1 --timeout 5m --cases {} {}", command,
                             arguments, count, more));
    };
    // As if it had been written on this machine, and for this build of the plugin.
    run_to(1, "--out here --json here.json");
    checkpoint["result"]["runs"][0]["cpu"] = json_in("here.json")["runs"][0]["cpu"];
    if (Json& conditions = checkpoint["conditions"]; conditions.contains("the plugin's digest"))
      conditions["the plugin's digest"] = short_hash(read_bytes(directory / "plugin.so"));
    write("out/" + command + ".checkpoint", checkpoint.dump());

    Json& stored = checkpoint["result"];
    for (Json& finding : stored["findings"]) finding.erase("replay");  // It gains an --out.
    const Ran finished = run_to(checkpoint["reached"], "--out out --resume");
    EXPECT_EQ(finished.status, 1) << finished.output;
    for (const char* member : {"findings", "coverage"})
      expect_nothing_lost(stored[member], json_in("out/result.json")[member], member);

    const Ran extended = run_to(cases, "--out out --resume");
    EXPECT_EQ(extended.status, 1) << extended.output;
    Json result = json_in("out/result.json");
    Int total = 0;
    for (const char* status : {"passed", "failed", "unsupported", "undetermined"})
      total += result["counts"][status].get<Int>();
    EXPECT_EQ(total, cases);
    EXPECT_GT(result["counts"]["passed"], stored["counts"]["passed"]);
    // Later failures have joined the stored finding.
    EXPECT_EQ(result["findings"][0]["case"], stored["findings"][0]["case"]);
    EXPECT_GT(result["findings"][0]["count"], stored["findings"][0]["count"]);
    return result;
  }

  void expect_excused(const std::string& command) const {
    EXPECT_EQ(run(command).status, 1) << command;
    const Ran ran = run(command + " --known-faults known-faults.json");
    EXPECT_EQ(ran.status, 0) << ran.output;
  }

  const std::string on_plugin = " --backend ./plugin.so";
  const std::string on_optimizer = " --optimizer 'sh optimizer.sh'";
};

TEST_P(Released, CasesReplayTheSameValues) {
  const Json digests = json_in("input-digests.json");
  for (const fs::path& file : files_in("cases")) {
    std::vector<std::string> replayed;
    for (const Tensor& input : case_from_json(read_text(file), file).inputs()) {
      replayed.push_back(
          short_hash({reinterpret_cast<const char*>(input.bytes().data()), input.bytes().size()}));
    }
    const std::vector<std::string> drawn = digests.at(file.filename().string());
    EXPECT_THAT(replayed, testing::IsSupersetOf(drawn)) << file;
  }
}

TEST_P(Released, CasesLoseNothing) {
  for (const fs::path& file : files_in("cases")) {
    const std::string again = case_to_json(case_from_json(read_text(file), file));
    expect_nothing_lost(json_in(file), Json::parse(again), file.filename());
  }
}

TEST_P(Released, CasesAreJudged) {
  const Ran ran = run("tensorcheck check cases/* --backend reference --timeout 5m --json -");
  EXPECT_EQ(ran.status, 0) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr(fmt::format("\"passed\": {},", files_in("cases").size())));
}

TEST_P(Released, ResultsLoseNothing) {
  for (const fs::path& file : files_in("results")) {
    const Ran ran = run("tensorcheck report --out again results/" + file.filename().string());
    EXPECT_LE(ran.status, 1) << ran.output;
    ASSERT_FALSE(json_in(file)["findings"].empty()) << file;
    expect_nothing_lost(json_in(file), json_in("again/result.json"), file.filename());
  }
}

TEST_P(Released, CheckpointsAreReported) {
  for (const fs::path& file : files_in("checkpoints")) {
    const Ran ran = run("tensorcheck report --out again checkpoints/" + file.filename().string());
    EXPECT_EQ(ran.status, 1) << ran.output;
    for (const char* member : {"counts", "findings", "coverage", "not_judged", "runs"}) {
      expect_nothing_lost(json_in(file)["result"][member], json_in("again/result.json")[member],
                          file.filename() / member);
    }
  }
}

TEST_P(Released, ACheckResumes) {
  const Json result = resumed("check", "problems" + on_plugin, 8);
  run("tensorcheck check problems --out unbroken" + on_plugin);
  EXPECT_EQ(result["counts"], json_in("unbroken/result.json")["counts"]);
}

TEST_P(Released, AFuzzOfKernelsResumes) { resumed("fuzz-kernels", on_plugin, 300); }

TEST_P(Released, AFuzzOfTosaResumes) {
  if (!HAS_MLIR) GTEST_SKIP() << "built without MLIR";
  resumed("fuzz-tosa", on_optimizer + " --syntax 22 --seed 3", 160);
}

TEST_P(Released, AFuzzOfAnotherDialectResumes) {
  if (!HAS_MLIR) GTEST_SKIP() << "built without MLIR";
  resumed("fuzz-tf", on_optimizer + " --dialect tf --backend reference", 60);
}

TEST_P(Released, KnownFaultsOfKernelsExcuse) {
  expect_excused("tensorcheck check known-faults/eltwise*.json" + on_plugin);
}

TEST_P(Released, KnownFaultsOfOptimizersExcuse) {
  if (!HAS_MLIR) GTEST_SKIP() << "built without MLIR";
  expect_excused("tensorcheck fuzz --syntax 22 --seed 3 --cases 40" + on_optimizer);
  // Only `accept` writes an entry for a given function.
  if (GetParam() != "0.2.0") expect_excused("tensorcheck verify functions.mlir" + on_optimizer);
}

INSTANTIATE_TEST_SUITE_P(, Released, testing::Values("0.2.0", "0.3.0"),
                         [](const auto& release) { return join(split(release.param, '.'), "_"); });

}  // namespace
}  // namespace tensorcheck
