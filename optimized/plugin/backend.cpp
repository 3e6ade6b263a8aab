#include "optimized/plugin/backend.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <utility>
#include <variant>

#include "optimized/plugin/foreign.h"
#include "optimized/plugin/implementation.h"
#include "optimized/plugin/words.h"

namespace tensorcheck::plugin {
namespace {

constexpr std::size_t most_kernels = 4096;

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
        add(implementations_.emplace_back(plugin.kernels[i], plugin));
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
      if (!implementation.objection(problem).empty()) continue;
      Binding binding(implementation, problem, threads);
      if (std::string declined = binding.objection(); !declined.empty()) {
        reason = std::move(declined);
        continue;
      }
      offered = true;
      if (!visit(binding.kernel())) return;
    }
    if (!offered) throw Unsupported(reason);
  }

  std::string objection_of(const std::function<bool(const std::string&)>& chosen,
                           const Problem& problem, Int threads) override {
    std::string reason;
    for (const Implementation& implementation : implementations_) {
      // One name may stand for kernels of several operators.
      if (!chosen(implementation.name()) || (!reason.empty() && !implementation.computes(problem)))
        continue;
      reason = implementation.objection(problem);
      if (reason.empty()) reason = Binding(implementation, problem, threads).objection();
      if (reason.empty()) break;
    }
    return reason;
  }

 private:
  void add(const Implementation& implementation) {
    if (const auto* scope = std::get_if<Scope>(&implementation.scope())) {
      info_.scopes.push_back(*scope);
      for (const TypeSignature& signature : scope->signatures) offer(signature.source);
    } else {
      offer(info_.formulas.emplace_back(std::get<FormulaScope>(implementation.scope())).dtype());
    }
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
