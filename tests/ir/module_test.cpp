#include "ir/module.h"

#include <gtest/gtest.h>

#include "reference/tensor/error.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

std::string error_of(const std::string& text) {
  try {
    const Module module(Source{text, "f.mlir"});
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

std::string with_attribute(const std::string& value) {
  return "module attributes {a.b = " + value + "} {}";
}

std::string nested_lists(int depth) { return std::string(depth, '[') + std::string(depth, ']'); }

TEST(Module, ReadsNestingUpToTheLimitAndRefusesMore) {
  EXPECT_EQ(error_of(with_attribute(nested_lists(limit(Limit::nesting) - 1))), "no error");
  EXPECT_EQ(
      error_of(with_attribute(nested_lists(1'000'000))),
      "f.mlir:1:225: the nesting is past the limit of 200 levels, which --max-nesting raises");
}

TEST(Module, RefusesDeepTypesAndSigns) {
  std::string types;
  for (int i = 0; i < 100'000; ++i) types += "tuple<() -> ";
  EXPECT_NE(error_of(with_attribute(types)).find("nesting is past"), std::string::npos);
  const std::string signs = "affine_map<(d) -> (" + std::string(100'000, '-') + "d)>";
  EXPECT_NE(error_of(with_attribute(signs)).find("nesting is past"), std::string::npos);
}

TEST(Module, RefusesAnArrayOfIndex) {
  EXPECT_EQ(error_of(with_attribute("array<index: 1>")),
            "f.mlir:1:31: an array cannot hold index elements; use i64");
  EXPECT_EQ(error_of(with_attribute("dense<1> : tensor<index>")), "no error");
}

TEST(Module, DoesNotCountBracketsInStringsAndComments) {
  const std::string brackets(1000, '(');
  EXPECT_EQ(error_of("// " + brackets + "\n" + with_attribute("\"\\\"" + brackets + "\"")),
            "no error");
}

TEST(Module, RefusesAValueThatDependsOnItself) {
  EXPECT_EQ(error_of("%0 = tosa.abs %0 : (tensor<f32>) -> tensor<f32>"),
            "f.mlir:1:6: 'tosa.abs': an operand is used before its definition");
}

TEST(Module, OutlivesTheReplacementOfItsContext) {
  const Module early(Source{with_attribute("dense<[1, 2]> : tensor<2xi32>")});
  const std::string before = early.print();
  for (int i = 0; i < 4; ++i) {
    const Module filler(Source{"// " + std::string(1 << 20, 'x')});
    ASSERT_NE(filler.root(), nullptr);
  }
  EXPECT_EQ(early.print(), before);
}

TEST(Module, KeepsResourcesOfOneNameApart) {
  const auto with_blob = [](const std::string& byte) {
    return Source{with_attribute("dense_resource<r> : tensor<1xi8>") +
                  "{-# dialect_resources: { builtin: { r: \"0x01000000" + byte + "\" } } #-}"};
  };
  const Module first(with_blob("0A"));
  const Module second(with_blob("0B"));
  EXPECT_NE(first.print().find("r: \"0x010000000A\""), std::string::npos);
  EXPECT_NE(second.print().find("r: \"0x010000000B\""), std::string::npos);
}

TEST(Source, SplitsAtWholeMarkerLinesAndKeepsLineNumbers) {
  const auto pieces = split_source({"a\n// -----\nb // -----\n// ------\n  // -----  \nc"});
  ASSERT_EQ(pieces.size(), 3);
  EXPECT_EQ(pieces[1].text, "b // -----\n// ------\n");
  EXPECT_EQ(pieces[1].first_line, 3);
  EXPECT_EQ(pieces[2].text, "c");
  EXPECT_EQ(pieces[2].first_line, 6);
}

}  // namespace
}  // namespace tensorcheck
