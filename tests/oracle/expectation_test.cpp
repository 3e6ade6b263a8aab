// The short cuts against the naive kernels.

#include "properties/oracle/expectation.h"

#include <gtest/gtest.h>

#include "properties/campaign/spare_cores.h"
#include "properties/kernels/generator.h"
#include "properties/kernels/oracle.h"
#include "properties/kernels/value_plan.h"
#include "properties/oracle/conv_part.h"
#include "properties/oracle/projection.h"
#include "properties/oracle/tally.h"
#include "reference/kernels/fused.h"

namespace tensorcheck::oracle {
namespace {

const std::vector<std::string> products{"conv", "deconv", "matmul", "ip"};

/// IEEE 754's promises, oneDNN's, and those of a backend that flushes.
const std::vector<Numerics> contracts{
    {},
    {.to_float = Rounding::faithful,
     .to_integer = Rounding::faithful,
     .non_finite = false,
     .integers_wrap = false},
    {.subnormals = Subnormals::may_flush},
    {.subnormals = Subnormals::unspecified, .accuracy = Accuracy::tosa}};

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
    const BackendInfo backend{.contract = {numerics},
                              .isas = {{.dtypes = {f32, f16, bf16, s8, u8, s32}}},
                              .general = index % 2 == 0};
    const KernelCase test = KernelGenerator(backend, {.ops = ops}, {}).draw(7, index);
    SCOPED_TRACE("case " + std::to_string(index) + ": " + describe(test));
    check(test, test.inputs(), numerics, index);
  }
}

/// Magnitudes that are summed in f32 make a bound narrower by up to one part in 2^14.
bool is_close(const Bound& fast, const Bound& naive) {
  if (fast.unpredictable != naive.unpredictable) return false;
  if (naive.unpredictable) return true;
  const double slack =
      naive.finite() ? (naive.high - naive.low) * 0x1p-9 : 0x1p-18 * std::abs(naive.value) + 1e30;
  const auto close = [&](double a, double b) { return a == b || std::abs(a - b) <= slack; };
  return fast.nan == naive.nan && close(fast.low, naive.low) && close(fast.high, naive.high);
}

void expect_same_bounds(const std::vector<BoundTensor>& fast,
                        const std::vector<BoundTensor>& naive) {
  for (std::size_t k = 0; k < naive.size(); ++k) {
    ASSERT_EQ(fast[k].size(), naive[k].size());
    ASSERT_EQ(fast[k].sums.size(), naive[k].sums.size());
    for (Int i = 0; i < naive[k].size(); ++i) {
      // For the gradient of a bias, the naive kernel also sees when drawn terms happen to sum
      // exactly.
      const bool happens_to_be_exact = rank(naive[k].shape()) == 1 && naive[k][i].definite() &&
                                       fast[k][i].contains(naive[k][i].value);
      if (!happens_to_be_exact && !is_close(fast[k][i], naive[k][i]))
        FAIL() << "element " << i << " of argument " << k << ": " << fast[k][i].value << " in "
               << allowed_text(fast[k][i], DType::f64) << ", not " << naive[k][i].value << " in "
               << allowed_text(naive[k][i], DType::f64);
      if (naive[k].sums.empty() || !naive[k][i].finite()) continue;
      const SumScale& a = fast[k].sums[i];
      const SumScale& b = naive[k].sums[i];
      if (a.terms != b.terms || std::abs(a.squares - b.squares) > 0x1p-9 * b.squares)
        FAIL() << "element " << i << ": " << a.terms << " terms and squares of " << a.squares
               << ", not " << b.terms << " and " << b.squares;
    }
  }
}

std::vector<Tensor> values_of(const std::vector<BoundTensor>& bounds) {
  std::vector<Tensor> tensors;
  tensors.reserve(bounds.size());
  for (const BoundTensor& tensor : bounds)
    tensors.push_back(tensor.size() == 0 ? Tensor() : tensor.values());
  return tensors;
}

TEST(Gemm, GivesTheBoundsOfTheNaiveKernelsOnEachInstructionSet) {
  Int fast = 0;
  for_drawn_cases(products, 600,
                  [&](const KernelCase& test, const std::vector<Tensor>& inputs,
                      const Numerics& numerics, Int index) {
                    Expectation expectation(
                        {test.problem, inputs, numerics},
                        {.together = true, .gemm = &usable_gemms()[index % usable_gemms().size()]});
                    fast += expectation.is_naive() ? 0 : 1;
                    expect_same_bounds(expectation.whole(),
                                       evaluate(test.problem, inputs, numerics));
                  });
  EXPECT_GT(fast, 500);
}

TEST(Parts, GiveTheBoundsOfTheWholeProblem) {
  for_drawn_cases(
      {}, 700,
      [](const KernelCase& test, const std::vector<Tensor>& inputs, const Numerics& numerics,
         Int index) {
        const Call call{test.problem, inputs, numerics};
        const std::vector<BoundTensor> whole = evaluate(test.problem, inputs, numerics);
        const Int argument = std::ranges::find_if(whole.rbegin(), whole.rend(),
                                                  [](const auto& t) { return t.size() > 0; })
                                 .base() -
                             whole.begin() - 1;
        if (argument < 0) return;
        const Index place =
            unflatten(whole[argument].shape(), mix(2, index) % whole[argument].size());
        bool covered = false;
        for (const Piece& piece : evaluate_box(call, box_around(test.problem, argument, place))) {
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
  for_drawn_cases(products, 900,
                  [&](const KernelCase& test, const std::vector<Tensor>& inputs,
                      const Numerics& numerics, Int index) {
                    const std::vector<BoundTensor> naive = evaluate(test.problem, inputs, numerics);
                    std::vector<Tensor> outputs = values_of(naive);
                    Expectation expectation({test.problem, inputs, numerics}, {.keeps = true});
                    if (!expectation.clears(outputs)) return;
                    ++cleared;
                    const Int argument = main_output(test.problem.arguments());
                    Tensor& output = outputs[argument];
                    const Int i = mix(3, index) % output.size();
                    const Bound& bound = naive[argument][i];
                    const double end = index % 4 < 2 ? bound.high : bound.low;
                    const double step = is_float(output.dtype()) ? ulp(end, output.dtype()) : 1;
                    output.set(i, end);
                    if (accepts(bound, output, i))
                      output.set(i, output.at(i) + (index % 4 < 2 ? step : -step));
                    if (accepts(bound, output, i)) return;
                    ++refused;
                    EXPECT_FALSE(expectation.clears(outputs))
                        << output.text_at(i) << " is outside " << allowed_text(bound, DType::f64);
                  });
  EXPECT_GT(cleared, 600);
  EXPECT_GT(refused, 450);
}

TEST(ShortCuts, NeverClearErrorsThatAreTooLargeTogether) {
  Int too_large = 0;
  for_drawn_cases(
      products, 900,
      [&](KernelCase test, const std::vector<Tensor>&, const Numerics& numerics, Int index) {
        plan_values(test, ValueFamily::real, index);
        const std::vector<Tensor> inputs = test.inputs();
        const Int argument = main_output(test.problem.arguments());
        const std::vector<BoundTensor> naive = evaluate(test.problem, inputs, numerics);
        const BoundTensor& bounds = naive[argument];
        std::vector<Tensor> outputs = values_of(naive);
        for (Int i = 0; i < bounds.size(); ++i)
          outputs[argument].set(i, bounds[i].value + (bounds[i].high - bounds[i].value) / 2);
        Tally tally(outputs[argument]);
        tally.add({argument, Box::whole(bounds.shape()), bounds}, true);
        if (2 * tally.unusual.count() <= tally.judged_together) return;
        ++too_large;
        EXPECT_FALSE(
            Expectation({test.problem, inputs, numerics}, {.together = true}).clears(outputs));
      });
  EXPECT_GT(too_large, 100);
}

KernelCase case_of(KernelOperator op, const std::vector<Shape>& shapes, Pass pass) {
  KernelCase test{.problem = {.op = std::move(op), .pass = pass}};
  for (const Shape& shape : shapes) test.problem.operands.push_back({DType::f32, shape});
  if (pass == Pass::backward_data) test.problem.operands.resize(2);
  test.problem.derive_results();
  test.problem.validate();
  return test;
}

/// In each pass, some have several tiles each way, several blocks of channels, or more taps than a
/// block holds. Windows are cropped, lie wholly in the padding, and skip cells.
std::vector<KernelCase> cases_of_many_tiles() {
  std::vector<KernelCase> cases;
  for (const Pass pass : {Pass::training, Pass::backward_data, Pass::backward_weights}) {
    for (const bool transposed : {false, true}) {
      const auto add = [&](const Window& window, Int groups, const Shape& x, const Shape& w) {
        cases.push_back(case_of(Conv{window, groups, transposed}, {x, w, {w[0]}}, pass));
      };
      add({{2, 1, 4, -1}, {1, 3, -2, 5}}, 2, {3, 4, 13, 17}, {6, 2, 3, 2});
      add({{1, 1, 20, 3}}, 1, {2, 2, 290}, {3, 2, 270});
      add({{7, 2, 1, 1}}, 270, {2, 270, 9}, {540, 1, 2});
      add({{1, 1, 0, 1}}, 1, {1, 260, 2}, {258, 260, 2});
    }
    cases.push_back(case_of(InnerProduct(), {{258, 3, 1}, {260, 3, 1}, {260}}, pass));
    cases.push_back(case_of(InnerProduct(), {{2, 130, 2}, {258, 130, 2}, {258}}, pass));
  }
  for (const bool transposed : {false, true}) {
    const auto add = [&](Shape a, Shape b, const Shape& bias) {
      if (transposed) {
        std::swap(a[a.size() - 2], a.back());
        std::swap(b[b.size() - 2], b.back());
      }
      cases.push_back(case_of(MatMul{transposed, transposed}, {a, b, bias}, Pass::inference));
    };
    add({40, 1, 7, 2}, {30, 2, 9}, {30, 1, 9});
    add({1100, 1, 2}, {1100, 2, 1}, {1});
    add({1, 300}, {2, 300, 600}, {2, 1, 1});
  }
  return cases;
}

TEST(ShortCuts, AgreeWithTheNaiveKernelsOverManyTiles) {
  Int index = 0;
  for (KernelCase test : cases_of_many_tiles()) {
    for (const ValueFamily family :
         {ValueFamily::exact, ++index % 4 == 0 ? ValueFamily::special : ValueFamily::real}) {
      const Numerics& numerics = contracts[index % 3];
      plan_values(test, family, index, numerics);
      SCOPED_TRACE(describe(test));
      const std::vector<Tensor> inputs = test.inputs();
      const Call call{test.problem, inputs, numerics};
      const std::vector<BoundTensor> naive = evaluate(test.problem, inputs, numerics);
      Expectation expectation(call, {.together = true, .keeps = true});
      expect_same_bounds(expectation.whole(), naive);
      if (family == ValueFamily::special) continue;
      const std::vector<Tensor> right = values_of(naive);
      EXPECT_TRUE(expectation.clears(right));
      for (const Product& product : products_of(call)) {
        const Int argument = product.contraction.output;
        EXPECT_EQ(projection_confirms(product, right[argument]), family == ValueFamily::exact);
        const Int i = mix(4, index) % right[argument].size();
        std::vector<Tensor> outputs = right;
        outputs[argument].set(i, right[argument].at(i) + 1);
        EXPECT_FALSE(expectation.clears(outputs));
        const std::optional<Objection> objection = Oracle(test, inputs, numerics).judge(outputs);
        ASSERT_TRUE(objection);
        EXPECT_EQ(flat_index(right[argument].shape(), objection->mismatch->index), i);
      }
    }
  }
}

TEST(Parts, AroundAnElementOfAConvolutionGiveItsValue) {
  for (KernelCase test : cases_of_many_tiles()) {
    if (!std::holds_alternative<Conv>(test.problem.op)) continue;
    plan_values(test, ValueFamily::exact, 1);
    SCOPED_TRACE(describe(test));
    const std::vector<Tensor> inputs = test.inputs();
    const Numerics numerics;
    const Int argument = main_output(test.problem.arguments());
    const BoundTensor whole = evaluate(test.problem, inputs, numerics)[argument];
    for (Int draw = 0; draw < 50; ++draw) {
      const Index place = unflatten(whole.shape(), mix(5, draw) % whole.size());
      const Piece piece =
          evaluate_box({test.problem, inputs, numerics}, box_around(test.problem, argument, place))
              .at(0);
      ASSERT_LE(piece.bounds.size(), 6);
      const std::vector<Int> offsets = piece.box.offsets_in(whole.shape());
      ASSERT_EQ(std::ranges::count(offsets, flat_index(whole.shape(), place)), 1);
      for (Int i = 0; i < piece.bounds.size(); ++i)
        ASSERT_EQ(piece.bounds[i].value, whole[offsets[i]].value);
    }
  }
}

TEST(Parts, OfAConvolutionReadOnlyWhatTheirWindowsReach) {
  const Problem volume =
      case_of(Conv{Window(3, {2, 1, 1, 1})}, {{1, 8, 99, 99, 99}, {8, 8, 3, 3, 3}}, Pass::training)
          .problem;
  Box source = Box::whole(volume.operands[0].shape);
  Box result = box_around(volume, 2, {0, 5, 0, 20, 49});
  conv_part(volume, source, Box::whole(volume.operands[1].shape), result);
  EXPECT_EQ(source.start, (Index{0, 0, 0, 39, 97}));
  EXPECT_EQ(source.size, (Shape{1, 8, 2, 3, 2}));
}

TEST(Parts, OfANormalizationOfOneImageAreSmall) {
  using enum Statistics;
  for (const Normalization& norm :
       {Normalization{.kind = NormKind::group, .statistics = returned, .scale = true, .groups = 3},
        Normalization{.kind = NormKind::group, .statistics = given, .shift = true, .groups = 2},
        Normalization{.kind = NormKind::batch, .statistics = given, .scale = true},
        Normalization{.kind = NormKind::layer, .statistics = given, .scale = true, .rms = true}}) {
    const Shape x = norm.statistics == given ? Shape{1, 2, 20'000} : Shape{1, 6, 7000};
    KernelCase test = case_of(norm, norm.operand_shapes(x), Pass::training);
    plan_values(test, ValueFamily::real, 1);
    SCOPED_TRACE(describe(test));
    for (const Box& box : independent_boxes(test.problem))
      EXPECT_LE(element_count(box.size), 1 << 14);
    const std::vector<Tensor> inputs = test.inputs();
    const Numerics numerics;
    expect_same_bounds(Expectation({test.problem, inputs, numerics}, {}).whole(),
                       evaluate(test.problem, inputs, numerics));
  }
}

/// Several tiles each way, in two groups.
KernelCase large_conv(ValueFamily family) {
  KernelCase test{.problem = {.op = Conv{.window = {{1, 1, 1, 1}, {2, 1, 0, 1}}, .groups = 2},
                              .operands = {{DType::f32, {2, 4, 30, 40}},
                                           {DType::f32, {300, 2, 3, 2}},
                                           {DType::f32, {300}}}}};
  test.problem.derive_results();
  plan_values(test, family, 5);
  return test;
}

TEST(Projection, CatchesErrorsThatCancelAndTheOracleThenFindsEachOfThem) {
  const KernelCase test = large_conv(ValueFamily::exact);
  const std::vector<Tensor> inputs = test.inputs();
  const Numerics numerics;
  const std::vector<Tensor> right = values_of(evaluate(test.problem, inputs, numerics));
  const Product product = products_of({test.problem, inputs, numerics}).at(0);
  ASSERT_TRUE(projection_confirms(product, right[3]));

  const Int plane = 30 * 20;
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
  KernelCase softmax{.problem = {.op = Softmax{1},
                                 .operands = {{DType::f32, {5, 30, 300}}},
                                 .post_ops = {BinaryPostOp{.mask = 0b101}}}};
  softmax.problem.derive_results();
  softmax.problem.results[0].scale = {{1, 2, 3, 4, 5, 6, 7}, 0b100};
  plan_values(softmax, ValueFamily::real, 1);
  for (const KernelCase& test : {softmax, large_conv(ValueFamily::special)}) {
    const std::vector<Tensor> inputs = test.inputs();
    const Numerics numerics;
    Expectation expectation({test.problem, inputs, numerics}, {.together = true});
    Int pieces = 0;
    expectation.for_each_piece([&](const Piece&) { return ++pieces > 0; });
    EXPECT_GT(pieces, 2);
    expect_same_bounds(expectation.whole(), evaluate(test.problem, inputs, numerics));
  }
}

}  // namespace
}  // namespace tensorcheck::oracle
