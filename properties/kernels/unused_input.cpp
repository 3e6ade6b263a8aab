#include "properties/kernels/unused_input.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/interrupts.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

/// As many as a default campaign draws.
constexpr Int most_drawn = 5000;
/// A larger drawn case takes long to fill, and seldom has other implementations.
constexpr double most_drawn_work = 1 << 22;

/// A case by its number, or nothing for one that is to be skipped.
using Candidates = std::function<std::optional<KernelCase>(Int)>;

bool has_judged(const Result& result, const Execution& selection) {
  return std::ranges::any_of(result.coverage, [&](const auto& op) {
    return std::ranges::any_of(op.second.implementations, [&](const auto& judged) {
      return selection.selects(judged.first, false);
    });
  });
}

bool is_offered(const std::string& word, const std::vector<Checker*>& checkers, Int count,
                const Candidates& candidates) {
  for (Int index = 0; index < count && !interrupted(); ++index) {
    std::optional<KernelCase> test = candidates(index);
    if (!test) continue;
    test->execution.implementation = word;
    for (Checker* const checker : checkers) {
      const std::string started = checker->attempt(*test).preferred;
      if (!started.empty() && started != dispatch_stage) return true;
    }
  }
  return false;
}

void name_unfit(const Pins& pins, const std::vector<Checker*>& checkers, Int count,
                const Candidates& candidates, Result& result) {
  if (!pins.implementation || count == 0) return;
  std::vector<std::string> unfit;
  for (const std::string& word : split(*pins.implementation, ',')) {
    const bool excludes = word.starts_with('!');
    const std::string part = word.substr(excludes ? 1 : 0);
    if (word == "all" || word == "first" || has_judged(result, {.implementation = part})) continue;
    if (!is_offered(part, checkers, count, candidates)) {
      if (!interrupted())
        unfit.push_back(
            fmt::format("--impl: '{}' fits no implementation that takes these cases", word));
    } else if (!excludes && !result.comparison) {
      result.notes.push_back(
          fmt::format("--impl: no implementation that fits '{}' was judged", word));
    }
  }
  name_unused(unfit, result.counts.passed + result.counts.failed > 0, result);
}

/// Once for each `subject`, so that a log of many problems gives few notes.
void note_first(const std::string& subject, const std::string& place, Result& result) {
  const auto is_about_it = [&](const std::string& note) { return note.starts_with(subject); };
  if (std::ranges::none_of(result.notes, is_about_it))
    result.notes.push_back(place.empty() ? subject : subject + ", first for " + place);
}

}  // namespace

void name_unused(const std::vector<std::string>& messages, bool beside_other_input,
                 Result& result) {
  std::ranges::copy(messages,
                    std::back_inserter(beside_other_input ? result.input_errors : result.notes));
}

void name_undeclared(const BackendInfo& backend, const CampaignOptions& options, Result& result) {
  if (std::ranges::none_of(backend.scopes, &Scope::is_listed) && backend.formulas.empty()) return;
  std::vector<DType> dtypes;
  for (const Scope& scope :
       listed_within(backend.scopes, selectors_named(options.ops), options.dtypes)) {
    for (const TypeSignature& signature : scope.signatures) dtypes.push_back(signature.source);
  }
  const auto formulas_for = [&](const std::vector<std::string>& ops) {
    return formulas_within(backend.formulas, ops, options.dtypes);
  };
  for (const FormulaScope& scope : formulas_for(options.ops)) dtypes.push_back(scope.dtype());
  std::vector<std::string> idle;
  for (const std::string& op : options.ops) {
    if (formulas_for({op}).empty() &&
        listed_within(backend.scopes, selectors_named({op}), options.dtypes).empty())
      idle.push_back(fmt::format("--op {} selects no kernel of {}", op, backend.name));
  }
  for (const DType dtype : options.dtypes) {
    if (std::ranges::count(dtypes, dtype) == 0)
      idle.push_back(fmt::format("--dtype {} selects no kernel of {}", name(dtype), backend.name));
  }
  name_unused(idle, !dtypes.empty(), result);
}

void name_unfit_words(const Pins& pins, const std::vector<Checker*>& checkers,
                      const std::function<KernelCase(Int index)>& draw, Result& result) {
  const auto small = [&](Int index) {
    KernelCase test = draw(index);
    return test.work() <= most_drawn_work ? std::optional(std::move(test)) : std::nullopt;
  };
  name_unfit(pins, checkers, most_drawn, small, result);
}

void name_unfit_words(const Pins& pins, const std::vector<Checker*>& checkers,
                      const std::vector<GivenCase>& cases, Result& result) {
  if (!pins.implementation) return;
  std::vector<const GivenCase*> by_work;
  by_work.reserve(cases.size());
  for (const GivenCase& given : cases) by_work.push_back(&given);
  std::ranges::stable_sort(by_work, {}, [](const GivenCase* given) { return given->test.work(); });
  const auto first_variant = [&](Int index) {
    return variants_of(*by_work[index], checkers.back()->info(), {.values = {ValueFamily::exact}},
                       pins)[0];
  };
  name_unfit(pins, checkers, std::ssize(cases), first_variant, result);
}

void note_stand_ins(const GivenCase& given, const std::vector<std::string>& judged,
                    const BackendInfo& backend, Result& result) {
  for (const std::string& kernel : split(given.logged_implementations, ',')) {
    if (kernel.empty() || std::ranges::count(judged, kernel) > 0) continue;
    note_first(fmt::format("the logged kernel {} did not run here, or could not be judged", kernel),
               given.test.origin, result);
  }
  const std::string& isa = given.test.execution.isa;
  if (!isa.empty() && !backend.isas.back().name.empty() &&
      std::ranges::count(backend.isas, isa, &Isa::name) == 0) {
    note_first(fmt::format(
                   "the instruction set {} is not available here, so its kernels did not run", isa),
               given.test.origin, result);
  }
}

}  // namespace tensorcheck
