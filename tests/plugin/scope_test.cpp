// Drawn cases keep to a declaration, and use all of it.

#include <gmock/gmock.h>

#include <set>

#include "properties/kernels/generator.h"

namespace tensorcheck {
namespace {

std::vector<Problem> drawn(const DeclaredKernel& declared, Int count) {
  const KernelGenerator generator({.isas = {{}}, .declared = {declared}}, {}, {});
  std::vector<Problem> problems;
  problems.reserve(count);
  for (Int index = 0; index < count; ++index) problems.push_back(generator.draw(3, index).problem);
  return problems;
}

TEST(Scope, ABareDeclarationGetsOnlyTheBareOperator) {
  for (const Family family : every<Family>()) {
    std::vector<std::string> functions = plugin::functions_of(family);
    if (functions.empty()) functions = {""};
    for (const std::string& function : functions) {
      for (const Problem& problem : drawn({name(family), function}, 20)) {
        SCOPED_TRACE(name(family) + " " + function);
        EXPECT_EQ(problem.family(), family);
        EXPECT_EQ(plugin::function_of(problem), function);
        EXPECT_FALSE(problem.is_backward() || problem.has_bias() || problem.in_place);
        EXPECT_TRUE(problem.post_ops.empty());
        for (const Argument& argument : problem.arguments()) {
          EXPECT_EQ(argument.layout, Layout());
          EXPECT_EQ(argument.type.dtype,
                    function == "select" && argument.index == 2 ? DType::s8 : DType::f32);
          EXPECT_GT(element_count(argument.type.shape), 0);
        }
      }
    }
  }
}

TEST(Scope, AllThatIsDeclaredIsDrawn) {
  std::set<std::string> seen;
  for (const Problem& problem : drawn({"matmul", "", "bf16:f32 u8:s8:s32", "2 4",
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
      {"conv", "", "groups"},         {"conv", "", "dilation"},
      {"deconv", "", "any_padding"},  {"ip", "", "bias"},
      {"binary", "add", "broadcast"}, {"eltwise", "relu", "parameters"},
      {"softmax", "", "any_axis"},    {"reduction", "max", "any_axis"},
      {"lnorm", "", "scale"},         {"sum", "", "in_place"}};
  for (const auto& [op, function, feature] : features) {
    const plugin::Scope bare({op, function});
    std::set<std::string> objections;
    for (const Problem& problem : drawn({.op = op, .functions = function, .features = feature}, 60))
      objections.insert(bare.objection(problem));
    objections.erase("");
    EXPECT_THAT(objections, testing::ElementsAre("the feature " + feature + " is not declared"));
  }
}

}  // namespace
}  // namespace tensorcheck
