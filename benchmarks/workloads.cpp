// How long `check` takes on real workloads, beside the kernels, the naive reference and benchdnn.
// Usage: benchmark-workloads DIRECTORY [BENCHDNN...]
// DIRECTORY holds the batch files shapes_resnet_50 and shapes_small_random. It wants an idle
// machine.

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "benchmarks/timed_command.h"
#include "optimized/registry.h"
#include "properties/kernels/checker.h"
#include "properties/kernels/given_cases.h"
#include "reference/fast/expectation.h"
#include "support/files.h"
#include "support/json.h"

namespace tensorcheck {
namespace {

namespace fs = std::filesystem;

constexpr int repeats = 5;

Seconds median(std::vector<Seconds> times) {
  std::ranges::sort(times);
  return times.empty() ? Seconds(0) : times[times.size() / 2];
}

class Benchmark {
 public:
  Benchmark(const fs::path& shapes, std::vector<std::string> benchdnns)
      : shapes_(fs::absolute(shapes)), benchdnns_(std::move(benchdnns)) {}
  Benchmark(const Benchmark&) = delete;
  Benchmark& operator=(const Benchmark&) = delete;
  ~Benchmark() {
    std::error_code ignored;
    fs::remove_all(scratch_, ignored);
  }

  void run() {
    fmt::print("{:<42}{:>12}{:>10}{:>10}{:>10}\n", "seconds", "tensorcheck", "kernels", "naive",
               "benchdnn");
    const Seconds one = row("ResNet-50, batch 1, exact values", resnet(1), true);
    const Seconds all = row("ResNet-50, batch 1, all value families", resnet(1), false);
    row("small random shapes, exact values",
        {"--conv", "--batch=" + (shapes_ / "shapes_small_random").string()}, true);
    fmt::print(
        "\nResNet-50 at batch 10 takes {:.1f} times as long as at batch 1 on exact values, and "
        "{:.1f} on all\n",
        measure(check_command(resnet(10), true)).time / one,
        measure(check_command(resnet(10), false)).time / all);
    print_memory();
    print_scaling();
    print_log_reading();
  }

 private:
  using Line = std::vector<std::string>;

  Line resnet(int batch) const {
    return {"--conv", "--dir=FWD_B", fmt::format("--mb={}", batch),
            "--batch=" + (shapes_ / "shapes_resnet_50").string()};
  }

  std::string file_with(const Line& line) const {
    write_file(scratch_ / "work", join(line, " "));
    return scratch_ / "work";
  }

  Line check_command(const Line& line, bool exact, int jobs = 1) const {
    return {program_,
            "check",
            file_with(line),
            "--jobs",
            std::to_string(jobs),
            "--threads",
            "1",
            "--impl",
            "first",
            "--values",
            exact ? "exact" : "exact,real,special",
            "--out",
            scratch_};
  }

  std::vector<KernelCase> cases_of(const Line& line, bool exact) {
    CampaignOptions options;
    if (exact) options.values = {ValueFamily::exact};
    Result ignored;
    std::vector<KernelCase> cases;
    for (const GivenCase& given : read_given_cases({file_with(line)}, options, ignored)) {
      for (KernelCase& test :
           variants_of(given, checker_.info(), options, {.threads = 1, .implementation = "first"}))
        cases.push_back(std::move(test));
    }
    return cases;
  }

  Seconds row(const char* title, const Line& line, bool exact) {
    std::vector<Seconds> times;
    std::vector<std::vector<Seconds>> their_times(benchdnns_.size());
    // In turns, since the speed of a shared machine drifts.
    for (int repeat = 0; repeat < repeats; ++repeat) {
      times.push_back(measure(check_command(line, exact)).time);
      for (std::size_t i = 0; i < benchdnns_.size(); ++i) {
        Line command = line;
        command.insert(command.begin(), benchdnns_[i]);
        their_times[i].push_back(measure(command).time);
      }
    }
    Seconds kernels{0};
    Seconds naive{0};
    for (const KernelCase& test : cases_of(line, exact)) {
      kernels += median(checker_.time(test, 3));
      const std::vector<Tensor> inputs = test.inputs();
      const Numerics numerics = checker_.numerics_for(test.problem);
      const auto start = Clock::now();
      fast::Expectation({test.problem.graph(), inputs, numerics}, {.method = fast::Method::naive})
          .for_each_piece([](const fast::Piece&) { return true; });
      naive += Clock::now() - start;
    }
    fmt::print("{:<42}{:>12.3f}{:>10.3f}{:>10.2f}", title, median(times).count(), kernels.count(),
               naive.count());
    for (const std::vector<Seconds>& theirs : their_times)
      fmt::print("{:>10.2f}", median(theirs).count());
    std::puts(their_times.empty() ? "         -" : "");
    return median(times);
  }

  void print_memory() {
    Int largest = 0;
    for (const KernelCase& test : cases_of(resnet(50), true))
      largest = std::max(largest, test.bytes());
    for (const int jobs : {1, 2}) {
      const Measurement measured = measure(check_command(resnet(50), false, jobs), true);
      fmt::print(
          "At batch 50 with --jobs {}: {:.1f} s and {} MB in all processes; the largest problem "
          "has {} MB\n",
          jobs, measured.time.count(), measured.peak_bytes / 1'000'000, largest / 1'000'000);
    }
  }

  void print_scaling() const {
    const auto cases_with = [&](const char* jobs) {
      measure({program_, "fuzz", "--seed", "1", "--time", "20s", "--threads", "1", "--jobs", jobs,
               "--out", scratch_});
      Int cases = 0;
      const Json result = parse_json(read_text(scratch_ / "result.json"), "result.json");
      for (const Json& count : result.at("counts")) cases += count.get<Int>();
      return cases;
    };
    const Int one = cases_with("1");
    const Int two = cases_with("2");
    fmt::print("fuzz for 20 s: {} cases with 1 job and {} with 2, {:.2f} times as many\n", one, two,
               static_cast<double>(two) / static_cast<double>(one));
  }

  void print_log_reading() const {
    constexpr int lines = 1'000'000;
    constexpr int problems = 400;
    const fs::path log = scratch_ / "verbose.log";
    std::ofstream file(log);
    for (int line = 0; line < lines; ++line) {
      file << fmt::format(
          "onednn_verbose,v1,{}.5,primitive,exec,cpu,convolution,jit:avx2,forward_inference,"
          "src:f32::blocked:acdb::f0 wei:f32::blocked:abcd::f0 dst:f32::blocked:acdb::f0,,"
          "alg:convolution_direct,mb1_ic{}oc8_ih9oh9kh3sh1dh0ph1_iw9ow9kw3sw1dw0pw1,0.{}\n",
          1'700'000'000'000 + line, 1 + line % problems, line);
    }
    if (!file.flush()) throw InputError("cannot write " + log.string());
    const Measurement measured =
        measure({program_, "check", log, "--cases", "1", "--out", scratch_}, true);
    fmt::print("A log of {} lines, {} MB and {} problems is read in {:.1f} s and {} MB\n", lines,
               fs::file_size(log) / 1'000'000, problems, measured.time.count(),
               measured.peak_bytes / 1'000'000);
  }

  fs::path shapes_;
  std::vector<std::string> benchdnns_;
  std::string program_ = program_directory() / "tensorcheck";
  fs::path scratch_ = fs::temp_directory_path() / fmt::format("tensorcheck-benchmark-{}", getpid());
  Checker checker_{find_backend("onednn"), Seconds(60)};
};

}  // namespace
}  // namespace tensorcheck

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("Usage: benchmark-workloads DIRECTORY [BENCHDNN...]\n", stderr);
    return 2;
  }
  setenv("OMP_NUM_THREADS", "1", 1);
  try {
    tensorcheck::Benchmark(argv[1], {argv + 2, argv + argc}).run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
