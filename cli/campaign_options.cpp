#include "cli/campaign_options.h"

#include <fmt/core.h>
#include <sched.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "properties/engine/known_faults.h"
#include "support/interrupts.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

constexpr Int max_jobs = 1024;
constexpr Int max_cases = Int{1} << 50;

std::uint64_t parse_seed(const std::string& text) {
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc() || *end != '\0')
    throw InputError("'" + text + "' is not an integer from 0 to 2^64 - 1");
  return seed;
}

/// MLIR's spellings of the integer types are taken too.
DType parse_dtype(const std::string& text) {
  if (text == "i1") return DType::boolean;
  if (text.starts_with("ui")) return parse_named<DType>("u" + text.substr(2));
  return parse_named<DType>(text.starts_with('i') ? "s" + text.substr(1) : text);
}

Shard parse_shard(const std::string& text) {
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 2) throw InputError("--shard: '" + text + "' is not of the form I/N");
  const Int count = integer_flag("--shard", parts[1], 1, 1 << 20);
  return {integer_flag("--shard", parts[0], 0, count - 1), count};
}

/// Those that this process may use, which a batch system may have restricted.
Int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void add_list(CLI::App& command, const std::string& flag, std::vector<std::string>& list,
              const std::string& help) {
  command.add_option(flag, list, help)->allow_extra_args(false)->delimiter(',')->take_all();
}

}  // namespace

Int integer_flag(const std::string& flag, const std::string& text, Int least, Int most) {
  const Int value = parse_flag(flag, text, parse_integer);
  if (value < least || value > most)
    throw InputError(fmt::format("{}: {} is not from {} to {}", flag, value, least, most));
  return value;
}

void CampaignFlags::declare(CLI::App& command) {
  // A script's own arguments may then override the ones that a wrapper gives first.
  command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command.add_option("--seed", seed_, "Case i depends on this and i alone (default 0)");
  command.add_option("--jobs,-j", jobs_, "Cases at a time (default: the number of cores)");
  command.add_option("--time", time_, "How long to go on, such as 45s or 2h");
  command.add_option("--shard", shard_, "I/N: the I-th of N parts, from 0");
  command.add_flag("--resume", resume_, "Go on from the checkpoint in --out, if there is one");
  add_list(command, "--values", values_, "exact, real or special (default: all three)");
  command.add_flag("--assume-finite", assume_finite_, "No NaN, infinity or overflow");
  command.add_option(
      "--narrows-to", narrows_to_,
      "The optimizer is meant to narrow or quantize to this type, such as bf16 or i8");
  command.add_option("--proof-limit", proof_limit_,
                     "Steps of the solver for each function of integers; 0 for no proofs");
  command.add_flag("--strict", strict_, "Known faults fail the run too");
  command.add_option("--timeout", timeout_,
                     "A longer call is a hang (default 5s for a kernel, 20s for an optimizer)");
  command.add_option("--shrink-time", shrink_time_, "Limit for shrinking a finding (default 10s)");
  command
      .add_option("--known-faults", known_faults_, "A further file or directory of known faults")
      ->allow_extra_args(false)
      ->take_all();
  command.add_flag("--no-known-faults", no_known_faults_,
                   "Ignore the known faults that ship with tensorcheck");
  reports_.declare(command, "Directory for cases and reports (default tensorcheck-out)");
  command_ = &command;
}

void CampaignFlags::declare_drawing(CLI::App& command) {
  command.add_option(
      "--cases", cases_,
      "How many cases (default: 5000 drawn ones unless there is --time; all given ones)");
  add_list(command, "--op", ops_, "Only this operator; repeatable");
  add_list(command, "--dtype", dtypes_, "Only this type; repeatable");
  command.add_option("--benchdnn", benchdnn_,
                     "Words to put before each benchdnn file, such as '--dir=FWD_B --mb=1'");
  command.add_option("--max-problems", max_problems_,
                     "Limit for one file with all that it includes (default 1000000)");
}

CampaignOptions CampaignFlags::options() const {
  const auto is_given = [&](const char* flag) {
    const CLI::Option* const option = command_->get_option_no_throw(flag);
    return option != nullptr && option->count() > 0;
  };
  if (command_->get_name() != "verify" && !is_given("--optimizer") &&
      !is_given("--head-optimizer")) {
    if (!narrows_to_.empty())
      throw InputError("--narrows-to applies to optimizers, not to kernels");
    if (!proof_limit_.empty())
      throw InputError("--proof-limit applies to optimizers, not to kernels");
  }
  CampaignOptions options{.seed = parse_flag("--seed", seed_, parse_seed),
                          .ops = ops_,
                          .assume_finite = assume_finite_,
                          .strict = strict_};
  Schedule& schedule = options.schedule;
  if (!cases_.empty()) schedule.cases = integer_flag("--cases", cases_, 0, max_cases);
  if (!time_.empty()) schedule.time = parse_flag("--time", time_, parse_duration);
  schedule.jobs = jobs_.empty() ? available_cores() : integer_flag("--jobs", jobs_, 1, max_jobs);
  schedule.shard = parse_shard(shard_);
  for (const std::string& word : dtypes_)
    options.dtypes.push_back(parse_flag("--dtype", word, parse_dtype));
  for (const std::string& word : values_)
    options.values.push_back(parse_flag("--values", word, parse_named<ValueFamily>));
  if (!narrows_to_.empty())
    options.narrows_to = parse_flag("--narrows-to", narrows_to_, parse_dtype);
  if (!proof_limit_.empty())
    options.proof_limit = integer_flag("--proof-limit", proof_limit_, 0, UINT32_MAX);
  if (!timeout_.empty()) options.timeout = parse_flag("--timeout", timeout_, parse_duration);
  if (!shrink_time_.empty())
    options.shrink_time = parse_flag("--shrink-time", shrink_time_, parse_duration);
  options.reading.preamble = benchdnn_;
  if (!max_problems_.empty())
    options.reading.max_problems = integer_flag("--max-problems", max_problems_, 1, max_cases);
  options.known_faults.assign(known_faults_.begin(), known_faults_.end());
  if (!no_known_faults_) options.known_faults.push_back(shipped_known_faults());
  options.destination =
      reports_.destination({.shard = schedule.shard, .settings = settings_of(*command_)}, resume_);
  options.checkpoints = {resume_, conditions_of(*command_)};
  return options;
}

ExitStatus conduct(const CampaignOptions& options, const std::vector<std::string>& files,
                   const std::function<Result()>& campaign) {
  // Reading a pipe may never end, so until the cases start a signal must still end the process.
  const bool may_block = std::ranges::any_of(files, [](const std::string& file) {
    std::error_code unreadable;
    return file == "-" || !std::filesystem::is_regular_file(file, unreadable);
  });
  std::optional<InterruptGuard> guard;
  if (!may_block) guard.emplace();
  Result result = campaign();
  if (may_block) guard.emplace();
  return publish(std::move(result), options.destination);
}

}  // namespace tensorcheck
