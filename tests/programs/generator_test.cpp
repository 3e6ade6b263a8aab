#include "properties/programs/generator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "properties/programs/features.h"
#include "properties/programs/printer.h"
#include "properties/programs/shrinker.h"
#include "properties/programs/tosa/dialect.h"
#include "properties/programs/triage.h"

namespace tensorcheck::programs {
namespace {

std::vector<ProgramCase> drawn(const CampaignOptions& options, int release, Int count) {
  const ProgramGenerator generator(tosa::dialect(), options, release);
  std::vector<ProgramCase> cases;
  cases.reserve(count);
  for (Int i = 0; i < count; ++i) cases.push_back({generator.draw(options.seed, i), mix(1, i)});
  return cases;
}

FunctionOutcome against_itself(const Program& program) {
  const Source source{program_text(program)};
  return compare_programs(source, source, {.cases = 3})[0];
}

class EachRelease : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Programs, EachRelease, testing::Values(19, 20, 21, 22),
                         testing::PrintToStringParamName());

TEST_P(EachRelease, TheFolderKeepsWhatProgramsCompute) {
  const CampaignOptions options{.seed = 100U + GetParam(), .assume_finite = GetParam() == 21};
  const std::vector<ProgramCase> cases = drawn(options, GetParam(), 2000);
  Counts counts;
  TrialRunner("builtin", options, {GetParam()})
      .run(cases, campaign_effort, [&](Int i, const Trial& trial) {
        counts.add(trial.outcome.status);
        EXPECT_FALSE(trial.failed() || trial.outcome.malformed)
            << program_text(cases[i].program) << trial.outcome.reason
            << trial.outcome.finding.detail;
        return true;
      });
  EXPECT_GT(counts.passed, std::ssize(cases) * 98 / 100);
}

TEST_P(EachRelease, ShrinkingKeepsProgramsValid) {
  Int variants = 0;
  for (const ProgramCase& one : drawn({.seed = 5}, GetParam(), 30)) {
    for (const Program& variant : simpler_programs(one.program)) {
      const FunctionOutcome outcome = against_itself(variant);
      EXPECT_FALSE(outcome.malformed) << program_text(variant) << outcome.reason;
      EXPECT_LE(operation_count(variant), operation_count(one.program));
      ++variants;
    }
  }
  EXPECT_GT(variants, 300);
}

TEST(ProgramGenerator, FiresEveryRuleOfTheFolder) {
  const CampaignOptions options{.seed = 1, .assume_finite = true};
  RuleCounts fired;
  for (const ProgramCase& one : drawn(options, newest_release, 12000)) {
    Module module(Source{program_text(one.program)});
    optimize(module, {.passes = builtin_passes(), .assume_finite = true}, fired);
  }
  for (const RuleInfo& rule : all_rules()) EXPECT_GT(fired[rule.name], 0) << rule.name;
}

TEST(ProgramGenerator, DrawsEveryOperatorOfTheSpecification) {
  std::set<std::string> names;
  for (const ProgramCase& one : drawn({}, newest_release, 400)) {
    const Module module(Source{program_text(one.program)});
    for (const std::string& op : functions_of(module)[0].operators()) names.insert(op);
  }
  // Of the 75, const, const_shape and variable are not listed, and custom has no meaning.
  EXPECT_EQ(names.size(), 71) << testing::PrintToString(names);
}

TEST(ProgramGenerator, ReachesWhatKnownMiscompilesNeed) {
  std::vector<Features> wanted{
      {"avg_pool2d:of-pad", "pad:padding", "pad:with-zero"},
      {"cast:bool", "cast:of-splat", "cast:to-integer"},
      {"exp:of-log"},
      {"max_pool2d:float", "max_pool2d:of-pad", "pad:with-lowest"},
      {"mul:float", "mul:of-zero"},
      {"mul:narrow", "mul:of-constants", "mul:to-integer"},
      {"reshape:of-dense", "reshape:open-size"},
      {"slice:of-concat", "slice:open-size"},
      {"add:broadcast", "add:dynamic-operand"},
      {"transpose:of-shared", "transpose:of-transpose"},
  };
  for (const ProgramCase& one : drawn({.seed = 2}, newest_release, 8000)) {
    const Features features = features_of(one.program);
    std::erase_if(wanted,
                  [&](const Features& all) { return std::ranges::includes(features, all); });
  }
  EXPECT_EQ(wanted, std::vector<Features>());
}

TEST(ProgramGenerator, AProgramDependsOnTheSeedAndItsNumberAlone) {
  const ProgramGenerator generator(tosa::dialect(), {}, newest_release);
  const std::vector<ProgramCase> cases = drawn({.seed = 7}, newest_release, 50);
  for (Int i = 49; i >= 0; --i) {
    EXPECT_EQ(program_text(generator.draw(7, i)), program_text(cases[i].program));
    EXPECT_NE(program_text(generator.draw(8, i)), program_text(cases[i].program));
  }
}

TEST(ProgramGenerator, SoDoItsSites) {
  const ProgramGenerator generator(tosa::dialect(), {}, newest_release);
  std::vector<std::vector<Program>> sites;
  sites.reserve(10);
  for (Int i = 0; i < 10; ++i) sites.push_back(generator.draw_sites(7, i));
  for (Int i = 9; i >= 0; --i) {
    EXPECT_EQ(generator.draw_sites(7, i), sites[i]);
    EXPECT_NE(generator.draw_sites(8, i), sites[i]);
  }
}

TEST(ProgramGenerator, OnlyTheOpeningHasSeveralSitesToAProgram) {
  const ProgramGenerator generator(tosa::dialect(), {}, newest_release);
  const auto sites_in_ten = [&](Int first) {
    Int sites = 0;
    for (Int i = first; i < first + 10; ++i) sites += std::ssize(generator.draw_sites(7, i));
    return sites;
  };
  EXPECT_EQ(sites_in_ten(0), 64);
  EXPECT_EQ(sites_in_ten(opening_programs - 10), 64);
  EXPECT_EQ(sites_in_ten(opening_programs), 10);
}

TEST(ProgramGenerator, SitesSideBySideKeepWhatTheyCompute) {
  const ProgramGenerator generator(tosa::dialect(), {}, newest_release);
  for (Int i = 0; i < 100; ++i) {
    const std::vector<Program> sites = generator.draw_sites(3, i);
    Program whole = side_by_side(sites);
    const List results = whole.results;
    auto next = results.begin();
    for (const Program& site : sites) {
      whole.results.assign(next, next + std::ssize(site.results));
      next += std::ssize(site.results);
      // A shared argument may have moved ahead of a constant, which the text does not show.
      EXPECT_EQ(program_text(pruned(whole)), program_text(pruned(site)));
    }
    EXPECT_EQ(next, results.end());
  }
}

TEST(Features, TakeAResultThatIgnoresTheArgumentsForAConstant) {
  const auto casts_a_splat = [](DType type) {
    Program program{.dialect = &tosa::dialect(),
                    .steps = {{.type = {type, {2}}},
                              {.op = &tosa::dialect().operator_named("equal"), .operands = {0, 0}},
                              {.op = &tosa::dialect().operator_named("cast"),
                               .operands = {1},
                               .type = {DType::s8}}},
                    .results = {2}};
    EXPECT_TRUE(infer(program));
    return std::ranges::count(folded_features_of(program), "cast:of-splat") > 0;
  };
  EXPECT_TRUE(casts_a_splat(DType::s32));
  EXPECT_FALSE(casts_a_splat(DType::f32));
}

TEST(ProgramGenerator, HeedsTheFilters) {
  const CampaignOptions options{
      .ops = {"tosa.mul", "transpose"}, .dtypes = {DType::f16}, .assume_finite = true};
  for (const ProgramCase& one : drawn(options, newest_release, 300)) {
    for (const Step& step : one.program.steps) {
      EXPECT_TRUE(step.op == nullptr || step.op->name == "mul" || step.op->name == "transpose");
      EXPECT_EQ(step.type.dtype, DType::f16);
      for (const Number value : step.values) EXPECT_TRUE(std::isfinite(value));
    }
  }
}

TEST(ProgramGenerator, AnyOneOperatorAndTypeIsDrawnOrRefused) {
  for (const OperatorInfo* op : tosa::dialect().operators) {
    for (const DType type : every<DType>()) {
      const CampaignOptions options{.ops = {std::string(op->name)}, .dtypes = {type}};
      for (const int release : {oldest_release, newest_release}) {
        try {
          EXPECT_EQ(drawn(options, release, 1)[0].program.release, release);
        } catch (const InputError&) {
          EXPECT_TRUE(!op->standard.has(type) || release > op->last_release) << op->name;
        }
      }
    }
  }
  EXPECT_THROW(ProgramGenerator(tosa::dialect(), {.ops = {"softmax"}}, newest_release), InputError);
}

}  // namespace
}  // namespace tensorcheck::programs
