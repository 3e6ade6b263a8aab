// The formulas of a graph give what the interpreter gives: each value, and whether it is
// predictable.

#include "properties/proofs/symbolic_run.h"
#include "reference/interpreter/interpreter.h"
#include "tests/proofs/drawn_operators.h"

namespace tensorcheck::proofs {
namespace {

ValueId variable_holding(DrawnGraph& g, std::optional<ValueId> first) {
  const ValueId variable = g.builder.declare({DType::s8, {}});
  g.builder.graph().variables.push_back({"v", variable, true});
  if (first) {
    g.builder.append(Copy{}, {*first}, {variable});
  } else {
    g.builder.append(Unwritten{}, {}, {variable});
  }
  return variable;
}

ValueId read_of(DrawnGraph& g, ValueId variable) {
  const ValueId copy = g.builder.declare({DType::s8, {}});
  g.builder.append(Copy{}, {variable}, {copy});
  return copy;
}

/// Either region may write a variable, have a precondition, or give an outer value.
ValueId drawn_branch(DrawnGraph& g) {
  const ValueId x = g.any(DType::s8, {});
  const ValueId y = g.any(DType::s8, {});
  const ValueId variable = variable_holding(g, g.one_in(3) ? std::nullopt : std::optional(x));
  const auto arm = [&] {
    return g.builder.region({}, [&] {
      if (g.one_in(4)) g.apply(Precondition{}, {y}, DType::boolean);
      if (g.one_in(2))
        g.builder.append(Copy{}, {g.apply(Binary{BinaryFunction::sub}, {y, x})}, {variable});
      return std::vector{g.one_in(2) ? y : g.apply(Binary{BinaryFunction::div}, {x, y})};
    });
  };
  const ValueId condition = g.any(DType::boolean, {});
  Branch branch{arm(), arm()};
  const ValueId result = g.builder.declare({DType::s8, {}});
  g.builder.append(std::move(branch), {condition}, {result});
  const auto as_list = [&](ValueId value) { return g.builder.reshape(value, {1}); };
  return g.apply(Concat{0}, {as_list(result), as_list(read_of(g, variable))});
}

/// Counts up to a limit, and adds each count to a variable.
ValueId drawn_loop(DrawnGraph& g) {
  const ValueId start = g.argument(DType::s8, {}, [&] { return g.between(-2, 2); });
  const ValueId end = g.argument(DType::s8, {}, [&] { return g.between(0, 12); });
  const ValueId variable = variable_holding(g, g.any(DType::s8, {}));
  const ValueId tested = g.builder.declare({DType::s8, {}});
  const ValueId count = g.builder.declare({DType::s8, {}});
  Loop loop{g.builder.region({tested},
                             [&] {
                               return std::vector{g.apply(Binary{BinaryFunction::lt}, {tested, end},
                                                          DType::boolean)};
                             }),
            g.builder.region({count}, [&] {
              const ValueId sum = g.apply(Binary{}, {read_of(g, variable), count});
              g.builder.append(Copy{}, {sum}, {variable});
              return std::vector{g.apply(Binary{}, {count, g.builder.integer(DType::s8, 1)})};
            })};
  const ValueId last = g.builder.declare({DType::s8, {}});
  g.builder.append(std::move(loop), {start}, {last});
  return g.apply(Binary{BinaryFunction::bitwise_xor}, {last, read_of(g, variable)});
}

const std::map<std::string, Drawing>& drawings() {
  static const auto all = [] {
    std::map<std::string, Drawing> found{{"branch", drawn_branch}, {"loop", drawn_loop}};
    for (const auto add : {add_elementwise, add_movements, add_sums, add_fixed_point}) add(found);
    return found;
  }();
  return all;
}

struct Interpreted {
  BoundTensor result;
  bool undefined;
  bool met_unpredictable;
};

std::optional<Interpreted> drawn_and_interpreted(const Drawing& drawing, DrawnGraph& g) {
  try {
    const ValueId result = drawing(g);
    g.builder.graph().body.results = {result};
    std::vector<BoundInterpreter::Shared> arguments;
    arguments.reserve(g.inputs.size());
    for (const BoundTensor& input : g.inputs)
      arguments.push_back(std::make_shared<BoundTensor>(input));
    BoundInterpreter run(g.builder.graph(), {.integers_wrap = g.wraps}, arguments);
    run.finish();
    return Interpreted{*run[result], run.undefined_by() != nullptr, run.met_unpredictable()};
  } catch (const ShapeError&) {
    return std::nullopt;
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

/// On constants, terms fold to the answer. Otherwise Z3 has to evaluate the general formulas.
void expect_agreement(DrawnGraph& g, const Interpreted& expected, bool on_constants, Solver& solver,
                      Int& judged) {
  Terms terms(1 << 22);
  Pins pins(terms);
  const auto leaf = [&](WideInt value, int width) {
    return on_constants ? terms.constant(value, width) : pins.variable(value, width);
  };
  std::vector<SymbolicValue> arguments;
  for (const BoundTensor& input : g.inputs) {
    SymbolicTensor tensor{input.type};
    for (const Bound& x : input.elements) {
      tensor.elements.push_back({leaf(x.integer, bit_width(input.type.dtype)),
                                 g.spoils ? leaf(x.unpredictable ? 1 : 0, 1) : terms.truth(false)});
    }
    arguments.push_back(std::make_shared<SymbolicTensor>(std::move(tensor)));
  }
  const Graph& graph = g.builder.graph();
  const SymbolicRun run = run_symbolically(graph, arguments, {g.wraps}, terms);
  ASSERT_TRUE(run.complete);
  const SymbolicTensor& actual = *run.values[graph.body.results[0]];
  ASSERT_EQ(actual.size(), expected.result.size());
  Term agrees = equal(run.undefined, expected.undefined ? 1 : 0) &
                equal(run.meets_unpredictable, expected.met_unpredictable ? 1 : 0);
  for (Int i = 0; i < actual.size() && !expected.undefined; ++i) {
    const Bound& x = expected.result[i];
    agrees = agrees & equal(actual[i].unpredictable, x.unpredictable ? 1 : 0);
    if (x.unpredictable) continue;
    agrees = agrees & (x.definite() ? equal(actual[i].value, x.integer) : terms.truth(false));
    judged += run.open.is_zero() ? 1 : 0;
  }
  ASSERT_TRUE(pins.imply(agrees | run.open, solver));
}

class Encoding : public testing::TestWithParam<const char*> {};

TEST_P(Encoding, AgreesWithTheInterpreter) {
  Solver solver;
  int operators = 0;
  for (const auto& [title, drawing] : drawings()) {
    const std::string family = title.starts_with("word_") ? "words"
                               : title.starts_with("unary_") || title.starts_with("binary_")
                                   ? "functions"
                                   : "others";
    if (family != GetParam()) continue;
    ++operators;
    Int judged = 0;
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
      SCOPED_TRACE(title + ", seed " + std::to_string(seed));
      DrawnGraph g(seed * 1000 + operators);
      const std::optional<Interpreted> expected = drawn_and_interpreted(drawing, g);
      if (!expected) continue;
      ASSERT_NO_FATAL_FAILURE(expect_agreement(g, *expected, true, solver, judged));
      // Only there do regions run under a condition.
      const bool has_regions = !g.builder.graph().variables.empty();
      // A power of 64 bits is 128 multipliers.
      const bool is_slow =
          title.find("pow") != std::string::npos && bit_width(g.inputs[0].type.dtype) > 8;
      if ((seed < 8 && !is_slow) || has_regions) {
        ASSERT_NO_FATAL_FAILURE(expect_agreement(g, *expected, false, solver, judged));
      }
    }
    EXPECT_GE(judged, 50) << title << " is seldom predictable";
  }
  EXPECT_GE(operators, 25);
}

INSTANTIATE_TEST_SUITE_P(Operators, Encoding, testing::Values("functions", "words", "others"),
                         [](const auto& family) { return std::string(family.param); });

}  // namespace
}  // namespace tensorcheck::proofs
