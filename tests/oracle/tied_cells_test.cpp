// The totals of the cells that tie for a gradient.

#include <gtest/gtest.h>

#include <optional>
#include <utility>
#include <vector>

#include "properties/kernels/oracle.h"
#include "properties/kernels/value_plan.h"
#include "tests/kernels/primitives.h"

namespace tensorcheck {
namespace {

using Row = std::vector<double>;

/// Judges dx for one row of cells. Without `x`, the operator does not read it.
std::optional<Objection> objection_to(const PrimitiveOperator& op, const Row& x, const Row& dy,
                                      const Row& dx, DType type = DType::f32) {
  Primitive primitive = with_results(
      {.op = op, .pass = Pass::backward_data, .operands = {{type, {1, 1, std::ssize(dx)}}}});
  primitive.results[0].dtype = type;
  KernelCase test{.problem = std::move(primitive)};
  plan_values(test, ValueFamily::exact, 1);
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  for (const Argument& argument : test.problem.arguments()) {
    inputs.push_back(argument.read ? Tensor(argument.type, argument.name == "dst" ? dy : x)
                                   : Tensor());
    outputs.push_back(argument.written ? Tensor(argument.type, dx) : Tensor());
  }
  return Oracle(test, inputs, {}).judge(outputs);
}

bool has_wrong_total(const std::optional<Objection>& objection) {
  return objection && objection->kind == Objection::Kind::total;
}

const Pool overlapping{PoolKind::max, {2}, Window(1)};
const Pool global{.kind = PoolKind::max, .adaptive = {1}};

TEST(TiedCells, TakeAGradientOnceOrShareIt) {
  const Row x{5, 5, 5, 1};
  const Row dy{2, 4, 8};
  for (const Row& dx : {Row{2, 4, 8, 0}, Row{0, 2, 12, 0}, Row{1, 3, 10, 0}})
    EXPECT_FALSE(objection_to(overlapping, x, dy, dx));
  for (const Row& dx : {Row{2, 6, 12, 0}, Row{0, 0, 8, 0}, Row{2, 4, 8.0001, 0}})
    EXPECT_TRUE(has_wrong_total(objection_to(overlapping, x, dy, dx)));
}

TEST(TiedCells, DoNotMakeUpForThoseOfAnotherGroup) {
  const std::optional<Objection> objection =
      objection_to(Pool{PoolKind::max, {2}, {{2, 1, 0, 0}}}, {5, 5, 7, 7}, {3, 3}, {3, 3, 0, 0});
  ASSERT_TRUE(has_wrong_total(objection));
  EXPECT_EQ(objection->mismatch->wrong, 4);
  EXPECT_EQ(objection->mismatch->actual, "3");
  EXPECT_EQ(objection->mismatch->expected, "0");
}

TEST(TiedCells, MayEachRoundTheirShareToTheStoredType) {
  const Row thirds(3, round_to(1.0 / 3, DType::bf16));
  EXPECT_FALSE(objection_to(global, {2, 2, 2}, {1}, thirds, DType::bf16));
  EXPECT_TRUE(has_wrong_total(objection_to(global, {2, 2, 2}, {1}, thirds)));
  EXPECT_TRUE(has_wrong_total(objection_to(global, Row(999, 2), {1}, Row(999, 0), DType::bf16)));
}

TEST(TiedCells, HaveNoTotalInAWindowThatIsNotFinite) {
  EXPECT_FALSE(objection_to(global, {-infinity, -infinity}, {1}, {0, 0}));
}

TEST(TiedCells, AreThoseAroundAHalfwayPositionToo) {
  const Resample halving{Interpolation::nearest, {2}};
  EXPECT_FALSE(objection_to(halving, {}, {3, 5}, {3, 0, 0, 5}));
  EXPECT_TRUE(has_wrong_total(objection_to(halving, {}, {3, 5}, {3, 3, 0, 5})));
  EXPECT_TRUE(has_wrong_total(objection_to(halving, {}, {3, 5}, {0, 3, 0, 0})));
}

}  // namespace
}  // namespace tensorcheck
