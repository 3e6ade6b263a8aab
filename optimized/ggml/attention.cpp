// flash_attn_ext and rope.

#include <cmath>

#include "optimized/ggml/routine.h"

namespace tensorcheck::ggml {
namespace {

/// As [B, H, T, D].
Buffer with_heads(Buffer buffer) {
  std::vector<Int>& strides = buffer.placement.strides;
  strides.insert(strides.begin(), max_dimensions - strides.size(), 0);
  buffer.type.shape = with_rank(buffer.type.shape, max_dimensions);
  return buffer;
}

/// The one mask of f16 by which ggml is told all that a query does not see, or null.
Value* mask_of(const Job& job, const AttentionSizes& sizes) {
  const auto& op = job.op<Attention>();
  const bool has_own = std::ssize(job.problem.primitive().operands) > Attention::mask_operand;
  if (!has_own && !op.is_banded()) return nullptr;
  const Tensor own =
      has_own ? job.buffers[Attention::mask_operand].gather() : Tensor(TensorType{DType::f16, {}});
  const Shape given = with_rank(own.shape(), max_dimensions);
  const std::vector<Int> source =
      broadcast_offsets(given, {given[0], given[1], sizes.queries, sizes.keys});
  // Releases before 0.9.5 insist on whole tiles of queries (GGML_KQ_MASK_PAD).
  constexpr Int tile = 64;
  const Int rows = (sizes.queries + tile - 1) / tile * tile;
  Tensor mask(TensorType{DType::f16, {given[0], given[1], rows, sizes.keys}});
  for (Int row = 0; row < given[0] * given[1] * sizes.queries; ++row) {
    const Int query = row % sizes.queries;
    const KeyRange seen = op.keys_seen(query, sizes);
    const Int first = (row / sizes.queries * rows + query) * sizes.keys;
    for (Int key = 0; key < sizes.keys; ++key) {
      const double value = own.at(source[row * sizes.keys + key]);
      const double addend = is_float(own.dtype()) ? value : value != 0 ? 0 : -HUGE_VAL;
      mask.set(first + key, seen.contains(key) ? addend : -HUGE_VAL);
    }
  }
  return job.graph.constant("mask", Type::f16, mask.shape(), mask.bytes());
}

void attend(const Job& job) {
  Computation& graph = job.graph;
  const AttentionSizes sizes = attention_sizes(job.problem.primitive());
  Value* q = graph.rows(job.buffers[0]);
  if (q->type != Type::f32) q = graph.keep(graph.apply("cast", q, Type::f32));
  const auto scale = static_cast<float>(job.op<Attention>().scale_for(sizes));
  graph.store(graph.apply("flash_attn_ext", q, graph.rows(job.buffers[1]),
                          graph.rows(job.buffers[2]), mask_of(job, sizes), scale, 0.0F, 0.0F),
              swapped(with_heads(job.buffers.back()), 1, 2));
}

/// `ggml_compute_forward_flash_attn_ext_f16_one_chunk` (ops.cpp) rounds q to the type of the keys,
/// which changes nothing here, as q has that type already.
Routine attention_routine(const Library& library, DType dtype) {
  Numerics numerics = numerics_of_dots(library, dtype);
  // It passes over NaN in a score that is compared with the maximum, and over masked keys.
  numerics.non_finite = false;
  // It keeps the weighted sum of f16 values in f16 (VKQ16), and the scores in f32.
  if (dtype == DType::f16) {
    numerics.wide_scores = numerics.accumulates != DType::f16;
    numerics.accumulates = DType::f16;
  }
  using enum Feature;
  return {
      "flash_attn_ext:" + name(dtype),
      listed_scope(Family::attention,
                   {{dtype, dtype, DType::f16, DType::f32}, {dtype, dtype, DType::s8, DType::f32}},
                   {2, 3, 4},
                   {optional_causal, optional_window, optional_top_left, optional_mask, broadcast,
                    groups, scale, value_size},
                   numerics),
      attend};
}

/// ggml has the heads inside the tokens.
void rotate(const Job& job) {
  const auto& op = job.op<Rope>();
  const Buffer& x = job.buffers[0];
  // GGML_ROPE_TYPE_NORMAL or GGML_ROPE_TYPE_NEOX.
  const int mode = op.pairing == Pairing::adjacent ? 0 : 2;
  Value* const no_factors = nullptr;
  Computation& graph = job.graph;
  // After the base come the parameters of YaRN, which these turn off.
  graph.store(
      graph.apply("rope_ext", graph.rows(swapped(with_heads(x), 1, 2)), graph.view(job.buffers[1]),
                  no_factors, static_cast<int>(op.rotated_in(x.type.shape)), mode, 0,
                  static_cast<float>(op.base), 1.0F, 0.0F, 1.0F, 32.0F, 1.0F),
      swapped(with_heads(job.buffers.back()), 1, 2));
}

/// `ggml_rope_cache_init` (ops.cpp) gets each angle from the last by a product in f32. The bound of
/// every rope holds that error, which grows with the position.
Routine rope_routine() {
  Scope scope = listed_scope(Family::rope, {all_of(DType::f32), all_of(DType::f16)}, {2, 3, 4},
                             {Feature::partial, Feature::parameters, Feature::in_place});
  scope.functions = functions_of(Family::rope);
  return {"rope", scope, rotate};
}

}  // namespace

std::vector<Routine> attention_routines(const Library& library) {
  return {attention_routine(library, DType::f32), attention_routine(library, DType::f16),
          attention_routine(library, DType::bf16), rope_routine()};
}

}  // namespace tensorcheck::ggml
