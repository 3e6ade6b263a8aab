#pragma once

#include <span>
#include <string>
#include <vector>

#include "optimized/backend.h"
#include "optimized/ggml/library.h"

namespace tensorcheck::ggml {

/// One graph of ggml on a call's buffers. All else that it touches, ggml's work buffer included, is
/// guarded memory from the workspace.
class Computation {
 public:
  Computation(const Library& library, Workspace& workspace);

  /// `buffer` where it lies, with its strides. Shapes are outermost first, as everywhere outside
  /// ggml.
  Value* view(const Buffer& buffer);
  /// The same, or a copy where the elements of a row are not adjacent.
  Value* rows(const Buffer& buffer);
  /// The same, or a copy where there are gaps.
  Value* dense(const Buffer& buffer);
  /// A copy of `bytes`. It lies in a buffer of that type, if one is given.
  Value* constant(const std::string& name, Type type, const Shape& shape,
                  std::span<const std::byte> bytes, void* buffer_type = nullptr);

  /// The result of ggml's operator `name`. It has no memory yet: `keep` or `store` it.
  template <class... Arguments>
  Value* apply(const std::string& name, Arguments... arguments) {
    return library_.call<Value*>(name, context_.get(), arguments...);
  }
  /// A tensor without memory.
  Value* declare(Type type, const Shape& shape);
  /// Gives a result scratch memory.
  Value* keep(Value* result);
  /// Ends the graph. The result is computed in place if `buffer` is dense, and else copied there.
  void store(Value* result, const Buffer& buffer);

  /// Whether ggml would multiply by such weights in a buffer of that type.
  static bool multiplies_from(const Library& library, void* buffer_type, Type type,
                              const Shape& weights);

  /// After `store`.
  void plan(Int threads);
  void run();

 private:
  /// `ggml_cplan`, of which we need only the first members, and room for more than it has.
  struct Plan {
    std::size_t work_bytes;
    std::byte* work;
    std::array<void*, 32> rest;
  };

  void place(Value* value, std::byte* data);
  std::size_t bytes_of(const Value* value) const;

  const Library& library_;
  Workspace& workspace_;
  Handle context_;
  std::vector<Handle> buffers_;
  void* graph_;
  Plan plan_{};
};

/// `buffer` with two dimensions exchanged; those below 0 count from the end.
Buffer swapped(Buffer buffer, Int first, Int second);

}  // namespace tensorcheck::ggml
