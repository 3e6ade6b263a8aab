#include "optimized/plugin/backend.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <optional>
#include <variant>

#include "optimized/plugin/call.h"
#include "optimized/plugin/words.h"
#include "optimized/size_rules.h"
#include "support/unicode.h"

namespace tensorcheck::plugin {
namespace {

constexpr std::size_t most_kernels = 4096;
constexpr std::size_t most_text_bytes = 2000;

/// A plugin's text as UTF-8, which results must be.
std::string text_of(const char* text) {
  if (text == nullptr) return "";
  return valid_utf8({text, strnlen(text, most_text_bytes)});
}

/// For a formula and what goes with it, which would mean something else if it were cut short.
std::string whole_text_of(const char* text) { return text == nullptr ? "" : valid_utf8(text); }

/// For what stands in headlines and tables.
std::string line_of(const char* text) {
  std::string line = text_of(text);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

/// Calls a plugin's code, whatever that throws, and however often it returns.
template <class Function>
auto enter(Function function) {
  static const pid_t worker = getpid();
  try {
    const auto result = function();
    if (getpid() != worker) _exit(0);
    return result;
  } catch (const std::exception& error) {
    throw std::runtime_error("it threw: " + text_of(error.what()));
  } catch (...) {
    throw std::runtime_error("it threw something that is no std::exception");
  }
}

struct Implementation {
  std::string name;
  std::variant<Scope, FormulaScope> scope;
  TensorcheckKernel kernel;

  const Contract& contract() const {
    return std::visit([](const auto& own) -> const Contract& { return own.contract; }, scope);
  }
  bool threaded() const {
    return std::visit([](const auto& own) { return own.has(Feature::threads); }, scope);
  }
  std::string op() const { return text_of(kernel.op).empty() ? formula_name : text_of(kernel.op); }
  /// For a problem within its scope.
  std::string function(const Problem& problem) const {
    return problem.is_primitive() ? *std::get<Scope>(scope).function_for(problem.primitive().op)
                                  : "";
  }
  /// Nothing for a problem outside its scope.
  std::optional<std::vector<Placement>> placements(const Problem& problem) const {
    if (const auto* stated = std::get_if<FormulaScope>(&scope)) {
      if (problem.formula() == nullptr || !stated->objection(*problem.formula()).empty())
        return std::nullopt;
      return plain_placements(problem);
    }
    const Scope& listed = std::get<Scope>(scope);
    if (!problem.is_primitive() || listed.family != family_of(problem.primitive()) ||
        !listed.objection(problem.primitive()).empty())
      return std::nullopt;
    return listed.placements(problem.primitive());
  }

  void run(CallFrame& frame) const {
    if (const char* error = enter([&] { return kernel.run(frame.next_call()); }))
      throw std::runtime_error(text_of(error));
  }
};

class PluginBackend : public Backend {
 public:
  explicit PluginBackend(const TensorcheckPlugin& plugin)
      : info_{.name = line_of(plugin.name),
              .version = line_of(plugin.version),
              .contract = parse_contract(text_of(plugin.contract)),
              .isas = {{.validated = true}}} {
    if (info_.name.empty()) throw InputError("it has no name");
    if (plugin.kernels == nullptr || plugin.kernel_count == 0)
      throw InputError("it has no kernels");
    if (plugin.kernel_count > most_kernels)
      throw InputError("kernel_count is past the limit of " + std::to_string(most_kernels));
    for (std::size_t i = 0; i < plugin.kernel_count; ++i) {
      try {
        add(plugin.kernels[i], text_of(plugin.contract));
      } catch (const InputError& error) {
        throw InputError("kernel " + std::to_string(i) + ": " + error.what());
      }
    }
  }

  BackendInfo info() const override { return info_; }

  void for_each_kernel(const Problem& problem, Int threads,
                       const std::function<bool(const Kernel&)>& visit) override {
    std::string reason;
    bool offered = false;
    for (const Implementation& implementation : implementations_) {
      const TensorcheckKernel& kernel = implementation.kernel;
      const std::optional<std::vector<Placement>> placements = implementation.placements(problem);
      if (!placements) continue;
      CallFrame frame(problem, implementation.op(), implementation.function(problem), *placements,
                      implementation.threaded() ? threads : 1, kernel.context);
      if (const auto* listed = std::get_if<Scope>(&implementation.scope);
          listed != nullptr && listed->limits_sizes()) {
        const SizeRules rules(*listed, problem.primitive());
        frame.name_sizes(rules.declared_names(), rules.declared_sizes());
      }
      const auto ask = [&] { return implementation.kernel.decline(frame.next_call()); };
      if (const char* declined = kernel.decline == nullptr ? nullptr : enter(ask)) {
        reason = *declined == '\0' ? "declined without a reason" : line_of(declined);
        continue;
      }
      const auto prepare = [&](std::span<const Buffer> buffers, Workspace& workspace) {
        frame.bind(buffers, workspace);
        return [&] { implementation.run(frame); };
      };
      const auto run = [&](std::span<const Buffer> buffers, Workspace& workspace) {
        prepare(buffers, workspace)();
      };
      offered = true;
      const Contract& contract = implementation.contract();
      if (!visit(
              {implementation.name, *placements, run, prepare, contract.needs, contract.numerics}))
        return;
    }
    if (!offered) throw Unsupported(reason);
  }

 private:
  void add(const TensorcheckKernel& kernel, const std::string& shared_contract) {
    const Declaration declared{text_of(kernel.op),
                               text_of(kernel.functions),
                               text_of(kernel.dtypes),
                               text_of(kernel.ranks),
                               text_of(kernel.layouts),
                               text_of(kernel.features),
                               shared_contract + " " + text_of(kernel.contract),
                               whole_text_of(kernel.formula),
                               whole_text_of(kernel.inputs),
                               whole_text_of(kernel.where)};
    Implementation implementation{.kernel = kernel};
    if (declared.formula.empty()) {
      const Scope& scope = info_.scopes.emplace_back(parse_scope(declared));
      implementation.scope = scope;
      for (const TypeSignature& signature : scope.signatures) offer(signature.source);
    } else {
      implementation.scope = info_.formulas.emplace_back(parse_formula_scope(declared));
      offer(info_.formulas.back().dtype());
    }
    if (kernel.run == nullptr) throw InputError("run is null");
    const std::string name = text_of(kernel.name).empty() ? info_.name : line_of(kernel.name);
    if (name == "all" || name == "first" || name == "dispatch")
      throw InputError("the name '" + name + "' has a meaning of its own");
    implementation.name = name;
    if (!declared.formula.empty()) info_.formulas.back().implementation = name;
    implementations_.push_back(std::move(implementation));
  }

  void offer(DType dtype) {
    std::vector<DType>& dtypes = info_.isas[0].dtypes;
    if (std::ranges::count(dtypes, dtype) == 0) dtypes.push_back(dtype);
  }

  BackendInfo info_;
  std::vector<Implementation> implementations_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const TensorcheckPlugin& plugin) {
  if (plugin.interface_version != TENSORCHECK_INTERFACE_VERSION) {
    throw InputError(
        "it was built for interface version " + std::to_string(plugin.interface_version) +
        ", and this tensorcheck has version " + std::to_string(TENSORCHECK_INTERFACE_VERSION) +
        "; rebuild it against this <tensorcheck/plugin.h>");
  }
  if (plugin.struct_size != sizeof plugin || plugin.kernel_size != sizeof(TensorcheckKernel)) {
    throw InputError(
        "its struct_size or kernel_size is not that of this <tensorcheck/plugin.h>; rebuild it, "
        "with TENSORCHECK_PLUGIN_HEADER");
  }
  try {
    return std::make_unique<PluginBackend>(plugin);
  } catch (const InputError& error) {
    throw InputError(std::string("its declaration is malformed: ") + error.what());
  }
}

std::unique_ptr<Backend> load_backend(const std::string& file,
                                      const std::vector<BuiltIn>& built_in) {
  // Binding every symbol now names a missing one, which would otherwise pass for a crash.
  void* const library = enter([&] { return dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL); });
  if (library == nullptr) throw InputError("it cannot be loaded: " + text_of(dlerror()));
  const auto entry =
      reinterpret_cast<decltype(&tensorcheck_plugin)>(dlsym(library, "tensorcheck_plugin"));
  if (entry == nullptr) {
    for (const auto& [name, symbol] : built_in) {
      if (!symbol.empty() && dlsym(library, symbol.c_str()) != nullptr)
        throw InputError(
            fmt::format("it is no plugin but {0}, which is named as {0}:{1}", name, file));
    }
    throw InputError(
        "it is no plugin: it does not export tensorcheck_plugin(), which <tensorcheck/plugin.h> "
        "declares");
  }
  const TensorcheckPlugin* const plugin = enter(entry);
  if (plugin == nullptr) throw InputError("tensorcheck_plugin() returned null");
  std::unique_ptr<Backend> backend = make_backend(*plugin);
  // Results and known faults tell backends apart by their names.
  if (const std::string name = backend->info().name;
      std::ranges::count(built_in, name, &BuiltIn::name) > 0)
    throw InputError("the name '" + name + "' belongs to a built-in backend");
  return backend;
}

}  // namespace tensorcheck::plugin
