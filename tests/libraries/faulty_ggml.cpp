// Preloaded into a worker, this stands between ggml and some of its own functions, and plants the
// fault that $FAULT names. Each lies where the contract is loose.

#include <dlfcn.h>
#include <ggml.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

namespace {

bool has_fault(std::string_view name) {
  const char* const fault = std::getenv("FAULT");
  return fault != nullptr && fault == name;
}

template <class Function>
Function* original(Function*, const char* name) {
  return reinterpret_cast<Function*>(
      dlsym(dlopen("libggml-cpu.so.0", RTLD_NOW | RTLD_NOLOAD), name));
}

constexpr int block_size = 32;

struct BlockQ4 {
  ggml_fp16_t d;
  std::array<std::uint8_t, block_size / 2> nibbles;
};

struct BlockQ8 {
  ggml_fp16_t d;
  std::array<std::int8_t, block_size> quants;
};

}  // namespace

extern "C" {

/// It would take some products away from the functions below.
bool llamafile_sgemm() { return false; }

void ggml_vec_dot_q4_0_q8_0(int n, float* sum, size_t sum_stride, const BlockQ4* w, size_t w_stride,
                            const void* x, size_t x_stride, int rows) {
  std::vector<BlockQ4> blocks(w, w + n / block_size);
  BlockQ4& last = blocks.back();
  if (has_fault("nibbles")) last.nibbles[15] = last.nibbles[15] << 4 | last.nibbles[15] >> 4;
  if (has_fault("scale_index")) last.d = blocks[(blocks.size() - 1) / 2 * 2].d;
  if (has_fault("dropped_block") && blocks.size() > 8) last.d = 0;
  static const auto dot = original(ggml_vec_dot_q4_0_q8_0, __func__);
  dot(n, sum, sum_stride, blocks.data(), w_stride, x, x_stride, rows);
}

void quantize_row_q8_0(const float* x, BlockQ8* blocks, std::int64_t n) {
  static const auto quantize = original(quantize_row_q8_0, __func__);
  quantize(x, blocks, n);
  if (!has_fault("seven_bit_activations")) return;
  for (std::int64_t i = 0; i < n; ++i) {
    std::int8_t& quant = blocks[i / block_size].quants[i % block_size];
    quant = static_cast<std::int8_t>(quant / 2 * 2);
  }
}

/// As if the activations were rounded to bf16.
void ggml_cpu_fp32_to_fp16(const float* x, ggml_fp16_t* y, std::int64_t n) {
  static const auto convert = original(ggml_cpu_fp32_to_fp16, __func__);
  convert(x, y, n);
  for (std::int64_t i = 0; i < n && has_fault("coarse_activations"); ++i) y[i] = (y[i] + 4) & ~7;
}

void ggml_compute_forward_flash_attn_ext(const void* parameters, const ggml_tensor* result) {
  ggml_tensor changed = *result;
  ggml_tensor keys = *result->src[1];
  changed.src[1] = &keys;
  if (has_fault("last_key") && keys.ne[1] > 1000) --keys.ne[1];
  float scale = 0;
  std::memcpy(&scale, changed.op_params, sizeof scale);
  scale *= has_fault("scale") ? 1.02F : 1;
  std::memcpy(changed.op_params, &scale, sizeof scale);
  static const auto attend = original(ggml_compute_forward_flash_attn_ext, __func__);
  attend(parameters, &changed);
}

void ggml_compute_forward_rope(const void* parameters, const ggml_tensor* result) {
  constexpr int base_position = 5;
  ggml_tensor changed = *result;
  float base = 0;
  std::memcpy(&base, changed.op_params + base_position, sizeof base);
  base *= has_fault("base") ? 1.01F : 1;
  std::memcpy(changed.op_params + base_position, &base, sizeof base);
  static const auto rotate = original(ggml_compute_forward_rope, __func__);
  rotate(parameters, &changed);
}

/// Takes the quick approximation for the one by tanh.
void ggml_compute_forward_unary(const void* parameters, const ggml_tensor* result) {
  ggml_tensor changed = *result;
  if (has_fault("quick_gelu") && changed.op_params[0] == GGML_UNARY_OP_GELU)
    changed.op_params[0] = GGML_UNARY_OP_GELU_QUICK;
  static const auto apply = original(ggml_compute_forward_unary, __func__);
  apply(parameters, &changed);
}

}  // extern "C"
