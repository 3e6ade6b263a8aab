#pragma once

#include <vector>

#include "properties/engine/options.h"
#include "properties/programs/builder.h"

namespace tensorcheck::programs {

/// So many programs open a campaign with several sites, which lets a short run meet each pattern
/// often. Later ones have a single site, whose verdict no undetermined neighbour can spoil.
inline constexpr Int opening_programs = 1000;

/// Draws well-typed programs, towards the patterns that rewrites match.
class ProgramGenerator {
 public:
  /// Heeds the operators, types and values of `options`. Throws InputError when they name an
  /// unknown operator, or leave nothing to draw.
  ProgramGenerator(const DrawnDialect& dialect, const CampaignOptions& options, int release);

  // These depend on nothing but their arguments and those of the constructor. Any thread may call
  // them.

  /// A program that is one site: an operator, or a chain of them, with little around it.
  Program draw(std::uint64_t seed, Int index) const;
  /// The sites of a campaign's program, for `side_by_side`.
  std::vector<Program> draw_sites(std::uint64_t seed, Int index) const;

 private:
  /// Operators that each take the result of the one before. Null stands for any elementwise one.
  using Chain = Operators;
  struct Plan {
    Chain chain;
    decltype(Motif::draw) draw = nullptr;
  };

  void add_to_rotation(const Plan& plan, Int weight);
  std::vector<DType> dtypes_for(const Chain& chain, bool extended) const;
  Style draw_style(const Chain& chain) const;
  Type draw_input(const Chain& chain, bool extended, const std::optional<Type>& shared) const;
  std::optional<Program> try_plan(const Plan& plan, const std::optional<Type>& shared) const;
  /// Reads an argument of the type `shared` if that suits it.
  Program draw_site(std::uint64_t seed, Int number, const std::optional<Type>& shared) const;

  /// One that has any of `ops`, unless there are none. Throws InputError.
  Program draw_pattern(Int number, const std::vector<std::string>& ops) const;

  Palette palette_;
  std::vector<std::string> wanted_by_patterns_;
  /// The sites take these in turn.
  std::vector<Plan> rotation_;
};

}  // namespace tensorcheck::programs
