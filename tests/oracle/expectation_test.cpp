// The short cuts against the naive kernels.

#include "reference/fast/expectation.h"

#include <gtest/gtest.h>

#include "properties/kernels/generator.h"
#include "properties/kernels/oracle.h"
#include "properties/kernels/tally.h"
#include "properties/kernels/value_plan.h"
#include "reference/fast/projection.h"
#include "reference/interpreter/kernel_bounds.h"
#include "support/spare_cores.h"
#include "tests/kernels/primitives.h"
#include "tests/oracle/on_vector_target.h"
#include "tests/oracle/same_bounds.h"

namespace tensorcheck::fast {
namespace {

const std::vector<std::string> products{"conv", "deconv", "matmul", "ip"};

Int cases_wanted(Int usual) {
  const char* const factor = std::getenv("TENSORCHECK_TEST_FACTOR");
  return usual * (factor == nullptr ? 1 : std::stoi(factor));
}

/// Calls `check(case, inputs, numerics, index)` on drawn cases until a test has failed.
template <class Check>
void for_drawn_cases(const std::vector<std::string>& ops, Int count, Check check) {
  using enum DType;
  for (Int index = 0; index < cases_wanted(count) && !testing::Test::HasFailure(); ++index) {
    const Numerics& numerics = contracts[mix(1, index) % contracts.size()];
    const BackendInfo backend{
        .contract = {numerics},
        .isas = {{.dtypes = {f32, f16, bf16, s8, u8, s32}}},
        .scopes = for_every_family({.breadth = index % 2 == 0 ? Breadth::full : Breadth::library})};
    // The naive kernels would take minutes on these, and FullSize has their like.
    if (real_size_turn(index)) continue;
    const KernelCase test = KernelGenerator(backend, {.ops = ops}, {}).draw(7, index);
    SCOPED_TRACE("case " + std::to_string(index) + ": " + describe(test));
    const OnVectorTarget target(vector_targets()[mix(2, index) % vector_targets().size()]);
    check(test, test.inputs(), numerics, index);
  }
}

TEST(Gemm, GivesTheBoundsOfTheNaiveKernelsOnEachInstructionSet) {
  Int fast = 0;
  for_drawn_cases(
      products, 600,
      [&](const KernelCase& test, const std::vector<Tensor>& inputs, const Numerics& numerics,
          Int) {
        Expectation expectation({test.problem.graph(), inputs, numerics}, {.together = true});
        fast += expectation.is_naive() ? 0 : 1;
        expect_same_bounds(expectation.whole(), evaluate(test.problem.graph(), inputs, numerics));
      });
  EXPECT_GT(fast, 500);
}

TEST(Parts, GiveTheBoundsOfTheWholeProblem) {
  for_drawn_cases(
      {}, 700,
      [](const KernelCase& test, const std::vector<Tensor>& inputs, const Numerics& numerics,
         Int index) {
        const Call call{test.problem.graph(), inputs, numerics};
        const std::vector<BoundTensor> whole = evaluate(test.problem.graph(), inputs, numerics);
        const Int argument = std::ranges::find_if(whole.rbegin(), whole.rend(),
                                                  [](const auto& t) { return t.size() > 0; })
                                 .base() -
                             whole.begin() - 1;
        if (argument < 0) return;
        const Index place =
            unflatten(whole[argument].shape(), mix(2, index) % whole[argument].size());
        bool covered = false;
        for (const Piece& piece :
             evaluate_box(call, box_around(test.problem.graph(), argument, place))) {
          const BoundTensor& expected = whole[piece.argument];
          const std::vector<Int> offsets = piece.box.offsets_in(expected.shape());
          ASSERT_EQ(piece.bounds.size(), std::ssize(offsets));
          for (Int i = 0; i < piece.bounds.size(); ++i) {
            const Bound& part = piece.bounds[i];
            const Bound& all = expected[offsets[i]];
            covered = covered || (piece.argument == argument &&
                                  offsets[i] == flat_index(expected.shape(), place));
            // A part does not see the other parts' values, which can only widen a bound.
            const bool within =
                all.unpredictable ||
                (!part.unpredictable && (all.nan || !part.nan) &&
                 (!part.has_numbers() || (all.low <= part.low && part.high <= all.high)));
            if (!is_close(part, all) && !within)
              FAIL() << "element " << offsets[i] << ": " << allowed_text(part, DType::f64)
                     << ", not " << allowed_text(all, DType::f64);
          }
        }
        EXPECT_TRUE(covered);
      });
}

TEST(ShortCuts, ClearRightOutputsAndNeverOneJustOutsideItsBound) {
  Int cleared = 0;
  Int refused = 0;
  for_drawn_cases(
      products, 900,
      [&](const KernelCase& test, const std::vector<Tensor>& inputs, const Numerics& numerics,
          Int index) {
        const std::vector<BoundTensor> naive = evaluate(test.problem.graph(), inputs, numerics);
        std::vector<Tensor> outputs = values_of(naive);
        Expectation expectation({test.problem.graph(), inputs, numerics}, {.keeps = true});
        if (!expectation.clears(outputs)) return;
        ++cleared;
        const Int argument = test.problem.graph().main_output();
        Tensor& output = outputs[argument];
        const Int i = mix(3, index) % output.size();
        const Bound& bound = naive[argument][i];
        const double end = index % 4 < 2 ? bound.high : bound.low;
        const double step = is_float(output.dtype()) ? ulp(end, output.dtype()) : 1;
        output.set(i, end);
        if (accepts(bound, output, i)) output.set(i, output.at(i) + (index % 4 < 2 ? step : -step));
        if (accepts(bound, output, i)) return;
        ++refused;
        EXPECT_FALSE(expectation.clears(outputs))
            << output.text_at(i) << " is outside " << allowed_text(bound, DType::f64);
      });
  EXPECT_GT(cleared, 600);
  EXPECT_GT(refused, 450);
}

TEST(ShortCuts, NeverClearAnInfinityOrALargestFloatThatTheBoundRefuses) {
  const double largest = float_format(DType::f32).max_finite;
  Int refused = 0;
  for_drawn_cases(
      products, 400,
      [&](KernelCase test, const std::vector<Tensor>&, const Numerics& numerics, Int index) {
        plan_values(test, ValueFamily::special, index, numerics);
        const std::vector<Tensor> inputs = test.inputs();
        const Int argument = test.problem.graph().main_output();
        const std::vector<BoundTensor> naive = evaluate(test.problem.graph(), inputs, numerics);
        const std::vector<Bound>& bounds = naive[argument].elements;
        std::vector<Tensor> outputs = values_of(naive);
        Expectation expectation({test.problem.graph(), inputs, numerics}, {.keeps = true});
        if (!expectation.clears(outputs)) return;
        const Int i =
            std::ranges::min_element(bounds, {},
                                     [&](const Bound& bound) {
                                       return std::isfinite(bound.value)
                                                  ? std::abs(std::abs(bound.value) - largest)
                                                  : infinity;
                                     }) -
            bounds.begin();
        for (const double value : {infinity, -infinity, largest, -largest, std::nan("")}) {
          outputs[argument].set(i, value);
          if (accepts(bounds[i], outputs[argument], i)) continue;
          ++refused;
          EXPECT_FALSE(expectation.clears(outputs)) << value;
        }
      });
  EXPECT_GT(refused, 500);
}

TEST(ShortCuts, NeverClearErrorsThatAreTooLargeTogether) {
  Int too_large = 0;
  for_drawn_cases(
      products, 900,
      [&](KernelCase test, const std::vector<Tensor>&, const Numerics& numerics, Int index) {
        plan_values(test, ValueFamily::real, index);
        const std::vector<Tensor> inputs = test.inputs();
        const Int argument = test.problem.graph().main_output();
        const std::vector<BoundTensor> naive = evaluate(test.problem.graph(), inputs, numerics);
        const BoundTensor& bounds = naive[argument];
        std::vector<Tensor> outputs = values_of(naive);
        for (Int i = 0; i < bounds.size(); ++i)
          outputs[argument].set(i, bounds[i].value + (bounds[i].high - bounds[i].value) / 2);
        Tally tally(outputs[argument]);
        tally.add({argument, Box::whole(bounds.shape()), bounds}, true);
        if (2 * tally.unusual.count() <= tally.judged_together) return;
        ++too_large;
        EXPECT_FALSE(Expectation({test.problem.graph(), inputs, numerics}, {.together = true})
                         .clears(outputs));
      });
  EXPECT_GT(too_large, 100);
}

/// Several tiles each way, in two groups.
KernelCase large_conv(ValueFamily family) {
  KernelCase test{.problem =
                      with_results({.op = Conv{.window = {{1, 1, 1, 1}, {2, 1, 0, 1}}, .groups = 2},
                                    .operands = {{DType::f32, {2, 4, 30, 40}},
                                                 {DType::f32, {300, 2, 3, 2}},
                                                 {DType::f32, {300}}}})};
  plan_values(test, family, 5);
  return test;
}

TEST(Projection, CatchesErrorsThatCancelAndTheOracleThenFindsEachOfThem) {
  const KernelCase test = large_conv(ValueFamily::exact);
  const std::vector<Tensor> inputs = test.inputs();
  const Numerics numerics;
  const std::vector<Tensor> right = values_of(evaluate(test.problem.graph(), inputs, numerics));
  const Product product = products_of({test.problem.graph(), inputs, numerics}).at(0);
  ASSERT_TRUE(projection_confirms(product, right[3]));

  const Int plane = Int{30} * 20;
  const Int last = right[3].size() - 1;
  using Errors = std::map<Int, double>;
  for (const Errors& errors :
       {Errors{{0, 1}}, Errors{{last, -1}}, Errors{{7, 0.5}}, Errors{{7, 0x1p-12}},
        Errors{{7, std::nan("")}}, Errors{{7, infinity}}, Errors{{7, 0x1p32}}, Errors{{7, 0x1p23}},
        Errors{{7, 3}, {7 + plane, -3}}, Errors{{7, 1}, {8, -1}},
        Errors{{7, 1}, {7 + plane, -2}, {7 + 2 * plane, 1}},
        Errors{{7, 1}, {7 + 150 * plane, -1}}}) {
    std::vector<Tensor> outputs = right;
    for (const auto& [i, error] : errors) outputs[3].set(i, right[3].at(i) + error);
    EXPECT_FALSE(projection_confirms(product, outputs[3]));
    const std::optional<Objection> objection = Oracle(test, inputs, numerics).judge(outputs);
    ASSERT_TRUE(objection);
    EXPECT_EQ(objection->mismatch->wrong, std::ssize(errors));
    EXPECT_EQ(flat_index(right[3].shape(), objection->mismatch->index), errors.begin()->first);
  }
}

TEST(Parts, OfALargeProblemFitTogetherOnSpareCores) {
  const std::array<SpareCore, 3> cores;
  KernelCase softmax{.problem =
                         with_results({.op = Softmax{1},
                                       .operands = {{DType::f32, {5, 30, 300}}},
                                       .results = {{.scale = {{1, 2, 3, 4, 5, 6, 7}, 0b100}}},
                                       .post_ops = {BinaryPostOp{.mask = 0b101}}})};
  plan_values(softmax, ValueFamily::real, 1);
  for (const KernelCase& test : {softmax, large_conv(ValueFamily::special)}) {
    const std::vector<Tensor> inputs = test.inputs();
    const Numerics numerics;
    Expectation expectation({test.problem.graph(), inputs, numerics}, {.together = true});
    Int pieces = 0;
    expectation.for_each_piece([&](const Piece&) { return ++pieces > 0; });
    EXPECT_GT(pieces, 2);
    expect_same_bounds(expectation.whole(), evaluate(test.problem.graph(), inputs, numerics));
  }
}

}  // namespace
}  // namespace tensorcheck::fast
