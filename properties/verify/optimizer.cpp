#include "properties/verify/optimizer.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <utility>

#include "folding/command_line.h"
#include "properties/verify/shell.h"
#include "support/text.h"
#include "support/unicode.h"

namespace tensorcheck {
namespace {

constexpr std::string_view refusal = "it refused the program";
constexpr std::string_view declining = "the optimizer declines it: ";

/// As they are typed. A blank within quotes ends no word.
std::vector<std::string> words_of(const std::string& command) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char c : command) {
    if (quote == 0 && (c == ' ' || c == '\t')) {
      words.emplace_back();
      continue;
    }
    words.back() += c;
    if (quote == 0 ? c == '\'' || c == '"' : c == quote) quote = quote == 0 ? c : '\0';
  }
  std::erase(words, "");
  return words;
}

std::string without_quotes(std::string word) {
  std::erase_if(word, [](char c) { return c == '\'' || c == '"'; });
  return word;
}

/// The lines that say what happened; a stack dump follows them.
std::string first_lines(const std::string& errors) {
  constexpr std::size_t most_lines = 4;
  constexpr std::size_t most_columns = 300;
  std::string text;
  std::size_t count = 0;
  for (const std::string& line : split(errors, '\n')) {
    if (line.starts_with("PLEASE submit a bug report") || count == most_lines) break;
    if (line.empty()) continue;
    text += "\n" + line.substr(0, most_columns);
    ++count;
  }
  return text;
}

/// The first error that MLIR reports at a place in the program, without the place; or "".
std::string diagnostic_in(const std::string& detail) {
  constexpr std::string_view label = ": error: ";
  for (const std::string& line : split(detail, '\n')) {
    if (matches("*:[0-9]*:[0-9]*: error: *", line))
      return line.substr(line.find(label) + label.size());
  }
  return "";
}

/// Any conversion says this of an operator for which it has no rule.
bool lacks_a_rule(const std::string& diagnostic) {
  return diagnostic.starts_with("failed to legalize operation");
}

std::vector<Complaint> complaints_in(const std::string& errors, const std::string& how) {
  constexpr std::string_view file = "<stdin>:";
  std::vector<Complaint> complaints;
  for (const std::string& line : split(errors, '\n')) {
    const std::string diagnostic = line.starts_with(file) ? diagnostic_in(line) : "";
    if (diagnostic.empty()) continue;
    Complaint& complaint = complaints.emplace_back();
    std::from_chars(&line[file.size()], line.data() + line.size(), complaint.line);
    complaint.declines = lacks_a_rule(diagnostic);
    // The operation follows its name, and would keep equal reasons apart.
    complaint.text = complaint.declines
                         ? std::string(declining) + diagnostic.substr(0, diagnostic.find(": \""))
                         : how + first_lines(line);
  }
  return complaints;
}

OptimizerRun run_command(const std::string& command, const Source& source, Seconds timeout) {
  ShellRun shell = run_shell(command, source.text, timeout, max_optimizer_output);
  const auto failed = [&](Verdict verdict, const std::string& how) {
    return OptimizerRun{.failure = verdict, .detail = how + first_lines(shell.errors)};
  };
  if (shell.timed_out)
    return failed(Verdict::hang, fmt::format("no answer in {:g} s", timeout.count()));
  if (shell.overflowed) {
    return failed(Verdict::invalid,
                  fmt::format("it wrote more than {} MB", max_optimizer_output >> 20));
  }
  // A shell reports a command that it cannot run as 126 or 127, and a signal as 128 plus its
  // number.
  if (shell.status == 126 || shell.status == 127) {
    throw InputError("cannot run the optimizer '" + command + "'" + first_lines(shell.errors));
  }
  if (shell.status > 128 && shell.status < 128 + 32) {
    const int signal = shell.status - 128;
    return failed(Verdict::crash,
                  fmt::format("ended by signal {} ({})", signal, sigdescr_np(signal)));
  }
  // A later command of a pipeline hides the status, but not LLVM's report.
  if (shell.errors.find("Stack dump:") != std::string::npos)
    return failed(Verdict::crash, "it dumped its stack");
  if (shell.status != 0) {
    const std::string how = fmt::format("{}, with status {}", refusal, shell.status);
    OptimizerRun run = failed(Verdict::invalid, how);
    run.complaints = complaints_in(shell.errors, how);
    return run;
  }
  return {.text = decode_text(shell.output)};
}

}  // namespace

std::optional<Module> parse_output(OptimizerRun& run) {
  if (run.failure) return std::nullopt;
  try {
    return Module({run.text, "after.mlir"}, Unread::foreign);
  } catch (const InputError& error) {
    run.failure = Verdict::invalid;
    run.detail = std::string("it wrote what does not parse\n") + error.what();
    return std::nullopt;
  }
}

Optimizer::Optimizer(std::string command, Seconds timeout, bool assume_finite)
    : command_(std::move(command)), timeout_(timeout) {
  std::vector<std::string> words = words_of(command_);
  if (words.empty()) throw InputError("the optimizer's command is empty");
  if (words[0] != "builtin") return;
  std::ranges::transform(words, words.begin(), without_quotes);
  builtin_ = parse_opt_command({words.begin() + 1, words.end()}).options;
  if (builtin_->passes.empty()) builtin_->passes = builtin_passes();
  builtin_->assume_finite = builtin_->assume_finite || assume_finite;
}

OptimizerRun Optimizer::run(const Source& source) const {
  if (!builtin_) {
    OptimizerRun run = run_command(command_, source, timeout_);
    if (!is_one_tool()) run.complaints.clear();
    return run;
  }
  Optimized result = optimize(source, *builtin_);
  if (!result.errors.empty()) {
    return {.failure = Verdict::invalid,
            .detail = fmt::format("{}\n{}", refusal, result.errors[0])};
  }
  return {.text = std::move(result.text), .fired = std::move(result.fired)};
}

std::optional<Optimizer> Optimizer::without_passes() const {
  const std::string tool = words_of(command_)[0];
  const bool plain = tool.find_first_of("=\\$`;&|<>()#\n") == std::string::npos;
  if (!plain || !matches("*-opt|*-opt-*", std::filesystem::path(without_quotes(tool)).filename()))
    return std::nullopt;
  const bool open = command_.find("-allow-unregistered-dialect") != std::string::npos;
  return Optimizer(open ? tool + " --allow-unregistered-dialect" : tool, timeout_);
}

bool Optimizer::is_one_tool() const {
  return without_passes() && command_.find_first_of("|;&#\n") == std::string::npos;
}

std::optional<std::string> Optimizer::reason_to_decline(const Source& source,
                                                        const std::string& detail) const {
  const std::string diagnostic = diagnostic_in(detail);
  if (builtin_ || diagnostic.empty() || !detail.starts_with(refusal)) return std::nullopt;
  std::string reason = std::string(declining) + diagnostic;
  if (lacks_a_rule(diagnostic)) return reason;
  // A conversion says this where its own rules have left types that do not fit.
  if (diagnostic.starts_with("failed to legalize unresolved")) return std::nullopt;
  if (!is_one_tool()) return std::nullopt;
  const OptimizerRun unverified = run_command(command_ + " --verify-each=false", source, timeout_);
  if (unverified.failure != Verdict::invalid || diagnostic_in(unverified.detail) != diagnostic)
    return std::nullopt;
  return reason;
}

}  // namespace tensorcheck
