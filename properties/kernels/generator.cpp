#include "properties/kernels/generator.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "properties/kernels/call_plan.h"
#include "properties/kernels/generators/declared.h"
#include "properties/kernels/generators/families.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

using namespace draw;

struct FamilyRow {
  Family family;
  Int weight;  ///< Roughly by how many implementations and features it has.
  Problem (*draw)(const Stratum&);
};

constexpr std::array<FamilyRow, 17> family_rows{{
    {Family::conv, 6, draw_conv},
    {Family::deconv, 3, draw_conv},
    {Family::pool, 2, draw_pool},
    {Family::matmul, 5, draw_matmul},
    {Family::ip, 2, draw_inner_product},
    {Family::eltwise, 3, draw_eltwise},
    {Family::binary, 3, draw_binary},
    {Family::prelu, 1, draw_prelu},
    {Family::softmax, 1, draw_softmax},
    {Family::bnorm, 1, draw_normalization},
    {Family::lnorm, 1, draw_normalization},
    {Family::gnorm, 1, draw_normalization},
    {Family::reduction, 1, draw_reduction},
    {Family::reorder, 2, draw_reorder},
    {Family::concat, 1, draw_concat},
    {Family::sum, 1, draw_sum},
    {Family::resampling, 1, draw_resampling},
}};

const FamilyRow& row_of(Family family) {
  return *std::ranges::find(family_rows, family, &FamilyRow::family);
}

/// Most faults show in small cases; blocking and splitting among threads need the large ones. The
/// length shares no factor with that of the value strata.
constexpr std::array<Int, 11> budgets{1 << 10, 1 << 16, 1 << 13, 1 << 18, 1 << 12, 1 << 15,
                                      1 << 20, 1 << 14, 1 << 11, 1 << 17, 1 << 14};

/// Where no sum mixes the elements, a special value hides no other, and each of the many functions
/// has edges of its own.
ValueFamily usual_values(Family family, Int round) {
  using enum ValueFamily;
  constexpr std::array of_functions{exact, special, real, special, exact, special};
  constexpr std::array of_others{exact, real, exact, special, exact, real};
  const bool maps = family == Family::eltwise || family == Family::binary;
  return (maps ? of_functions : of_others)[round % of_others.size()];
}

bool has(const std::vector<DType>& dtypes, DType dtype) {
  return std::ranges::count(dtypes, dtype) > 0;
}

DType draw_dtype(const std::vector<DType>& offered) {
  static const std::map<DType, Int> weights{
      {DType::f32, 25}, {DType::s8, 6}, {DType::u8, 6}, {DType::bf16, 6}, {DType::f16, 3}};
  std::vector<DType> choices;
  for (const DType dtype : offered)
    choices.insert(choices.end(), weights.contains(dtype) ? weights.at(dtype) : 1, dtype);
  return one_of(choices);
}

/// A higher cap also runs most kernels of the lower ones, but only as they are built for it.
const Isa& draw_isa(const std::vector<Isa>& isas, DType dtype) {
  std::vector<const Isa*> choices;
  for (const Isa& isa : isas) {
    const Int weight = &isa == &isas.back() || isa.name == "avx2" ? 4 : 1;
    if (has(isa.dtypes, dtype)) choices.insert(choices.end(), weight, &isa);
  }
  return choices.empty() ? isas.back() : *one_of(choices);
}

Int draw_threads() {
  return weighted<Int>(
      {{40, 1}, {25, 2}, {12, 3}, {9, 4}, {11, between(5, 8)}, {3, one_of<Int>({12, 16, 28, 64})}});
}

/// With none left, cases are drawn as for any backend, and counted as declined.
std::vector<plugin::Scope> scopes_within(const BackendInfo& backend,
                                         const CampaignOptions& options) {
  const std::vector<Family> wanted = families_named(options.ops);
  std::vector<plugin::Scope> scopes;
  for (const DeclaredKernel& declared : backend.declared) {
    plugin::Scope scope(declared);
    std::erase_if(scope.signatures, [&](const plugin::Signature& signature) {
      return !options.dtypes.empty() && !has(options.dtypes, signature.source);
    });
    if (!scope.signatures.empty() && std::ranges::count(wanted, scope.family) > 0)
      scopes.push_back(std::move(scope));
  }
  return scopes;
}

}  // namespace

void Pins::apply(Execution& execution) const {
  execution.threads = threads.value_or(execution.threads);
  execution.isa = isa.value_or(execution.isa);
  execution.implementation = implementation.value_or(execution.implementation);
}

std::vector<Family> families_named(const std::vector<std::string>& ops) {
  static const std::map<std::string, Family> aliases{
      {"convolution", Family::conv},   {"deconvolution", Family::deconv},
      {"pooling", Family::pool},       {"inner_product", Family::ip},
      {"batch_norm", Family::bnorm},   {"batchnorm", Family::bnorm},
      {"layer_norm", Family::lnorm},   {"group_norm", Family::gnorm},
      {"reduce", Family::reduction},   {"cast", Family::reorder},
      {"elementwise", Family::eltwise}};
  std::vector<Family> families;
  for (const std::string& op : ops) {
    if (!aliases.contains(op) && !find_named<Family>(op)) {
      throw InputError("--op: unknown operator '" + op + "'; there are: " + spellings(Family()));
    }
    families.push_back(aliases.contains(op) ? aliases.at(op) : *find_named<Family>(op));
  }
  return families.empty() ? every<Family>() : families;
}

void require_isa(const BackendInfo& backend, const std::string& isa) {
  std::vector<std::string> offered;
  for (const Isa& known : backend.isas) {
    if (known.name == isa) return;
    if (!known.name.empty()) offered.push_back(known.name);
  }
  if (offered.empty())
    throw InputError("--isa: " + backend.name + " has no instruction set caps here");
  throw InputError("--isa: '" + isa +
                   "' is not among the instruction sets of this CPU: " + join(offered, " "));
}

KernelGenerator::KernelGenerator(BackendInfo backend, const CampaignOptions& options, Pins pins)
    : backend_(std::move(backend)), pins_(std::move(pins)), values_(options.values) {
  if (pins_.isa) {
    require_isa(backend_, *pins_.isa);
    std::erase_if(backend_.isas, [&](const Isa& isa) { return isa.name != *pins_.isa; });
  }
  if (options.assume_finite) backend_.contract.numerics.non_finite = false;
  scopes_ = scopes_within(backend_, options);
  std::vector<Family> wanted = families_named(options.ops);
  std::erase_if(wanted, [&](Family family) {
    return !scopes_.empty() && std::ranges::count(scopes_, family, &plugin::Scope::family) == 0;
  });
  for (Int round = 0; round < std::ranges::max(family_rows, {}, &FamilyRow::weight).weight;
       ++round) {
    for (const FamilyRow& row : family_rows) {
      if (round < row.weight && std::ranges::count(wanted, row.family) > 0)
        rotation_.push_back(row.family);
    }
  }
  dtypes_ = options.dtypes;
}

KernelCase KernelGenerator::draw(std::uint64_t seed, Int index) const {
  KernelCase test;
  const auto first_turn = static_cast<Int>(mix(seed, 0) >> 32);
  draw_case(seed, index, [&] { test = draw_here(index, first_turn); });
  return test;
}

KernelGenerator::Slot KernelGenerator::slot_of(Int index, Int first_turn) const {
  const Int slots = std::ssize(rotation_);
  if (const std::optional<Int> large = real_size_turn(index)) {
    using enum ValueFamily;
    const Int turn = first_turn + *large;
    // Only exact values show one wrong term among thousands.
    return {.family = rotation_[turn % slots],
            .values = values_.empty() ? one_of({exact, exact, real, special}) : one_of(values_),
            .budget = budgets[0],
            .growth = every<Growth>().at((turn / slots + turn % slots) % every<Growth>().size())};
  }
  const Int round = index / slots + index % slots;
  const auto place = rotation_.begin() + index % slots;
  const Family family = *place;
  return {.family = family,
          .values =
              values_.empty() ? usual_values(family, round) : values_[round % std::ssize(values_)],
          .budget = budgets[round % budgets.size()],
          .turn = first_turn + index / slots * std::ranges::count(rotation_, family) +
                  std::count(rotation_.begin(), place, family)};
}

KernelCase KernelGenerator::draw_here(Int index, Int first_turn) const {
  const Slot slot = slot_of(index, first_turn);
  return scopes_.empty() ? draw_undeclared(slot) : draw_declared(slot);
}

KernelCase KernelGenerator::draw_declared(const Slot& slot) const {
  std::vector<const plugin::Scope*> choices;
  for (const plugin::Scope& scope : scopes_) {
    if (scope.family == slot.family) choices.push_back(&scope);
  }
  const plugin::Scope& scope = *one_of(choices);
  const Stratum stratum{.budget = slot.budget, .exact = slot.values == ValueFamily::exact};
  KernelCase test{.problem = draw_within(scope, stratum, row_of(slot.family).draw, slot.growth),
                  .execution = {scope.has(plugin::Feature::threads) ? draw_threads() : 1}};
  pins_.apply(test.execution);
  Numerics numerics = scope.contract.numerics;
  // The campaign may allow less: under --assume-finite, or for the other side of a diff.
  numerics.non_finite = numerics.non_finite && backend_.contract.numerics.non_finite;
  numerics.subnormals = std::max(numerics.subnormals, backend_.contract.numerics.subnormals);
  draw_values_and_calls(test, slot.values, numerics, true);
  return test;
}

/// A slow implementation sits a large product out, unless the user has asked for it.
void KernelGenerator::enlarge_for_backend(KernelCase& test, Growth growth) const {
  const std::string& slow = backend_.slow_implementations;
  if (slow.empty() || !test.problem.is_product()) return enlarge(test.problem, growth);
  constexpr double most_slow_cost = 0x1p24;
  for (const std::string& word : split(test.execution.implementation, ',')) {
    if (!word.starts_with('!') && word.find(slow) != std::string::npos)
      return enlarge(test.problem, growth, most_slow_cost);
  }
  enlarge(test.problem, growth);
  test.execution.implementation += ",!" + slow;
}

KernelCase KernelGenerator::draw_undeclared(const Slot& slot) const {
  const ValueFamily values = slot.values;
  Stratum stratum{.family = slot.family,
                  .budget = slot.budget,
                  .dtype = draw_dtype(dtypes_.empty() ? backend_.isas.back().dtypes : dtypes_),
                  .style = weighted<LayoutStyle>({{20, LayoutStyle::plain},
                                                  {30, LayoutStyle::channels_last},
                                                  {15, LayoutStyle::any},
                                                  {15, LayoutStyle::blocked},
                                                  {slot.growth ? 0 : 20, LayoutStyle::mixed}}),
                  .exact = values == ValueFamily::exact,
                  .general = backend_.general,
                  .turn = slot.turn};
  const Isa& isa = draw_isa(backend_.isas, stratum.dtype);
  stratum.block = percent(85) ? (isa.name.starts_with("avx512") ? 16 : 8) : one_of<Int>({4, 8, 16});
  stratum.dtypes = dtypes_.empty() ? isa.dtypes : dtypes_;
  if (stratum.family == Family::reorder && dtypes_.empty()) {
    // Converting a type needs no arithmetic in it.
    for (const DType half : {DType::bf16, DType::f16}) {
      if (!has(stratum.dtypes, half)) stratum.dtypes.push_back(half);
    }
    stratum.dtype = draw_dtype(stratum.dtypes);
  }

  KernelCase test{.problem = row_of(stratum.family).draw(stratum),
                  .execution = {draw_threads(), isa.name}};
  if (!backend_.threaded) test.execution.threads = 1;
  pins_.apply(test.execution);
  if (slot.growth) enlarge_for_backend(test, *slot.growth);
  const bool full_int8 =
      backend_.contract.exact_int8_implementations.empty() || (isa.exact_int8 && percent(30));
  draw_values_and_calls(test, values, backend_.contract.numerics_for(test.problem), full_int8);
  return test;
}

}  // namespace tensorcheck
