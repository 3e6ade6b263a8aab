#include <fmt/core.h>

#include "tests/limits/limits.h"

namespace tensorcheck {
namespace {

std::string splat(const std::string& shape) {
  return fmt::format(
      "func.func @main() -> tensor<{0}xi8> {{\n  %0 = stablehlo.constant dense<1> : "
      "tensor<{0}xi8>\n  return %0 : tensor<{0}xi8>\n}}\n",
      shape);
}

/// Each function calls the next.
std::string chain_of_calls(int depth) {
  std::string text;
  for (int i = 0; i < depth; ++i) {
    text += fmt::format(
        "func.func {}@f{}(%x: tensor<f32>) -> tensor<f32> {{\n  %y = func.call @f{}(%x) : "
        "(tensor<f32>) -> tensor<f32>\n  return %y : tensor<f32>\n}}\n",
        i == 0 ? "" : "private ", i, i + 1);
  }
  return text + fmt::format(
                    "func.func private @f{}(%x: tensor<f32>) -> tensor<f32> {{\n  return %x : "
                    "tensor<f32>\n}}\n",
                    depth);
}

/// Each function calls the one before twice, and only the last is public.
std::string doubling_calls(int depth, const std::string& type, const std::string& innermost) {
  std::string text =
      fmt::format("func.func private @f0(%x: {0}) -> {0} {{\n  %y = {1}\n  return %y : {0}\n}}\n",
                  type, innermost);
  for (int i = 1; i <= depth; ++i) {
    text += fmt::format(
        "func.func {1}@f{2}(%x: {0}) -> {0} {{\n  %y = call @f{3}(%x) : ({0}) -> {0}\n"
        "  %z = call @f{3}(%y) : ({0}) -> {0}\n  return %z : {0}\n}}\n",
        type, i == depth ? "" : "private ", i, i - 1);
  }
  return text;
}

TEST_F(Limits, AreMetBeforeCallsAreInlined) {
  const std::string type = "tensor<4xf32>";
  write("calls.mlir", doubling_calls(40, type, "stablehlo.abs %x : " + type));
  // The expansions of these two are within the limit on operations, but fit no memory.
  write("work.mlir", doubling_calls(28, type, "stablehlo.abs %x : " + type));
  write("constants.mlir", doubling_calls(28, type, "stablehlo.constant dense<1.0> : " + type));
  EXPECT_EQ(run("tensorcheck opt --canonicalize calls.mlir").status, 0) << "it inlines nothing";
  for (const std::string command :
       {"run ", "verify --optimizer cat ", "verify --optimizer builtin "}) {
    expect_refused(command + "calls.mlir", "--max-operations");
    expect_refused(command + "work.mlir --max-operations 1G --max-work 1G", "--max-work");
    expect_refused(command + "constants.mlir --max-operations 1G", "--max-elements");
  }
}

TEST_F(Limits, LeaveTheNeighboursOfAnOversizedFunctionToBeJudged) {
  write("both.mlir",
        doubling_calls(40, "tensor<f32>", "stablehlo.abs %x : tensor<f32>") + splat("2"));
  const Ran ran = run("tensorcheck verify both.mlir --optimizer 'sed s/dense.1/dense\\<2/'");
  EXPECT_THAT(ran.output, testing::HasSubstr("1 failed"));
  EXPECT_THAT(ran.output, testing::HasSubstr("it is a part of @f40"));
  EXPECT_EQ(run("tensorcheck verify both.mlir --optimizer cat --function f8").status, 0);
}

TEST_F(Limits, OfAProgramsTensorsNameTheirOptions) {
  write("splat.mlir", splat("1000000x1000000"));
  write("overflow.mlir", splat("4294967296x4294967296x4"));
  write("large.mlir", splat("40000000"));
  write("deep.mlir", splat("2" + repeated("x1", 13)));
  for (const std::string command : {"run ", "verify --optimizer cat "}) {
    expect_refused(command + "splat.mlir", "--max-elements");
    expect_raised(command + "deep.mlir", "--max-rank", "14");
    EXPECT_EQ(run("tensorcheck " + command + "overflow.mlir").status, 2);
  }
  expect_refused("run large.mlir", "--max-elements");
  expect_refused("run large.mlir --max-elements 64M --max-memory 32M", "--max-memory");
}

TEST_F(Limits, OfDepthHoldUpToTheirCeilings) {
  const auto nested = [](int depth) {
    return "func.func @main() attributes {a = " + repeated("[", depth) + repeated("]", depth) +
           "} {\n  return\n}\n";
  };
  write("endless.mlir", nested(200'000));
  write("lists.mlir", nested(998));
  write("modules.mlir", repeated("module {\n", 999) + repeated("}\n", 999));
  expect_refused("opt endless.mlir --max-nesting 1000", "--max-nesting");
  expect_raised("opt --canonicalize lists.mlir", "--max-nesting", "1000");
  expect_raised("opt --canonicalize modules.mlir", "--max-nesting", "1000");
  write("calls.mlir", chain_of_calls(990));
  expect_raised("run calls.mlir", "--max-call-depth", "1000");
  expect_raised("verify --optimizer cat calls.mlir", "--max-call-depth", "1000");
  expect_raised("run calls.mlir --max-call-depth 1000 --max-operations 500", "--max-operations",
                "1K");
}

TEST_F(Limits, OfALoopNameTheirOptions) {
  write("loop.mlir", R"(func.func @main() -> tensor<i32> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tosa.while_loop"(%zero) ({
  ^bb0(%i: tensor<i32>):
    %end = "tosa.const"() <{values = dense<140000> : tensor<i32>}> : () -> tensor<i32>
    %more = tosa.greater %end, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  }, {
  ^bb0(%i: tensor<i32>):
    %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %next = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %next : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
})");
  expect_raised("run loop.mlir", "--max-loop-trips", "140000");
  expect_refused("run loop.mlir --max-work 1K", "--max-work");
}

/// Carries a large tensor until a counter, which a branch and a variable pass on, comes to 3.
constexpr const char* counted_loop = R"(tosa.variable @step = dense<0> : tensor<i32>
func.func @main(%a: tensor<65536xf32>) -> tensor<65536xf32> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %end = "tosa.const"() <{values = dense<3> : tensor<i32>}> : () -> tensor<i32>
  %0:2 = "tosa.while_loop"(%a, %zero) ({
  ^bb0(%x: tensor<65536xf32>, %i: tensor<i32>):
    %more = tosa.greater %end, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  }, {
  ^bb0(%x: tensor<65536xf32>, %i: tensor<i32>):
    %step = tosa.variable_read @step : tensor<i32>
    %moves = tosa.greater %step, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %next:2 = "tosa.cond_if"(%moves) ({
      %j = tosa.add %i, %step : (tensor<i32>, tensor<i32>) -> tensor<i32>
      tosa.yield %x, %j : tensor<65536xf32>, tensor<i32>
    }, {
      %y = tosa.abs %x : (tensor<65536xf32>) -> tensor<65536xf32>
      tosa.yield %y, %i : tensor<65536xf32>, tensor<i32>
    }) : (tensor<i1>) -> (tensor<65536xf32>, tensor<i32>)
    tosa.variable_write @step, %one : tensor<i32>
    tosa.yield %next#0, %next#1 : tensor<65536xf32>, tensor<i32>
  }) : (tensor<65536xf32>, tensor<i32>) -> (tensor<65536xf32>, tensor<i32>)
  return %0#0 : tensor<65536xf32>
})";

TEST_F(Limits, OnTripsAreMetBeforeTheWorkOfAnEndlessLoopIsDone) {
  write("ends.mlir", counted_loop);
  ASSERT_EQ(run("sed /variable_write/d ends.mlir >endless.mlir").status, 0);
  // Doing the trips in full would meet the limit on work first.
  const std::string endless = "endless.mlir --max-loop-trips 1000 --max-work 32M";
  for (const std::string command : {"run ", "verify --cases 3 --optimizer cat "}) {
    EXPECT_EQ(run("tensorcheck " + command + "ends.mlir --max-loop-trips 4").status, 0);
    expect_refused(command + endless, "--max-loop-trips");
  }
  const Ran ran = run("tensorcheck verify ends.mlir " + endless);
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, testing::HasSubstr("still loops after 1000 trips"));
}

TEST_F(Limits, OnTripsBlameTheRewriteOfADeepProgram) {
  std::string deep = counted_loop;
  deep.erase(deep.find("  return"));
  std::string value = "%0#0";
  for (int i = 0; i < 70; ++i) {
    const std::string next = "%t" + std::to_string(i);
    deep.append(next).append(" = tosa.tanh ").append(value);
    deep += " : (tensor<65536xf32>) -> tensor<65536xf32>\n";
    value = next;
  }
  write("ends.mlir", deep + "return " + value + " : tensor<65536xf32>\n}");
  const Ran ran =
      run("tensorcheck verify ends.mlir --optimizer 'sed /variable_write/d' --max-loop-trips 1000");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, testing::HasSubstr("still loops after 1000 trips"));
}

TEST_F(Limits, ThatWereRaisedAreRaisedInAReplay) {
  write("deep.mlir", splat("2" + repeated("x1", 13)));
  // Nor does the replay need the program to be on the path.
  const Ran ran =
      run("program=$(command -v tensorcheck); PATH=${PATH#*:}; \"$program\" verify deep.mlir "
          "--max-rank 14 --optimizer 'sed s/dense.1/dense\\<2/' | sed -n 's/^  replay //p' >again; "
          "sh again");
  EXPECT_EQ(ran.status, 1) << ran.output;
}

}  // namespace
}  // namespace tensorcheck
