#include "properties/kernels/given_cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "optimized/registry.h"
#include "optimized/worker/problem_json.h"
#include "properties/kernels/call_plan.h"
#include "properties/kernels/unused_input.h"
#include "reference/tensor/limits.h"
#include "reports/this_run.h"
#include "support/files.h"
#include "support/text.h"
#include "support/unicode.h"

namespace tensorcheck {
namespace {

/// Up to this much work, a problem is run on every implementation, the slow scalar ones included.
constexpr double small_work = 1 << 24;

/// Later releases spell it the same, so that they can resume a run.
std::string stored_form(const GivenCase& given) {
  if (given.complete) return case_to_json(given.test);
  const Json parts{encode(given.test.problem), encode(given.test.execution),
                   given.logged_implementations};
  return parts.dump(-1, ' ', false, Json::error_handler_t::replace);
}

class Collector {
 public:
  Collector(const CampaignOptions& options, Result& result) : options_(options), result_(result) {
    const std::vector<Selector> selectors = selectors_named(options.ops);
    const auto family = options.ops.size() == 1 && !selectors.empty()
                            ? std::optional(selectors[0].family)
                            : std::nullopt;
    for (const SubjectRecord& record : subject_records()) {
      if (record.reader != nullptr) readers_.push_back(record.reader(options.reading, family));
    }
  }

  std::vector<GivenCase> read(const std::vector<std::string>& files) {
    for (const std::string& file : files) {
      try {
        read_file(file);
      } catch (const InputError& error) {
        result_.input_errors.emplace_back(error.what());
      }
    }
    if (left_out_ > 0)
      result_.notes.push_back(fmt::format("--op and --dtype left out {} cases", left_out_));
    name_idle_options();
    if (speaks_for_all_shards()) name_unused(unused_, !cases_.empty(), result_);
    record_setting(result_, "problems", digest_);
    return std::move(cases_);
  }

 private:
  /// Any amount of other output may come before a log's first line, so the text is kept until one
  /// shows or the file ends.
  void read_file(const std::string& file) {
    const std::string shown = file == "-" ? "<stdin>" : file;
    TextLines lines(file);
    std::deque<char> kept;  // Unlike a string, it grows without a second copy.
    while (const auto coloured = lines.next()) {
      const std::string line = without_colours(*coloured);
      for (const auto& reader : readers_) {
        if (!reader->is_logged(line)) continue;
        reader->start_log(shown);
        take_lines(std::exchange(kept, {}), *reader);
        reader->take_line(line, lines.number());
        while (const auto next = lines.next())
          reader->take_line(without_colours(*next), lines.number());
        return add_all(reader->finish_log());
      }
      kept.insert(kept.end(), line.begin(), line.end());
      if (std::ssize(kept) > limit(Limit::file_size))
        throw LimitError(shown + ": the file is " + past_limit(Limit::file_size));
    }
    std::string text(kept.begin(), kept.end());
    kept = std::deque<char>();
    std::ranges::replace(text, '\r', '\n');
    const auto first = text.find_first_not_of(" \t\n");
    if (file.ends_with(".json") ||
        (first != std::string::npos && (text[first] == '{' || text[first] == '['))) {
      add({case_from_json(text, shown), true});
    } else if (!read_list(text, shown)) {
      unused_.push_back(shown +
                        (first == std::string::npos ? ": it is empty" : ": it states no problem"));
    }
  }

  static void take_lines(const std::deque<char>& text, ProblemReader& reader) {
    Int number = 0;
    for (auto start = text.begin(); start != text.end();) {
      const auto end = std::find(start, text.end(), '\n');
      reader.take_line(std::string(start, end), ++number);
      start = end == text.end() ? end : end + 1;
    }
  }

  /// Returns whether any reader finds a problem in it.
  bool read_list(const std::string& text, const std::string& shown) {
    for (const auto& reader : readers_) {
      FileContents contents = reader->read_list(text, shown);
      if (contents.empty()) continue;
      add_all(std::move(contents));
      return true;
    }
    return false;
  }

  void name_idle_options() {
    for (const std::string& op : options_.ops) {
      if (!met_ops_.contains(op))
        unused_.push_back("--op " + op + " selects none of the given problems");
    }
    for (const DType dtype : options_.dtypes) {
      if (!met_dtypes_.contains(dtype))
        unused_.push_back("--dtype " + name(dtype) + " selects none of the given problems");
    }
    for (const auto& reader : readers_)
      std::ranges::move(reader->idle_options(), std::back_inserter(unused_));
  }

  void add_all(FileContents contents) {
    std::ranges::move(contents.notes, std::back_inserter(result_.notes));
    std::ranges::move(contents.unused, std::back_inserter(unused_));
    for (ProblemEntry& entry : contents.entries) {
      if (entry.problem) {
        const std::string line = entry.place.substr(0, entry.place.rfind(':'));
        add({.test = {.problem = std::move(*entry.problem),
                      .execution = {entry.threads, entry.isa, entry.implementation},
                      .origin =
                          entry.name.empty() ? line : fmt::format("{} ({})", line, entry.name)},
             .logged_implementations = entry.logged_implementations});
      } else if (entry.error.empty()) {
        add_unsupported(entry);
      } else if (!speaks_for_all_shards()) {
        continue;
      } else if (const std::string error = entry.place + ": " + entry.error;
                 result_.input_errors.empty() || result_.input_errors.back() != error) {
        result_.input_errors.push_back(error);
      }
    }
  }

  /// Whether `--op` lets a problem through, which each selector that `holds` it has then met.
  bool passes_ops(const auto& holds, bool is_formula = false) {
    bool passes = options_.ops.empty();
    for (const std::string& op : options_.ops) {
      if (op == formula_name ? !is_formula : !holds(selector_named(op, "--op"))) continue;
      met_ops_.insert(op);
      passes = true;
    }
    return passes;
  }

  void add(GivenCase given) {
    const Problem& problem = given.test.problem;
    const std::optional<Family> family = find_named<Family>(problem.name());
    const DType dtype = problem.arguments()[0].type.dtype;
    const auto holds = [&](const Selector& selector) {
      return problem.is_primitive() ? selector.holds(problem.primitive())
                                    : selector.family == family;
    };
    if ((!options_.dtypes.empty() && std::ranges::count(options_.dtypes, dtype) == 0) ||
        !passes_ops(holds, problem.formula() != nullptr)) {
      ++left_out_;
    } else {
      met_dtypes_.insert(dtype);
      add_to_digest(stored_form(given));
      cases_.push_back(std::move(given));
    }
  }

  void add_unsupported(const ProblemEntry& entry) {
    if (!passes_ops([&](const Selector& selector) { return selector.family == entry.family; })) {
      ++left_out_;
      return;
    }
    add_to_digest(entry.unsupported);
    if (!speaks_for_all_shards()) return;
    result_.counts.add(Status::unsupported);
    ++result_.not_judged["tensorcheck lacks " + entry.unsupported];
  }

  /// What is no case belongs to the first shard, so that the shards together have it once.
  bool speaks_for_all_shards() const { return options_.schedule.shard.index == 0; }

  void add_to_digest(const std::string& text) { digest_ = short_hash(digest_ + text); }

  const CampaignOptions& options_;
  Result& result_;
  std::vector<std::unique_ptr<ProblemReader>> readers_;
  std::vector<GivenCase> cases_;
  Int left_out_ = 0;
  std::set<std::string> met_ops_;
  std::set<DType> met_dtypes_;
  std::vector<std::string> unused_;  ///< Files and filters that have added nothing.
  /// Of what was read, wherever it came from: standard input and included files count too.
  std::string digest_ = short_hash("");
};

}  // namespace

std::vector<GivenCase> read_given_cases(const std::vector<std::string>& files,
                                        const CampaignOptions& options, Result& result) {
  return Collector(options, result).read(files);
}

Execution execution_of(const GivenCase& given, const BackendInfo& backend, bool on_all) {
  Execution execution = given.test.execution;
  if (!backend.threaded()) execution.threads = 1;
  if (std::ranges::count(backend.isas, execution.isa, &Isa::name) == 0)
    execution.isa = backend.isas.back().name;
  // A filter that names implementations stands alone; one that rules some out needs a choice.
  if (!execution.implementation.empty() && !execution.implementation.starts_with('!'))
    return execution;
  std::vector<std::string> words{on_all ? "all" : "first",
                                 on_all ? "" : given.logged_implementations,
                                 execution.implementation};
  std::erase(words, "");
  execution.implementation = join(words, ",");
  return execution;
}

std::vector<KernelCase> variants_of(const GivenCase& given, const BackendInfo& backend,
                                    const CampaignOptions& options, const Pins& pins) {
  KernelCase test = given.test;
  if (!given.complete) test.execution = execution_of(given, backend, test.work() <= small_work);
  pins.apply(test.execution);
  if (given.complete && options.values.empty()) return {test};

  Numerics numerics = backend.contract.numerics_for(test.problem);
  numerics.non_finite = numerics.non_finite && !options.assume_finite;
  std::vector<KernelCase> variants = with_values_and_calls(
      test, backend, options.values.empty() ? every<ValueFamily>() : options.values, options.seed,
      numerics);
  // Some kernels are built for the best instruction set alone, and AVX2 is the most common one.
  const bool also_avx2 =
      !given.complete && !pins.isa && split(test.execution.implementation, ',')[0] == "all" &&
      test.execution.isa != "avx2" && std::ranges::count(backend.isas, "avx2", &Isa::name) > 0;
  for (std::size_t i = 0, count = variants.size(); also_avx2 && i < count; ++i) {
    variants.emplace_back(KernelCase(variants[i])).execution.isa = "avx2";
  }
  return variants;
}

}  // namespace tensorcheck
