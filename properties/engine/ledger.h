#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "properties/engine/options.h"
#include "reports/causes.h"

namespace tensorcheck {

/// What became of a case on one subject.
struct Standing {
  Status status = Status::passed;
  std::string reason;  ///< Why it is unsupported or undetermined.
  bool proved = false;

  bool judged() const { return status == Status::passed || status == Status::failed; }
};

/// What a case says about one of its operators.
struct OperatorUse {
  std::optional<Status> status;              ///< Where it has one apart from the case's.
  std::optional<bool> changed;               ///< By an optimizer.
  std::vector<std::string> implementations;  ///< Those that were judged.
};
using OperatorUses = std::map<std::string, OperatorUse>;

/// The result of a campaign as it grows. It counts the cases, groups the failures into findings and
/// keeps the time. One thread at a time may change it, but any may ask for the options and the
/// time.
class Ledger {
 public:
  /// `options` must outlive it. `rule` says which failures are one finding.
  Ledger(const CampaignOptions& options, Result start, CauseRule rule);

  const CampaignOptions& options() const { return options_; }
  Result& result() { return result_; }
  /// Goes on from the result of an earlier run.
  void take_up(Result earlier);

  // Cases.

  /// What follows is about the case with this number.
  void begin_case(Int number);
  void count(const Standing& standing, const OperatorUses& uses = {});
  /// A case of a `diff` counts as on the head, unless that passes and the base was not judged: then
  /// nothing was compared.
  void count(const Standing& base, const Standing& head, const OperatorUses& uses);
  void count_unreached(Int cases);

  // Findings, which it knows by their positions.

  std::optional<Int> group_of(const Finding& failure) const { return group_of(cause(failure)); }
  std::optional<Int> group_of(const Cause& cause) const { return causes_.find(cause); }
  /// Adds a finding that has no case yet.
  Int open_group(Finding finding);
  /// Failures with this cause belong to `group` too. Throws InputError if there is none such.
  void add_cause(const Cause& cause, Int group);
  /// Counts the case towards `group`, once however many of its failures belong there.
  void charge(Int group);
  Finding& finding(Int group) { return result_.findings[group]; }

  // Files. One that cannot be written becomes an input error and ends the run. So a full disk costs
  // the files of a finding, but not the finding. Both return whether they have succeeded.

  bool try_writing(const std::function<void()>& write);
  bool save(const std::filesystem::path& file, std::string_view content);
  bool has_failed_to_write() const { return failed_to_write_; }

  // Time, with that of the runs which this one continues.

  void start_clock();
  Seconds elapsed() const { return earlier_time_ + (Clock::now() - start_); }
  bool time_is_up() const;
  /// For one finding. Once the campaign's time is up, it is at most `overtime`.
  Seconds shrink_time(Seconds overtime) const;

 private:
  Cause cause(const Finding& failure) const { return cause_of(failure, rule_); }

  const CampaignOptions& options_;
  Result result_;
  CauseRule rule_;
  CauseIndex causes_;
  std::optional<Int> case_number_;
  std::set<Int> charged_;
  bool failed_to_write_ = false;
  Seconds earlier_time_{0};
  Clock::time_point start_ = Clock::now();
};

}  // namespace tensorcheck
