#pragma once

#include <tensorcheck/plugin.h>

#include <array>
#include <span>
#include <string>
#include <vector>

#include "optimized/backend.h"

namespace tensorcheck::plugin {

/// The types that a kernel's tensors may have.
inline constexpr const char* kernel_dtypes =
    "f32 f16 bf16 f64 s8 u8 s32 s4 u4 f8_e4m3 f8_e5m2 f4_e2m1 e8m0 bool";

DLDataType to_dlpack(DType dtype);

/// A problem as the C interface states it, with all that this points to. The problem must outlive
/// it.
class CallFrame {
 public:
  /// `op` and `function` are the kernel's own words for it.
  CallFrame(const Problem& problem, std::string op, std::string function,
            const std::vector<Placement>& placements, Int threads, void* context);
  CallFrame(const CallFrame&) = delete;
  CallFrame& operator=(const CallFrame&) = delete;

  void name_sizes(std::vector<std::string> names, const NamedSizes& sizes);
  /// Gives the tensors their data, and the call its scratch memory.
  void bind(std::span<const Buffer> buffers, Workspace& workspace);
  /// After `bind`, for `prepare`: takes the data of all other tensors away again.
  void keep_only(const std::vector<bool>& weights);
  /// After the call: shows up a kernel that has kept a pointer to a shape or the like.
  void spoil();
  void set_state(void* state) { call_.state = state; }
  /// For one call of the kernel, which may have the scratch memory of the call before.
  const TensorcheckCall* next_call();

 private:
  static void* scratch(const TensorcheckCall* call, std::size_t bytes) noexcept;

  void state(const Conv& op);
  void state(const Pool& op);
  void state(const Unary& op);
  void state(const Normalization& op);
  void state(const LocalResponse& op);
  void state(const Shuffle& op);
  void state(const Reduce& op);
  void state(const WeightedSum& op);
  void state(const Attention& op);
  void state(const Rope& op);
  void state(const auto& op);
  void state_window(const Window& window, const Shape& kernel);

  std::string op_;
  std::string function_;
  std::vector<Shape> shapes_;
  std::vector<std::vector<Int>> strides_;
  std::vector<DLTensor> tensors_;
  std::array<std::vector<Int>, 5> window_;
  std::vector<double> weights_;
  std::vector<std::string> names_;
  std::vector<const char*> size_names_;
  std::vector<Int> sizes_;
  Workspace* workspace_ = nullptr;
  std::vector<std::span<std::byte>> scratch_;
  std::size_t scratch_used_ = 0;
  TensorcheckCall call_{};
};

}  // namespace tensorcheck::plugin
