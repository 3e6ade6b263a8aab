#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/report_flags.h"
#include "properties/engine/options.h"

namespace tensorcheck {

/// The flags that `fuzz`, `check`, `verify` and `diff` share, as they were typed.
class CampaignFlags {
 public:
  /// --seed --jobs --time --shard --resume --values --assume-finite --narrows-to --proof-limit
  /// --strict --timeout
  /// --shrink-time --known-faults --no-known-faults, and the `ReportFlags`. The flags must outlive
  /// the command.
  void declare(CLI::App& command);
  /// --cases --op --dtype --benchdnn --max-problems
  void declare_drawing(CLI::App& command);

  /// Throws InputError, naming the flag.
  CampaignOptions options() const;
  bool has_timeout() const { return !timeout_.empty(); }

 private:
  std::string seed_ = "0";
  std::string jobs_;
  std::string cases_;
  std::string time_;
  std::string shard_ = "0/1";
  std::string timeout_;
  std::string shrink_time_;
  std::string narrows_to_;
  std::string proof_limit_;
  std::vector<std::string> ops_;
  std::vector<std::string> dtypes_;
  std::vector<std::string> values_;
  std::vector<std::string> known_faults_;
  std::string benchdnn_;
  std::string max_problems_;
  ReportFlags reports_;
  const CLI::App* command_ = nullptr;
  bool assume_finite_ = false;
  bool strict_ = false;
  bool resume_ = false;
  bool no_known_faults_ = false;
};

/// Runs a campaign that reads `files`, and publishes its result.
ExitStatus conduct(const CampaignOptions& options, const std::vector<std::string>& files,
                   const std::function<Result()>& campaign);

/// `parse(text)`, with `flag` named in its InputError.
template <class Parse>
auto parse_flag(const std::string& flag, const std::string& text, Parse parse) {
  try {
    return parse(text);
  } catch (const InputError& error) {
    throw InputError(flag + ": " + error.what());
  }
}

/// The value of `flag`, from `least` to `most`. Throws InputError.
Int integer_flag(const std::string& flag, const std::string& text, Int least, Int most);

}  // namespace tensorcheck
