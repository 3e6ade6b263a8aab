#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reports/render.h"
#include "tests/kernels/scratch.h"
#include "tests/mutants/hunt_formulas.h"

namespace tensorcheck::mutants {
namespace {

using testing::HasSubstr;
using testing::Not;

class MutantFormulas : public InScratch {
 protected:
  std::string first_finding(const std::string& label) const {
    const FormulaKernel kernel{"wrong/" + label + "/"};
    CampaignOptions options{.seed = 1, .destination = {directory}};
    options.schedule.cases = hunt(kernel, options.seed).value().cases;
    return render_terminal(fuzz(kernel, options).findings.at(0));
  }
};

TEST_F(MutantFormulas, AllAreFoundAndMostEarly) {
  std::vector<std::optional<Detection>> detections;
  for (const FormulaKernel& kernel : faulty_formula_kernels()) {
    const auto& found = detections.emplace_back(hunt(kernel, 1));
    EXPECT_TRUE(found && found->verdict == Verdict::wrong) << kernel.name;
  }
  EXPECT_LT(median_cases(detections).value(), 50);
}

TEST_F(MutantFormulas, CorrectOnesRaiseNoAlarm) {
  CampaignOptions options{.schedule = {.cases = 100}, .destination = {directory}};
  Counts all;
  for (const FormulaKernel& kernel : correct_formula_kernels()) {
    ++options.seed;
    const Result result = fuzz(kernel, options);
    EXPECT_EQ(result.counts.failed, 0) << render_terminal(result);
    EXPECT_GT(result.counts.passed, 80) << render_terminal(result);
    all += result.counts;
  }
  EXPECT_GT(100 * all.passed, 95 * all.total());
}

TEST_F(MutantFormulas, AFindingNamesTheWordThatWouldExplainIt) {
  EXPECT_THAT(first_finding("undeclared-half-sums"), HasSubstr("accumulates=f16"));
  EXPECT_THAT(first_finding("undeclared-narrow-hidden"), HasSubstr("intermediates=bf16"));
  EXPECT_THAT(first_finding("result-truncated"), HasSubstr("truncates_floats"));
  // The polynomial is within 7.5e-5.
  EXPECT_THAT(first_finding("undeclared-cubic-silu"),
              testing::ContainsRegex("relative_error=[67]\\.[0-9]e-05"));
}

TEST_F(MutantFormulas, NoWordExplainsAWrongIndex) {
  for (const char* label :
       {"term-dropped-from-long-sum", "window-one-wider", "tail-left-out-of-the-mean"})
    EXPECT_THAT(first_finding(label), Not(HasSubstr("would explain"))) << label;
}

}  // namespace
}  // namespace tensorcheck::mutants
