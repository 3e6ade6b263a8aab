#include "folding/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "support/text.h"

namespace tensorcheck {
namespace {

using Value = std::optional<std::string>;

/// "name=value", or a bare "name".
std::pair<std::string, Value> split_assignment(std::string_view text) {
  const auto equals = text.find('=');
  if (equals == std::string_view::npos) return {std::string(text), std::nullopt};
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

bool is_on(const Value& value) {
  if (!value || matches("true|True|TRUE|1", *value)) return true;
  if (matches("false|False|FALSE|0", *value)) return false;
  throw InputError("'" + *value + "' is neither true nor false");
}

void set_pass_option(ConfiguredPass& pass, const std::string& key, const Value& value) {
  // These steer how upstream's canonicalizer searches; ours always runs until nothing changes.
  const char* const search_options = "top-down|region-simplify|max-iterations|test-convergence";
  if (pass.kind == PassKind::layerwise_fold && key == "aggressive-reduce-constant") {
    pass.aggressive_reduce = is_on(value);
  } else if (pass.kind == PassKind::fold_constants && key == "max-growth") {
    pass.max_growth = parse_integer(value.value_or(""));
    if (pass.max_growth < 0) throw InputError("max-growth cannot be negative");
  } else if (pass.kind != PassKind::canonicalize || !matches(search_options, key)) {
    throw InputError("the pass has no option '" + key + "'");
  }
}

/// `options` is "a=1 b=2", perhaps in braces.
ConfiguredPass parse_pass(PassKind kind, std::string options) {
  ConfiguredPass pass{kind};
  if (options.starts_with('{') && options.ends_with('}')) {
    options = options.substr(1, options.size() - 2);
  }
  for (const std::string& option : split(options, ' ')) {
    if (option.empty()) continue;
    const auto [key, value] = split_assignment(option);
    set_pass_option(pass, key, value);
  }
  return pass;
}

/// "builtin.module(func.func(a, b{x=1}))". Every pass works on functions, so the nesting is only
/// checked.
void add_pipeline(std::vector<ConfiguredPass>& passes, std::string_view rest) {
  int depth = 0;
  while (!rest.empty()) {
    const std::size_t length = std::min(rest.find_first_of("(){, \t\n"), rest.size());
    const std::string word(rest.substr(0, length));
    rest.remove_prefix(length);
    if (rest.starts_with('(')) {
      if (!matches("builtin.module|func.func|any", word)) {
        throw InputError("passes cannot be nested in '" + word + "'");
      }
      ++depth;
    } else if (rest.starts_with('{')) {
      const auto close = rest.find('}');
      if (close == std::string_view::npos) throw InputError("a '{' is not closed");
      passes.push_back(
          parse_pass(parse_named<PassKind>(word), std::string(rest.substr(0, close + 1))));
      rest.remove_prefix(close);
    } else {
      if (!word.empty()) passes.push_back({parse_named<PassKind>(word)});
      if (rest.starts_with(')') && --depth < 0) break;
    }
    if (!rest.empty()) rest.remove_prefix(1);
  }
  if (depth != 0) throw InputError("the parentheses do not match");
}

void set_release(OptCommand& command, const Value& value) {
  if (!matches("19|20|21|22", *value)) throw InputError("the releases are 19, 20, 21 and 22");
  command.options.default_release = static_cast<int>(parse_integer(*value));
}

struct Flag {
  const char* names;    ///< With '|' between them.
  const char* operand;  ///< Empty unless the flag needs a value, which may be the next argument.
  const char* help;
  void (*apply)(OptCommand&, const Value&);
};

constexpr auto flags = std::to_array<Flag>({
    {"pass-pipeline|p", "TEXT", "passes as 'builtin.module(func.func(cse, canonicalize))'",
     [](OptCommand& c, const Value& v) { add_pipeline(c.options.passes, *v); }},
    {"assume-finite", "", "allow rules that need values to be neither NaN nor infinite",
     [](OptCommand& c, const Value& v) { c.options.assume_finite = is_on(v); }},
    {"split-input-file", "", "treat the pieces between '// -----' lines, or =MARKER, separately",
     [](OptCommand& c, const Value& v) {
       c.options.split_at = v.value_or(std::string(split_marker));
     }},
    {"o", "FILE", "write here, not to standard output",
     [](OptCommand& c, const Value& v) { c.output = *v; }},
    {"syntax", "RELEASE", "the LLVM release to write for when the input shows none (22)",
     set_release},
    {"mlir-print-op-generic", "", "print the generic form",
     [](OptCommand& c, const Value& v) { c.options.print_generic = is_on(v); }},
    {"allow-unregistered-dialect", "", "pass operators of unknown dialects through",
     [](OptCommand& c, const Value& v) { c.options.allow_unregistered = is_on(v); }},
    {"mlir-pass-statistics", "", "say on standard error how often each rule fired",
     [](OptCommand& c, const Value& v) { c.print_statistics = is_on(v); }},
    {"list-rules", "", "print the rules as a table, and read nothing",
     [](OptCommand& c, const Value& v) { c.list_rules = is_on(v); }},
    {"verify-each|mlir-disable-threading", "", "accepted for mlir-opt's sake; no effect",
     [](OptCommand& /*command*/, const Value& v) { is_on(v); }},
});

/// Applies the flag `arguments[i]`, and steps `i` over its value if that is the next argument.
void apply_flag(OptCommand& command, const std::vector<std::string>& arguments, std::size_t& i) {
  auto [name, value] = split_assignment(arguments[i].substr(arguments[i][1] == '-' ? 2 : 1));
  if (const auto kind = find_named<PassKind>(name)) {
    command.options.passes.push_back(parse_pass(*kind, value.value_or("")));
    return;
  }
  for (const Flag& flag : flags) {
    if (!matches(flag.names, name)) continue;
    if (*flag.operand != '\0' && !value) {
      if (++i == arguments.size()) throw InputError(std::string("needs a ") + flag.operand);
      value = arguments[i];
    }
    flag.apply(command, value);
    return;
  }
  throw InputError("unknown pass or option; see 'tensorcheck opt --help'");
}

}  // namespace

OptCommand parse_opt_command(const std::vector<std::string>& arguments) {
  OptCommand command;
  bool has_input = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    if (argument.size() < 2 || argument[0] != '-') {
      if (std::exchange(has_input, true)) throw InputError(argument + ": opt reads one file only");
      command.input = argument;
    } else {
      try {
        apply_flag(command, arguments, i);
      } catch (const InputError& error) {
        throw InputError(argument + ": " + error.what());
      }
    }
  }
  return command;
}

std::string opt_flags_help() {
  std::string text =
      "Arguments: [FILE], or standard input. A flag takes one dash or two.\n\n"
      "Passes, which run in the order given:\n"
      "  --canonicalize                  algebraic rules, and operators on splats\n"
      "  --tosa-layerwise-constant-fold[=aggressive-reduce-constant=true]\n"
      "                                  those, and transposes, reductions and reciprocals of "
      "constants\n"
      "  --fold-constants[=max-growth=N] those, and every operator on constants\n"
      "  --cse                           merge equal operators\n"
      "\nA dialect's own passes:\n";
  for (const PassKind kind : every<PassKind>()) {
    if (kind > PassKind::cse) text += "  --" + name(kind) + "\n";
  }
  text += "\nFlags:\n";
  for (const Flag& flag : flags) {
    std::vector<std::string> names = split(flag.names, '|');
    for (std::string& name : names) name.insert(0, name.size() == 1 ? "-" : "--");
    text += fmt::format("  {:31} {}\n", join(names, ", ") + " " + flag.operand, flag.help);
  }
  return text;
}

}  // namespace tensorcheck
