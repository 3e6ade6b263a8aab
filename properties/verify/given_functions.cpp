#include "properties/verify/given_functions.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ir/unread.h"
#include "properties/verify/oversized.h"
#include "reports/this_run.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

bool has_only_comments(const Source& source) {
  return std::ranges::all_of(split(source.text, '\n'), [](const std::string& line) {
    const std::size_t first = line.find_first_not_of(" \t");
    return first == std::string::npos || line.compare(first, 2, "//") == 0;
  });
}

}  // namespace

FunctionOutcome unread_outcome(const Source& source, const std::string& error,
                               std::string function) {
  // Lit files hold programs that are wrong on purpose, and ones in dialects that we cannot parse.
  const bool malformed =
      !is_foreign_syntax(error, false) && source.text.find("expected-error") == std::string::npos;
  return {std::move(function), Status::unsupported, error, malformed};
}

Int GivenFunctions::add(const Source& before, const std::optional<Source>& after,
                        const VerifyOptions& options) {
  // A lit file's RUN line, or the optimizer's flags, may say that the file is split.
  const bool is_split =
      options.split ||
      (before.text + options.optimizer).find("-split-input-file") != std::string::npos;
  const auto pieces_of = [&](const Source& source) {
    digests_ += short_hash(source.text);
    return is_split ? split_source(source) : std::vector{source};
  };
  std::vector<Source> pieces = pieces_of(before);
  std::vector<Source> rewritten;
  if (after) {
    for (const Source* source : {&before, &*after}) {
      if (has_only_comments(*source)) throw InputError(source->file + ": it is empty");
    }
    rewritten = pieces_of(*after);
    if (rewritten.size() != pieces.size()) {
      throw InputError(fmt::format("{} has {} piece(s), but {} has {}", before.file, pieces.size(),
                                   after->file, rewritten.size()));
    }
  }
  const Int earlier = std::ssize(functions_);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    GivenModule& module = modules_.emplace_back(std::move(pieces[i]));
    if (after) module.after = std::move(rewritten[i]);
    add_functions(module, options);
  }
  return std::ssize(functions_) - earlier;
}

void GivenFunctions::add_functions(GivenModule& module, const VerifyOptions& options) {
  const std::string& chosen = options.function;
  const auto add_whole = [&](const Source& source, FunctionOutcome outcome) {
    functions_.push_back(
        {&module, 0, fmt::format("{}:{}", source.file, source.first_line), std::move(outcome)});
  };
  std::optional<Module> before;
  try {
    before.emplace(module.before, Unread::any);
    if (module.after) const Module after(*module.after, Unread::any);
  } catch (const InputError& error) {
    const Source& source = before ? *module.after : module.before;
    add_whole(source, unread_outcome(source, error.what()));
    return;
  }
  const std::vector<Function> functions = functions_of(*before);
  module.functions = functions.size();
  if (functions.empty() && chosen.empty() && before->has_loose_operations()) {
    add_whole(module.before,
              {.status = Status::unsupported, .reason = "its operators lie in no function"});
  }
  const Refusals oversized = chosen.empty() ? refuse_oversized(functions, options.campaign.seed)
                                            : Refusals(functions.size());
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const Function& function = functions[i];
    if (!chosen.empty() && function.name() != chosen) continue;
    GivenFunction& given = functions_.emplace_back(&module, i, function.place(), oversized[i]);
    module.is_oversized = module.is_oversized || oversized[i].has_value();
    if (const std::optional<std::string> error = function.unread(); error && !given.refusal)
      given.refusal = unread_outcome(module.before, *error, function.name());
  }
}

CaseSource<GivenFunction> GivenFunctions::cases(Result& result) const {
  record_setting(result, "programs", short_hash(digests_));
  return {[this](Int number) { return functions_[number]; }, std::ssize(functions_)};
}

}  // namespace tensorcheck
