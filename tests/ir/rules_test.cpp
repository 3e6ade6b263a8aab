// Holds the corpus and the manual to the list of rules.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "folding/optimize.h"
#include "support/files.h"

namespace tensorcheck {
namespace {

const std::filesystem::path project = TENSORCHECK_SOURCE_DIR;

/// The piece of corpus/folding that defines `function`, with '-' read as '_'.
std::optional<Source> piece_with(std::string function) {
  std::ranges::replace(function, '-', '_');
  for (const auto& file : std::filesystem::directory_iterator(project / "corpus/folding")) {
    for (const Source& piece : split_source(read_source(file.path()))) {
      if (piece.text.find("func.func @" + function + "(") != std::string::npos) return piece;
    }
  }
  return std::nullopt;
}

bool fires(const RuleInfo& rule, const Source& piece, bool assume_finite) {
  const Optimized result =
      optimize(piece, {.passes = {{rule.pass}}, .assume_finite = assume_finite});
  EXPECT_TRUE(result.errors.empty()) << result.errors.front();
  return result.fired.contains(rule.name);
}

TEST(Rules, EachFiresInTheCorpusFunctionOfItsName) {
  for (const RuleInfo& rule : all_rules()) {
    SCOPED_TRACE(rule.name);
    const auto piece = piece_with(std::string(rule.name));
    ASSERT_TRUE(piece);
    EXPECT_TRUE(fires(rule, *piece, /*assume_finite=*/true));
    EXPECT_EQ(fires(rule, *piece, /*assume_finite=*/false), rule.exactness != Exactness::finite);
  }
}

TEST(Rules, EachHasACorpusFunctionWhereItMustNotFire) {
  for (const RuleInfo& rule : all_rules()) {
    SCOPED_TRACE(rule.name);
    const auto piece = piece_with("no-" + std::string(rule.name));
    ASSERT_TRUE(piece);
    EXPECT_FALSE(fires(rule, *piece, /*assume_finite=*/true));
  }
}

TEST(Rules, TheManualHasTheTableOfListRules) {
  EXPECT_NE(read_text(project / "docs/folder.md").find(rule_table()), std::string::npos)
      << "paste the output of `tensorcheck opt --list-rules` into docs/folder.md";
}

}  // namespace
}  // namespace tensorcheck
