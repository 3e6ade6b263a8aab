#include "properties/kernels/campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "properties/kernels/features.h"
#include "properties/kernels/hang_limit.h"
#include "properties/kernels/source.h"
#include "properties/kernels/triage.h"

namespace tensorcheck {
namespace {

/// Kernel cases on one backend.
class KernelTester : public Tester<KernelVariants> {
 public:
  /// There is one of the `checkers` for each job.
  KernelTester(const KernelSource& source, std::deque<Checker>& checkers, Triage& triage,
               Ledger& ledger)
      : source_(source), checkers_(checkers), triage_(triage), ledger_(ledger) {}

  Commits test(std::vector<KernelVariants> cases, Int job) override {
    std::vector<KernelCase>& variants = cases[0].variants;
    std::vector<Outcome> outcomes = hang_limit_.has_given_up(variants[0])
                                        ? std::vector(variants.size(), HangLimit::outcome())
                                        : checkers_[job].check(variants);
    std::vector<Trial> trials;
    trials.reserve(outcomes.size());
    for (std::size_t i = 0; i < outcomes.size(); ++i)
      trials.push_back({std::move(variants[i]), std::move(outcomes[i])});
    Commits commits;
    commits.of_cases.emplace_back(
        [this, number = cases[0].number, trials = std::move(trials)](Int committer) mutable {
          if (hang_limit_.gives_up(trials[0].test, ledger_.result()))
            trials = {{trials[0].test, HangLimit::outcome()}};
          source_.note_judged(number, triage_.record(trials, checkers_[committer]));
        });
    return commits;
  }

  void conclude() override { source_.name_idle_options({&checkers_[0]}); }

 private:
  const KernelSource& source_;
  std::deque<Checker>& checkers_;
  Triage& triage_;
  Ledger& ledger_;
  HangLimit hang_limit_;
};

void note_unvalidated_isa(const BackendInfo& backend, const Pins& pins, Result& result) {
  const Isa& isa =
      pins.isa ? *std::ranges::find(backend.isas, *pins.isa, &Isa::name) : backend.isas.back();
  if (isa.validated) return;
  result.notes.push_back(
      fmt::format("the contract of {} has not been validated on {}, so confirm a finding by "
                  "its standalone program",
                  backend.name, isa.name.empty() ? "this instruction set" : isa.name));
}

}  // namespace

Result check_kernels(const std::vector<std::string>& files, const Launch& launch,
                     const CampaignOptions& options, const Pins& pins) {
  std::deque<Checker> checkers;
  for (Int job = 0; job < options.schedule.jobs; ++job)
    checkers.emplace_back(launch, options.timeout, options.assume_finite);
  const BackendInfo backend = checkers[0].info();
  Ledger ledger(options, result_for(files.empty() ? "fuzz" : "check", backend), kernel_cause);
  Triage triage(launch, backend, ledger);
  const KernelSource source(files, backend, pins, ledger);
  note_unvalidated_isa(backend, pins, ledger.result());
  if (source.is_drawn()) triage.replay_known_faults(source.families(), pins.isa, checkers[0]);
  KernelTester tester(source, checkers, triage, ledger);
  return run_campaign(source.cases(), tester, ledger);
}

}  // namespace tensorcheck
