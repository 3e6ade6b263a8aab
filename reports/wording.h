#pragma once

// The sentences that all reports share. They are plain text, which each renderer escapes.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reports/result.h"

namespace tensorcheck {

std::string with_version(const std::string& subject, const std::string& version);
/// "1 case", "2 cases".
std::string counted(Int count, std::string_view noun);
std::string describe(const Counts& counts);
/// "proved: 3 of 5 cases" and a line end, or "" if none is.
std::string proved_line(const Counts& counts);
/// Its subject, and the argument that named it if the other side's subject reads the same.
std::string describe(const ComparedSubject& side, const ComparedSubject& other);

/// The outcome in a few words, none of which comes from a user.
std::string verdict_of(const Result& result);
/// What was tested, with the seed and the time.
std::string describe_run(const Result& result);
/// How many findings there are of each kind.
std::string tally_findings(const Result& result);
/// How many cases were not judged, and whether that is too many.
std::string tally_not_judged(const Result& result);
/// One sentence for each of support, accuracy and speed.
std::vector<std::string> summarize(const Comparison& comparison);
/// The notes, and the known faults that no longer reproduce.
std::vector<std::string> remarks(const Result& result);

/// "new" or "known", or for `diff`, "regressed", "fixed" or "failing in both".
std::string kind_of(const Finding& finding);
/// The operators and the implementation.
std::string culprit(const Finding& finding);
std::string headline(const Finding& finding);
/// The indices that the wrong elements keep to, such as "[*, 32..34] of 4x35". It is empty when
/// they are all over the tensor.
std::string describe(const ErrorMap& map);

struct Fact {
  std::string label;
  std::string text;
  bool is_command = false;
};
/// What a report says below a finding's headline.
std::vector<Fact> facts_about(const Finding& finding);
/// A fact as lines of text, all of which align with the first.
std::string labelled(const std::string& label, const std::string& text);

/// Those that fail the run first, and known faults last.
std::vector<const Finding*> by_urgency(const Result& result);
std::vector<std::pair<std::string, Int>> most_first(const std::map<std::string, Int>& counts);

}  // namespace tensorcheck
