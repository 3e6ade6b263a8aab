#include "properties/engine/ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/files.h"

namespace tensorcheck {

Ledger::Ledger(const CampaignOptions& options, Result start, CauseRule rule)
    : options_(options), result_(std::move(start)), rule_(rule) {
  result_.seed = options.seed;
  result_.strict = options.strict;
}

void Ledger::take_up(Result earlier) {
  earlier.runs = std::move(result_.runs);
  result_ = std::move(earlier);
  earlier_time_ = Seconds(std::max(0.0, result_.seconds));
  for (Int group = 0; group < std::ssize(result_.findings); ++group)
    causes_.add(cause(finding(group)), group);
}

void Ledger::begin_case(Int number) {
  case_number_ = number;
  charged_.clear();
}

void Ledger::count(const Standing& standing, const OperatorUses& uses) {
  result_.counts.add(standing.status, standing.proved);
  if (!standing.judged()) ++result_.not_judged[standing.reason];
  for (const auto& [op, use] : uses) {
    Coverage& coverage = result_.coverage[op];
    coverage.counts.add(use.status.value_or(standing.status), standing.proved);
    if (use.changed) coverage.changed = coverage.changed.value_or(0) + (*use.changed ? 1 : 0);
    for (const std::string& judged : use.implementations) ++coverage.implementations[judged];
  }
}

void Ledger::count(const Standing& base, const Standing& head, const OperatorUses& uses) {
  result_.comparison->base.counts.add(base.status, base.proved);
  result_.comparison->head.counts.add(head.status, head.proved);
  const bool only_head = head.status == Status::passed && !base.judged();
  count(only_head ? Standing{base.status, base.reason + " (base)"} : head, uses);
}

void Ledger::count_unreached(Int cases) {
  if (cases <= 0) return;
  result_.counts.undetermined += cases;
  if (result_.comparison) {
    result_.comparison->base.counts.undetermined += cases;
    result_.comparison->head.counts.undetermined += cases;
  }
  result_.not_judged["the run ended before them"] += cases;
}

Int Ledger::open_group(Finding finding) {
  const Int group = std::ssize(result_.findings);
  finding.seen.count = 0;
  finding.seen.order = case_number_;
  causes_.add(cause(finding), group);
  result_.findings.push_back(std::move(finding));
  return group;
}

void Ledger::add_cause(const Cause& cause, Int group) {
  if (group < 0 || group >= std::ssize(result_.findings))
    throw InputError(fmt::format("/state: there is no finding {}", group));
  causes_.add(cause, group);
}

void Ledger::charge(Int group) {
  if (charged_.insert(group).second) ++finding(group).seen.count;
}

bool Ledger::try_writing(const std::function<void()>& write) {
  try {
    write();
    return true;
  } catch (const InputError& error) {
    result_.input_errors.emplace_back(error.what());
    failed_to_write_ = true;
    return false;
  }
}

bool Ledger::save(const std::filesystem::path& file, std::string_view content) {
  return try_writing([&] { write_file(file, content); });
}

void Ledger::start_clock() { start_ = Clock::now(); }

bool Ledger::time_is_up() const {
  return options_.schedule.time && elapsed() >= *options_.schedule.time;
}

Seconds Ledger::shrink_time(Seconds overtime) const {
  return time_is_up() ? std::min(overtime, options_.shrink_time) : options_.shrink_time;
}

}  // namespace tensorcheck
