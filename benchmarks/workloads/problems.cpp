#include "benchmarks/workloads/problems.h"

#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/workloads/sections.h"
#include "support/text.h"

namespace tensorcheck::benchmark {
namespace {

constexpr int problem_repeats = 5;
constexpr int program_repeats = 3;

/// A batch of small images, each of whose 4 million outputs is a short sum.
constexpr const char* small_convolution = R"(
func.func @convolve(%images: tensor<256x32x32x3xf32>, %filters: tensor<16x3x3x3xf32>,
                    %bias: tensor<16xf32>) -> tensor<256x32x32x16xf32> {
  %sums = "tfl.conv_2d"(%images, %filters, %bias) {
    padding = "SAME", stride_h = 1 : i32, stride_w = 1 : i32, dilation_h_factor = 1 : i32,
    dilation_w_factor = 1 : i32, fused_activation_function = "NONE"
  } : (tensor<256x32x32x3xf32>, tensor<16x3x3x3xf32>, tensor<16xf32>) -> tensor<256x32x32x16xf32>
  %clamped = "tfl.relu6"(%sums) : (tensor<256x32x32x16xf32>) -> tensor<256x32x32x16xf32>
  return %clamped : tensor<256x32x32x16xf32>
}
)";

std::string activations(Int scale) { return fmt::format("{}x4096", 2048 * scale); }

Seconds benchdnn_time(const std::string& benchdnn, Words line) {
  line.insert(line.begin(), benchdnn);
  return measure(line).time;
}

void print_row(const Bench& bench, const Row& row, const std::vector<Families>& choices) {
  const Words& benchdnns = bench.settings().benchdnns;
  std::vector<std::vector<Seconds>> ours(choices.size());
  std::vector<std::vector<Seconds>> theirs(benchdnns.size());
  // In turns, since the speed of a shared machine drifts.
  for (int repeat = 0; repeat < problem_repeats; ++repeat) {
    for (std::size_t i = 0; i < choices.size(); ++i)
      ours[i].push_back(bench.check(row.work(bench, choices[i])).time);
    for (std::size_t i = 0; i < benchdnns.size(); ++i)
      theirs[i].push_back(benchdnn_time(benchdnns[i], row.line));
  }
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const Seconds time = median(ours[i]);
    const double target = choices[i] == Families::exact ? row.exact_target : row.all_target;
    fmt::print("{:<20}{:<8}{:>12.3f}{:>9.3f}", row.title, name(choices[i]), time.count(),
               Bench::kernel_time(row.work(bench, choices[i]), 3).count());
    for (const std::vector<Seconds>& times : theirs) {
      const double ratio = median(times) / time;
      fmt::print("{:>10.3f}{:>14.2f}", median(times).count(), ratio);
      if (target > 0) fmt::print("{:>8}{:>7}", target, holds(ratio >= target));
    }
    fmt::print("\n");
  }
}

void print_program(const Bench& bench, const char* title, Words arguments, double target) {
  arguments.insert(arguments.end(), {"--jobs", "1"});
  std::vector<Seconds> ours;
  const Words& benchdnns = bench.settings().benchdnns;
  std::vector<std::vector<Seconds>> units(benchdnns.size());
  for (int repeat = 0; repeat < program_repeats; ++repeat) {
    ours.push_back(bench.judge(arguments).time);
    for (std::size_t i = 0; i < benchdnns.size(); ++i)
      units[i].push_back(benchdnn_time(benchdnns[i], gelu(1).line));
  }
  fmt::print("{:<28}{:>12.3f}", title, median(ours).count());
  for (const std::vector<Seconds>& unit : units) {
    const double ratio = median(ours) / median(unit);
    fmt::print("{:>16.3f}{:>8.2f}{:>9}{:>7}", median(unit).count(), ratio, target,
               holds(ratio <= target));
  }
  fmt::print("\n");
}

}  // namespace

Work Row::work(const Bench& bench, Families families) const {
  return {{bench.file_with(title, join(line, " "))}, families};
}

Row gelu(Int scale) {
  return {"gelu", {"--eltwise", "--dir=FWD_D", "--alg=gelu_erf", activations(scale)}, 4, 1.5};
}

Row resnet(const Bench& bench, Int scale) {
  return {"ResNet-50",
          {"--conv", "--dir=FWD_B", fmt::format("--mb={}", scale),
           "--batch=" + (bench.settings().shapes / "shapes_resnet_50").string()},
          25,
          10};
}

std::vector<Row> rows(const Bench& bench, Int scale) {
  return {gelu(scale),
          {"lnorm", {"--lnorm", "--dir=FWD_I", "--flags=CH", activations(scale)}, 4, 1.5},
          {"softmax", {"--softmax", "--dir=FWD_I", "--axis=1", activations(scale)}, 4, 1.5},
          {"matmul with gelu",
           {"--matmul", "--attr-post-ops=gelu_erf", fmt::format("{}x1024:1024x4096", 512 * scale)},
           15,
           5},
          resnet(bench, scale)};
}

void print_problems(const Bench& bench) {
  fmt::print("{:<20}{:<8}{:>12}{:>9}", "check, seconds", "values", "tensorcheck", "kernels");
  for (std::size_t i = 0; i < bench.settings().benchdnns.size(); ++i)
    fmt::print("{:>10}{:>14}{:>8}{:>7}", "benchdnn", "times faster", "target", "holds");
  fmt::print("\n");
  for (const Row& row : rows(bench, 1)) print_row(bench, row, every<Families>());
  const std::string small = bench.settings().shapes / "shapes_small_random";
  print_row(bench, {"small convolutions", {"--conv", "--batch=" + small}}, {Families::exact});
}

void print_programs(const Bench& bench) {
  fmt::print("{:<28}{:>12}", "verify, seconds", "tensorcheck");
  for (std::size_t i = 0; i < bench.settings().benchdnns.size(); ++i)
    fmt::print("{:>16}{:>8}{:>9}{:>7}", "benchdnn's gelu", "units", "at most", "holds");
  fmt::print("\n");
  if (const std::filesystem::path& model = bench.settings().model; exists(model)) {
    print_program(bench, "MobileNetV2",
                  {"verify", model, "--draw-weights", "--optimizer", "builtin"}, 5);
  } else {
    fmt::print("MobileNetV2 is not measured: there is no {}\n", model.string());
  }
  print_program(bench, "a small TFLite convolution",
                {"verify", bench.file_with("convolution.mlir", small_convolution),
                 "--assume-finite", "--optimizer", "builtin --tfl-optimize"},
                2.5);
}

}  // namespace tensorcheck::benchmark
