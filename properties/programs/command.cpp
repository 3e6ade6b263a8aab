#include "properties/programs/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "properties/programs/dialect.h"
#include "properties/programs/trials.h"
#include "support/text.h"

namespace tensorcheck::programs {
namespace {

struct Word {
  std::string typed;
  std::string text;  ///< Without its quotes.
};
using Words = std::vector<Word>;

/// The commands of a shell pipeline. Nothing if it uses any other feature of the shell.
std::vector<Words> parse_pipeline(std::string_view line) {
  std::vector<Words> commands(1);
  Word word;
  char quote = 0;
  for (const char c : std::string(line) + ' ') {
    const std::string_view special = quote == '\'' ? "" : quote == '"' ? "\\$`" : "\\$`;&<>()#\n";
    if (special.find(c) != std::string_view::npos) return {};
    if (quote == 0 && (c == ' ' || c == '\t' || c == '|')) {
      if (!word.typed.empty()) commands.back().push_back(std::exchange(word, {}));
      if (c == '|') commands.emplace_back();
      continue;
    }
    word.typed += c;
    if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      word.text += c;
    }
  }
  return std::ranges::any_of(commands, &Words::empty) ? std::vector<Words>() : commands;
}

std::string tool_of(const Words& words) { return std::filesystem::path(words[0].text).filename(); }

bool is_opt_tool(const Words& words) { return matches("*-opt|*-opt-*|builtin", tool_of(words)); }

/// "canonicalize" for "--canonicalize=top-down=false".
std::string flag_name(const std::string& word) {
  const std::size_t start = std::min(word.find_first_not_of('-'), word.size());
  return word.substr(start, word.find('=') - start);
}

bool is_pass(const Words& words, std::size_t i) {
  // The flags of another program may be passes if they are long and take no separate value.
  const bool has_value = i + 1 < words.size() && !words[i + 1].text.starts_with('-');
  const bool flag = is_opt_tool(words) ? words[i].text.starts_with('-')
                                       : words[i].text.starts_with("--") && !has_value;
  return i > 0 && flag &&
         !matches("|o|mlir-*|allow-*|split-input-file|verify-*|no-*|load-*|assume-finite|syntax",
                  flag_name(words[i].text));
}

/// The passes in the text of a --pass-pipeline, each with that text cut off after it.
std::vector<Stage> pipeline_stages(const std::string& text) {
  std::vector<Stage> stages;
  std::size_t open = 0;
  Int braces = 0;
  std::string name;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : ',';
    braces += c == '{' ? 1 : c == '}' ? -1 : 0;
    if (braces > 0 || c == '}' || c == ' ') continue;
    if (c != '(' && c != ')' && c != ',') {
      name += c;
      continue;
    }
    if (c != '(' && !name.empty())
      stages.push_back({name, text.substr(0, i) + std::string(open, ')')});
    name.clear();
    open += c == '(' ? 1 : 0;
    open -= c == ')' && open > 0 ? 1 : 0;
  }
  return stages;
}

/// `words` without the passes from position `end` on.
std::string up_to(const Words& words, std::size_t end) {
  std::vector<std::string> kept;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i < end || !is_pass(words, i)) kept.push_back(words[i].typed);
  }
  return join(kept, " ");
}

std::vector<Stage> command_stages(const Words& words) {
  std::vector<Stage> stages;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!is_pass(words, i)) continue;
    const std::string name = flag_name(words[i].text);
    if (name != "pass-pipeline" && name != "p") {
      stages.push_back({name, up_to(words, i + 1)});
      continue;
    }
    const std::size_t equals = words[i].text.find('=');
    const std::size_t at = std::min(equals == std::string::npos ? i + 1 : i, words.size() - 1);
    const std::string flag = at == i ? words[i].text.substr(0, equals + 1) : "";
    for (const Stage& stage : pipeline_stages(words[at].text.substr(flag.size()))) {
      Words cut = words;
      cut[at].typed = flag + shell_quote(stage.command);
      stages.push_back({stage.pass, up_to(cut, at + 1)});
    }
  }
  return stages;
}

}  // namespace

std::vector<Stage> stages_of(const std::string& command) {
  std::vector<Stage> stages;
  if (command == "builtin") {
    std::string flags = command;
    for (const ConfiguredPass& pass : builtin_passes()) {
      flags += " --" + name(pass.kind) +
               (pass.aggressive_reduce ? "=aggressive-reduce-constant=true" : "");
      stages.push_back({name(pass.kind), flags});
    }
    return stages;
  }
  const std::vector<Words> commands = parse_pipeline(command);
  std::string earlier;
  for (const Words& words : commands) {
    const std::string whole = up_to(words, words.size());
    std::vector<Stage> own = command_stages(words);
    if (own.size() < 2 && !is_opt_tool(words)) own.clear();
    if (own.empty() && commands.size() > 1) own = {{tool_of(words), whole}};
    for (const Stage& stage : own) stages.push_back({stage.pass, earlier + stage.command});
    earlier += whole + " | ";
  }
  return stages;
}

Identity identity_of(const Optimizer& optimizer, Seconds timeout) {
  const std::string& command = optimizer.command();
  const std::vector<Words> commands = parse_pipeline(command);
  const Words words = commands.empty() ? Words{{"", split(command, ' ')[0]}} : commands[0];
  Identity identity{tool_of(words)};
  const std::optional<Optimizer> tool = optimizer.without_passes();
  if (!tool) return identity;
  constexpr std::string_view ending = "-opt";
  if (const std::size_t at = identity.subject.rfind(ending); at != std::string::npos)
    identity.subject.resize(at + ending.size());
  const std::string answer = Optimizer(tool->command() + " --version", timeout).run({}).text;
  constexpr std::string_view label = "LLVM version ";
  if (const std::size_t at = answer.find(label); at != std::string::npos) {
    const std::size_t start = at + label.size();
    identity.version = answer.substr(start, answer.find_first_of(" \n", start) - start);
  }
  return identity;
}

void spare_stack_traces() { setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 0); }

Probe probe(const DrawnDialect& dialect, const Optimizer& optimizer, std::optional<int> given) {
  const auto start = Clock::now();
  std::optional<Module> output;
  const Source empty{
      "func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {\n"
      "  return %x : tensor<2xf32>\n}\n"};
  const OptimizerRun plain = run_and_parse(optimizer, empty, output);
  const Seconds startup = Clock::now() - start;
  if (plain.failure) {
    throw InputError(fmt::format("the optimizer '{}' fails on a function without operators: {}",
                                 optimizer.command(), plain.detail));
  }
  if (dialect.probe == nullptr) return {newest_release, startup};
  std::string complaints;
  for (int release = given.value_or(newest_release); release >= given.value_or(oldest_release);
       --release) {
    const OptimizerRun run = run_and_parse(optimizer, {dialect.probe(release, !given)}, output);
    // A crash or a hang is for the campaign to report.
    if (run.failure != Verdict::invalid) return {release, startup};
    complaints += fmt::format("\nLLVM {}: {}", release, run.detail);
  }
  throw InputError(fmt::format("the optimizer '{}' reads {} syntax of {}{}", optimizer.command(),
                               given ? "another" : "no known", dialect.title, complaints));
}

}  // namespace tensorcheck::programs
