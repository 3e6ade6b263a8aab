// How long `check` and `verify` take on real workloads, beside the kernels, benchdnn and the
// targets. It wants an idle machine.

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "benchmarks/workloads/sections.h"
#include "support/text.h"

namespace tensorcheck::benchmark {
namespace {

constexpr const char* usage = R"(Usage: benchmark-workloads [OPTION...] DIRECTORY [BENCHDNN...]
DIRECTORY holds the batch files shapes_resnet_50 and shapes_small_random.
  --only=SECTION,...  of problems, programs, layer, growth, jobs and bulk; by default all
  --model=FILE        MobileNetV2 in TOSA; by default DIRECTORY/mobilenet-v2-tosa.mlir
  --tokens=N          of the layer; by default 2048)";

enum class Section { problems, programs, layer, growth, jobs, bulk };
constexpr const char* spellings(Section) { return "problems programs layer growth jobs bulk"; }

void print_section(Section section, const Bench& bench) {
  switch (section) {
    case Section::problems: return print_problems(bench);
    case Section::programs: return print_programs(bench);
    case Section::layer: return print_layer(bench);
    case Section::growth: return print_growth(bench);
    case Section::jobs: return print_jobs(bench);
    case Section::bulk: return print_bulk(bench);
  }
}

void run_benchmark(const Words& arguments) {
  Settings settings;
  std::vector<Section> sections;
  Words operands;
  for (const std::string& word : arguments) {
    const std::string value = word.substr(word.find('=') + 1);
    if (word.starts_with("--only=")) {
      for (const std::string& one : split(value, ','))
        sections.push_back(parse_named<Section>(one));
    } else if (word.starts_with("--model=")) {
      settings.model = value;
    } else if (word.starts_with("--tokens=")) {
      settings.tokens = parse_integer(value);
    } else if (word.starts_with('-')) {
      throw InputError(fmt::format("there is no option {}\n{}", word, usage));
    } else {
      operands.push_back(word);
    }
  }
  if (operands.empty()) throw InputError(fmt::format("a directory is needed\n{}", usage));
  settings.shapes = std::filesystem::absolute(operands[0]);
  settings.benchdnns.assign(operands.begin() + 1, operands.end());
  if (settings.model.empty()) settings.model = settings.shapes / "mobilenet-v2-tosa.mlir";

  const Bench bench(settings);
  for (const Section section : sections.empty() ? every<Section>() : sections) {
    print_section(section, bench);
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace tensorcheck::benchmark

int main(int argc, char** argv) {
  setenv("OMP_NUM_THREADS", "1", 1);
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  try {
    tensorcheck::benchmark::run_benchmark({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
