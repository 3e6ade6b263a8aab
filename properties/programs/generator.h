#pragma once

#include <vector>

#include "properties/campaign/options.h"
#include "properties/programs/builder.h"

namespace tensorcheck::programs {

/// Draws well-typed programs, towards the patterns that folders match.
class ProgramGenerator {
 public:
  /// Heeds the operators, types and values of `options`. Throws InputError when they name an
  /// unknown operator, or leave nothing to draw.
  ProgramGenerator(const CampaignOptions& options, int release);

  /// Depends on nothing but its arguments and those of the constructor. Any thread may call it.
  Program draw(std::uint64_t seed, Int index) const;

 private:
  /// Operators that each take the result of the one before. Null stands for any elementwise one.
  using Chain = Operators;

  void add_stratum(const Chain& chain, Int weight);
  std::vector<DType> dtypes_for(const Chain& chain, bool extended) const;
  Style draw_style(const Chain& chain) const;
  TensorType draw_input(const Chain& chain, bool extended) const;
  std::optional<Program> try_chain(const Chain& chain) const;

  Palette palette_;
  /// Program i is built around stratum i modulo their number.
  std::vector<Chain> strata_;
};

}  // namespace tensorcheck::programs
