#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "optimized/contract.h"
#include "optimized/family.h"

namespace tensorcheck {

enum class Arrangement { row_major, channels_last, padded, transposed, strided };
constexpr const char* spellings(Arrangement) {
  return "row_major channels_last padded transposed strided";
}

// clang-format off
enum class Feature {
  bias, optional_bias, scale, optional_scale, shift, optional_shift, broadcast, groups, dilation,
  any_padding, any_axis, parameters, in_place, empty, threads,
  compression,  ///< Small types, scales by group, and the `Modes`.
};
// clang-format on
constexpr const char* spellings(Feature) {
  return "bias optional_bias scale optional_scale shift optional_shift broadcast groups dilation "
         "any_padding any_axis parameters in_place empty threads compression";
}

/// The types of the tensors of one call.
struct TypeSignature {
  DType source;
  DType others;  ///< The further inputs, and statistics.
  DType bias;
  DType result;

  DType of(const Primitive& primitive, const PrimitiveArgument& argument) const;
  bool operator==(const TypeSignature&) const = default;
};

/// How much of its family a scope holds.
enum class Breadth {
  listed,  ///< What its lists name, and nothing else.
  /// Every pass, layout and fused step; the subject declines what it turns out to lack. Cases keep
  /// to the forms that kernel libraries commonly have.
  library,
  /// As `library`, with cases in all forms: more functions and types, transposing products, and
  /// pooling in ceil mode or with adaptive windows. It is offered graphs of any operators too.
  full,
};
constexpr const char* spellings(Breadth) { return "listed library full"; }

/// The problems of one family that a subject, or one kernel of it, takes.
struct Scope {
  Family family = Family::conv;
  Breadth breadth = Breadth::listed;
  std::vector<DType> dtypes;      ///< When there are any, no tensor has another.
  std::vector<Feature> features;  ///< Unless it is `listed`, only `threads` says anything.

  // For a scope that is `listed`.
  std::vector<std::string> functions;
  std::vector<TypeSignature> signatures;
  std::vector<Int> ranks;
  std::vector<Arrangement> layouts;

  Contract contract;  ///< Where it promises less than its subject.

  bool is_listed() const { return breadth == Breadth::listed; }
  bool has(Feature feature) const { return std::ranges::count(features, feature) > 0; }
  bool has(Arrangement layout) const { return std::ranges::count(layouts, layout) > 0; }

  /// The type that it lacks, in words, or "".
  std::string objection_to_types(const std::vector<Argument>& arguments) const;
  /// What puts a valid `problem` of its family outside it, or "".
  std::string objection(const Primitive& primitive) const;
  /// For a problem within a listed scope: where its elements lie, with each `any` layout decided.
  std::vector<Placement> placements(const Primitive& primitive) const;
};

/// `scope` once for each family.
std::vector<Scope> for_every_family(const Scope& scope);
/// The listed scopes of these families, with only the signatures whose source has one of `dtypes`,
/// if any are given.
std::vector<Scope> listed_within(const std::vector<Scope>& scopes,
                                 const std::vector<Family>& families,
                                 const std::vector<DType>& dtypes);

/// Whether it is a bias, a scale, a shift or a statistic. Those are always dense and row-major.
bool is_side_tensor(const Primitive& primitive, const PrimitiveArgument& argument);
/// `base` is row_major or channels_last.
Layout layout_of(Arrangement base, Int rank, bool transposed = false);

}  // namespace tensorcheck
