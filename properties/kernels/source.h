#pragma once

#include <optional>
#include <string>
#include <vector>

#include "properties/engine/campaign.h"
#include "properties/kernels/checker.h"
#include "properties/kernels/given_cases.h"
#include "properties/kernels/near.h"

namespace tensorcheck {

/// The ways in which one case of a campaign is run. A drawn one has only one.
struct KernelVariants {
  Int number = 0;
  std::vector<KernelCase> variants;
};

/// One of those ways, as a checkpoint holds it.
struct CaseNumber {
  Int number = 0;
  Int variant = 0;
};

template <class Io>
void fields(Io& io, CaseNumber& which) {
  io("case", which.number);
  io.unless_zero("variant", which.variant);
}

/// The kernel cases of a campaign: those of `files`, or without any, drawn ones, which lie around
/// the problems of `options.near` if that has some.
class KernelSource {
 public:
  /// The arguments but `files` must outlive it. Names in the ledger what it cannot read. Throws
  /// InputError.
  KernelSource(const std::vector<std::string>& files, const BackendInfo& backend, const Pins& pins,
               Ledger& ledger);

  CaseSource<KernelVariants> cases() const;
  /// Throws InputError if there is none such.
  KernelCase variant(CaseNumber which) const;
  bool is_drawn() const { return generator_.has_value(); }
  /// Those that it draws.
  std::vector<Family> families() const;

  /// For the commit of a case: notes what its file names and the `judged` implementations lack.
  void note_judged(Int number, const std::vector<std::string>& judged) const;
  /// After the run: names the filters and pins that have selected nothing.
  void name_idle_options(const std::vector<Checker*>& checkers) const;

 private:
  std::vector<KernelCase> variants_at(Int number) const;

  const BackendInfo& backend_;
  const Pins& pins_;
  Ledger& ledger_;
  std::vector<GivenCase> given_;
  std::optional<KernelGenerator> generator_;
  std::optional<NearGenerator> near_;
};

}  // namespace tensorcheck
