#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "benchmarks/workloads/problems.h"
#include "benchmarks/workloads/sections.h"

namespace tensorcheck::benchmark {
namespace {

constexpr Int larger = 10;
constexpr int scaling_repeats = 3;
constexpr double least_gain_of_two_jobs = 1.8;

/// Sampling the memory takes time, so it has a run of its own.
Measurement typical(const Bench& bench, const Work& work) {
  const Int peak_bytes = bench.check(work, 1, true).peak_bytes;
  std::vector<Seconds> times(scaling_repeats);
  std::ranges::generate(times, [&] { return bench.check(work).time; });
  return {median(times), peak_bytes};
}

void print_gain(const std::string& title, double one, double two, double gain) {
  fmt::print("{:<36}{:>10.5g}{:>10.5g}{:>8.2f}{:>8}{:>7}\n", title, one, two, gain,
             least_gain_of_two_jobs, holds(gain >= least_gain_of_two_jobs));
}

void print_two_jobs(const Bench& bench, const std::string& title, const Work& work) {
  std::vector<Seconds> one;
  std::vector<Seconds> two;
  for (int repeat = 0; repeat < scaling_repeats; ++repeat) {
    one.push_back(bench.check(work, 1).time);
    two.push_back(bench.check(work, 2).time);
  }
  print_gain(title, median(one).count(), median(two).count(), median(one) / median(two));
}

void print_large_batch(const Bench& bench) {
  const Work work = resnet(bench, 50).work(bench, Families::all);
  Int largest = 0;
  for (const KernelCase& test : Bench::cases_of(work)) largest = std::max(largest, test.bytes());
  for (const Int jobs : {1, 2}) {
    const Measurement measured = bench.check(work, jobs, true);
    fmt::print(
        "ResNet-50 at batch 50 with --jobs {}: {:.1f} s and {:.0f} MB in all processes; the "
        "largest problem has {:.0f} MB\n",
        jobs, measured.time.count(), megabytes(measured.peak_bytes), megabytes(largest));
  }
}

void print_log_reading(const Bench& bench) {
  constexpr int lines = 1'000'000;
  constexpr int problems = 400;
  const std::filesystem::path log = bench.file("verbose.log");
  std::ofstream file(log);
  for (int line = 0; line < lines; ++line) {
    file << fmt::format(
        "onednn_verbose,v1,{}.5,primitive,exec,cpu,convolution,jit:avx2,forward_inference,"
        "src:f32::blocked:acdb::f0 wei:f32::blocked:abcd::f0 dst:f32::blocked:acdb::f0,,"
        "alg:convolution_direct,mb1_ic{}oc8_ih9oh9kh3sh1dh0ph1_iw9ow9kw3sw1dw0pw1,0.{}\n",
        1'700'000'000'000 + line, 1 + line % problems, line);
  }
  if (!file.flush()) throw InputError("cannot write " + log.string());
  const Measurement measured = bench.run({"check", log, "--cases", "1"}, true);
  fmt::print("A log of {} lines, {:.0f} MB and {} problems is read in {:.1f} s and {:.0f} MB\n",
             lines, megabytes(static_cast<Int>(file_size(log))), problems, measured.time.count(),
             megabytes(measured.peak_bytes));
}

}  // namespace

void print_growth(const Bench& bench) {
  fmt::print("{:<20}{:<8}{:>9}{:>8}{:>7}{:>8}{:>8}{:>7}\n",
             fmt::format("{} times the size", larger), "values", "seconds", "growth", "holds", "MB",
             "growth", "holds");
  const std::vector<Row> usual = rows(bench, 1);
  const std::vector<Row> large = rows(bench, larger);
  for (std::size_t i = 0; i < usual.size(); ++i) {
    for (const Families families : every<Families>()) {
      const Measurement before = typical(bench, usual[i].work(bench, families));
      const Measurement after = typical(bench, large[i].work(bench, families));
      const double time = after.time / before.time;
      const double memory = megabytes(after.peak_bytes) / megabytes(before.peak_bytes);
      fmt::print("{:<20}{:<8}{:>9.2f}{:>8.1f}{:>7}{:>8.0f}{:>8.1f}{:>7}\n", usual[i].title,
                 name(families), after.time.count(), time, holds(time <= larger),
                 megabytes(after.peak_bytes), memory, holds(memory <= larger));
    }
  }
}

void print_jobs(const Bench& bench) {
  fmt::print("{:<36}{:>10}{:>10}{:>8}{:>8}{:>7}\n",
             fmt::format("{} times the size, all values", larger), "1 job", "2 jobs", "gain",
             "target", "holds");
  Work together;
  for (const Row& row : rows(bench, larger)) {
    const Work work = row.work(bench, Families::all);
    print_two_jobs(bench, row.title + ", seconds", work);
    together.files.push_back(work.files[0]);
  }
  print_two_jobs(bench, "all of these in one run, seconds", together);

  const auto cases_with = [&](const char* jobs) {
    bench.run({"fuzz", "--seed", "1", "--time", "20s", "--threads", "1", "--jobs", jobs});
    return static_cast<double>(bench.counts().total());
  };
  const double one = cases_with("1");
  const double two = cases_with("2");
  print_gain("fuzz for 20 s, cases", one, two, two / one);
}

void print_bulk(const Bench& bench) {
  print_large_batch(bench);
  print_log_reading(bench);
}

}  // namespace tensorcheck::benchmark
