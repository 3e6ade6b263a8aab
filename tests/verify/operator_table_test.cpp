// Writes the table of operators by dialect and backend, and holds docs/operators.md to it. The rows
// come from the dialects' tables, and the cells from offering each use in the corpus to a backend.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>

#include "ir/dialect.h"
#include "optimized/worker/executor.h"
#include "properties/verify/inputs.h"
#include "support/files.h"

namespace tensorcheck {
namespace {

const std::filesystem::path project = TENSORCHECK_SOURCE_DIR;
constexpr std::array backends{"eigen", "onednn"};
/// Larger uses take long and show nothing more.
constexpr double most_work = 1e5;

enum class Share { none, part, all };
constexpr std::array share_words{"no", "partly", "yes"};

/// How much of each operator the backends take.
class BackendSupport {
 public:
  BackendSupport() {
    for (const char* backend : backends) executors_.push_back(make_backend_executor(backend));
  }

  void read(const Source& piece) {
    ignoring_flaws([&] {
      const Module module(piece);
      for (const Function& function : functions_of(module)) {
        ignoring_flaws([&] { offer(draw_instances(function, function.signature(), 0, 1)[0]); });
      }
    });
  }

  std::string section(const Dialect& dialect) {
    std::vector<std::string> names;
    for (const DialectOperator& op : dialect.operators) {
      if (op.computes()) names.push_back(op.name);
    }
    for (const std::string& op : names)
      EXPECT_TRUE(shares_.contains(op)) << "no valid program of the corpus uses " << op;
    if (dialect.upstream != nullptr) return "";
    std::ranges::sort(names);
    std::string text =
        fmt::format("\n## {}\n\n| operator | eigen | onednn |\n|---|---|---|\n", dialect.title);
    for (const std::string& op : names) {
      text += "| `" + op + "` |";
      for (const Share share : shares_[op])
        text += fmt::format(" {} |", share_words[static_cast<int>(share)]);
      text += '\n';
    }
    return text;
  }

 private:
  /// Part of the corpus is invalid or unsupported on purpose.
  template <class Action>
  static void ignoring_flaws(Action action) {
    try {
      action();
    } catch (const InputError&) {
      return;
    } catch (const Unsupported&) {
      return;
    }
  }

  static bool accepts(Executor& executor, const Graph& graph, const Node& node) {
    std::vector<Tensor> tensors;
    std::vector<const Tensor*> operands;
    tensors.reserve(node.operands.size());
    operands.reserve(node.operands.size());
    for (const ValueId id : node.operands)
      operands.push_back(&tensors.emplace_back(graph.types[id]));
    try {
      executor.run(*node.op(), operands, graph.types[node.results[0]].dtype);
      return true;
    } catch (const Unsupported&) {
      return false;
    }
  }

  void offer(const Graph& graph) {
    for (const Origin& origin : graph.origins) shares_[origin.op];
    if (graph.work() > most_work) return;
    std::map<Int, std::vector<const Node*>> uses;
    for_each_node(graph.body, [&](const Node& node) {
      if (node.op() != nullptr && (!is_movement(*node.op()) || kernel_if<Concat>(*node.op())))
        uses[node.origin].push_back(&node);
    });
    for (const auto& [origin, nodes] : uses) {
      for (std::size_t i = 0; i < backends.size(); ++i) {
        Share& best = shares_[graph.origins[origin].op][i];
        if (best == Share::all) continue;
        const auto taken = std::ranges::count_if(
            nodes, [&](const Node* node) { return accepts(*executors_[i], graph, *node); });
        if (taken > 0) best = taken == std::ssize(nodes) ? Share::all : Share::part;
      }
    }
  }

  std::vector<std::unique_ptr<Executor>> executors_;
  std::map<std::string, std::array<Share, backends.size()>> shares_;
};

constexpr std::string_view introduction = R"(# Operators

Every operator here runs on the reference, and so under every `--backend`: what a backend declines goes to the reference, and `run`
says what ran where. A cell tells whether the backend itself does the operator's arithmetic, in the best case that the corpus holds:
all of it, some of its steps, or none. Backends take only floating-point tensors, and of the operators that move elements only concatenation.

Each dialect's page has the rest of what runs: constants, calls, TOSA's control flow and variables, and Paddle's runtime operators.
[arith, linalg and their neighbours](core.md) are listed on their own page.
The test `OperatorTable.IsCurrent` generates this page.
)";

TEST(OperatorTable, IsCurrent) {
  BackendSupport support;
  for (const auto& file : std::filesystem::recursive_directory_iterator(project / "corpus")) {
    if (file.path().extension() != ".mlir") continue;
    for (const Source& piece : split_source(read_source(file.path()))) support.read(piece);
  }
  std::string page(introduction);
  for (const Dialect& dialect : dialects()) page += support.section(dialect);
  write_file(TENSORCHECK_FRESH_PAGE, page);
  EXPECT_TRUE(read_text(project / "docs/operators.md") == page)
      << "copy " TENSORCHECK_FRESH_PAGE " to docs/operators.md";
}

}  // namespace
}  // namespace tensorcheck
