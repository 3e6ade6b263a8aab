#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "properties/engine/campaign.h"
#include "properties/verify/compare.h"
#include "properties/verify/verify.h"

namespace tensorcheck {

/// One module of a file.
struct GivenModule {
  Source before;
  std::optional<Source> after;  ///< Its rewritten form, if that is given too.
  std::size_t functions = 0;
  bool is_oversized = false;  ///< Calls multiply one of them past a limit.
};

/// A function of a module, or the module itself if it has none that could be told apart.
struct GivenFunction {
  const GivenModule* module = nullptr;
  std::size_t position = 0;  ///< In `functions_of`.
  std::string place;
  std::optional<FunctionOutcome> refusal;  ///< If it cannot be read, or is too large to run.
};

/// What a parser's `error` in `source` means for the function or the module that it lies in.
FunctionOutcome unread_outcome(const Source& source, const std::string& error,
                               std::string function = "");

/// The cases of `verify`, and of `diff` on given programs.
class GivenFunctions {
 public:
  /// Adds the functions of `before` that `options` choose, and returns how many cases they make.
  /// Throws InputError if `after` cannot be its rewritten form.
  Int add(const Source& before, const std::optional<Source>& after, const VerifyOptions& options);

  /// Records in `result` which programs they are, for shards and checkpoints.
  CaseSource<GivenFunction> cases(Result& result) const;

 private:
  void add_functions(GivenModule& module, const VerifyOptions& options);

  std::deque<GivenModule> modules_;
  std::vector<GivenFunction> functions_;
  std::string digests_;
};

}  // namespace tensorcheck
