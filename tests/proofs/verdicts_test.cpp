// What `verify` makes of a proof, of a counterexample, and of neither.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <future>

#include "properties/proofs/prover.h"
#include "properties/verify/compare.h"

namespace tensorcheck::proofs {
namespace {

/// Two bodies of a function of `%x` and `%y`. They and its result `%r` are of the type `!t`, and
/// `!b` has its shape.
struct Rewrite {
  std::string before;
  std::string after;
  std::string element = "i32";
  std::string shape = {};  ///< Such as "4x"; none for a scalar.

  Source source(const std::string& body) const {
    const auto shaped = [&](const std::string& type) {
      return shape.empty() ? type : "tensor<" + shape + type + ">";
    };
    return {fmt::format(
        "!t = {}\n!b = {}\nfunc.func @f(%x: !t, %y: !t) -> !t {{\n{}\nreturn %r : !t\n}}",
        shaped(element), shaped("i1"), body)};
  }
  FunctionOutcome outcome(CompareOptions options = {}) const {
    options.cases = 6;
    return compare_programs(source(before), source(after), options).at(0);
  }
};

std::string verdict(const FunctionOutcome& outcome) {
  return outcome.proved ? "proved" : name(outcome.status);
}

const std::string just_x = "%r = arith.ori %x, %x : !t";
/// It is `%x`, unless x * 1103515245 = 12345.
const std::string rarely_y = R"(
  %m = arith.constant 1103515245 : !t
  %k = arith.constant 12345 : !t
  %p = arith.muli %x, %m : !t
  %e = arith.cmpi eq, %p, %k : !t
  %r = arith.select %e, %y, %x : !t)";

TEST(Proofs, FindTheOneWrongInputAtAnyWidth) {
  for (const int bits : {32, 33, 47, 64}) {
    const Rewrite rewrite{rarely_y, just_x, "i" + std::to_string(bits)};
    EXPECT_EQ(verdict(rewrite.outcome({.proof_limit = 0})), "passed") << bits;
    const FunctionOutcome outcome = rewrite.outcome();
    ASSERT_EQ(verdict(outcome), "failed") << bits;
    EXPECT_EQ(as_signed(outcome.inputs[0].integer_at(0) * 1103515245, bits), 12345);
  }
}

const Rewrite in_stablehlo{R"(
  %m = stablehlo.constant dense<1103515245> : !t
  %k = stablehlo.constant dense<12345> : !t
  %p = stablehlo.multiply %x, %m : !t
  %e = stablehlo.compare EQ, %p, %k : (!t, !t) -> !b
  %f = stablehlo.compare GT, %y, %m : (!t, !t) -> !b
  %inner = stablehlo.select %e, %y, %x : !b, !t
  %r = stablehlo.select %f, %inner, %x : !b, !t)",
                           "%r = stablehlo.maximum %x, %x : !t", "i32", "8x8x"};

TEST(Proofs, FindItInTensorsOfEachDialect) {
  const Rewrite in_tosa{R"(
    %k = "tosa.const"() {values = dense<1234567> : !t} : () -> !t
    %not = tosa.bitwise_not %y : (!t) -> !t
    %p = tosa.bitwise_xor %x, %not : (!t, !t) -> !t
    %e = tosa.equal %p, %k : (!t, !t) -> !b
    %r = tosa.select %e, %y, %x : (!b, !t, !t) -> !t)",
                        "%r = tosa.identity %x : (!t) -> !t", "i32", "5x"};
  for (const Rewrite& rewrite : {in_stablehlo, in_tosa}) {
    EXPECT_EQ(verdict(rewrite.outcome({.proof_limit = 0})), "passed") << rewrite.before;
    EXPECT_EQ(verdict(rewrite.outcome()), "failed") << rewrite.before;
  }
}

TEST(Proofs, FindPoisonAndUndefinedBehaviourThatAreRare) {
  const std::string rarely_zero = R"(
    %m = arith.constant 1103515245 : !t
    %k = arith.constant 12345 : !t
    %p = arith.muli %x, %m : !t
    %z = arith.subi %p, %k : !t
  )";
  const Rewrite divides{just_x, rarely_zero + "%unused = arith.divui %y, %z : !t\n" + just_x};
  const Rewrite poisons{just_x, rarely_zero + R"(
    %one = arith.constant 1 : !t
    %less = arith.subi %z, %one overflow<nuw> : !t
    %none = arith.xori %less, %less : !t
    %r = arith.addi %x, %none : !t)"};
  for (const Rewrite& rewrite : {divides, poisons}) {
    EXPECT_EQ(verdict(rewrite.outcome({.proof_limit = 0})), "passed") << rewrite.after;
    EXPECT_EQ(verdict(rewrite.outcome()), "failed") << rewrite.after;
    EXPECT_EQ(verdict(Rewrite{rewrite.after, rewrite.before}.outcome()), "proved") << rewrite.after;
  }
}

TEST(Proofs, RelyOnFlagsOfTheSource) {
  const auto halved_double = [](const std::string& flag) {
    return Rewrite{"%one = arith.constant 1 : !t\n%d = arith.addi %x, %x " + flag +
                       " : !t\n%r = arith.shrsi %d, %one : !t",
                   just_x, "i13"};
  };
  EXPECT_EQ(verdict(halved_double("overflow<nsw>").outcome()), "proved");
  EXPECT_EQ(verdict(halved_double("overflow<nuw>").outcome()), "failed");
}

TEST(Proofs, LetTosaOverflowWhereItWrapsBack) {
  const std::string identity = "%r = tosa.identity %x : (!t) -> !t";
  const std::string round_trip =
      "%s = tosa.add %x, %y : (!t, !t) -> !t\n%r = tosa.sub %s, %y : (!t, !t) -> !t";
  EXPECT_EQ(verdict(Rewrite{identity, round_trip, "i32", "3x"}.outcome()), "proved");
}

TEST(Proofs, HoldTosaToItsConditionsThoughNoResultShowsThem) {
  const std::string identity = "%r = tosa.identity %x : (!t) -> !t";
  const Rewrite rewrite{identity, R"(
    %k = "tosa.const"() {values = dense<1234567> : !t} : () -> !t
    %not = tosa.bitwise_not %y : (!t) -> !t
    %p = tosa.bitwise_xor %x, %not : (!t, !t) -> !t
    %z = tosa.bitwise_xor %p, %k : (!t, !t) -> !t
    %unused = tosa.intdiv %x, %z : (!t, !t) -> !t
    )" + identity,
                        "i32", "3x"};
  EXPECT_EQ(verdict(rewrite.outcome({.proof_limit = 0})), "passed");
  EXPECT_EQ(verdict(rewrite.outcome()), "failed");
}

TEST(Proofs, SpanALowering) {
  const Rewrite rewrite{"%r = tosa.intdiv %x, %y : (!t, !t) -> !t", "%r = arith.divsi %x, %y : !t",
                        "i32", "4x"};
  EXPECT_EQ(verdict(rewrite.outcome()), "proved");
}

TEST(Proofs, NeedASourceThatIsDefinedSomewhere) {
  const std::string never = "%z = arith.subi %x, %x : !t\n%r = arith.divsi %y, %z : !t";
  EXPECT_EQ(verdict(Rewrite{never, just_x}.outcome()), "undetermined");

  const std::string once = R"(
    %m = arith.constant 1103515245 : !t
    %k = arith.constant 12345 : !t
    %p = arith.muli %x, %m : !t
    %e = arith.cmpi eq, %p, %k : !t
    %one = arith.extui %e : i1 to !t
    %r = arith.divui %x, %one : !t)";
  EXPECT_EQ(verdict(Rewrite{once, just_x}.outcome({.proof_limit = 0})), "undetermined");
  EXPECT_EQ(verdict(Rewrite{once, just_x}.outcome()), "proved");
  EXPECT_EQ(verdict(Rewrite{once, "%r = arith.addi %x, %x : !t"}.outcome()), "failed");
}

TEST(Proofs, UnrollLoopsThatEndSoon) {
  const auto doubled_until = [](const std::string& limit) {
    return "%zero = arith.constant 0 : !t\n%one = arith.constant 1 : !t\n" + limit + R"(
      %count, %r = scf.while (%i = %zero, %v = %x) : (!t, !t) -> (!t, !t) {
        %again = arith.cmpi ult, %i, %n : !t
        scf.condition(%again) %i, %v : !t, !t
      } do {
      ^bb0(%j: !t, %w: !t):
        %next = arith.addi %j, %one : !t
        %twice = arith.addi %w, %w : !t
        scf.yield %next, %twice : !t, !t
      })";
  };
  const auto outcome_for = [&](const std::string& limit) {
    return verdict(Rewrite{doubled_until(limit), limit + "%r = arith.shli %x, %n : !t"}.outcome());
  };
  EXPECT_EQ(outcome_for("%n = arith.constant 20 : !t\n"), "proved");
  EXPECT_EQ(outcome_for("%c = arith.constant 3 : !t\n%n = arith.andi %y, %c : !t\n"), "proved");
  EXPECT_EQ(outcome_for("%c = arith.constant 31 : !t\n%n = arith.andi %y, %c : !t\n"), "passed");
}

TEST(Proofs, AreNotMadeOfSomeSizes) {
  EXPECT_EQ(verdict(Rewrite{just_x, just_x, "i32", "3x"}.outcome()), "proved");
  EXPECT_EQ(verdict(Rewrite{just_x, just_x, "i32", "?x"}.outcome()), "passed");
  const Rewrite rare{R"(
    %m = stablehlo.constant dense<1103515245> : tensor<i32>
    %k = stablehlo.constant dense<12345> : tensor<i32>
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (!t, tensor<i32>) -> tensor<i32>
    %p = stablehlo.multiply %sum, %m : tensor<i32>
    %e = stablehlo.compare EQ, %p, %k : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %twice = stablehlo.add %x, %x : !t
    %r = stablehlo.select %e, %twice, %x : tensor<i1>, !t)",
                     in_stablehlo.after, "i32", "?x"};
  EXPECT_EQ(verdict(rare.outcome()), "failed");
  EXPECT_EQ(verdict(rare.outcome({.proof_limit = 0})), "passed");
}

TEST(Proofs, LeaveFloatsToSampling) {
  const std::string through_floats =
      "%f = arith.sitofp %x : !t to f64\n%r = arith.fptosi %f : f64 to !t";
  EXPECT_EQ(verdict(Rewrite{through_floats, just_x}.outcome()), "passed");
}

TEST(Proofs, LeaveOutWhatANarrowerTypeDoesNotHold) {
  const Rewrite rewrite{"%r = arith.addi %x, %y : !t", R"(
    %a = arith.trunci %x : !t to i32
    %b = arith.trunci %y : !t to i32
    %s = arith.addi %a, %b : i32
    %r = arith.extsi %s : i32 to !t)",
                        "i64"};
  EXPECT_EQ(verdict(rewrite.outcome()), "failed");
  EXPECT_EQ(verdict(rewrite.outcome({.narrows_to = DType::s32})), "proved");
}

const Rewrite sum_of_masks{"%r = arith.addi %x, %y : !t", R"(
  %a = arith.ori %x, %y : !t
  %b = arith.andi %x, %y : !t
  %r = arith.addi %a, %b : !t)"};

TEST(Proofs, LeaveTheSampledVerdictWhenTheSolverGivesUp) {
  EXPECT_EQ(verdict(sum_of_masks.outcome()), "proved");
  EXPECT_EQ(verdict(sum_of_masks.outcome({.proof_limit = 2000})), "passed");
  EXPECT_EQ(verdict(sum_of_masks.outcome({.values = {ValueFamily::exact}})), "passed");
}

TEST(Proofs, KeepFromTheSolverWhatItsLimitWouldNotStop) {
  const auto summed = [](const std::string& first) {
    return first + R"(
      %sum = tosa.reduce_sum %v {axis = 0 : i32} : (!t) -> tensor<1xi32>
      %r = tosa.bitwise_xor %y, %sum : (!t, tensor<1xi32>) -> !t)";
  };
  Rewrite reversed{summed("%v = tosa.identity %x : (!t) -> !t"),
                   summed("%v = tosa.reverse %x {axis = 0 : i32} : (!t) -> !t"), "i32", "50x"};
  EXPECT_EQ(verdict(reversed.outcome()), "proved");
  reversed.shape = "4000x";
  EXPECT_EQ(verdict(reversed.outcome({.proof_limit = 2'000'000})), "passed");

  const auto power_of = [](const std::string& base) {
    return "%one = arith.constant 1 : !t\n%e = arith.ori %y, %one : !t\n" + base +
           "\n%r = math.ipowi %b, %e : !t";
  };
  const Rewrite powers{power_of("%b = arith.addi %x, %x : !t"),
                       power_of("%b = arith.shli %x, %one : !t")};
  EXPECT_NE(verdict(powers.outcome({.proof_limit = 500'000})), "failed");
}

TEST(Proofs, DoNotRestOnOtherThreadsOrEarlierQuestions) {
  const auto results = [] {
    std::string text = in_stablehlo.outcome({.shrink_inputs = false}).finding.shown.description;
    for (Int limit = 8000; limit < 300'000; limit *= 2)
      text += verdict(sum_of_masks.outcome({.proof_limit = limit}));
    return text;
  };
  const std::string first = results();
  EXPECT_NE(first.find("passedproved"), std::string::npos) << first;
  std::future<std::string> other = std::async(std::launch::async, results);
  EXPECT_EQ(results(), first);
  EXPECT_EQ(other.get(), first);
}

TEST(Proofs, AreNoneAfterACounterexampleThatDoesNotReplay) {
  const Rewrite rewrite{rarely_y, just_x};
  const Module before(rewrite.source(rewrite.before));
  const Module after(rewrite.source(rewrite.after));
  const Graph source = functions_of(before)[0].import({{}, {}});
  const Graph rewritten = functions_of(after)[0].import_like(source);
  int replays = 0;
  Prover prover({&source, &rewritten, {{source.body.results[0], rewritten.body.results[0]}}},
                1'000'000);
  EXPECT_FALSE(prover.prove([&](const std::vector<Tensor>&) { return ++replays < 0; }));
  EXPECT_EQ(replays, 1);
}

}  // namespace
}  // namespace tensorcheck::proofs
