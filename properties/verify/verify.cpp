#include "properties/verify/verify.h"

#include "properties/verify/verifier.h"
#include "support/json.h"

namespace tensorcheck {
namespace {

/// Given functions on one optimizer, or against their given rewritten forms.
class FunctionTester : public Tester<GivenFunction> {
 public:
  FunctionTester(const VerifyOptions& options, Ledger& ledger)
      : verifier_(options, ledger.result().subject),
        rewriter_(options.after.empty() ? "the optimizer" : "the rewritten program"),
        ledger_(ledger) {}

  Commits test(std::vector<GivenFunction> cases, Int job) override {
    const GivenFunction& given = cases[0];
    VerifiedFunction own = verifier_.verify(given, job);
    Commits commits;
    commits.of_cases.emplace_back([this, module = given.module, own = std::move(own),
                                   joint = verifier_.joint_failure(given, job)](Int) {
      record(*module, own);
      if (joint) record(*module, *joint);
    });
    return commits;
  }

  Json saved_state() const override { return encode(unchanged_); }
  void restore(const Json& json) override { decode(json, unchanged_, "/state"); }

  void conclude() override {
    for (const std::string& note : unchanged_.notes(rewriter_))
      ledger_.result().notes.push_back(note);
  }

 private:
  void record(const GivenModule& module, const VerifiedFunction& one) {
    const FunctionOutcome& outcome = one.outcome;
    Result& result = ledger_.result();
    ledger_.count({outcome.status, reason_with_place(one), outcome.proved});
    unchanged_.add(module.before.file, one);
    if (outcome.malformed) result.input_errors.push_back(outcome.reason);
    if (one.failed()) ledger_.charge(ledger_.open_group(verifier_.finding_for(one, ledger_)));
    if (outcome.status == Status::passed && !outcome.reason.empty())
      result.notes.push_back(reason_with_place(one));
  }

  Verifier verifier_;
  std::string rewriter_;
  Ledger& ledger_;
  UnchangedFunctions unchanged_;
};

}  // namespace

Result verify(const VerifyOptions& options) {
  const Source before = read_source(options.before);
  const std::optional<Source> after =
      options.after.empty() ? std::nullopt : std::optional(read_source(options.after));
  Ledger ledger(options.campaign,
                {.command = "verify", .subject = after ? after->file : options.optimizer},
                program_cause);
  FunctionTester tester(options, ledger);
  GivenFunctions functions;
  if (functions.add(before, after, options) == 0) {
    if (!options.function.empty())
      throw InputError(before.file + ": it has no function @" + options.function);
    ledger.result().notes.push_back(before.file + ": it has no function");
  }
  return run_campaign(functions.cases(ledger.result()), tester, ledger);
}

}  // namespace tensorcheck
