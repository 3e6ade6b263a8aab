#include "properties/kernels/campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "properties/engine/batched_run.h"
#include "properties/kernels/given_cases.h"
#include "properties/kernels/hang_limit.h"
#include "properties/kernels/near.h"
#include "properties/kernels/triage.h"
#include "properties/kernels/unused_input.h"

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

  /// Runs one case in each of these ways.
  Commit check(std::vector<KernelCase> variants, Int job) {
    std::vector<Trial> trials;
    for (KernelCase& test : variants) {
      Outcome outcome =
          hang_limit.has_given_up(test) ? HangLimit::outcome() : checkers[job].check(test);
      trials.push_back({std::move(test), std::move(outcome)});
      if (trials.back().outcome.hangs()) break;
    }
    return [this, trials = std::move(trials)](Int committer) {
      if (hang_limit.gives_up(trials[0].test, result)) {
        triage.record({{trials[0].test, HangLimit::outcome()}}, checkers[committer]);
      } else {
        triage.record(trials, checkers[committer]);
      }
    };
  }

  std::deque<Checker> checkers;
  BackendInfo backend;
  Result result;
  Triage triage;
  HangLimit hang_limit;
};

}  // namespace

Result fuzz_kernels(const Launch& launch, const CampaignOptions& options, const Pins& pins,
                    Journal* journal) {
  Campaign campaign("fuzz", launch, options, pins);
  const KernelGenerator generator(campaign.backend, options, pins);
  std::optional<NearGenerator> near;
  if (!options.near.empty()) near.emplace(campaign.backend, options, pins, campaign.result);
  campaign.triage.replay_known_faults(near ? near->families() : generator.rotation(), pins.isa,
                                      campaign.checkers[0]);
  const auto draw = [&](Int index) {
    return near ? near->draw(options.seed, index) : generator.draw(options.seed, index);
  };
  run_in_order(options.schedule, campaign.result, journal,
               [&](Int index, Int job) { return campaign.check({draw(index)}, job); });
  name_undeclared(campaign.backend, options, campaign.result);
  name_unfit_words(pins, {&campaign.checkers[0]}, draw, campaign.result);
  return campaign.result;
}

Result check_kernels(const std::vector<std::string>& files, const Launch& launch,
                     const CampaignOptions& options, const Pins& pins, Journal* journal) {
  Campaign campaign("check", launch, options, pins);
  const std::vector<GivenCase> cases = read_given_cases(files, options, campaign.result);
  const auto work = [&](Int index, Int job) {
    return noting_stand_ins(
        campaign.check(variants_of(cases[index], campaign.backend, options, pins), job),
        cases[index], campaign.backend, campaign.result);
  };
  run_given_cases(std::ssize(cases), options.schedule, campaign.result, work, journal);
  name_unfit_words(pins, {&campaign.checkers[0]}, cases, campaign.result);
  return campaign.result;
}

void run_given_cases(Int cases, Schedule schedule, Result& result,
                     const std::function<Commit(Int index, Int job)>& work, Journal* journal) {
  schedule.cases = std::min(schedule.cases.value_or(cases), cases);
  const Int counted_before = result.counts.total();
  run_in_order(schedule, result, journal, work);
  const Int in_shard =
      (cases - schedule.shard.index + schedule.shard.count - 1) / schedule.shard.count;
  if (const Int left = in_shard - (result.counts.total() - counted_before); left > 0) {
    result.counts.undetermined += left;
    result.not_judged["the run ended before them"] = left;
  }
}

}  // namespace tensorcheck
