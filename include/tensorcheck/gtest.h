// Property tests and a matcher for GoogleTest 1.11 or later; your-kernels.md is the manual.

#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <ostream>

#include "kernel.h"

namespace tensorcheck {
inline namespace v1 {

/// For EXPECT_TRUE: whether `kernel` agrees with the reference on drawn cases. A failure shows the
/// shrunk case and how to replay it.
///
/// The kernel runs in another process, which starts the test anew as a "threadsafe" death test
/// does. So it may crash, hang or use a thread pool, and what it changes is not seen here.
inline ::testing::AssertionResult holds(const Property& property,
                                        const std::function<void(const Call&)>& kernel) {
  const ::testing::TestInfo* const test = ::testing::UnitTest::GetInstance()->current_test_info();
  if (test == nullptr) throw std::runtime_error("tensorcheck::holds works only inside a test");
  const ::testing::TestResult& result = *test->result();
  const std::string key = "tensorcheck_";
  int ordinal = 0;
  for (int i = 0; i < result.test_property_count(); ++i)
    ordinal += std::string(result.GetTestProperty(i).key()).rfind(key, 0) == 0 ? 1 : 0;
  ::testing::Test::RecordProperty(key + std::to_string(ordinal), property.op);

  // An assertion that fails in the other process would go unnoticed.
  const auto watched = [](const std::function<void(const Call&)>& step) {
    return [&step](const Call& call) {
      using Reporter = ::testing::ScopedFakeTestPartResultReporter;
      ::testing::TestPartResultArray assertions;
      const Reporter reporter(Reporter::INTERCEPT_ALL_THREADS, &assertions);
      step(call);
      for (int i = 0; i < assertions.size(); ++i) {
        const ::testing::TestPartResult& assertion = assertions.GetTestPartResult(i);
        if (assertion.failed()) throw std::runtime_error(assertion.message());
      }
    };
  };
  Property guarded = property;
  if (property.prepare) guarded.prepare = watched(property.prepare);
  const Judgement judgement = detail::check_property(
      guarded, watched(kernel), std::string(test->test_suite_name()) + "." + test->name(), ordinal);
  return ::testing::AssertionResult(judgement.passed) << judgement.message;
}

// NOLINTBEGIN(readability-identifier-naming): GoogleTest names these.
class ResultMatcher {
 public:
  using is_gtest_matcher = void;

  explicit ResultMatcher(ExpectedResult expected) : expected_(std::move(expected)) {}

  template <class Actual>
  bool MatchAndExplain(const Actual& actual, std::ostream* explanation) const {
    const Judgement judgement = expected_.judge(View(actual));
    if (explanation != nullptr) *explanation << judgement.message;
    return judgement.passed;
  }
  void DescribeTo(std::ostream* out) const { *out << "is " << expected_.description(); }
  void DescribeNegationTo(std::ostream* out) const { *out << "is not " << expected_.description(); }

 private:
  ExpectedResult expected_;
};
// NOLINTEND(readability-identifier-naming)

/// For EXPECT_THAT, in place of allclose: whether each element lies within the error bound that
/// follows from the operator and its inputs. It matches whatever a View can be made of.
inline ResultMatcher is_result_of(const Computation& computation, const std::vector<View>& inputs) {
  return ResultMatcher(ExpectedResult(computation, inputs));
}

}  // namespace v1
}  // namespace tensorcheck
