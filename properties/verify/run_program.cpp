#include "properties/verify/run_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "ir/dialect.h"
#include "properties/verify/arguments.h"
#include "properties/verify/assertions.h"
#include "properties/verify/inputs.h"
#include "properties/verify/loop_control.h"
#include "properties/verify/npy.h"
#include "properties/verify/tensor_text.h"
#include "reference/fast/programs/executors.h"
#include "reference/interpreter/interpreter.h"
#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

class Runner {
 public:
  Runner(const RunOptions& options, FallbackExecutor& executor, std::ostream& out,
         std::ostream& log)
      : options_(&options), executor_(&executor), out_(&out), log_(&log) {}

  void run(const std::vector<Source>& pieces) {
    std::vector<Module> modules;
    for (const Source& piece : pieces) attempt([&] { modules.emplace_back(piece); });
    std::vector<Function> functions;
    for (Module& module : modules) {
      const auto own = std::ranges::find_if(dialects(), [&](const Dialect& dialect) {
        return dialect.run_module != nullptr && module.uses(dialect);
      });
      if (own != dialects().end()) {
        run_as_its_dialect_does(module, *own);
        continue;
      }
      if (options_->draw_weights) draw_weights(module, options_->seed);
      for (const Function& function : functions_of(module)) {
        const bool chosen = options_->function.empty() ? !function.is_private()
                                                       : function.name() == options_->function;
        if (chosen) functions.push_back(function);
      }
    }
    if (functions.empty() && ran_ == 0 && !reported_) {
      throw InputError(pieces[0].file + (options_->function.empty()
                                             ? ": it has no public function"
                                             : ": it has no function @" + options_->function));
    }
    if (functions.size() > 1 && !options_->inputs.empty()) {
      throw InputError("--input needs one function: choose it with --function");
    }
    for (const Function& function : functions) attempt([&] { run(function); });
  }

  void summarize() const {
    for (const auto& [op, count] : executor_->reference().unpredictable()) {
      *log_ << fmt::format("warning: {} leaves {} element(s) of {} unpredictable\n",
                           titles_.size() == 1 ? *titles_.begin() : "the dialect", count, op);
    }
    if (status() == ExitStatus::clean) *log_ << executor_->summary();
    if (assertions_ > 0)
      *log_ << fmt::format("checked {} assertion(s): {} failed\n", assertions_, violated_);
  }

  ExitStatus status() const {
    if (violated_ > 0) return ExitStatus::finding;
    if (malformed_) return ExitStatus::bad_input;
    return ran_ == 0 ? ExitStatus::nothing_judged : ExitStatus::clean;
  }

 private:
  /// Reports what stops `action`, so that the rest can go on.
  template <class Action>
  void attempt(Action action) {
    try {
      action();
    } catch (const Unsupported& error) {
      *log_ << "unsupported: " << printable(error.what()) << '\n';
      reported_ = true;
    } catch (const InputError& error) {
      *log_ << "error: " << printable(error.what()) << '\n';
      reported_ = malformed_ = true;
    }
  }

  std::vector<Tensor> read_inputs(const Function& function, const Signature& signature) const {
    if (options_->inputs.size() != signature.arguments.size()) {
      throw InputError(fmt::format("{}: @{} takes {} argument(s), but --input gives {}",
                                   function.place(), function.name(), signature.arguments.size(),
                                   options_->inputs.size()));
    }
    std::vector<Tensor> inputs;
    for (const DeclaredType& declared : signature.arguments) {
      const std::filesystem::path& file = options_->inputs[inputs.size()];
      const TensorType& type = inputs.emplace_back(read_npy(file, declared.dtype)).type();
      if (!declared.admits(type)) {
        throw InputError(fmt::format("{}: it holds {}, but the argument is {}", file.string(),
                                     to_string(type), to_string(declared)));
      }
    }
    return inputs;
  }

  void adopt_arithmetic(const Graph& graph) {
    const Dialect& dialect = *find_dialect(graph.dialect);
    executor_->reference().set_numerics(graph.numerics);
    executor_->reference().set_stepwise(dialect.sums_stepwise);
    titles_.insert(dialect.title);
  }

  void run_as_its_dialect_does(const Module& module, const Dialect& dialect) {
    if (!options_->inputs.empty() || !options_->function.empty() || !options_->out.empty() ||
        options_->draw_weights) {
      throw InputError(fmt::format(
          "--input, --function, --out and --draw-weights do not apply to {}", dialect.title));
    }
    const auto run_graph = [&](const Graph& graph) {
      check_limits(graph);
      adopt_arithmetic(graph);
      return execute(graph, *executor_, {});
    };
    attempt([&] {
      dialect.run_module(module, run_graph, *out_);
      ++ran_;
    });
  }

  void run(const Function& function) {
    const Signature signature = function.signature();
    const bool drawn = options_->inputs.empty();
    std::vector<Tensor> inputs = drawn ? std::vector<Tensor>() : read_inputs(function, signature);
    std::vector<Shape> shapes;
    shapes.reserve(inputs.size());
    for (const Tensor& input : inputs) shapes.push_back(input.shape());
    SizeArguments sizes;
    for (const Int k : drawn ? Shape() : signature.sizes)
      sizes[k] = static_cast<Int>(inputs[k].integer_at(0));
    const Graph graph = drawn ? draw_instances(function, signature, options_->seed, 2).back()
                              : function.import(shapes, sizes);
    check_limits(graph);
    if (drawn) inputs = InputDrawer(graph, graph, options_->seed, false).draw(options_->values, 0);

    if (graph.numerics.has_poison) warn_of_poison(function, graph, inputs);

    std::vector<TensorInterpreter::Shared> arguments;
    arguments.reserve(inputs.size());
    for (Tensor& input : inputs) arguments.push_back(std::make_shared<Tensor>(std::move(input)));
    adopt_arithmetic(graph);
    if (const std::optional<Graph> control = loop_control(graph)) {
      ReferenceExecutor uncounted = executor_->reference();
      TensorInterpreter(*control, &uncounted, arguments).finish();
    }
    TensorInterpreter interpreter(graph, executor_, arguments);
    interpreter.finish();

    // Split files often give many functions one name.
    std::string stem = file_stem(function.name());
    for (Int n = 2; !stems_.insert(stem).second; ++n)
      stem = fmt::format("{}-{}", file_stem(function.name()), n);
    const auto show = [&](const std::string& label, const std::string& key, const Tensor& tensor) {
      *out_ << printable(label) << " = " << tensor_text(tensor, options_->print_limit) << '\n';
      if (options_->out.empty()) return;
      write_file(options_->out / fmt::format("{}.{}.npy", stem, key), encode_npy(tensor));
    };
    *out_ << '@' << printable(function.name()) << '\n';
    for (std::size_t i = 0; drawn && i < arguments.size(); ++i) {
      show(fmt::format("%arg{}", i), fmt::format("arg{}", i), *arguments[i]);
    }
    for (std::size_t i = 0; i < graph.body.results.size(); ++i) {
      show(fmt::format("result {}", i), fmt::format("result{}", i),
           *interpreter[graph.body.results[i]]);
    }
    for (const Variable& variable : graph.variables) {
      if (!variable.written) continue;
      show("variable @" + variable.name, "variable-" + file_stem(variable.name),
           *interpreter[variable.value]);
    }
    if (!graph.extensions.empty()) {
      *log_ << printable(fmt::format("note: @{} is {}\n", function.name(), extensions_text(graph)));
    }
    check_assertions(graph, interpreter);
    ++ran_;
  }

  /// Poison counts only where it reaches a result, which takes bounds to tell.
  void warn_of_poison(const Function& function, const Graph& graph,
                      const std::vector<Tensor>& inputs) const {
    ProgramInterpreter bounds =
        Arguments(inputs, quickest_kernels(graph)).start(graph, graph.numerics);
    bounds.finish();
    if (const Node* const cause = bounds.undefined_by()) {
      *log_ << printable(fmt::format("warning: the behaviour of @{} is undefined at {}",
                                     function.name(), graph.place(*cause)))
            << '\n';
      return;
    }
    for (std::size_t k = 0; k < graph.body.results.size(); ++k) {
      const BoundsView result = *bounds[graph.body.results[k]];
      Int count = 0;
      for (Int i = 0; i < result.size(); ++i) count += result[i].unpredictable ? 1 : 0;
      if (count == 0) continue;
      *log_ << printable(fmt::format(
                   "warning: {} element(s) of result {} of @{} are poison or unspecified", count, k,
                   function.name()))
            << '\n';
    }
  }

  void check_assertions(const Graph& graph, const TensorInterpreter& interpreter) {
    for (const Assertion& assertion : graph.assertions) {
      const auto cause =
          violation(assertion, *interpreter[assertion.actual], *interpreter[assertion.expected]);
      ++assertions_;
      if (!cause) continue;
      ++violated_;
      *log_ << "failed: " << printable(graph.place({.origin = assertion.origin})) << ": " << *cause
            << '\n';
    }
  }

  const RunOptions* options_;
  FallbackExecutor* executor_;
  std::ostream* out_;
  std::ostream* log_;
  std::set<std::string> stems_;
  Int ran_ = 0;
  Int assertions_ = 0;
  Int violated_ = 0;
  std::set<std::string_view> titles_;  ///< Of the dialects that have run.
  bool reported_ = false;
  bool malformed_ = false;
};

}  // namespace

std::string file_stem(std::string name) {
  constexpr std::size_t longest = 100;
  name.resize(std::min(name.size(), longest));
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

ExitStatus run_program(const Source& source, const RunOptions& options,
                       std::unique_ptr<Executor> backend, std::ostream& out, std::ostream& log) {
  if (options.check && !backend) throw InputError("--check needs another --backend than reference");
  const CheckedExecutor* checked = nullptr;
  if (options.check) {
    auto wrapper = std::make_unique<CheckedExecutor>(std::move(backend));
    checked = wrapper.get();
    backend = std::move(wrapper);
  }
  FallbackExecutor executor(std::move(backend));
  Runner runner(options, executor, out, log);
  runner.run(options.split ? split_source(source) : std::vector{source});
  out.flush();
  runner.summarize();
  if (checked == nullptr) return runner.status();
  for (const std::string& failure : checked->failures()) log << "wrong: " << failure << '\n';
  log << fmt::format("checked {} operator(s) against the reference: {} wrong\n", checked->calls(),
                     checked->failures().size());
  if (!checked->failures().empty()) return ExitStatus::finding;
  const bool nothing = checked->calls() == 0 && runner.status() == ExitStatus::clean;
  return nothing ? ExitStatus::nothing_judged : runner.status();
}

}  // namespace tensorcheck
