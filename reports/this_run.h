#pragma once

// What a result records of the run that is making it.

#include <string>

#include "reports/render.h"

namespace tensorcheck {

/// Among the settings of a run, since another release may draw other cases from the same seed.
inline constexpr const char* release_setting = "tensorcheck";

/// Among the notes of a run that a signal has ended.
inline constexpr const char* interrupted_note = "the run was interrupted";
bool was_interrupted(const Result& result);

/// Adds to `Invocation::settings` what only the campaign knows. Until `publish` completes it, the
/// result then has a run that holds nothing else.
void record_setting(Result& result, const std::string& name, const std::string& value);

/// For a result that is not merged.
Invocation this_run(const Result& result, const Destination& destination);

/// Removes the reports of an earlier run, which must not pass for this one's.
void withdraw_reports(const std::filesystem::path& directory);

}  // namespace tensorcheck
