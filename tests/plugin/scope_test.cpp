// Drawn cases keep to a declaration, and use all of it.

#include <gmock/gmock.h>

#include <set>

#include "optimized/plugin/words.h"
#include "properties/kernels/generator.h"

namespace tensorcheck {
namespace {

std::vector<Primitive> drawn(const plugin::Declaration& declared, Int count) {
  const KernelGenerator generator({.isas = {{}}, .scopes = {plugin::parse_scope(declared)}}, {},
                                  {});
  std::vector<Primitive> problems;
  problems.reserve(count);
  for (Int index = 0; index < count; ++index)
    problems.push_back(generator.draw(3, index).problem.primitive());
  return problems;
}

TEST(Scope, EachOperatorOfAFamilyIsOfThatFamily) {
  for (const Family family : every<Family>()) {
    EXPECT_EQ(info_of(family).family, family);
    for (const PrimitiveOperator& op : info_of(family).operators)
      EXPECT_EQ(family_of({op}), family);
  }
}

TEST(Scope, ASubjectTakesWhatAnyOfItsScopesDoes) {
  const BackendInfo subject{.scopes = {plugin::parse_scope({.op = "reorder", .dtypes = "f16"}),
                                       plugin::parse_scope({.op = "reorder", .dtypes = "bf16"}),
                                       {Family::eltwise, Breadth::library, {DType::f16}}}};
  const auto objection = [&](const PrimitiveOperator& op, DType dtype) {
    return subject.objection(
        Primitive{.op = op, .operands = {{dtype, {3}}}, .results = {{dtype, {3}}}});
  };
  EXPECT_EQ(objection(Cast(), DType::f16), "");
  EXPECT_EQ(objection(Cast(), DType::bf16), "");
  EXPECT_EQ(objection(Cast(), DType::f32), "dtypes f32:f32 is not declared");
  EXPECT_EQ(objection(Unary{UnaryFunction::exp}, DType::f16), "");
  EXPECT_EQ(objection(Unary(), DType::f64), "the backend has no f64");
  EXPECT_EQ(objection(Softmax(), DType::f16), "the operator is not declared");
}

TEST(Scope, ABareDeclarationGetsOnlyTheBareOperator) {
  for (const Family family : every<Family>()) {
    std::vector<std::string> functions = functions_of(family);
    if (functions.empty()) functions = {""};
    for (const std::string& function : functions) {
      for (const Primitive& problem : drawn({name(family), function}, 20)) {
        SCOPED_TRACE(name(family) + " " + function);
        EXPECT_EQ(family_of(problem), family);
        EXPECT_EQ(function_of(problem.op), function);
        EXPECT_FALSE(problem.is_backward() || problem.has_bias() || problem.in_place);
        EXPECT_TRUE(problem.post_ops.empty());
        for (const PrimitiveArgument& argument : problem.arguments()) {
          EXPECT_EQ(argument.layout, Layout());
          const DType usual = argument.name == "positions" ? DType::s32 : DType::f32;
          EXPECT_EQ(argument.type.dtype,
                    function == "select" && argument.index == 2 ? DType::s8 : usual);
          EXPECT_GT(element_count(argument.type.shape), 0);
        }
      }
    }
  }
}

TEST(Scope, AllThatIsDeclaredIsDrawn) {
  std::set<std::string> seen;
  for (const Primitive& problem : drawn({"matmul", "", "bf16:f32 u8:s8:s32", "2 4",
                                         "padded transposed", "optional_bias broadcast empty"},
                                        1000)) {
    const TensorSpec& a = problem.operands[0];
    const TensorSpec& b = problem.operands[1];
    seen.insert(name(a.dtype) + ":" + name(b.dtype) + ":" + name(problem.results[0].dtype));
    seen.insert(b.layout.tag(rank(b.shape)));
    seen.insert(problem.has_bias() ? "bias" : "no bias");
    if (!b.layout.gaps.empty()) seen.insert("padded");
    if (rank(a.shape) == 4 && a.shape[0] != b.shape[0]) seen.insert("broadcast");
    if (element_count(a.shape) == 0) seen.insert("empty");
  }
  EXPECT_THAT(
      seen, testing::UnorderedElementsAre("bf16:bf16:f32", "u8:s8:s32", "ab", "ba", "abcd", "abdc",
                                          "bias", "no bias", "padded", "broadcast", "empty"));
}

TEST(Scope, EachFeatureThatIsNotDeclaredIsObjectedTo) {
  const std::vector<std::array<std::string, 3>> features{
      {"conv", "", "groups"},           {"conv", "", "dilation"},
      {"deconv", "", "any_padding"},    {"ip", "", "bias"},
      {"binary", "add", "broadcast"},   {"eltwise", "relu", "parameters"},
      {"softmax", "", "any_axis"},      {"reduction", "max", "any_axis"},
      {"lnorm", "", "scale"},           {"sum", "", "in_place"},
      {"attention", "", "causal"},      {"attention", "", "window"},
      {"attention", "", "mask"},        {"attention", "", "groups"},
      {"attention", "", "scale"},       {"attention", "", "value_size"},
      {"rope", "halves", "partial"},    {"rope", "halves", "parameters"},
      {"rope", "adjacent", "per_batch"}};
  for (const auto& [op, function, feature] : features) {
    const Scope bare = plugin::parse_scope({op, function});
    std::set<std::string> objections;
    for (const Primitive& problem :
         drawn({.op = op, .functions = function, .features = feature}, 60))
      objections.insert(bare.objection(problem));
    objections.erase("");
    EXPECT_THAT(objections, testing::ElementsAre("the feature " + feature + " is not declared"));
  }
}

}  // namespace
}  // namespace tensorcheck
