// One layer of a transformer of the size of Llama 2 7B, in f32, as a user would give it to `check`.
// What oneDNN has a primitive for is a line of benchdnn. Attention, which it has in its Graph API,
// and RoPE, which it lacks and which therefore runs on Eigen, are saved cases.

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/workloads/sections.h"
#include "properties/kernels/value_plan.h"

namespace tensorcheck::benchmark {
namespace {

constexpr Int heads = 32;
constexpr Int head_size = 128;
constexpr Int model_width = heads * head_size;
constexpr Int hidden_width = 11008;
constexpr double most_times_the_kernels = 20;
constexpr double most_megabytes = 4000;

struct LayerStep {
  std::string title;
  Work work;
};

/// `--values` draws its inputs anew.
std::string saved_case(Primitive primitive) {
  primitive.derive_results();
  primitive.results[0].layout = primitive.operands[0].layout;
  KernelCase test{.problem = primitive};
  plan_values(test, ValueFamily::exact, 0);
  return case_to_json(test);
}

/// Steps that are one problem, such as the two norms, are one case to `check`.
std::vector<LayerStep> layer_steps(const Bench& bench) {
  const Int tokens = bench.settings().tokens;
  std::vector<LayerStep> steps;
  const auto add = [&](const std::string& title, const std::string& text) {
    steps.push_back({title, {{bench.file_with(title, text)}}});
  };
  const auto projection = [&](const char* post_op, Int from, Int to) {
    return fmt::format("--matmul --attr-post-ops={} {}x{}:{}x{}", post_op, tokens, from, from, to);
  };
  // As a projection leaves them, the heads lie within the tokens.
  const TensorSpec by_head{DType::f32, {1, heads, tokens, head_size}, {.order = {0, 2, 1, 3}}};

  add("RMS norm", fmt::format("--lnorm --dir=FWD_I --flags=CM {}x{}", tokens, model_width));
  add("Q, K and V in one", projection("", model_width, 3 * model_width));
  add("RoPE, on Eigen", saved_case({.op = Rope{}, .operands = {by_head, {DType::s32, {tokens}}}}));
  steps.back().work.backend = "eigen";
  add("causal attention",
      saved_case({.op = Attention{.causal = true}, .operands = {by_head, by_head, by_head}}));
  add("output with residual", projection("add:f32:3", model_width, model_width));
  add("gate with SiLU", projection("swish:1", model_width, hidden_width));
  add("up times gate", projection("mul:f32:3", model_width, hidden_width));
  add("down with residual", projection("add:f32:3", hidden_width, model_width));
  return steps;
}

}  // namespace

void print_layer(const Bench& bench) {
  fmt::print("{:<36}{:>12}{:>9}{:>8}{:>8}\n",
             fmt::format("a 7B layer at {} tokens, seconds", bench.settings().tokens),
             "tensorcheck", "kernels", "ratio", "MB");
  const auto print_line = [](const std::string& title, const Measurement& ours, Seconds kernels) {
    fmt::print("{:<36}{:>12.2f}{:>9.2f}{:>8.1f}{:>8.0f}\n", title, ours.time.count(),
               kernels.count(), ours.time / kernels, megabytes(ours.peak_bytes));
  };
  Measurement whole;
  Seconds onednn_kernels{0};
  for (const auto& [title, work] : layer_steps(bench)) {
    const Measurement ours = bench.check(work, 1, true);
    const Seconds kernels = Bench::kernel_time(work, 1);
    print_line(title, ours, kernels);
    whole = {whole.time + ours.time, std::max(whole.peak_bytes, ours.peak_bytes)};
    if (work.backend == "onednn") onednn_kernels += kernels;
  }
  print_line("all, over oneDNN's kernels", whole, onednn_kernels);
  fmt::print("{:<57}{:>8}{:>8}\n", "at most", most_times_the_kernels, most_megabytes);
  fmt::print("{:<57}{:>8}{:>8}\n", "holds",
             holds(whole.time / onednn_kernels <= most_times_the_kernels),
             holds(megabytes(whole.peak_bytes) < most_megabytes));
}

}  // namespace tensorcheck::benchmark
