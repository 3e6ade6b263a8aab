// What the runs of a case share: its judge, and the cores.

#include <gtest/gtest.h>

#include <array>
#include <future>
#include <numeric>
#include <stdexcept>

#include "properties/kernels/case_judge.h"
#include "properties/kernels/checker.h"
#include "properties/kernels/value_plan.h"
#include "support/files.h"
#include "support/spare_cores.h"
#include "tests/kernels/primitives.h"

namespace tensorcheck {
namespace {

TEST(CaseJudge, OnlyTheSameBitsUnderTheSameContractShareARuling) {
  KernelCase test{.problem = with_results({.op = Cast{}, .operands = {{DType::f32, {3}}}})};
  test.fills["src"] = Fill::literal({1, 2, 0x1p-130});
  CaseJudge judge(test);
  const auto ruling_on = [&](const std::vector<double>& values, Subnormals subnormals) {
    return judge.judge({Tensor(), Tensor({DType::f32, {3}}, values)}, {.subnormals = subnormals});
  };
  const CaseJudge::Ruling flushed = ruling_on({1, 2, 0}, Subnormals::may_flush);
  EXPECT_FALSE(flushed.objection);
  EXPECT_EQ(ruling_on({1, 2, 0}, Subnormals::may_flush).outputs, flushed.outputs);
  for (int repeat = 0; repeat < 2; ++repeat) {
    EXPECT_TRUE(ruling_on({1, 2, 0}, Subnormals::kept).objection);
    EXPECT_TRUE(ruling_on({1, 2, 1}, Subnormals::may_flush).objection);
    EXPECT_FALSE(ruling_on({1, 2, 0x1p-130}, Subnormals::kept).objection);
  }
}

TEST(Stagger, TheNextItemStartsOnASpareCoreButKeepsItsTurn) {
  const std::array<SpareCore, 3> cores;
  std::promise<void> second_is_ready;
  const std::future<void> second = second_is_ready.get_future();
  std::vector<Int> order;
  std::vector<int> finished(50);
  const auto before = [&](Int i) {
    if (i == 0) second.wait();
    if (i == 1) second_is_ready.set_value();
  };
  stagger(50, {before, [&](Int i) { order.push_back(i); }, [&](Int i) { ++finished[i]; }});
  std::vector<Int> ascending(50);
  std::iota(ascending.begin(), ascending.end(), 0);
  EXPECT_EQ(order, ascending);
  EXPECT_EQ(finished, std::vector(50, 1));
}

TEST(Stagger, AnExceptionInAnyStageEndsIt) {
  const SpareCore core;
  const std::function<void(Int)> fine = [](Int) {};
  const std::function<void(Int)> failing = [](Int i) {
    if (i == 2) throw std::range_error("");
  };
  for (const Stages& stages :
       {Stages{failing, fine, fine}, {fine, failing, fine}, {fine, fine, failing}})
    EXPECT_THROW(stagger(6, stages), std::range_error);
}

TEST(Stagger, EachVariantKeepsItsOutcomeAndItsHistory) {
  std::vector<KernelCase> variants(
      4, {.problem = with_results(
              {.op = Conv{.window = {{1, 1, 1, 1}, {1, 1, 1, 1}}},
               .operands = {{DType::f32, {1, 4, 30, 30}}, {DType::f32, {31, 4, 3, 3}}}}),
          .execution = {.implementation = "first"}});
  for (std::size_t i = 0; i < variants.size(); ++i) plan_values(variants[i], ValueFamily::exact, i);
  const Launch planted{"planted", program_directory() / "planted-worker", {"tail"}};
  const std::vector<Outcome> alone = Checker(planted, Seconds(60)).check(variants);
  const SpareCore core;
  const std::vector<Outcome> staggered = Checker(planted, Seconds(60)).check(variants);
  ASSERT_EQ(staggered.size(), variants.size());
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const Failure& failure = staggered[i].failures.at(0);
    EXPECT_EQ(failure.mismatch->actual, alone[i].failures.at(0).mismatch->actual);
    EXPECT_TRUE(i == 0 ? !failure.history : failure.history->latest == variants[i - 1]);
  }
}

}  // namespace
}  // namespace tensorcheck
