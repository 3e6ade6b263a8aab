#include <algorithm>
#include <map>

#include "properties/campaign/ordered_run.h"
#include "properties/diff/programs/optimizers.h"
#include "properties/diff/programs/programs.h"
#include "properties/diff/reruns.h"
#include "properties/verify/compare.h"
#include "properties/verify/verify.h"
#include "support/files.h"

namespace tensorcheck::diff {
namespace {

/// What one optimizer has made of one function.
struct Verified {
  Standing standing;
  std::optional<Finding> finding;
};

/// By the place and the name of the function.
using Functions = std::map<std::pair<std::string, std::string>, Verified>;

class FileDiff {
 public:
  FileDiff(const Pair<std::string>& commands, std::string file, const CampaignOptions& options,
           Result& result)
      : commands_(commands), file_(std::move(file)), options_(options), result_(result) {}

  void run() {
    const Functions base = verify_on(Party::base, "");
    for (const auto& [key, head] : verify_on(Party::head, "")) {
      if (base.contains(key)) record(key, {base.at(key), head});
    }
  }

 private:
  /// Every function for "".
  Functions verify_on(Party party, const std::string& function) {
    Functions functions;
    std::vector<Verified*> failed;
    VerifyOptions options{
        .before = file_, .optimizer = commands_[party], .function = function, .campaign = options_};
    options.observe = [&](const std::string& place, const FunctionOutcome& outcome) {
      Verified& verified = functions[{place, outcome.function}];
      verified = {{outcome.status, outcome.reason}};
      if (outcome.status == Status::failed) failed.push_back(&verified);
    };
    const Result result = verify(options);
    for (std::size_t i = 0; i < failed.size(); ++i) failed[i]->finding = result.findings.at(i);
    for (const std::string& error : result.input_errors) {
      if (std::ranges::count(result_.input_errors, error) == 0)
        result_.input_errors.push_back(error);
    }
    return functions;
  }

  Evidence rerun(Party party, const Functions::key_type& key) {
    // What fails only with the whole file must be run again with it.
    const auto fails = [&](Party side, const std::string& function) {
      const Functions functions = verify_on(side, function);
      return functions.contains(key) && functions.at(key).finding;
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
        file = options.destination.folder / "stdin.mlir";
        write_file(file, read_bytes("-"));
      }
      FileDiff(commands, file, options, result).run();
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
