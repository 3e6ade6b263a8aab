// The records of arith and linalg.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "properties/programs/arith/terms.h"
#include "properties/programs/features.h"
#include "properties/programs/generator.h"
#include "properties/programs/printer.h"
#include "properties/programs/shrinker.h"
#include "properties/verify/compare.h"

namespace tensorcheck::programs {
namespace {

std::vector<Program> programs_of(std::string_view dialect, Int count,
                                 const CampaignOptions& options = {}) {
  const ProgramGenerator generator(drawn_dialect(dialect), options, newest_release);
  std::vector<Program> programs;
  programs.reserve(count);
  for (Int i = 0; i < count; ++i) programs.push_back(generator.draw(1, i));
  return programs;
}

/// Those of `wanted` that no program has all the features of.
std::vector<std::vector<std::string>> never_drawn(std::string_view dialect, Int count,
                                                  std::vector<std::vector<std::string>> wanted) {
  for (std::vector<std::string>& features : wanted) std::ranges::sort(features);
  for (const Program& program : programs_of(dialect, count)) {
    const std::vector<std::string> features = features_of(program);
    std::erase_if(wanted, [&](const auto& all) { return std::ranges::includes(features, all); });
  }
  return wanted;
}

class CoreDialect : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Programs, CoreDialect, testing::Values("arith", "linalg"));

TEST_P(CoreDialect, MostProgramsAreDefined) {
  constexpr Int count = 500;
  Int passed = 0;
  for (const Program& program : programs_of(GetParam(), count)) {
    const Source source{program_text(program)};
    const FunctionOutcome outcome = compare_programs(source, source, {.cases = 6})[0];
    EXPECT_FALSE(outcome.malformed || outcome.status == Status::failed)
        << source.text << outcome.reason << outcome.finding.detail;
    passed += outcome.status == Status::passed ? 1 : 0;
  }
  EXPECT_GT(passed, count * 90 / 100);
}

TEST_P(CoreDialect, ShrinkingKeepsProgramsValid) {
  Int variants = 0;
  for (const Program& program : programs_of(GetParam(), 100)) {
    for (const Program& variant : simpler_programs(program)) {
      const Source source{program_text(variant)};
      EXPECT_NO_THROW(check_program(Module(source), false)) << source.text;
      ++variants;
    }
  }
  EXPECT_GT(variants, 1000);
}

TEST_P(CoreDialect, DrawsEveryOperatorOfItsRecord) {
  std::set<const OperatorInfo*> drawn;
  for (const Program& program : programs_of(GetParam(), 1500)) {
    for (const Step& step : program.steps) drawn.insert(step.op);
  }
  for (const OperatorInfo* op : drawn_dialect(GetParam()).operators)
    EXPECT_TRUE(drawn.contains(op)) << op->name;
}

TEST(ArithPrograms, ReachWhatKnownMiscompilesNeed) {
  EXPECT_THAT(never_drawn("arith", 3000,
                          {{"arith.addi:nsw", "arith.addi:of-arith.addi", "arith.addi:of-splat"},
                           {"arith.index_castui:index", "arith.index_castui:round-trip"},
                           {"arith.cmpf:of-arith.uitofp", "arith.cmpf:of-splat"},
                           {"arith.addf:nsz", "arith.addf:of-zero"},
                           {"arith.divsi:exact"},
                           {"arith.select:vector", "arith.select:of-arith.select"},
                           {"scf.for:unsigned"}}),
              testing::IsEmpty());
}

TEST(LinalgPrograms, ReachWhatKnownMiscompilesNeed) {
  EXPECT_THAT(never_drawn("linalg", 3000,
                          {{"linalg.generic:reduces", "arith.addi:of-arith.muli",
                            "arith.muli:of-math.absi"},
                           {"linalg.generic:computed-index", "arith.extui", "arith.extsi"},
                           {"linalg.generic:of-linalg.generic", "linalg.index"},
                           {"linalg.generic:dynamic-operand"},
                           {"tensor.extract_slice:of-linalg.unpack"},
                           {"tensor.pad:of-tensor.pad"}}),
              testing::IsEmpty());
}

TEST(ArithPrograms, KeepToTheOperatorsThatAreNamed) {
  for (const Program& program : programs_of("arith", 200, {.ops = {"addi", "math.ctpop"}})) {
    EXPECT_THAT(operators_in(features_of(program)),
                testing::IsSubsetOf({"arith.addi", "math.ctpop"}));
  }
}

TEST(ArithTerms, NameTheirOperatorsInTheOrderInWhichTheyRun) {
  EXPECT_EQ(arith::operators_of_term("trunci(*(extsi|extui(x), muli(y, -1)))"),
            "extsi muli trunci");
}

}  // namespace
}  // namespace tensorcheck::programs
