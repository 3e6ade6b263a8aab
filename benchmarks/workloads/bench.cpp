#include "benchmarks/workloads/bench.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "optimized/registry.h"
#include "properties/kernels/checker.h"
#include "properties/kernels/given_cases.h"
#include "support/files.h"
#include "support/json.h"
#include "support/text.h"

namespace tensorcheck::benchmark {
namespace {

Checker checker_for(const Work& work) { return {find_backend(work.backend), Seconds(60)}; }

}  // namespace

Bench::Bench(Settings settings)
    : settings_(std::move(settings)),
      scratch_(std::filesystem::temp_directory_path() /
               fmt::format("tensorcheck-benchmark-{}", getpid())) {
  std::filesystem::create_directories(scratch_);
}

Bench::~Bench() {
  std::error_code ignored;
  std::filesystem::remove_all(scratch_, ignored);
}

std::string Bench::file_with(const std::string& name, const std::string& text) const {
  write_file(file(name), text);
  return file(name);
}

Measurement Bench::run(Words arguments, bool with_memory) const {
  arguments.insert(arguments.begin(), program_directory() / "tensorcheck");
  arguments.insert(arguments.end(), {"--out", file("out"), "--json", file("result.json")});
  return measure(arguments, with_memory);
}

Counts Bench::counts() const {
  const Json counts = parse_json(read_text(file("result.json")), "result.json").at("counts");
  return {.passed = counts.at("passed"),
          .failed = counts.at("failed"),
          .unsupported = counts.at("unsupported"),
          .undetermined = counts.at("undetermined")};
}

Measurement Bench::judge(const Words& arguments, bool with_memory) const {
  const Measurement measurement = run(arguments, with_memory);
  if (const Counts found = counts(); found.passed + found.failed != found.total())
    throw InputError("this left cases unjudged: " + join(arguments, " "));
  return measurement;
}

Measurement Bench::check(const Work& work, Int jobs, bool with_memory) const {
  Words arguments{"check"};
  arguments.insert(arguments.end(), work.files.begin(), work.files.end());
  arguments.insert(
      arguments.end(),
      {"--backend", work.backend, "--jobs", std::to_string(jobs), "--threads", "1", "--impl",
       "first", "--values", work.families == Families::exact ? "exact" : "exact,real,special"});
  return judge(arguments, with_memory);
}

std::vector<KernelCase> Bench::cases_of(const Work& work) {
  CampaignOptions options;
  options.values = every<ValueFamily>();
  if (work.families == Families::exact) options.values = {ValueFamily::exact};
  const BackendInfo backend = checker_for(work).info();
  Result ignored;
  std::vector<KernelCase> cases;
  for (const GivenCase& given : read_given_cases(work.files, options, ignored)) {
    for (KernelCase& test :
         variants_of(given, backend, options, {.threads = 1, .implementation = "first"}))
      cases.push_back(std::move(test));
  }
  return cases;
}

Seconds Bench::kernel_time(const Work& work, Int calls) {
  Checker checker = checker_for(work);
  Seconds total{0};
  for (const KernelCase& test : cases_of(work)) total += median(checker.time(test, calls));
  return total;
}

Seconds median(std::vector<Seconds> times) {
  std::ranges::sort(times);
  return times.empty() ? Seconds(0) : times[times.size() / 2];
}

double megabytes(Int bytes) { return static_cast<double>(bytes) / 1e6; }

const char* holds(bool met) { return met ? "yes" : "NO"; }

}  // namespace tensorcheck::benchmark
