#include "reference/formula/formula.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "reference/formula/evaluator.h"
#include "reference/formula/tokens.h"

namespace tensorcheck {
namespace {

using notation::Statement;
using notation::Value;

/// The names of the results, with "" for one that has none.
std::vector<std::string> result_names(const Statement& last) {
  using Kind = notation::Expression::Kind;
  const std::vector<notation::Expression> results = !last.targets.empty() ? last.targets
                                                    : last.value.kind == Kind::tuple
                                                        ? last.value.operands
                                                        : std::vector{last.value};
  std::vector<std::string> names;
  names.reserve(results.size());
  for (const notation::Expression& result : results)
    names.push_back(result.kind == Kind::name ? result.word : "");
  return names;
}

std::string unused_name(std::string name, std::vector<std::string>& taken) {
  while (std::ranges::count(taken, name) > 0) name += "'";
  return taken.emplace_back(name);
}

void remove_unused_nodes(KernelGraph& graph) {
  std::vector<bool> used(graph.types.size());
  for (const ValueId result : graph.body.results) used[result] = true;
  for (const Node& node : graph.body.nodes | std::views::reverse) {
    for (const ValueId operand : node.operands)
      used[operand] = used[operand] || used[node.results[0]];
  }
  std::erase_if(graph.body.nodes, [&](const Node& node) { return !used[node.results[0]]; });
}

void add_words(const notation::Expression& expression, std::vector<std::string>& words) {
  words.push_back(expression.word);
  for (const notation::Expression& operand : expression.operands) add_words(operand, words);
}

/// As a type, and not as the name of an input or a step.
bool mentions_f64(const std::vector<Statement>& statements, const DeclaredInputs& inputs) {
  std::vector<std::string> words;
  for (const Statement& statement : statements) add_words(statement.value, words);
  for (const notation::TensorDeclaration& input : inputs.list()) std::erase(words, input.name.word);
  for (const Statement& statement : statements) {
    for (const notation::Expression& target : statement.targets) std::erase(words, target.word);
  }
  return std::ranges::any_of(
      words, [](const std::string& word) { return type_named(word) == DType::f64; });
}

/// Sizes that differ show two names confused. Odd ones, ones and large ones show a constraint that
/// is missing.
std::vector<NamedSizes> probes_within(const Constraints& constraints) {
  constexpr std::array<Int, 13> wanted{6, 10, 4, 14, 3, 35, 1, 2, 65, 7, 1, 1, 160};
  constexpr Int large = 4099;
  const std::vector<std::string>& names = constraints.names();
  std::vector<std::vector<Wish>> rounds;
  for (std::size_t round = 0; round < 2 * wanted.size(); ++round) {
    std::vector<Wish>& wishes = rounds.emplace_back();
    for (std::size_t i = 0; i < names.size(); ++i)
      wishes.push_back({names[i], wanted.at((round + i) % wanted.size())});
    if (round >= wanted.size()) std::ranges::reverse(wishes);
  }
  for (const std::string& name : names) rounds.push_back({{name, large}});
  std::vector<NamedSizes> probes;
  for (const std::vector<Wish>& wishes : rounds) {
    if (const std::optional<NamedSizes> sizes = constraints.nearest(wishes))
      probes.push_back(*sizes);
  }
  probes.push_back(constraints.smallest());
  return probes;
}

/// A lone product of two buffers has nothing to regroup, and has the short cuts of any other.
bool is_plain_product(const KernelGraph& graph) {
  const Node& node = graph.body.nodes[0];
  return graph.body.nodes.size() == 1 && is_product(*node.op()) &&
         node.operands[0] != node.operands[1];
}

}  // namespace

Formula::Formula() {
  static const Formula copy("x", "x: f32");
  *this = copy;
}

Formula::Formula(const std::string& text, const std::string& inputs) {
  Parsed parsed{text, inputs, notation::parse_statements({"formula", text}),
                DeclaredInputs(inputs)};
  if (parsed.statements.empty()) throw InputError("formula: it is empty");
  if (parsed.inputs.list().empty())
    throw InputError("inputs: a formula needs them, as in \"x: f32[M, K], w: f32[K, N]\"");
  for (const Statement& statement : parsed.statements) {
    if (statement.targets.empty() && &statement != &parsed.statements.back())
      statement.value.place.fail("this step has no name, and is not the last");
  }
  for (const std::string& characters : {text, inputs}) {
    for (notation::Token& token : notation::tokens_of({"", characters}))
      parsed.words.push_back(std::move(token.word));
  }
  parsed_ = std::make_shared<const Parsed>(std::move(parsed));
}

bool Formula::operator==(const Formula& other) const {
  return parsed_ == other.parsed_ || parsed_->words == other.parsed_->words;
}

KernelGraph Formula::graph(const NamedSizes& sizes) const {
  for (const auto& [name, size] : sizes) {
    if (std::ranges::count(inputs().size_names(), name) == 0)
      throw InputError("the inputs have no size " + name);
  }
  try {
    return graph(sizes, inputs().types(sizes));
  } catch (const notation::Misfit& misfit) {
    if (sizes.empty()) throw;
    throw notation::Misfit(misfit.what() + (", when " + to_string(sizes, inputs().size_names())));
  }
}

KernelGraph Formula::graph(const std::vector<TensorType>& inputs) const {
  return graph(this->inputs().sizes_of(inputs), inputs);
}

KernelGraph Formula::graph(const NamedSizes& sizes, const std::vector<TensorType>& types) const {
  const bool wide = std::ranges::count(types, DType::f64, &TensorType::dtype) > 0 ||
                    mentions_f64(parsed_->statements, inputs());
  notation::Writer writer(wide ? DType::f64 : DType::f32, types[0].dtype);
  notation::Evaluator evaluator(writer);
  for (const auto& [name, size] : sizes) evaluator.bind(name, notation::whole_number(size));
  std::vector<std::string> taken;
  for (std::size_t i = 0; i < types.size(); ++i) {
    const std::string& name = taken.emplace_back(inputs().list()[i].name.word);
    evaluator.bind(name, writer.load(name, types[i], inputs().range(static_cast<Int>(i), sizes)));
  }

  std::vector<std::string> names = result_names(parsed_->statements.back());
  const Value value = evaluator.run(parsed_->statements, names);
  const std::vector<Value> results = notation::items_of(value);
  names.resize(results.size());
  const notation::Place& place = parsed_->statements.back().value.place;
  if (results.empty()) place.fail("there is no result");
  try {
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::string number = results.size() == 1 ? "" : " " + std::to_string(i);
      writer.store(unused_name(names[i].empty() ? "result" + number : names[i], taken), results[i]);
    }
  } catch (const ShapeError& error) {
    place.fail(error.what());
  }
  KernelGraph graph = std::move(writer).finish();
  remove_unused_nodes(graph);
  graph.regroups = !is_plain_product(graph);
  return graph;
}

void Formula::check(const Constraints& constraints) const {
  constraints.require_satisfiable();
  const std::vector<NamedSizes> probes = probes_within(constraints);
  std::string misfit;
  bool fits_some = false;
  for (const NamedSizes& sizes : probes) {
    try {
      graph(sizes).validate();
      fits_some = true;
    } catch (const notation::Misfit& mistake) {
      if (misfit.empty()) misfit = mistake.what();
    } catch (const LimitError&) {
      if (&sizes == &probes.back()) throw;
    }
  }
  if (!misfit.empty())
    throw InputError(misfit +
                     (fits_some ? "; other sizes fit, so `where` may lack a constraint" : ""));
}

}  // namespace tensorcheck
