#include <algorithm>
#include <map>

#include "properties/diff/programs/optimizers.h"
#include "properties/diff/programs/programs.h"
#include "properties/diff/programs/worsening.h"
#include "properties/diff/reruns.h"
#include "properties/engine/ordered_run.h"
#include "properties/verify/compare.h"
#include "properties/verify/verify.h"
#include "support/files.h"

namespace tensorcheck::diff {
namespace {

/// What one optimizer has made of one function.
struct Verified {
  Standing standing;
  std::optional<Finding> finding;
  std::string before;
  std::string after;
};

/// By the place and the name of the function.
using Functions = std::map<std::pair<std::string, std::string>, Verified>;

void add_once(std::vector<std::string>& list, const std::string& item) {
  if (std::ranges::count(list, item) == 0) list.push_back(item);
}

class FileDiff {
 public:
  FileDiff(const Pair<std::string>& commands, std::string file, const CampaignOptions& options,
           Result& result)
      : commands_(commands), file_(std::move(file)), options_(options), result_(result) {}

  /// Returns whether the file has any function.
  bool run() {
    const Functions base = verify_on(Party::base, "");
    for (const auto& [key, head] : verify_on(Party::head, "")) {
      if (base.contains(key)) record(key, {base.at(key), head});
    }
    return !base.empty();
  }

 private:
  /// Every function for "".
  Functions verify_on(Party party, const std::string& function) {
    Functions functions;
    std::vector<Verified*> failed;
    VerifyOptions options{
        .before = file_, .optimizer = commands_[party], .function = function, .campaign = options_};
    options.observe = [&](const VerifiedFunction& one) {
      const FunctionOutcome& outcome = one.outcome;
      Verified& verified = functions[{one.place, outcome.function}];
      verified = {{outcome.status, outcome.reason}, std::nullopt, one.before, one.after};
      if (outcome.status == Status::failed) failed.push_back(&verified);
    };
    const Result result = verify(options);
    for (std::size_t i = 0; i < failed.size(); ++i) failed[i]->finding = result.findings.at(i);
    for (const std::string& error : result.input_errors) add_once(result_.input_errors, error);
    for (const std::string& note : function.empty() ? result.notes : std::vector<std::string>())
      add_once(result_.notes, name(party) + ": " + note);
    return functions;
  }

  Verified verify_again(Party party, const Functions::key_type& key, const std::string& function) {
    Functions functions = verify_on(party, function);
    return std::move(functions[key]);
  }

  std::optional<std::string> much_worse(const std::string& function, const Verified& than,
                                        const Verified& suspect) const {
    if (!than.finding || !suspect.finding) return std::nullopt;
    return worsening(
        suspect.before, function,
        {{than.finding->verdict, than.after}, {suspect.finding->verdict, suspect.after}},
        {.seed = options_.seed,
         .values = options_.values,
         .assume_finite = options_.assume_finite});
  }

  bool stays_worse(const Functions::key_type& key) {
    const auto play = [&](Int) {
      const Verified base = verify_again(Party::base, key, key.second);
      const Verified head = verify_again(Party::head, key, key.second);
      if (!base.finding || !head.finding)
        return Round{head.finding.has_value(), base.finding.has_value()};
      return Round{much_worse(key.second, base, head).has_value(),
                   much_worse(key.second, head, base).has_value()};
    };
    return weigh_reruns(play, optimizer_failures_to_confirm) == Evidence::exclusive;
  }

  Evidence rerun(Party party, const Functions::key_type& key) {
    // What fails only with the whole file must be run again with it.
    const auto fails = [&](Party side, const std::string& function) {
      return verify_again(side, key, function).finding.has_value();
    };
    const std::string scope = fails(party, key.second) ? key.second : "";
    return weigh_reruns([&](Int) { return Round{fails(party, scope), fails(other(party), scope)}; },
                        optimizer_failures_to_confirm);
  }

  void record(const Functions::key_type& key, const Pair<Verified>& sides) {
    Pair<Standing> standings{sides.base.standing, sides.head.standing};
    const Party party = sides.head.finding ? Party::head : Party::base;
    if (sides.head.finding || (sides.base.finding && standings.head.status == Status::passed)) {
      const Evidence evidence = sides[other(party)].finding ? Evidence::shared : rerun(party, key);
      if (evidence == Evidence::too_rare) {
        standings[party] = unsteady();
      } else {
        Finding& finding = result_.findings.emplace_back(*sides[party].finding);
        finding.change = evidence == Evidence::shared ? Change::both : change_at(party);
        if (finding.change == Change::regressed) explain_other_side(finding, standings.base.status);
        if (const auto how = much_worse(key.second, sides.base, sides.head);
            how && stays_worse(key)) {
          finding.change = Change::regressed;
          add_detail(finding, *how);
        }
      }
    }
    count_case(standings, {}, result_);
    record_shift(
        "@" + key.second,
        {reception_of(standings.base, "accepted"), reception_of(standings.head, "accepted")},
        [&] { return Example{key.first, file_}; }, *result_.comparison);
  }

  const Pair<std::string>& commands_;
  std::string file_;
  const CampaignOptions& options_;
  Result& result_;
};

}  // namespace

Result diff_given_programs(const Pair<std::string>& commands, const std::vector<std::string>& files,
                           const CampaignOptions& options) {
  programs::spare_stack_traces();
  const auto start = Clock::now();
  Result result = result_for(commands, options);
  for (std::string file : files) {
    if (interrupted()) break;
    try {
      if (file == "-") {
        // It is read once for each run.
        file = options.destination.directory / "stdin.mlir";
        write_file(file, read_bytes("-"));
      }
      if (!FileDiff(commands, file, options, result).run() && files.size() > 1 && !interrupted())
        result.input_errors.push_back(file + ": it has no function");
    } catch (const InputError& error) {
      result.input_errors.emplace_back(error.what());
    }
  }
  if (interrupted()) result.notes.emplace_back("the run was interrupted");
  put_in_order(result);
  result.seconds = Seconds(Clock::now() - start).count();
  return result;
}

}  // namespace tensorcheck::diff
