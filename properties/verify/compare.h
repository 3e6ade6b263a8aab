#pragma once

// Do two programs agree? Any thread may call these, on modules of its own.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"
#include "properties/values/fill.h"
#include "reports/result.h"

namespace tensorcheck {

inline constexpr Int default_cases = 96;

struct CompareOptions {
  std::uint64_t seed = 0;
  /// Inputs for each function; the families take turns. By default 96, and fewer the larger the
  /// function is, down to one for each family. A function without arguments runs once.
  /// Inputs that are aimed at its thresholds and long sums come on top, in proportion.
  std::optional<Int> cases;
  std::vector<ValueFamily> values;  ///< Empty for all.
  bool assume_finite = false;
  bool shrink_inputs = true;
  /// The rewrite is meant to narrow or quantize to this type, and may lose what that loses.
  std::optional<DType> narrows_to;
  std::optional<Int> proof_limit;  ///< See `CampaignOptions`.
};

/// The type that the optimizer `command` may narrow to: the `given` one, or else that of the
/// quantizing pass that it names.
std::optional<DType> narrowing_of(std::string_view command, std::optional<DType> given);

/// " --narrows-to TYPE" for a command that replays a finding, or "".
std::string narrowing_flag(std::optional<DType> narrows_to);

/// What became of one function. An outcome depends on the two functions and the options alone.
struct FunctionOutcome {
  std::string function;
  Status status = Status::passed;
  /// Why it is unsupported or undetermined; for one that passed, a caveat or nothing.
  std::string reason;
  /// The source itself is not valid, or past a limit. `reason` is "file:line:column: cause".
  bool malformed = false;
  /// When it failed: the verdict (`wrong` or `invalid`), the function, its operators, the inputs
  /// as text in `shown.description`, the mismatch, the detail, and `beyond_specification`.
  Finding finding;
  std::vector<Tensor> inputs;  ///< The counterexample.
  bool proved = false;         ///< It passed, and the solver has shown that it does on every input.
};

/// `after` is null when the rewritten module lacks the function.
FunctionOutcome compare_functions(const Function& before, const Function* after,
                                  const CompareOptions& options);

/// For each function of `before`, the one of the same name in `after`, or null.
std::vector<const Function*> counterparts(const std::vector<Function>& before,
                                          const std::vector<Function>& after);

/// One outcome for each function of `before`, in order.
std::vector<FunctionOutcome> compare_modules(const Module& before, const Module& after,
                                             const CompareOptions& options);

/// As `compare_modules`. Throws InputError when `before` does not parse. When `after` does not,
/// every function fails as `invalid`.
std::vector<FunctionOutcome> compare_programs(const Source& before, const Source& after,
                                              const CompareOptions& options);

/// `function` as failed, for a cause that needs no input.
FunctionOutcome failure(const Function& function, Verdict verdict, std::string detail);

/// Says in the finding what `source` uses beyond the specification, if anything.
void mark_extensions(FunctionOutcome& failed, const Graph& source);

}  // namespace tensorcheck
