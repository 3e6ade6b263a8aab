#pragma once

// ggml's C interface, as far as we use it. It is declared here so that no build needs its headers.

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "optimized/worker/shared_library.h"
#include "reference/tensor/dtype.h"
#include "reference/tensor/error.h"
#include "reference/tensor/shape.h"

namespace tensorcheck::ggml {

/// `ggml_type`. GGUF files store these numbers, so they do not change.
// clang-format off
enum class Type {
  f32 = 0, f16 = 1, q4_0 = 2, q4_1 = 3, q5_0 = 6, q5_1 = 7, q8_0 = 8, q4_k = 12, q5_k = 13, q6_k = 14,
  i32 = 26, bf16 = 30, mxfp4 = 39,
};
// clang-format on

/// Throws Unsupported.
Type type_of(DType dtype);

inline constexpr Int max_dimensions = 4;

/// The first members of `ggml_tensor`, whose dimensions are innermost first.
struct Value {
  Type type;
  void* buffer;
  std::array<Int, max_dimensions> sizes;
  std::array<std::size_t, max_dimensions> byte_strides;
};

/// One of ggml's objects, with the function that frees it.
using Handle = std::unique_ptr<void, void (*)(void*)>;

/// ggml's CPU backend, and through it libggml-base.
class Library {
 public:
  /// Of several builds it takes the one that ggml itself would. Throws InputError with the cause.
  explicit Library(const std::vector<std::string>& files);

  /// These take names without "ggml_".
  bool has(const std::string& function) const { return library_.has("ggml_" + function); }
  template <class Function>
  Function* function(const std::string& name) const {
    if (!has(name)) throw Unsupported("this ggml has no ggml_" + name);
    return library_.find<Function>("ggml_" + name);
  }
  /// The arguments must have the very types of the parameters, but for the types of pointers.
  template <class Result = void, class... Arguments>
  Result call(const std::string& name, Arguments... arguments) const {
    return function<Result(Arguments...)>(name)(arguments...);
  }
  /// Takes `object` over, which the function of that name frees.
  Handle own(void* object, const std::string& free) const;

  /// Its release, its commit and the widest instruction set that it was built for.
  std::string version() const;
  /// `extension` is as in ggml_cpu_has_avx2.
  bool is_built_for(const std::string& extension) const;

  void* device() const;
  /// The types of buffer that hold weights in an order of their own, such as CPU_REPACK.
  std::vector<void*> repacking_buffer_types() const;

 private:
  SharedLibrary library_;
};

}  // namespace tensorcheck::ggml
