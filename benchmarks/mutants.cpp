// How soon faulty kernels and unsound folds are found, and whether correct kernels are let be.
// docs/assurance.md has the method.

#include <fmt/format.h>

#include <charconv>
#include <functional>

#include "benchmarks/allclose.h"
#include "optimized/registry.h"
#include "properties/kernels/campaign.h"
#include "tests/mutants/hunt_folds.h"
#include "tests/mutants/hunt_formulas.h"
#include "tests/mutants/hunt_kernels.h"

namespace tensorcheck::mutants {
namespace {

constexpr const char* usage =
    "usage: benchmark-mutants kernels|folds|formulas [SEEDS [FIRST_SEED]]\n"
    "       benchmark-mutants correct|correct-formulas [CASES]\n";

struct Seeds {
  Int count = 0;
  Int first = 0;
};

using Detections = std::vector<std::optional<Detection>>;

std::string text_of(std::optional<Int> cases) { return cases ? std::to_string(*cases) : "MISSED"; }

std::optional<Int> most_cases(const Detections& detections) {
  Int most = 0;
  for (const auto& detection : detections) {
    if (!detection) return std::nullopt;
    most = std::max(most, detection->cases);
  }
  return most;
}

/// The hunts of a table, under each filter.
class Score {
 public:
  explicit Score(Seeds seeds) : seeds_(seeds) {}

  static void print_heading(std::string_view more) {
    fmt::print("{:30}{:>32}{:>32}\n{:30}", "", "with --op", "unfiltered", "cases to the finding");
    for (int i = 0; i < 2; ++i) fmt::print("{:>14}{:>9}{:>9}", "median", "most", "mean ms");
    fmt::print("  {}\n", more);
  }

  template <class Mutant>
  void print_row(std::string_view label, const Mutant& mutant) {
    fmt::print("{:30}", label);
    for (auto& [filter, all] : hunts_) {
      Detections row;
      Seconds time{0};
      Int found = 0;
      for (Int seed = seeds_.first; seed < seeds_.first + seeds_.count; ++seed) {
        const auto& detection = row.emplace_back(hunt(mutant, filter, seed));
        time += detection.value_or(Detection()).time;
        found += detection ? 1 : 0;
      }
      fmt::print("{:>14}{:>9}{:>9.0f}", text_of(median_cases(row)), text_of(most_cases(row)),
                 1000 * time.count() / static_cast<double>(std::max<Int>(found, 1)));
      all.insert(all.end(), row.begin(), row.end());
    }
  }

  /// Returns whether every hunt succeeded.
  bool print_summary() const {
    for (const auto& [filter, all] : hunts_) {
      std::vector<Seconds> times;
      for (const auto& detection : all) {
        if (detection) times.push_back(detection->time);
      }
      std::ranges::sort(times);
      fmt::print(
          "{}: {} of {} campaigns found their fault; median {} cases and {:.0f} ms; most {}\n",
          filter == Filter::none ? "unfiltered" : "with --op", times.size(), all.size(),
          text_of(median_cases(all)), 1000 * times.at(times.size() / 2).count(),
          text_of(most_cases(all)));
    }
    return std::ranges::all_of(
        hunts_, [](const auto& entry) { return most_cases(entry.second).has_value(); });
  }

 private:
  Seeds seeds_;
  std::map<Filter, Detections> hunts_{{Filter::own_operators, {}}, {Filter::none, {}}};
};

bool score_kernels(Seeds seeds) {
  const Baseline baseline(TYPICAL_PROBLEMS);
  // A problem that also fails without the fault tells nothing about it.
  const auto false_alarms = baseline.failures(launch_of({}));
  std::map<Tolerance, Int> found;
  Score score(seeds);
  Score::print_heading("allclose  loosened  mistake");
  for (const Variant& variant : faulty_variants()) {
    score.print_row(variant.label(), variant);
    for (const auto& [tolerance, failed] : baseline.failures(launch_of(variant))) {
      const bool finds = !std::ranges::includes(false_alarms.at(tolerance), failed);
      found[tolerance] += finds ? 1 : 0;
      fmt::print("{:>10}", finds ? "found" : "missed");
    }
    fmt::print("  {}\n", kernel_faults.at(*variant.fault).mistake);
  }
  fmt::print("\nallclose on {} problems finds {} of {}; loosened, {}\n", baseline.size(),
             found[Tolerance::standard], kernel_faults.size(), found[Tolerance::loose]);
  for (const Variant& variant : correct_variants()) {
    const auto failed = baseline.failures(launch_of(variant));
    fmt::print("  its false alarms on {}: {}; loosened, {}\n", variant.label(),
               failed.at(Tolerance::standard).size(), failed.at(Tolerance::loose).size());
  }
  return score.print_summary();
}

bool score_folds([[maybe_unused]] Seeds seeds) {
#ifdef TENSORCHECK_MUTANT_FOLDS
  Score score(seeds);
  Score::print_heading("mistake");
  for (const Fold& fold : all_folds()) {
    score.print_row(fold.name, fold);
    fmt::print("  {}\n", fold.mistake);
  }
  return score.print_summary();
#else
  throw InputError("this build has no MLIR");
#endif
}

bool score_formulas(Seeds seeds) {
  fmt::print("{:40}{:>9}{:>9}\n", "cases to the finding", "median", "most");
  Detections all;
  for (const FormulaKernel& kernel : faulty_formula_kernels()) {
    Detections row;
    for (Int seed = seeds.first; seed < seeds.first + seeds.count; ++seed)
      all.push_back(row.emplace_back(hunt(kernel, seed)));
    fmt::print("{:40}{:>9}{:>9}\n", kernel.name, text_of(median_cases(row)),
               text_of(most_cases(row)));
  }
  fmt::print("{:40}{:>9}{:>9}\n", "all", text_of(median_cases(all)), text_of(most_cases(all)));
  return most_cases(all).has_value();
}

/// A campaign on one correct kernel.
struct Trial {
  std::string label;
  std::function<Result(const CampaignOptions&)> run;
};

std::vector<Trial> trials_of_operators() {
  std::vector<Launch> launches;
  for (const Variant& variant : correct_variants()) launches.push_back(launch_of(variant));
  launches.push_back(find_backend("eigen"));
  std::vector<Trial> trials;
  trials.reserve(launches.size());
  for (const Launch& launch : launches) {
    trials.push_back({launch.backend, [=](const CampaignOptions& options) {
                        return fuzz_kernels(launch, options, {});
                      }});
  }
  return trials;
}

std::vector<Trial> trials_of_formulas() {
  std::vector<Trial> trials;
  for (const FormulaKernel& kernel : correct_formula_kernels())
    trials.push_back(
        {kernel.name, [=](const CampaignOptions& options) { return fuzz(kernel, options); }});
  return trials;
}

/// Each kernel gets an equal share of the cases, from a seed of its own.
bool leaves_correct_kernels_alone(const std::vector<Trial>& trials, Int cases) {
  Counts total;
  CampaignOptions options{.destination = {"tensorcheck-out"}};
  const auto print = [](const std::string& label, const Counts& counts) {
    fmt::print("{:30}{:>9} passed{:>5} failed{:>6} unsupported{:>6} undetermined\n", label,
               counts.passed, counts.failed, counts.unsupported, counts.undetermined);
  };
  for (Int i = 0; i < std::ssize(trials); ++i) {
    options.seed = 101 + i;
    options.schedule.cases = (cases + i) / std::ssize(trials);
    const Result result = trials[i].run(options);
    print(trials[i].label, result.counts);
    for (const auto& [reason, count] : result.not_judged) fmt::print("  {}: {}\n", reason, count);
    if (result.counts.failed > 0) fmt::print("{}", render_terminal(result));
    total += result.counts;
  }
  print("all", total);
  return total.failed == 0;
}

bool run(const std::vector<std::string>& words) {
  if (words.empty() || words.size() > (words[0].starts_with("correct") ? 2 : 3))
    throw InputError("wrong number of arguments");
  const auto number = [&](std::size_t position, Int otherwise) {
    if (position >= words.size()) return otherwise;
    const std::string& word = words[position];
    int value = 0;
    const char* const end = word.data() + word.size();
    if (std::from_chars(word.data(), end, value).ptr != end || value < 1)
      throw InputError("'" + word + "' is not a positive number below 2^31");
    return Int{value};
  };
  if (words[0] == "kernels") return score_kernels({number(1, 3), number(2, 1)});
  if (words[0] == "folds") return score_folds({number(1, 3), number(2, 1)});
  if (words[0] == "correct")
    return leaves_correct_kernels_alone(trials_of_operators(), number(1, 1'000'000));
  if (words[0] == "formulas") return score_formulas({number(1, 3), number(2, 1)});
  if (words[0] == "correct-formulas")
    return leaves_correct_kernels_alone(trials_of_formulas(), number(1, 100'000));
  throw InputError("unknown part '" + words[0] + "'");
}

}  // namespace
}  // namespace tensorcheck::mutants

int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return tensorcheck::mutants::run({argv + 1, argv + argc}) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n%s", error.what(), tensorcheck::mutants::usage);
  return 2;
}
