#pragma once

#include <optional>
#include <string>
#include <vector>

#include "folding/optimize.h"
#include "ir/module.h"
#include "properties/engine/options.h"

namespace tensorcheck {

/// The most that an optimizer may write.
inline constexpr std::size_t max_optimizer_output = std::size_t{1} << 29;

/// Once a campaign's time is up, an optimizer's finding still gets this long to shrink.
inline constexpr Seconds shrinking_overtime{4};

/// An error at a line of the source.
struct Complaint {
  Int line = 0;
  bool declines = false;  ///< A conversion has no rule for the operation there.
  /// The reason to decline, or else the `detail` of a refusal with this error alone.
  std::string text;
};

struct OptimizerRun {
  /// `crash`, `hang`, or `invalid` for a refusal or output past the limit. Nothing when it wrote a
  /// program, which may still be no valid one.
  std::optional<Verdict> failure;
  std::string text;                   ///< What it wrote.
  std::string detail;                 ///< How it failed, with the start of its standard error.
  RuleCounts fired;                   ///< Of `builtin` only.
  std::vector<Complaint> complaints;  ///< Of an `opt` tool that has refused the source.
};

/// What the optimizer wrote, unless it has failed. Output that does not parse becomes its failure.
std::optional<Module> parse_output(OptimizerRun& run);

/// Our own folder, or a shell command that rewrites standard input to standard output. Any
/// number of threads may run it at once.
class Optimizer {
 public:
  /// `command` is "builtin", alone for all passes or followed by flags of `opt`, or a shell
  /// command. `assume_finite` is passed on to `builtin`. Throws InputError for a flag that `opt`
  /// lacks.
  Optimizer(std::string command, Seconds timeout, bool assume_finite = false);

  const std::string& command() const { return command_; }
  /// Null for a shell command.
  OptimizeOptions* builtin() { return builtin_ ? &*builtin_ : nullptr; }
  const OptimizeOptions* builtin() const { return builtin_ ? &*builtin_ : nullptr; }

  /// Throws InputError when the shell cannot find or start the command.
  OptimizerRun run(const Source& source) const;

  /// For a command that is an `opt` tool with flags, such as mlir-opt: the tool without them, which
  /// only reads and prints.
  std::optional<Optimizer> without_passes() const;

  /// Given the `detail` of its refusal of `source`: the diagnostic with which a pass has declined
  /// the program. Nothing where the verifier has refused what a pass wrote, or may have.
  std::optional<std::string> reason_to_decline(const Source& source,
                                               const std::string& detail) const;

 private:
  /// Whether an `opt` tool reads the source itself, and has the last word.
  bool is_one_tool() const;

  std::string command_;
  Seconds timeout_;
  std::optional<OptimizeOptions> builtin_;
};

}  // namespace tensorcheck
