#pragma once

// Problems in a subject's own formats: lists that people write, and logs that it prints.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optimized/family.h"
#include "optimized/problem.h"
#include "optimized/reading.h"

namespace tensorcheck {

/// One problem of a list or a log, or why there is none.
struct ProblemEntry {
  std::string place;  ///< "file:line:column".
  std::string name;   ///< Of the layer, if the file gives one.
  std::optional<Family> family;
  std::optional<Problem> problem;
  std::string unsupported;  ///< Valid, but beyond tensorcheck.
  std::string error;        ///< Malformed or past a limit.

  /// Those that the file selects, as `Execution::implementation` spells it; empty for no filter.
  std::string implementation;
  std::string logged_implementations;  ///< A comma list of those that ran.
  Int threads = 1;
  std::string isa;  ///< Empty when it is not known.
};

/// Sets the entry's problem to what `parse` returns, or else says why it has none.
template <class Parse>
void set_problem(ProblemEntry& entry, Parse parse) {
  try {
    entry.problem = parse();
  } catch (const InputError& error) {
    entry.error = error.what();
  } catch (const Unsupported& reason) {
    entry.unsupported = reason.what();
  }
}

struct FileContents {
  std::vector<ProblemEntry> entries;
  std::vector<std::string> notes;   ///< Remarks for the user.
  std::vector<std::string> unused;  ///< What it has that adds nothing, such as an idle filter.

  /// Whether it states no problem, be that malformed or left out.
  bool empty() const { return entries.empty() && unused.empty(); }
};

/// Reads the files of one run. Calls throw InputError for a file that cannot be read at all.
class ProblemReader {
 public:
  virtual ~ProblemReader() = default;

  virtual FileContents read_list(const std::string& text, const std::string& file) = 0;

  /// Whether the subject has printed some of `line`, which makes the file a log.
  virtual bool is_logged(std::string_view line) const = 0;
  /// A log may be of any length, so it comes line by line, with all other output around it.
  virtual void start_log(const std::string& file) = 0;
  virtual void take_line(std::string_view line, Int number) = 0;
  virtual FileContents finish_log() = 0;

  /// After the last file: a message for each option of `Reading` that has had no effect.
  virtual std::vector<std::string> idle_options() const = 0;
};

}  // namespace tensorcheck
