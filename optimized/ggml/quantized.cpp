// mul_mat with quantized weights. `ggml_compute_forward_mul_mat` (ggml-cpu.c) first quantizes the
// activations to the `vec_dot_type` of the weights. That step is part of each formula, so nothing
// else is loosened for it.

#include "optimized/ggml/block_formats.h"
#include "optimized/ggml/routine.h"

namespace tensorcheck::ggml {
namespace {

/// The quants q and their step, by `quantize_row_q8_0_ref`, `_q8_1_ref` and `_q8_K_ref` in
/// src/ggml-quants.c. Those for AVX round a tie to even, and these away from zero; as 1 / 127 is
/// not exact, the bounds allow either.
std::string formula_of(const BlockFormat& format) {
  const std::string blocks = "b = x.reshape(M, -1, " + std::to_string(format.block) + "); ";
  const std::string step = "amax(abs(b), -1) * (1 / 127)";
  const std::string weights = ".flatten(1) @ (" + format.weights + ").T";
  if (format.block == 256) {
    return blocks + "step = " + step + "; q = round(b / where(step > 0, step, 1)); (q * step)" +
           weights;
  }
  // The step is stored in f16, where any below 1e-30 is zero, and so is the sum of a block of Q8_1.
  // A maximum is no product, so each is rounded where it stands, and no other value with it.
  return blocks + "step = maximum(" + step + ", 1e-30); q = round(b / step); (q * f16(step))" +
         weights +
         (format.has_offsets() ? " + f16(maximum(sum(q, -1) * step, -1e30)).flatten(1) @ m.T" : "");
}

/// `buffer_type` is null for plain memory.
std::function<void(const Job&)> product_with(const BlockFormat& format, void* buffer_type) {
  return [&format, buffer_type](const Job& job) {
    const std::span members = job.buffers.subspan(1, job.buffers.size() - 2);
    Value* const weights = job.graph.constant("weights", format.type, members[0].type.shape,
                                              format.packed(members), buffer_type);
    job.store(job.graph.apply("mul_mat", weights, job.graph.rows(job.buffers[0])));
  };
}

}  // namespace

std::vector<Routine> quantized_routines(const Library& library) {
  std::vector<Routine> routines;
  for (const BlockFormat& format : block_formats()) {
    // An older ggml has no such type.
    if (format.type == Type::mxfp4 && !library.has("vec_dot_mxfp4_q8_0")) continue;
    const std::string name = "mul_mat:" + format.name;
    // Integers cannot hold NaN or an infinity.
    const FormulaScope scope = formula_scope(Family::matmul, formula_of(format),
                                             "x: f32[M, K], " + format.inputs, finite_only);
    routines.push_back({name, scope, product_with(format, nullptr)});
    for (void* const buffer_type : library.repacking_buffer_types()) {
      const auto takes = [&library, &format, buffer_type](const Problem& problem) {
        return Computation::multiplies_from(library, buffer_type, format.type,
                                            problem.arguments()[1].type.shape);
      };
      routines.push_back({name + ":" + library.call<const char*>("backend_buft_name", buffer_type),
                          scope, product_with(format, buffer_type), takes});
    }
  }
  return routines;
}

}  // namespace tensorcheck::ggml
