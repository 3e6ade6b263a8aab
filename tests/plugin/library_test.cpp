// The library as a user's suite sees it: through the installed headers alone.

#include <gmock/gmock.h>
#include <tensorcheck/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <filesystem>
#include <future>
#include <random>
#include <span>
#include <thread>

namespace {

using tensorcheck::Call;
using tensorcheck::is_result_of;
using tensorcheck::View;
using testing::HasSubstr;
using testing::Not;
using Floats = std::vector<float>;

class Holds : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(copying.folder); }

  static void copy(const Call& call) {
    std::copy_n(call.input(0), call.output_elements(), call.output());
  }
  std::string failure(const std::function<void(const Call&)>& kernel) const {
    const testing::AssertionResult result = tensorcheck::holds(copying, kernel);
    return result ? "it holds" : result.message();
  }

  tensorcheck::Property copying{
      .op = "reorder",
      .ranks = "1",
      .cases = 100,
      .folder = testing::TempDir() + "tensorcheck-" + std::to_string(getpid())};
};

TEST(Matcher, ShowsNoBoundThatHoldsTheRefusedValue) {
  for (int i = 1; i < 20; ++i) {
    const Floats x{static_cast<float>(i) / 7};
    const tensorcheck::ExpectedResult expected({.op = "eltwise", .function = "exp"}, {x});
    for (const float away : {0.F, 100.F}) {
      Floats y{std::exp(x[0])};
      while (expected.judge(y).passed) y[0] = std::nextafter(y[0], away);
      const std::string message = expected.judge(y).message;
      const std::string bound = message.substr(message.find("bound [") + 7);
      EXPECT_TRUE(y[0] < std::stof(bound) || y[0] > std::stof(bound.substr(bound.find(',') + 1)))
          << message;
    }
  }
}

TEST_F(Holds, ForWelfordsLayerNormOnceItIsDeclared) {
  tensorcheck::Property property{
      .op = "lnorm", .functions = "internal", .ranks = "2", .folder = copying.folder};
  const auto welford = [](float divisor_excess) {
    return [=](const Call& call) {
      const std::int64_t width = call.output_size(1);
      for (std::int64_t first = 0; first < call.output_elements(); first += width) {
        float mean = 0;
        float squares = 0;
        float count = 0;
        for (const float x : std::span(call.input(0) + first, width)) {
          const float step = x - mean;
          mean += step / ++count;
          squares += step * (x - mean);
        }
        const auto epsilon = static_cast<float>(call.epsilon);
        const float deviation = std::sqrt(squares / (count + divisor_excess) + epsilon);
        for (std::int64_t i = first; i < first + width; ++i)
          call.output()[i] = (call.input(0)[i] - mean) / deviation;
      }
    };
  };
  EXPECT_FALSE(tensorcheck::holds(property, welford(0)));
  property.contract = "running_moments";
  EXPECT_TRUE(tensorcheck::holds(property, welford(0)));
  EXPECT_FALSE(tensorcheck::holds(property, welford(1)));
}

TEST_F(Holds, ForTheHardFunctionsWrittenWithRelu6) {
  const auto check = [&]<class T>(const char* function, T (*formula)(T)) {
    const tensorcheck::Property property{.op = "eltwise",
                                         .functions = function,
                                         .dtypes = sizeof(T) == 4 ? "f32" : "f64",
                                         .ranks = "1",
                                         .cases = 100,
                                         .folder = copying.folder};
    return tensorcheck::holds(property, [&](const Call& call) {
      std::transform(call.input<T>(0), call.input<T>(0) + call.output_elements(), call.output<T>(),
                     formula);
    });
  };
  EXPECT_TRUE(check("hard_sigmoid", +[](float x) { return std::clamp(x + 3, 0.F, 6.F) / 6; }));
  EXPECT_TRUE(check("hard_swish", +[](float x) { return x * std::clamp(x + 3, 0.F, 6.F) / 6; }));
  EXPECT_TRUE(check("hard_swish", +[](float x) { return x * std::clamp(x / 6 + .5F, 0.F, 1.F); }));
  EXPECT_TRUE(check("hard_swish", +[](double x) { return x * std::clamp(x + 3, 0., 6.) / 6; }));
  EXPECT_FALSE(
      check("hard_sigmoid", +[](float x) { return std::clamp(x + 3, 0.F, 6.F) * .16667F; }));
}

TEST_F(Holds, EachPropertyOfATestRunsItsOwnKernel) {
  const std::array results{failure(copy), failure([](const Call&) {}), failure(copy)};
  EXPECT_THAT(results, testing::ElementsAre("it holds", HasSubstr("wrong: reorder"), "it holds"));
}

TEST_F(Holds, AFailureShrinksAcrossTilesOfAnyWidth) {
  copying.cases = 2000;
  const auto kernel = [](const Call& call) {
    copy(call);
    const int64_t size = call.output_size(0);
    if (size > 21 && size % 21 == 2) call.output()[size - 1] = 1000;
  };
  EXPECT_THAT(failure(kernel), HasSubstr("out: f32[23]"));
}

TEST_F(Holds, WeightsMayBePreparedBeforehand) {
  Floats gains;
  const tensorcheck::Property scaling{.formula = "x * gain",
                                      .inputs = "x: f32[N], gain: f32[N]",
                                      .cases = 10,
                                      .folder = copying.folder,
                                      .prepare = [&](const Call& call) {
                                        gains.assign(call.input(1), call.input(1) + call.size("N"));
                                      }};
  const auto scale = [&](const Call& call) {
    std::transform(gains.begin(), gains.end(), call.input(0), call.output(), std::multiplies());
  };
  const auto scale_and_spoil = [&](const Call& call) {
    scale(call);
    gains[0] = 77;
  };
  tensorcheck::Property asserting = scaling;
  asserting.prepare = [](const Call&) { ADD_FAILURE() << "planted"; };
  EXPECT_TRUE(tensorcheck::holds(scaling, scale));
  const std::string spoilt = tensorcheck::holds(scaling, scale_and_spoil).message();
  const std::string asserted = tensorcheck::holds(asserting, scale).message();
  EXPECT_THAT(spoilt, testing::AllOf(HasSubstr("call 2"), HasSubstr("at every size tried")));
  EXPECT_THAT(asserted, testing::AllOf(HasSubstr("in prepare: "), HasSubstr("planted")));
}

TEST_F(Holds, AFailureSaysHowToReplayIt) {
  const std::string message = failure([](const Call& call) {
    if (call.output_size(0) < 5) copy(call);
  });
  const std::size_t start = message.find("TENSORCHECK_REPLAY=");
  ASSERT_NE(start, std::string::npos) << message;
  if (std::getenv("TENSORCHECK_REPLAY") != nullptr) FAIL() << message;
  // With no cases to draw, only the saved one can fail.
  const std::string command = "TENSORCHECK_CASES=0 " +
                              message.substr(start, message.find('\n', start) - start) +
                              " | grep -qF 'out: f32[5]'";
  EXPECT_EQ(std::system(command.c_str()), 0) << command;  // NOLINT(bugprone-command-processor)
}

TEST_F(Holds, CrashesOverrunsAndHangsAreFailures) {
  const std::string crash = failure([](const Call& call) {
    if (call.output_size(0) > 6) std::abort();
    copy(call);
  });
  const std::string overrun = failure([](const Call& call) {
    copy(call);
    call.output()[call.output_elements()] = 0;
  });
  copying.timeout = std::chrono::milliseconds(50);
  const std::string hang = failure([](const Call&) { pause(); });
  EXPECT_THAT(crash, testing::AllOf(HasSubstr("crash: reorder"), HasSubstr("out: f32[7]")));
  EXPECT_THAT(overrun, HasSubstr("memory: reorder"));
  EXPECT_THAT(hang, HasSubstr("hang: reorder"));
}

TEST_F(Holds, AnAssertionOrAWrongTypeInTheKernelIsAFailure) {
  const std::string assertion = failure([](const Call& call) {
    copy(call);
    if (call.output_size(0) > 1) ADD_FAILURE() << "planted";
  });
  const std::string type = failure([](const Call& call) { call.input<double>(0); });
  EXPECT_THAT(assertion, HasSubstr("planted"));
  EXPECT_THAT(type, HasSubstr("another type"));
}

TEST_F(Holds, TheKernelMayUseAThreadThatWasStartedBefore) {
  std::promise<void> asked;
  std::promise<void> answered;
  const std::jthread helper([&] {
    asked.get_future().wait();
    answered.set_value();
  });
  bool first = true;
  const auto kernel = [&](const Call& call) {
    if (std::exchange(first, false)) {
      asked.set_value();
      answered.get_future().wait();
    }
    copy(call);
  };
  EXPECT_EQ(failure(kernel), "it holds");
  asked.set_value();
}

TEST_F(Holds, NothingJudgedIsAFailure) {
  copying.accepts = [](const Call&) { return false; };
  EXPECT_THAT(failure(copy), HasSubstr("nothing could be judged"));
}

TEST_F(Holds, OnlyWhenAtLeastHalfIsJudged) {
  copying.accepts = [](const Call& call) { return call.output_size(0) % 8 == 0; };
  EXPECT_THAT(failure(copy), HasSubstr("under half of the cases could be judged"));
  copying.accepts = [](const Call& call) { return call.output_size(0) % 8 != 5; };
  EXPECT_EQ(failure(copy), "it holds");
}

TEST_F(Holds, BuffersAreAlignedOnlyOnRequest) {
  const auto kernel = [](const Call& call) {
    if (std::bit_cast<std::uintptr_t>(call.input(0)) % 32 == 0) copy(call);
  };
  EXPECT_THAT(failure(kernel), HasSubstr("wrong: reorder"));
  copying.contract = "alignment=32";
  EXPECT_EQ(failure(kernel), "it holds");
}

TEST_F(Holds, TheUsualNumberOfCasesReachesLongRows) {
  copying.cases = tensorcheck::Property().cases;
  const auto kernel = [](const Call& call) {
    std::copy_n(call.input(0), static_cast<std::uint16_t>(call.output_size(0)), call.output());
  };
  EXPECT_THAT(failure(kernel), HasSubstr("wrong: reorder"));
}

TEST_F(Holds, AMalformedPropertyThrows) {
  copying.op = "matmull";
  EXPECT_THAT([&] { failure(copy); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("'matmull'")));
}

std::string explained(const tensorcheck::ResultMatcher& matcher, const View& actual) {
  std::ostringstream text;
  return matcher.MatchAndExplain(actual, &text) ? "it matches" : text.str();
}

TEST(Matcher, ANormalizationMayScaleLast) {
  const Floats x{3, 3};
  const Floats scale{3e38F, 1};
  const auto right = is_result_of({.op = "lnorm", .has_scale = true}, {{x, {1, 2}}, scale});
  EXPECT_THAT(Floats({0, 0}), right);
  EXPECT_THAT(Floats({0, 1}), Not(right));
}

TEST(Matcher, TakesWhatHoldsElements) {
  const Floats a{1, 2, 3, 4};
  const std::array<float, 6> padded_b{5, 7, -1, 6, 8, -1};
  const auto product =
      is_result_of({.op = "matmul"}, {{a, {2, 2}}, {padded_b.data(), {2, 2}, {1, 3}}});
  Floats c{19, 22, 43, 50};
  std::array<int64_t, 2> shape{2, 2};
  EXPECT_THAT(c, product);
  EXPECT_THAT(std::span(c), product);
  EXPECT_THAT(c.data(), product);
  EXPECT_THAT((DLTensor{c.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape.data()}), product);
  EXPECT_THAT((std::vector<int8_t>{19, 22, 43, 50}), product);
  EXPECT_EQ(explained(product, {c, {4}}), "whose shape is 4, not 2x2");
  EXPECT_EQ(explained(product, Floats(3)), "which has 3 elements, not 4");
  c[2] = std::nextafter(43.0F, 0.0F);
  EXPECT_EQ(explained(product, c),
            "where [1, 0] is 42.999996, expected 43, bound exact (1 of 4 wrong)\n"
            "  error      1 ulp of f32, with 0 ulps allowed\n"
            "  inputs     a[1, 0] = 3, a[1, 1] = 4\n"
            "             b[0, 0] = 5, b[1, 0] = 7");
}

TEST(Matcher, GivesEachOperatorItsParameters) {
  const Floats x{1, -2, 3, 4};
  const Floats ones{1, 1};
  const View line(x, {1, 1, 4});
  const View square(x, {2, 2});
  const auto expect = [](const Floats& y, const tensorcheck::Computation& op,
                         const std::vector<View>& inputs) {
    EXPECT_THAT(y, is_result_of(op, inputs)) << op.op;
    EXPECT_THAT(Floats(y.size(), 9), Not(is_result_of(op, inputs))) << op.op;
  };
  expect({1, 1, 4}, {.op = "conv", .strides = {2}, .pad_before = {1}}, {line, {ones, {1, 1, 2}}});
  expect({1, -1, 1, 7, 4}, {.op = "deconv"}, {line, {ones, {1, 1, 2}}});
  expect({3, 4}, {.op = "pool", .function = "max", .window = {2}, .dilations = {2}}, {line});
  expect({1, -1, 3, 4}, {.op = "eltwise", .function = "relu", .alpha = 0.5}, {x});
  expect({0, -3, 2, 3}, {.op = "binary", .function = "sub"}, {square, ones});
  expect({4, 2}, {.op = "reduction", .function = "sum", .axes = {0}}, {square});
  expect({0.5, 0.5}, {.op = "softmax"}, {ones});
  expect({2, 0, 0, 2}, {.op = "lnorm", .epsilon = 0, .has_shift = true}, {square, ones});
  expect({3, -6, 9, 12}, {.op = "sum", .weights = {1, 2}}, {x, x});
  expect({1, -2, 3, 4, 1, 1}, {.op = "concat"}, {x, ones});
}

TEST(Matcher, ShowsLostPrecisionInLongSums) {
  constexpr int64_t depth = 20000;
  constexpr int64_t side = 10;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::uniform_real_distribution<float> uniform(-1, 1);
  Floats a(side * depth);
  Floats b(side * depth);
  for (Floats* values : {&a, &b}) std::ranges::generate(*values, [&] { return uniform(random); });
  const auto product = [&](uint32_t mask) {
    Floats c(side * side);
    for (int64_t i = 0; i < side * side; ++i) {
      for (int64_t k = 0; k < depth; ++k)
        c[i] += std::bit_cast<float>(std::bit_cast<uint32_t>(a[i / side * depth + k]) & mask) *
                b[i % side * depth + k];
    }
    return c;
  };
  const std::vector<View> inputs{{a, {side, depth}}, {b, {side, depth}}};
  const auto matcher = is_result_of({.op = "ip", .random_signs = true}, inputs);
  EXPECT_THAT(product(~0U), matcher);
  EXPECT_THAT(explained(matcher, product(~0xFFFFU)), HasSubstr("precision is lost"));
}

TEST(Matcher, AllowsAWiderAccumulatorToAvoidOverflow) {
  const Floats x{-0x1p100F, 0x1p100F};
  const View row(x, {1, 2});
  EXPECT_THAT((Floats{-1, 1}), is_result_of({.op = "lnorm"}, {row}));
  EXPECT_THAT((Floats{-1, 1}), is_result_of({.op = "lnorm", .function = "rms"}, {row}));
  const auto length = is_result_of({.op = "reduction", .function = "norm_sum"}, {x});
  EXPECT_THAT(Floats{std::hypot(x[0], x[1])}, length);
  EXPECT_THAT(Floats{INFINITY}, length);
  EXPECT_THAT(Floats{1}, Not(length));
}

TEST(Matcher, KeepsToTheContract) {
  const Floats x{1.01171875F};  // Halfway between two bf16 values, of which the upper is even.
  const std::vector<uint16_t> lower{0x3F81};
  View y(lower);
  y.dtype = {kDLBfloat, 16, 1};
  EXPECT_THAT(y, Not(is_result_of({.op = "reorder"}, {x})));
  EXPECT_THAT(y, is_result_of({.op = "reorder", .contract = "truncates_floats"}, {x}));
  const Floats nan{NAN};
  EXPECT_THAT(explained(is_result_of({.op = "reorder", .contract = "finite_only"}, {nan}), nan),
              HasSubstr("would accept anything"));
}

TEST(Matcher, JudgesAlikeInAnyRoundingMode) {
  const std::vector<double> third{1.0 / 3};
  const Floats nearest{1.0F / 3};
  std::fesetround(FE_DOWNWARD);
  EXPECT_THAT(nearest, is_result_of({.op = "reorder"}, {third}));
  EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
  std::fesetround(FE_TONEAREST);
}

TEST(Matcher, BadUseThrowsWithTheCause) {
  const Floats x(6);
  const auto refuses = [](const tensorcheck::Computation& op, const std::vector<View>& inputs,
                          const char* cause) {
    EXPECT_THAT([&] { is_result_of(op, inputs); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
  };
  refuses({.op = "matmul"}, {{x, {2, 3}}, {x, {2, 3}}}, "inner sizes");
  refuses({.op = "reorder"}, {{x, {7}}}, "6 elements do not fit the shape 7");
  refuses({.op = "reorder"}, {{x, {3}, {3}}}, "outside the container");
  refuses({.op = "reorder"}, {x.data()}, "needs its shape");
  refuses({.op = "reorder"}, {}, "needs its inputs");
  refuses({.op = "eltwise"}, {x}, "needs its functions named");
  refuses({.op = "eltwise", .function = "clip"}, {x}, "needs alpha and beta");
  refuses({.op = "conv"}, {x, x}, "spatial axis");
}

}  // namespace
