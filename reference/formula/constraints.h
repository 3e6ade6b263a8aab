#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reference/formula/size_arithmetic.h"

namespace tensorcheck {

using NamedSizes = std::map<std::string, Int>;

/// No size is drawn or looked for beyond this.
inline constexpr Int largest_named_size = Int{1} << 20;

/// "M = 1, N = 17", in the order of `names`.
std::string to_string(const NamedSizes& sizes, const std::vector<std::string>& names);

/// What one size should be near to, and what it must keep within.
struct Wish {
  std::string name;
  Int value = 1;
  Int least = 1;
  Int most = largest_named_size;
};

/// Comparisons over named sizes, as a kernel's `where` lists them.
class Constraints {
 public:
  Constraints() = default;
  /// `implied` ones come before those of `where`. Throws InputError with the column of a mistake.
  Constraints(const std::string& where, std::vector<std::string> names,
              const std::vector<notation::Expression>& implied = {});

  /// Throws InputError with the column of the first that no sizes satisfy with those before it.
  void require_satisfiable() const;

  const std::vector<std::string>& names() const { return names_; }
  /// Whether one of them mentions the size.
  bool concern(const std::string& name) const;
  /// `sizes` must have all that they concern.
  bool hold(const NamedSizes& sizes) const;
  /// Sizes that satisfy them, each as near to its wish as the earlier wishes allow. A size without
  /// a wish comes last, and is small. Nothing if a search of a few milliseconds finds none.
  std::optional<NamedSizes> nearest(std::vector<Wish> wishes) const;
  /// They must be satisfiable.
  NamedSizes smallest() const;

 private:
  struct Condition {
    notation::SizeExpression test;
    std::vector<Int> sizes;  ///< Positions among the names.
    notation::Place place;
  };
  class Search;

  /// Under only the first `conditions`.
  std::optional<NamedSizes> solve(std::vector<Wish> wishes, Int conditions, Int steps) const;

  std::vector<std::string> names_;
  std::vector<Condition> conditions_;
};

}  // namespace tensorcheck
