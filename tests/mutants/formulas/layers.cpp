#include <algorithm>
#include <cmath>

#include "tests/mutants/formulas/kernels.h"

namespace tensorcheck::mutants::formulas {
namespace {

/// x [M, K] times w [K, N], in parts of 256 terms.
Floats multiplied(const Job& job, const Floats& x, const Floats& w, Int depth) {
  const Int rows = std::ssize(x) / depth;
  const Int columns = std::ssize(w) / depth;
  const bool half_sums = job.has("half-sums");
  const bool narrow_parts = job.has("parts-in-bf16") && depth > 256;
  const Int lost = job.has("term-dropped-from-long-sum") && depth >= 1000 ? 768 : -1;
  Floats y(rows * columns);
  Floats part(columns);
  for (Int i = 0; i < rows; ++i) {
    for (Int first = 0; first < depth; first += 256) {
      std::ranges::fill(part, 0);
      for (Int k = first; k < std::min(first + 256, depth); ++k) {
        if (k == lost) continue;
        for (Int j = 0; j < columns; ++j) part[j] += x[i * depth + k] * w[k * columns + j];
        if (half_sums) std::ranges::transform(part, part.begin(), to_f16);
      }
      for (Int j = 0; j < columns; ++j) {
        float& sum = y[i * columns + j];
        sum += narrow_parts ? to_bf16(part[j]) : part[j];
        if (half_sums) sum = to_f16(sum);
      }
    }
  }
  return y;
}

void gated_mlp(Job& job) {
  Floats gate = multiplied(job, job.in[0], job.in[1], job.size("K"));
  const Floats up = multiplied(job, job.in[0], job.in[2], job.size("K"));
  const bool overflows = job.has("silu-overflows");
  const bool clamps = job.has("gate-clamped");
  const bool rough = job.has("cubic-silu");
  const bool narrow = job.has("hidden-in-bf16");
  const Int swapped =
      job.has("tail-swaps-gate-and-up") && job.size("N") > 64 ? job.size("N") / 16 * 16 : -1;
  for (Int i = 0; i < std::ssize(gate); ++i) {
    const bool swaps = swapped >= 0 && i % job.size("N") >= swapped;
    const float z = swaps ? up[i] : clamps ? std::min(gate[i], 30.F) : gate[i];
    const float silu = overflows ? z * std::exp(z) / (1 + std::exp(z))
                                 : z / (1 + (rough ? rough_exp(-z, 3) : std::exp(-z)));
    gate[i] = silu * (swaps ? gate[i] : up[i]);
    if (narrow) gate[i] = to_bf16(gate[i]);
  }
  job.out[0] = job.in.size() == 4 ? multiplied(job, gate, job.in[3], job.size("N")) : gate;
}

void add_rms_norm(Job& job) {
  const Int width = job.size("D");
  Floats& h = job.out[1];
  const bool reads_back = job.has("reads-back");
  const bool half_squares = job.has("squares-in-f16");
  const Int summed = job.has("tail-left-out-of-the-mean") && width > 1024 ? width / 8 * 8 : width;
  const float epsilon = job.has("epsilon-ten-times") ? 1e-5F : 1e-6F;
  for (Int first = 0; first < std::ssize(h); first += width) {
    std::vector<float> lanes(8);
    for (Int d = 0; d < width; ++d) {
      float& sum = h[first + d] = job.in[0][first + d] + job.in[1][first + d];
      if (reads_back) sum = to_bf16(sum);
      if (d < summed) lanes[d % 8] += half_squares ? to_f16(sum * sum) : sum * sum;
    }
    float mean = 0;
    for (const float lane : lanes) mean += lane / static_cast<float>(width);
    float scale = job.has("epsilon-outside-the-root") ? 1 / (std::sqrt(mean) + epsilon)
                                                      : 1 / std::sqrt(mean + epsilon);
    if (job.has("scale-to-twelve-bits")) scale *= 1 + 0x1p-13F;
    for (Int d = 0; d < width; ++d) job.out[0][first + d] = h[first + d] * (scale * job.in[2][d]);
  }
}

void layer_norm(Job& job) {
  const Int width = job.size("D");
  const auto count = static_cast<float>(width);
  for (Int first = 0; first < std::ssize(job.out[0]); first += width) {
    float mean = 0;
    float spread = 0;
    float squares = 0;
    for (Int d = 0; d < width; ++d) {
      const float x = job.in[0][first + d];
      const float step = x - mean;
      mean += step / static_cast<float>(d + 1);
      spread += step * (x - mean);
      squares += x * x;
    }
    const float variance = job.has("variance-in-one-pass")
                               ? std::max(squares / count - mean * mean, 0.F)
                               : spread / count;
    for (Int d = 0; d < width; ++d) {
      const float gain = job.in[1][d] / std::sqrt(variance + 1e-5F);
      job.out[0][first + d] = job.in[0][first + d] * gain + (job.in[2][d] - mean * gain);
    }
  }
}

void int4_matmul(Job& job) {
  const Int depth = job.size("K");
  const Int columns = job.size("N");
  const Int groups = depth / 128;
  const Int swap = job.has("nibbles-swapped") ? 1 : 0;
  const bool wraps = job.has("zero-point-wraps");
  const bool half_scales = job.has("scales-in-f16");
  const Int scaled_groups = job.has("scale-of-the-16th-group-kept") ? 16 : groups;
  for (Int i = 0; i < std::ssize(job.out[0]); ++i) {
    for (Int g = 0; g < groups; ++g) {
      float dot = 0;
      float sum = 0;
      for (Int k = g * 128; k < (g + 1) * 128; ++k) {
        const float x = job.in[0][i / columns * depth + k];
        dot += x * job.in[1][i % columns * depth + (k ^ swap)];
        sum += x;
      }
      const float zero = job.in[2][i % columns * groups + g];
      const float scale = job.in[3][i % columns * groups + std::min(g, scaled_groups - 1)];
      job.out[0][i] +=
          (dot - (wraps && zero == 0 ? 16 : zero) * sum) * (half_scales ? to_f16(scale) : scale);
    }
  }
}

void quantize_rows(Job& job) {
  const Int width = job.size("D");
  const Int searched = job.has("maximum-misses-the-tail") && width > 256 ? width / 16 * 16 : width;
  const bool chops = job.has("quantizes-toward-zero");
  for (Int row = 0; row < job.size("M"); ++row) {
    float largest = 1e-8F;
    for (Int d = 0; d < searched; ++d)
      largest = std::max(largest, std::abs(job.in[0][row * width + d]));
    job.out[1][row] = largest / 127;
    for (Int i = row * width; i < (row + 1) * width; ++i) {
      const float steps = job.in[0][i] * (127 / largest);
      job.out[0][i] = chops ? std::trunc(steps) : steps;
    }
  }
}

}  // namespace

std::vector<Variant> layer_variants() {
  constexpr const char* gated = "silu(x @ g) * (x @ u)";
  constexpr const char* floats = "x: f32[M,K], g: f32[K,N], u: f32[K,N]";
  const Form swiglu{gated, floats, "K % 64 == 0", "", gated_mlp};
  const Form half_sums{gated, floats, "", "accumulates=f16", gated_mlp};
  const Form rough{gated, floats, "", "relative_error=1e-4 finite_only", gated_mlp};
  constexpr const char* whole_layer = "x: f32[M,K], g: f32[K,N], u: f32[K,N], down: f32[N,K]";
  const Form mlp{"(silu(x @ g) * (x @ u)) @ down", whole_layer, "K % 128 == 0, N % 256 == 0", "",
                 gated_mlp};
  const Form cast_mlp{"bf16(silu(x @ g) * (x @ u)) @ down", whole_layer, "", "", gated_mlp};
  constexpr const char* add_norm = "h = x + r\ny = rms_norm(h, gain, eps=1e-6)\nreturn y, h";
  const Form norm{add_norm, "x: f32[M,D], r: f32[M,D], gain: f32[D]", "D >= 512", "", add_rms_norm};
  const Form narrow_norm{add_norm, "x: bf16[M,D], r: bf16[M,D], gain: bf16[D]", "", "",
                         add_rms_norm};
  const Form centred{"layer_norm(x, gain, shift)", "x: f32[M,D], gain: f32[D], shift: f32[D]",
                     "D % 32 == 0", "finite_only", layer_norm};
  const Form int4{"x @ ((w.reshape(N, -1, 128) - z[..., None]) * s[..., None]).reshape(N, K).T",
                  "x: f32[M,K], w: u4[N,K], z: u4[N,K/128], s: f32[N,K/128]", "", "", int4_matmul};
  const Form quantized{
      "scale = max(abs(x), -1).clamp(min=1e-8) / 127; int8(round(x / scale)), scale", "x: f32[M,D]",
      "", "finite_only", quantize_rows};
  return {
      right("split-k", mlp),
      right("hidden-in-bf16", cast_mlp),
      right("half-sums", half_sums),
      right("cubic-silu", rough),
      right("reads-back", narrow_norm),
      right("welford", centred),
      right("zero-points-folded", int4),
      right("quantized-rows", quantized),
      wrong("term-dropped-from-long-sum", half_sums, "half-sums"),
      wrong("parts-in-bf16", swiglu),
      wrong("silu-overflows", swiglu),
      wrong("gate-clamped", swiglu),
      wrong("undeclared-cubic-silu", swiglu, "cubic-silu"),
      wrong("tail-swaps-gate-and-up", half_sums, "half-sums"),
      wrong("undeclared-narrow-hidden", mlp, "hidden-in-bf16"),
      wrong("tail-left-out-of-the-mean", narrow_norm),
      wrong("epsilon-ten-times", narrow_norm),
      wrong("epsilon-outside-the-root", norm),
      wrong("squares-in-f16", narrow_norm),
      wrong("scale-to-twelve-bits", norm),
      wrong("variance-in-one-pass", centred),
      wrong("nibbles-swapped", int4),
      wrong("zero-point-wraps", int4),
      wrong("scales-in-f16", int4),
      wrong("scale-of-the-16th-group-kept", int4),
      wrong("maximum-misses-the-tail", quantized),
      wrong("quantizes-toward-zero", quantized),
  };
}

}  // namespace tensorcheck::mutants::formulas
