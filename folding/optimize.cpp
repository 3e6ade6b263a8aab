#include "folding/optimize.h"

#include <fmt/format.h>

#include "folding/driver.h"
#include "ir/program.h"

namespace tensorcheck {
namespace {

ConstantKey key_of_release(int release) {
  return release <= 20 ? ConstantKey::value : ConstantKey::values;
}

void run_passes(Module& module, const OptimizeOptions& options, ConstantKey key,
                RuleCounts& fired) {
  for (const ConfiguredPass& pass : options.passes) {
    run_pass(module.root(), {pass, options.assume_finite, key}, fired);
  }
}

/// One program of a file.
struct Piece {
  std::optional<Module> module;
  std::optional<ConstantKey> key;
  std::string error;
};

Piece read_piece(const Source& source, const OptimizeOptions& options) {
  try {
    Module module(source);
    check_program(module, options.allow_unregistered);
    const auto key = find_constant_key(module.root());
    return {std::move(module), key};
  } catch (const InputError& error) {
    return {.error = error.what()};
  }
}

}  // namespace

std::string rule_table(std::string_view dialect) {
  std::string table = "| rule | first pass | result | what it does |\n|---|---|---|---|\n";
  for (const RuleInfo& rule : all_rules(dialect)) {
    table += fmt::format("| `{}` | {} | {} | {} |\n", rule.name, name(rule.pass),
                         name(rule.exactness), rule.statement);
  }
  return table;
}

std::vector<ConfiguredPass> builtin_passes() {
  return {{PassKind::canonicalize},
          {PassKind::layerwise_fold, /*aggressive_reduce=*/true},
          {PassKind::cse},
          {PassKind::fold_constants}};
}

void optimize(Module& module, const OptimizeOptions& options, RuleCounts& fired) {
  check_program(module, options.allow_unregistered);
  const auto key = find_constant_key(module.root());
  run_passes(module, options, key.value_or(key_of_release(options.default_release)), fired);
}

Optimized optimize(const Source& source, const OptimizeOptions& options) {
  std::vector<Piece> pieces;
  std::optional<ConstantKey> file_key;
  for (const Source& part :
       options.split_at ? split_source(source, *options.split_at) : std::vector{source}) {
    pieces.push_back(read_piece(part, options));
    if (!file_key) file_key = pieces.back().key;
  }
  const ConstantKey fallback = file_key.value_or(key_of_release(options.default_release));

  Optimized result;
  for (Piece& piece : pieces) {
    if (&piece != &pieces.front()) result.text += *options.split_at + "\n";
    if (!piece.module) {
      result.errors.push_back(piece.error);
      continue;
    }
    try {
      run_passes(*piece.module, options, piece.key.value_or(fallback), result.fired);
      result.text += piece.module->print(options.print_generic) + "\n";
    } catch (const InputError& error) {
      result.errors.emplace_back(error.what());
    }
    piece.module.reset();
  }
  return result;
}

}  // namespace tensorcheck
