#include <algorithm>
#include <functional>

#include "properties/diff/programs/optimizers.h"
#include "properties/diff/programs/programs.h"
#include "properties/diff/programs/worsening.h"
#include "properties/diff/reruns.h"
#include "properties/verify/verifier.h"
#include "support/json.h"

namespace tensorcheck::diff {
namespace {

/// What the two optimizers have made of one function, once reruns have confirmed it.
struct ComparedFunction {
  Pair<VerifiedFunction> sides;
  Pair<Standing> standings;
  std::optional<Change> change;
  Side shown = Side::head;  ///< The one whose failure the finding shows.
  std::optional<std::string> worsening;
};

/// Given functions on two optimizers.
class FunctionPairTester : public Tester<GivenFunction> {
 public:
  FunctionPairTester(const Pair<VerifyOptions>& options, Ledger& ledger)
      : verifiers_{{options.base, options.base.optimizer}, {options.head, options.head.optimizer}},
        ledger_(ledger) {}

  Commits test(std::vector<GivenFunction> cases, Int job) override {
    const GivenFunction& given = cases[0];
    std::vector<ComparedFunction> compared{
        compare([&](Side side, Int round) { return verifiers_[side].verify(given, job, round); })};
    ComparedFunction whole = compare([&](Side side, Int round) {
      return verifiers_[side].joint_failure(given, job, round).value_or(VerifiedFunction());
    });
    if (whole.sides.base.needs_whole_module || whole.sides.head.needs_whole_module)
      compared.push_back(std::move(whole));
    Commits commits;
    commits.of_cases.emplace_back(
        [this, module = given.module, compared = std::move(compared)](Int) {
          for (const ComparedFunction& one : compared) record(module->before.file, one);
        });
    return commits;
  }

  Json saved_state() const override { return encode(unchanged_); }
  void restore(const Json& json) override { decode(json, unchanged_, "/state"); }

  void conclude() override {
    for (const Side side : both_sides) {
      for (const std::string& text : unchanged_[side].notes("the optimizer")) note(side, text);
    }
    put_in_order(ledger_.result());
  }

 private:
  std::optional<std::string> much_worse(const VerifiedFunction& than,
                                        const VerifiedFunction& suspect) const {
    if (!than.failed() || !suspect.failed()) return std::nullopt;
    const CampaignOptions& options = ledger_.options();
    return worsening(
        suspect.before, suspect.outcome.function,
        {{than.outcome.finding.verdict, than.after},
         {suspect.outcome.finding.verdict, suspect.after}},
        {.seed = options.seed, .values = options.values, .assume_finite = options.assume_finite});
  }

  /// `verify` runs the function on one side, anew for each round.
  ComparedFunction compare(const std::function<VerifiedFunction(Side, Int round)>& verify) const {
    ComparedFunction compared{{verify(Side::base, 0), verify(Side::head, 0)}};
    const Pair<VerifiedFunction>& sides = compared.sides;
    for (const Side side : both_sides)
      compared.standings[side] = {sides[side].outcome.status, sides[side].outcome.reason,
                                  sides[side].outcome.proved};
    const Side suspect = compared.shown = sides.head.failed() ? Side::head : Side::base;
    // To decline a function is not to fix it.
    if (!sides[suspect].failed() ||
        (suspect == Side::base && sides.head.outcome.status != Status::passed))
      return compared;

    const bool both_fail = sides[other(suspect)].failed();
    compared.change = Change::both;
    compared.worsening = much_worse(sides.base, sides.head);
    if (both_fail && !compared.worsening) return compared;
    Int round = 0;
    const auto play = [&](Int) {
      const VerifiedFunction own = verify(suspect, ++round);
      const VerifiedFunction theirs = verify(other(suspect), round);
      if (!both_fail || !own.failed() || !theirs.failed())
        return Round{own.failed(), theirs.failed()};
      return Round{much_worse(theirs, own).has_value(), much_worse(own, theirs).has_value()};
    };
    const Evidence evidence = weigh_reruns(play, optimizer_failures_to_confirm);
    if (evidence == Evidence::exclusive) {
      compared.change = change_at(suspect);
    } else if (evidence == Evidence::too_rare && !both_fail) {
      compared.change.reset();
      compared.standings[suspect] = unsteady();
    }
    return compared;
  }

  void note(Side side, const std::string& text) {
    ledger_.result().notes.push_back(name(side) + ": " + text);
  }

  void record(const std::string& file, const ComparedFunction& compared) {
    const auto& [sides, standings, change, shown, how_worse] = compared;
    Result& result = ledger_.result();
    for (const Side side : both_sides) {
      const FunctionOutcome& outcome = sides[side].outcome;
      unchanged_[side].add(file, sides[side]);
      const bool is_named = side == Side::head && sides.base.outcome.malformed &&
                            sides.base.outcome.reason == outcome.reason;
      if (outcome.malformed && !is_named) result.input_errors.push_back(outcome.reason);
      if (outcome.status == Status::passed && !outcome.reason.empty())
        note(side, reason_with_place(sides[side]));
    }
    if (change) {
      Finding finding = verifiers_[shown].finding_for(sides[shown], ledger_);
      finding.change = change;
      if (change == Change::regressed && how_worse) add_detail(finding, *how_worse);
      if (change == Change::regressed && !how_worse)
        explain_other_side(finding, standings.base.status);
      ledger_.charge(ledger_.open_group(std::move(finding)));
    }
    ledger_.count(standings.base, standings.head, {});
    const VerifiedFunction& named = sides.head.place.empty() ? sides.base : sides.head;
    record_shift(
        "@" + named.outcome.function,
        {handling_of(standings.base, "accepted"), handling_of(standings.head, "accepted")},
        [&] { return Example{named.place, file}; }, *result.comparison);
  }

  Pair<Verifier> verifiers_;
  Ledger& ledger_;
  Pair<UnchangedFunctions> unchanged_;
};

}  // namespace

Result diff_given_programs(const Pair<std::string>& commands, const std::vector<std::string>& files,
                           const CampaignOptions& options) {
  programs::spare_stack_traces();
  Ledger ledger(options, result_for(commands, options), program_cause);
  Result& result = ledger.result();
  GivenFunctions functions;
  for (const std::string& file : files) {
    try {
      // The flags of either optimizer may say that the file is split.
      if (functions.add(read_source(file), {},
                        {.optimizer = commands.base + commands.head, .campaign = options}) == 0)
        (files.size() > 1 ? result.input_errors : result.notes)
            .push_back(file + ": it has no function");
    } catch (const InputError& error) {
      result.input_errors.emplace_back(error.what());
    }
  }
  const Pair<VerifyOptions> sides{{.optimizer = commands.base, .campaign = options},
                                  {.optimizer = commands.head, .campaign = options}};
  FunctionPairTester tester(sides, ledger);
  return run_campaign(functions.cases(result), tester, ledger);
}

}  // namespace tensorcheck::diff
