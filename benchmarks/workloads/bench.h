#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "benchmarks/workloads/timed_command.h"
#include "properties/kernels/kernel_case.h"
#include "reports/counts.h"

namespace tensorcheck::benchmark {

using Words = std::vector<std::string>;

struct Settings {
  std::filesystem::path shapes;  ///< The directory of the batch files.
  std::filesystem::path model;   ///< MobileNetV2 in TOSA.
  Words benchdnns;
  Int tokens = 2048;
};

enum class Families { exact, all };
constexpr const char* spellings(Families) { return "exact all"; }

/// What `check` is given.
struct Work {
  Words files;
  Families families = Families::all;
  std::string backend = "onednn";
};

/// What all sections share: the settings, the program, and a directory that goes with this.
class Bench {
 public:
  explicit Bench(Settings settings);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench();

  const Settings& settings() const { return settings_; }
  std::filesystem::path file(const std::string& name) const { return scratch_ / name; }
  std::string file_with(const std::string& name, const std::string& text) const;

  /// Runs tensorcheck with `arguments`.
  Measurement run(Words arguments, bool with_memory = false) const;
  /// Of the last run.
  Counts counts() const;
  /// As `run`, but throws InputError unless every case was judged, since the time would flatter.
  Measurement judge(const Words& arguments, bool with_memory = false) const;
  /// On one thread for each job, and on the preferred implementation.
  Measurement check(const Work& work, Int jobs = 1, bool with_memory = false) const;

  /// One for each problem and value family.
  static std::vector<KernelCase> cases_of(const Work& work);
  /// Of one warm call on each of those: the median of `calls`.
  static Seconds kernel_time(const Work& work, Int calls);

 private:
  Settings settings_;
  std::filesystem::path scratch_;
};

Seconds median(std::vector<Seconds> times);
double megabytes(Int bytes);
/// "yes" or "NO".
const char* holds(bool met);

}  // namespace tensorcheck::benchmark
