#include "cli/report_flags.h"

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "cli/campaign_options.h"
#include "optimized/worker/output.h"
#include "properties/engine/checkpoint.h"
#include "reference/tensor/limits.h"
#include "support/files.h"
#include "support/short_hash.h"
#include "support/text.h"
#include "support/unicode.h"

namespace tensorcheck {
namespace {

/// A backend is not among them: its path may differ from node to node, and its version is recorded.
constexpr std::array<std::string_view, 19> deciding_flags{
    "--split-input-file", "--benchdnn",       "--cases",      "--op",         "--dtype",
    "--values",           "--assume-finite",  "--threads",    "--isa",        "--impl",
    "--dialect",          "--syntax",         "--optimizer",  "--function",   "--draw-weights",
    "--base-optimizer",   "--head-optimizer", "--narrows-to", "--proof-limit"};

/// Line by line, since a log may be far larger than the memory that its problems need.
std::string digest_of_text(const std::string& file) {
  ShortHash hash;
  TextLines lines(file);
  for (std::string text; const auto line = lines.next();) {
    text = *line;
    if (text.find('\r') != std::string::npos) std::ranges::replace(text, '\r', '\n');
    hash.add(text);
  }
  return hash.digits();
}

/// By its content, where that can be read twice.
std::string digest_of(const std::string& file) {
  std::error_code unreadable;
  if (file == "-" || !std::filesystem::is_regular_file(file, unreadable)) return "stream";
  // Such a file is refused at once, or is a log, whose problems have a digest of their own.
  if (std::cmp_greater(std::filesystem::file_size(file, unreadable), limit(Limit::file_size)))
    return "unreadable";
  try {
    return digest_of_text(file);
  } catch (const InputError&) {
    return "unreadable";  // The campaign names the cause.
  }
}

/// Of the programs, scripts and libraries that a shell command names.
std::string digest_of_programs(std::string command) {
  std::ranges::replace_if(
      command, [](char c) { return std::strchr("'\"|;&()=", c) != nullptr; }, ' ');
  const char* const path = std::getenv("PATH");
  std::vector<std::string> directories = split(path == nullptr ? "" : path, ':');
  directories.emplace_back(".");
  std::string digests;
  for (const std::string& word : split(command, ' ')) {
    for (const std::filesystem::path directory : directories) {
      const std::filesystem::path file = directory / word;
      std::error_code absent;
      if (!is_regular_file(file, absent) || access(file.c_str(), R_OK) != 0 ||
          (access(file.c_str(), X_OK) != 0 && !matches("*.sh|*.py|*.so", word)))
        continue;
      digests += digest_of_bytes(file);
      break;
    }
  }
  return digests;
}

/// A directory of known faults counts by the files that are read from it.
std::string digest_of_faults(const std::string& source) {
  std::error_code no_directory;
  std::vector<std::string> digests;
  for (const auto& entry : std::filesystem::directory_iterator(source, no_directory)) {
    if (entry.path().extension() == ".json") digests.push_back(digest_of(entry.path()));
  }
  std::ranges::sort(digests);
  return no_directory ? digest_of(source) : short_hash(join(digests, " "));
}

}  // namespace

SavedResult read_result(std::filesystem::path path) {
  std::error_code unreadable;
  if (path != "-" && std::filesystem::is_directory(path, unreadable)) {
    const std::filesystem::path finished = path / "result.json";
    path = exists(finished, unreadable) ? finished : newest_checkpoint_in(path).value_or(finished);
  }
  if (path.extension() == checkpoint_extension) return {path, partial_result(path)};
  const std::string shown = path == "-" ? "<stdin>" : path.string();
  return {shown, result_from_json(read_text(path), shown)};
}

double parse_share(const std::string& text, double most) {
  const bool percent = text.ends_with('%');
  const double share =
      percent ? parse_real(text.substr(0, text.size() - 1)) / 100 : parse_real(text);
  // A bare "10" is more likely a slip than a wish for 1000%.
  if (!(share >= 0 && share <= (percent ? most : 1))) {
    throw InputError(fmt::format(
        "'{}' is neither a percentage from 0% to {:.0f}% nor a share up to 1", text, 100 * most));
  }
  return share;
}

void ReportFlags::declare(CLI::App& command, const std::string& out_help) {
  command.add_option("--out", out_, out_help);
  command.add_option("--json", json_, "Write the result as JSON; - is standard output");
  command.add_option("--html", html_, "Write it as one self-contained page");
  command.add_option("--junit", junit_, "Write it as JUnit XML");
  command.add_option("--markdown", markdown_, "Write it as Markdown that fits a comment on GitHub");
  command.add_option("--require-judged", required_share_,
                     "Exit with 3 if a smaller share of the cases was judged, such as 90%");
}

std::filesystem::path ReportFlags::claim(const std::filesystem::path& directory,
                                         bool resumes) const {
  claim_.reset();
  claim_ = std::make_unique<DirectoryClaim>(directory);
  if (!claim_->is_refused()) return directory;
  if (resumes) {
    throw InputError(fmt::format("--resume: another run is using {}; each needs its own --out",
                                 directory.string()));
  }
  claim_ = claim_spare_directory(directory);
  if (!out_.empty()) {
    fmt::print(stderr, "note: another run is using {}, so this one writes to {}\n", printable(out_),
               printable(claim_->directory().string()));
  }
  return claim_->directory();
}

Destination ReportFlags::destination(Destination defaults, bool resumes) const {
  if (required_share_) {
    defaults.required_share =
        parse_flag("--require-judged", *required_share_,
                   [](const std::string& text) { return parse_share(text, 1); });
  }
  std::map<std::filesystem::path, std::string> writers;
  for (const auto& [flag, file] : {std::pair{"--json", json_},
                                   {"--html", html_},
                                   {"--junit", junit_},
                                   {"--markdown", markdown_}}) {
    if (file.empty() || file == "/dev/null") continue;
    const auto [other, is_first] =
        writers.emplace(std::filesystem::path(file).lexically_normal(), flag);
    if (!is_first) {
      throw InputError(fmt::format("{} and {} cannot both write to {}", other->second, flag,
                                   file == "-" ? "standard output" : file));
    }
  }
  if (writers.contains("-")) reserve_standard_output();
  if (!out_.empty()) {
    // Better now than at the first finding, hours into a run.
    std::error_code error;
    std::filesystem::create_directories(out_, error);
    if (error)
      throw InputError(fmt::format("--out: cannot write to {}: {}", out_, error.message()));
    defaults.directory = out_;
  }
  if (!defaults.directory.empty()) defaults.directory = claim(defaults.directory, resumes);
  defaults.json = json_;
  defaults.html = html_;
  defaults.junit = junit_;
  defaults.markdown = markdown_;
  return defaults;
}

std::map<std::string, std::string> settings_of(const CLI::App& command) {
  std::map<std::string, std::string> settings;
  std::vector<std::string> digests;
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() == 0) continue;
    if (option->get_positional() || option->get_name() == "--near") {
      std::ranges::transform(option->results(), std::back_inserter(digests), digest_of);
    } else if (std::ranges::count(deciding_flags, option->get_name()) > 0) {
      settings[option->get_name()] = join(option->reduced_results(), ",");
    }
  }
  if (!digests.empty()) settings["files"] = short_hash(join(digests, " "));
  return settings;
}

std::map<std::string, std::string> conditions_of(const CLI::App& command) {
  std::map<std::string, std::string> conditions;
  for (const char* flag : {"--strict", "--no-known-faults"}) {
    if (command.count(flag) > 0) conditions[flag] = "given";
  }
  for (const std::string& source : command.get_option("--known-faults")->results())
    conditions["--known-faults"] += digest_of_faults(source);
  // A plugin that was rebuilt seldom has a new version.
  for (const auto& [flag, condition] : {std::pair{"--backend", "the plugin's digest"},
                                        {"--base", "the digest of the base's plugin"},
                                        {"--head", "the digest of the head's plugin"}}) {
    const CLI::Option* const option = command.get_option_no_throw(flag);
    if (option == nullptr || option->count() == 0) continue;
    const std::string backend = option->reduced_results()[0];
    if (std::error_code unreadable; backend.find(".so") != std::string::npos &&
                                    std::filesystem::is_regular_file(backend, unreadable))
      conditions[condition] = short_hash(read_bytes(backend));
  }
  for (const char* flag : {"--optimizer", "--base-optimizer", "--head-optimizer"}) {
    const CLI::Option* const option = command.get_option_no_throw(flag);
    if (option != nullptr && option->count() > 0)
      conditions[optimizer_digest] += digest_of_programs(option->reduced_results()[0]);
  }
  return conditions;
}

}  // namespace tensorcheck
