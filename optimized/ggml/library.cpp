#include "optimized/ggml/library.h"

#include <algorithm>
#include <cstdio>
#include <new>

#include "support/text.h"
#include "support/unicode.h"

namespace tensorcheck::ggml {
namespace {

/// 0 for a build that this CPU cannot run (`ggml_backend_load_best`).
int score_of(const std::string& file) {
  const auto score = SharedLibrary(file).find<int()>("ggml_backend_score");
  return score == nullptr ? 1 : score();
}

std::string best_of(const std::vector<std::string>& files) {
  if (files.empty()) throw InputError("no library is named");
  const std::string best = std::ranges::max(files, {}, score_of);
  if (score_of(best) == 0) throw InputError("it was built for instructions that this CPU lacks");
  return best;
}

/// Otherwise it prints a line for each tensor that it repacks.
void log_warnings(int level, const char* text, void*) {
  constexpr int warning = 3;
  constexpr int error = 4;
  if (level == warning || level == error) std::fputs(text, stderr);
}

}  // namespace

Type type_of(DType dtype) {
  switch (dtype) {
    case DType::f32: return Type::f32;
    case DType::f16: return Type::f16;
    case DType::bf16: return Type::bf16;
    case DType::s32: return Type::i32;
    default: throw Unsupported("ggml has no tensors of " + name(dtype));
  }
}

Library::Library(const std::vector<std::string>& files) : library_(best_of(files)) {
  if (!has("cpu_init") || !has("backend_cpu_reg"))
    throw InputError("it is not ggml's CPU backend, libggml-cpu.so");
  call("log_set", &log_warnings, static_cast<void*>(nullptr));
  call("cpu_init");
}

Handle Library::own(void* object, const std::string& free) const {
  if (object == nullptr) throw std::bad_alloc();
  return {object, function<void(void*)>(free)};
}

std::string Library::version() const {
  if (!has("version")) return valid_utf8(library_.file().string());
  std::vector<std::string> build{call<const char*>("commit")};
  std::erase(build, "unknown");
  for (const char* extension : {"amx_int8", "avx512", "avx2", "avx", "sse3", "sve", "neon"}) {
    if (!is_built_for(extension)) continue;
    build.emplace_back(extension);
    break;
  }
  const std::string release = call<const char*>("version");
  return valid_utf8(build.empty() ? release : release + " (" + join(build, ", ") + ")");
}

bool Library::is_built_for(const std::string& extension) const {
  return has("cpu_has_" + extension) && call<int>("cpu_has_" + extension) != 0;
}

void* Library::device() const {
  return call<void*>("backend_reg_dev_get", call<void*>("backend_cpu_reg"), std::size_t{0});
}

std::vector<void*> Library::repacking_buffer_types() const {
  const auto list =
      call<void** (*)(void*)>("backend_reg_get_proc_address", call<void*>("backend_cpu_reg"),
                              "ggml_backend_dev_get_extra_bufts");
  std::vector<void*> types;
  for (void** type = list == nullptr ? nullptr : list(device());
       type != nullptr && *type != nullptr; ++type)
    types.push_back(*type);
  return types;
}

}  // namespace tensorcheck::ggml
