#pragma once

// What oneDNN prints under ONEDNN_VERBOSE.

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "optimized/problem_files.h"

namespace tensorcheck::onednn {

/// Whether oneDNN printed some of `line`, and it is no comment of a batch file.
bool is_log_line(std::string_view line);

/// Collects the distinct problems of logs, line by line. A line that repeats is not parsed again.
class LogReader {
 public:
  explicit LogReader(Int max_problems) : max_problems_(max_problems) {}

  void start_file(const std::string& file);
  /// `line` ends in a newline unless it was cut off. Throws LimitError past the limit.
  void take_line(std::string_view line, Int number);
  /// Whether the file has named any primitive, well or badly.
  bool has_calls() const { return file_.calls > 0 || file_.errors > 0; }
  /// What the file has added to those before it. Remarks for the user go into `notes`.
  std::vector<ProblemEntry> finish_file(std::vector<std::string>& notes);

 private:
  /// What holds for one file.
  struct File {
    std::string name;
    std::vector<std::string> columns;
    Int threads = 1;
    std::string isa;
    bool before_3 = false;
    std::vector<ProblemEntry> entries;
    /// Calls that were built with open sizes. The lines of their runs have the sizes.
    std::vector<ProblemEntry> open_sized;
    bool ran_open_sized = false;
    Int errors = 0;
    Int calls = 0;
    Int cut_line = 0;
    bool has_other_encoding = false;
    /// From the text of a call to why it is malformed, if it is.
    std::unordered_map<std::string, std::string> seen;
  };

  void take_record(std::string_view record, bool whole);
  void take_info(std::string_view text);
  void take_call(std::string_view component, bool whole);
  void add_call(std::string_view component, bool ran);
  void add_error(const std::string& error);
  std::string_view field(std::string_view column) const;
  std::string place() const;

  Int max_problems_;
  File file_;
  Int line_ = 0;
  std::size_t column_ = 0;
  std::vector<std::string_view> fields_;
  std::string key_;
  /// From each problem of any file to its position in the entries, or -1 if that file is finished.
  std::unordered_map<std::string, Int> problems_;
};

}  // namespace tensorcheck::onednn
