#include "properties/kernels/campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "properties/campaign/ordered_run.h"
#include "properties/kernels/given_cases.h"
#include "properties/kernels/triage.h"

namespace tensorcheck {
namespace {

/// What `fuzz` and `check` both set up.
struct Campaign {
  Campaign(const char* command, const Launch& launch, const CampaignOptions& options,
           const Pins& pins)
      : checkers(make_checkers(launch, options)),
        backend(checkers[0].info()),
        result{.command = command},
        triage(options, launch, backend, result) {
    if (pins.isa) require_isa(backend, *pins.isa);
    const Isa& isa =
        pins.isa ? *std::ranges::find(backend.isas, *pins.isa, &Isa::name) : backend.isas.back();
    if (!isa.validated) {
      result.notes.push_back(
          fmt::format("the contract of {} has not been validated on {}, so confirm a finding by "
                      "its standalone program",
                      backend.name, isa.name.empty() ? "this instruction set" : isa.name));
    }
  }

  static std::deque<Checker> make_checkers(const Launch& launch, const CampaignOptions& options) {
    std::deque<Checker> checkers;
    for (Int job = 0; job < options.schedule.jobs; ++job)
      checkers.emplace_back(launch, options.timeout, options.assume_finite);
    return checkers;
  }

  Commit commit(KernelCase test, Outcome outcome) {
    return [this, test = std::move(test), outcome = std::move(outcome)](Int job) {
      triage.record(test, outcome, checkers[job]);
    };
  }

  std::deque<Checker> checkers;
  BackendInfo backend;
  Result result;
  Triage triage;
};

/// Checks the variants of one given case until one fails. It has passed if any of them has.
std::pair<KernelCase, Outcome> check_variants(const std::vector<KernelCase>& variants,
                                              Checker& checker) {
  std::pair<KernelCase, Outcome> best{variants[0], checker.check(variants[0])};
  for (std::size_t i = 1; i < variants.size() && best.second.status != Status::failed; ++i) {
    Outcome outcome = checker.check(variants[i]);
    if (outcome.status == Status::failed ||
        (outcome.status == Status::passed && best.second.status != Status::passed))
      best = {variants[i], std::move(outcome)};
  }
  return best;
}

}  // namespace

Result fuzz_kernels(const Launch& launch, const CampaignOptions& options, const Pins& pins) {
  Campaign campaign("fuzz", launch, options, pins);
  const KernelGenerator generator(campaign.backend, options, pins);
  campaign.triage.replay_known_faults(generator.rotation(), pins.isa, campaign.checkers[0]);
  run_in_order(options.schedule, campaign.result, [&](Int index, Int job) {
    KernelCase test = generator.draw(options.seed, index);
    Outcome outcome = campaign.checkers[job].check(test);
    return campaign.commit(std::move(test), std::move(outcome));
  });
  return campaign.result;
}

Result check_kernels(const std::vector<std::string>& files, const Launch& launch,
                     const CampaignOptions& options, const Pins& pins) {
  Campaign campaign("check", launch, options, pins);
  const std::vector<GivenCase> cases = read_given_cases(files, options, campaign.result);
  Schedule schedule = options.schedule;
  schedule.cases = std::min(schedule.cases.value_or(std::ssize(cases)), std::ssize(cases));
  run_in_order(schedule, campaign.result, [&](Int index, Int job) {
    auto [test, outcome] = check_variants(
        variants_of(cases[index], campaign.backend, options, pins), campaign.checkers[job]);
    return campaign.commit(std::move(test), std::move(outcome));
  });
  if (const Int left = *schedule.cases - campaign.result.counts.total();
      left > 0 && schedule.shard.count == 1) {
    campaign.result.notes.push_back(fmt::format("{} cases were not reached", left));
  }
  return campaign.result;
}

}  // namespace tensorcheck
