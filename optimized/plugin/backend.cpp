#include "optimized/plugin/backend.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "optimized/plugin/call.h"
#include "optimized/plugin/scope.h"

namespace tensorcheck::plugin {
namespace {

constexpr std::size_t most_kernels = 4096;
constexpr std::size_t most_text_bytes = 2000;
/// The sizes in the first release of this interface version. Later members are optional.
constexpr std::size_t least_plugin_size = offsetof(TensorcheckPlugin, contract) + sizeof(char*);
constexpr std::size_t least_kernel_size = offsetof(TensorcheckKernel, context) + sizeof(void*);

/// A plugin's text as UTF-8, which results must be.
std::string text_of(const char* text) {
  if (text == nullptr) return "";
  using nlohmann::json;
  const json raw = std::string(text, strnlen(text, most_text_bytes));
  return json::parse(raw.dump(-1, ' ', false, json::error_handler_t::replace));
}

/// For what stands in headlines and tables.
std::string line_of(const char* text) {
  std::string line = text_of(text);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

/// Reads a struct that was compiled against an older or a newer header.
template <class Struct>
Struct read_struct(const void* start, std::size_t size, std::size_t least, const char* member) {
  if (size < least || size > 4096) {
    throw InputError(std::string(member) + " is " + std::to_string(size) +
                     ", which no release has; TENSORCHECK_PLUGIN_HEADER sets it");
  }
  Struct value{};
  std::memcpy(&value, start, std::min(size, sizeof value));
  const std::string_view unknown =
      std::string_view(static_cast<const char*>(start), size).substr(std::min(size, sizeof value));
  if (unknown.find_first_not_of('\0') != std::string_view::npos)
    throw InputError("it sets a member that only a newer tensorcheck knows");
  return value;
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
  Scope scope;
  TensorcheckKernel kernel;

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
              .contract = {parse_contract(text_of(plugin.contract)).numerics},
              .isas = {{.validated = true}}} {
    if (info_.name.empty()) throw InputError("it has no name");
    // Results and known faults tell backends apart by their names.
    if (info_.name == "onednn" || info_.name == "eigen" || info_.name == "reference")
      throw InputError("the name '" + info_.name + "' belongs to a built-in backend");
    if (plugin.kernels == nullptr || plugin.kernel_count == 0)
      throw InputError("it has no kernels");
    if (plugin.kernel_count > most_kernels)
      throw InputError("kernel_count is past the limit of " + std::to_string(most_kernels));
    for (std::size_t i = 0; i < plugin.kernel_count; ++i) {
      const char* const start =
          reinterpret_cast<const char*>(plugin.kernels) + i * plugin.kernel_size;
      try {
        add(read_struct<TensorcheckKernel>(start, plugin.kernel_size, least_kernel_size,
                                           "kernel_size"),
            text_of(plugin.contract));
      } catch (const InputError& error) {
        throw InputError("kernel " + std::to_string(i) + ": " + error.what());
      }
    }
  }

  BackendInfo info() const override { return info_; }

  void for_each_kernel(const Problem& problem, Int threads,
                       const std::function<bool(const Kernel&)>& visit) override {
    std::string reason = "the operator is not declared";
    std::string own_reason;  // It says more than another kernel's declaration does.
    bool offered = false;
    for (const Implementation& implementation : implementations_) {
      const auto& [name, scope, kernel] = implementation;
      if (scope.family != problem.family()) continue;
      if (std::string objection = scope.objection(problem); !objection.empty()) {
        reason = std::move(objection);
        continue;
      }
      const std::vector<Placement> placements = scope.placements(problem);
      CallFrame frame(problem, placements, scope.has(Feature::threads) ? threads : 1,
                      kernel.context);
      const auto ask = [&] { return implementation.kernel.decline(frame.next_call()); };
      if (const char* declined = kernel.decline == nullptr ? nullptr : enter(ask)) {
        own_reason = *declined == '\0' ? "declined without a reason" : line_of(declined);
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
      if (!visit({name, placements, run, prepare, scope.contract.needs, scope.contract.numerics}))
        return;
    }
    if (!offered) throw Unsupported(own_reason.empty() ? reason : own_reason);
  }

 private:
  void add(const TensorcheckKernel& kernel, const std::string& shared_contract) {
    const DeclaredKernel declared{text_of(kernel.op),
                                  text_of(kernel.functions),
                                  text_of(kernel.dtypes),
                                  text_of(kernel.ranks),
                                  text_of(kernel.layouts),
                                  text_of(kernel.features),
                                  shared_contract + " " + text_of(kernel.contract)};
    const Scope scope(declared);
    if (kernel.run == nullptr) throw InputError("run is null");
    const std::string name = text_of(kernel.name).empty() ? info_.name : line_of(kernel.name);
    if (name == "all" || name == "first" || name == "dispatch")
      throw InputError("the name '" + name + "' has a meaning of its own");
    implementations_.push_back({name, scope, kernel});
    info_.declared.push_back(declared);
    info_.threaded = info_.threaded || scope.has(Feature::threads);
    std::vector<DType>& dtypes = info_.isas[0].dtypes;
    for (const Signature& signature : scope.signatures) {
      if (std::ranges::count(dtypes, signature.source) == 0) dtypes.push_back(signature.source);
    }
  }

  BackendInfo info_;
  std::vector<Implementation> implementations_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const TensorcheckPlugin& plugin) {
  if (plugin.interface_version != TENSORCHECK_INTERFACE_VERSION) {
    throw InputError(
        "it was built for interface version " + std::to_string(plugin.interface_version) +
        ", and this tensorcheck has version " + std::to_string(TENSORCHECK_INTERFACE_VERSION));
  }
  try {
    return std::make_unique<PluginBackend>(read_struct<TensorcheckPlugin>(
        &plugin, plugin.struct_size, least_plugin_size, "struct_size"));
  } catch (const InputError& error) {
    throw InputError(std::string("its declaration is malformed: ") + error.what());
  }
}

std::unique_ptr<Backend> load_backend(const std::string& file) {
  // Binding every symbol now names a missing one, which would otherwise pass for a crash.
  void* const library = enter([&] { return dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL); });
  if (library == nullptr) throw InputError("it cannot be loaded: " + text_of(dlerror()));
  const auto entry =
      reinterpret_cast<decltype(&tensorcheck_plugin)>(dlsym(library, "tensorcheck_plugin"));
  if (entry == nullptr) {
    throw InputError(dlsym(library, "dnnl_version") != nullptr
                         ? "it is no plugin but oneDNN, which is named as onednn:" + file
                         : "it is no plugin: it does not export tensorcheck_plugin(), which "
                           "<tensorcheck/plugin.h> declares");
  }
  const TensorcheckPlugin* const plugin = enter(entry);
  if (plugin == nullptr) throw InputError("tensorcheck_plugin() returned null");
  return make_backend(*plugin);
}

}  // namespace tensorcheck::plugin
