// mul_mat with weights that are floats.

#include <algorithm>

#include "optimized/ggml/routine.h"
#include "support/cpu_info.h"

namespace tensorcheck::ggml {
namespace {

/// x [..., M, K] times the transpose of w [..., N, K]. ggml broadcasts only the weights.
void multiply(const Job& job, const Buffer& x, const Buffer& w) {
  Computation& graph = job.graph;
  Value* activations = graph.rows(x);
  Shape whole = job.buffers.back().type.shape;
  whole.back() = x.type.shape.back();
  if (whole != x.type.shape) {
    activations =
        graph.keep(graph.apply("repeat", activations, graph.declare(activations->type, whole)));
  }
  job.store(graph.apply("mul_mat", graph.rows(w), activations));
}

void multiply_matrices(const Job& job) {
  multiply(job, job.buffers[0], swapped(job.buffers[1], -1, -2));
}

void apply_layer(const Job& job) { multiply(job, job.buffers[0], job.buffers[1]); }

}  // namespace

Numerics numerics_of_dots(const Library& library, DType dtype) {
  Numerics numerics;
  // GGML_F16_VEC_FMA is an f16 instruction where there is one (simd-mappings.h). ggml does not say
  // whether it was built for AVX512-FP16, so the CPU has to.
  if (dtype == DType::f16 &&
      (library.is_built_for("fp16_va") ||
       (library.is_built_for("avx512") && std::ranges::count(cpu_flags(), "avx512_fp16") > 0)))
    numerics.accumulates = DType::f16;
  // `ggml_vec_dot_bf16` (vec.cpp) then uses VDPBF16PS, which flushes.
  if (dtype == DType::bf16 && library.is_built_for("avx512_bf16"))
    numerics.subnormals = Subnormals::may_flush;
  return numerics;
}

std::vector<Routine> product_routines(const Library& library) {
  std::vector<Routine> routines;
  for (const DType dtype : {DType::f32, DType::f16, DType::bf16}) {
    const std::string routine = "mul_mat:" + name(dtype);
    const Numerics numerics = numerics_of_dots(library, dtype);
    const TypeSignature types{dtype, dtype, DType::f32, DType::f32};
    Scope matmul = listed_scope(Family::matmul, {types}, {2, 3, 4}, {Feature::broadcast}, numerics);
    matmul.layouts.push_back(Arrangement::transposed);
    routines.push_back({routine, matmul, multiply_matrices});
    routines.push_back(
        {routine, listed_scope(Family::ip, {types}, {2}, {}, numerics), apply_layer});
    if (dtype == DType::f32) continue;
    // `ggml_compute_forward_mul_mat` (ggml-cpu.c) converts f32 activations to the `vec_dot_type`
    // of the weights, unless llamafile's kernels take them as they are.
    routines.push_back({routine,
                        formula_scope(Family::matmul, name(dtype) + "(x) @ w.T",
                                      "x: f32[M, K], w: " + name(dtype) + "[N, K]", numerics),
                        apply_layer});
  }
  return routines;
}

}  // namespace tensorcheck::ggml
