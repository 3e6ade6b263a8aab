#include "properties/kernels/source.h"

#include <fmt/core.h>

#include "properties/kernels/unused_input.h"

namespace tensorcheck {

KernelSource::KernelSource(const std::vector<std::string>& files, const BackendInfo& backend,
                           const Pins& pins, Ledger& ledger)
    : backend_(backend), pins_(pins), ledger_(ledger) {
  const CampaignOptions& options = ledger.options();
  if (pins.isa) require_isa(backend, *pins.isa);
  if (!files.empty()) {
    given_ = read_given_cases(files, options, ledger.result());
    return;
  }
  generator_.emplace(backend, options, pins);
  if (!options.near.empty()) near_.emplace(backend, options, pins, ledger.result());
}

std::vector<KernelCase> KernelSource::variants_at(Int number) const {
  const CampaignOptions& options = ledger_.options();
  if (!is_drawn()) return variants_of(given_[number], backend_, options, pins_);
  std::vector<KernelCase> one;
  one.push_back(near_ ? near_->draw(options.seed, number) : generator_->draw(options.seed, number));
  return one;
}

CaseSource<KernelVariants> KernelSource::cases() const {
  return {[this](Int number) { return KernelVariants{number, variants_at(number)}; },
          is_drawn() ? std::nullopt : std::optional(std::ssize(given_))};
}

KernelCase KernelSource::variant(CaseNumber which) const {
  std::vector<KernelCase> variants;
  if (which.number >= 0 && (is_drawn() || which.number < std::ssize(given_)))
    variants = variants_at(which.number);
  if (which.variant < 0 || which.variant >= std::ssize(variants))
    throw InputError(fmt::format("the checkpoint names a case {} that there is not", which.number));
  return std::move(variants[which.variant]);
}

std::vector<Family> KernelSource::families() const {
  return near_ ? near_->families() : generator_->rotation();
}

void KernelSource::note_judged(Int number, const std::vector<std::string>& judged) const {
  if (!is_drawn()) note_stand_ins(given_[number], judged, backend_, ledger_.result());
}

void KernelSource::name_idle_options(const std::vector<Checker*>& checkers) const {
  Result& result = ledger_.result();
  if (!is_drawn()) {
    name_unfit_words(pins_, checkers, given_, result);
    return;
  }
  name_undeclared(backend_, ledger_.options(), result);
  name_unfit_words(pins_, checkers, [this](Int number) { return variant({number}); }, result);
}

}  // namespace tensorcheck
