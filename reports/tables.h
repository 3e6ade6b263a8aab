#pragma once

// The tables that all reports share, as plain text. One without rows is not to be shown.

#include <string>
#include <vector>

#include "reports/result.h"

namespace tensorcheck {

struct Column {
  enum class Kind {
    figure,  ///< Made here, never from a user's text.
    word,
    prose,  ///< Long; a terminal gives it a line of its own.
  };

  std::string title;
  Kind kind = Kind::figure;
};

struct TextTable {
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;  ///< The most important first.
};

TextTable accuracy_table(const Comparison& comparison);
/// Speed, support lost and gained, and changes of implementation.
std::vector<TextTable> change_tables(const Comparison& comparison);
TextTable coverage_table(const Result& result);
TextTable not_judged_table(const Result& result);
/// The runs, counts and findings of each processor, for a merged result.
TextTable cpu_table(const Result& result);
/// How often each processor ran each implementation, if there are several.
TextTable implementations_by_cpu(const Result& result);

/// "b 3, a 1", with the most frequent first.
std::string list_counts(const std::map<std::string, Int>& counts);
/// "shard 1/4", or for a whole run its command and seed.
std::string label_of(const Invocation& run);

}  // namespace tensorcheck
