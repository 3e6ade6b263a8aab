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
  alpha, beta,  // Of a GEMM: one scale on the weights, and a lone sum post-op.
  bias, optional_bias, scale, optional_scale, shift, optional_shift, broadcast, groups, dilation,
  any_padding, any_axis, parameters, in_place, empty, threads,
  compression,  ///< Small types, scales by group, and the `Modes`.
  causal, optional_causal, window, optional_window, top_left, optional_top_left, mask,
  optional_mask, value_size, partial, tables, optional_tables, per_batch, optional_per_batch,
};
// clang-format on
constexpr const char* spellings(Feature) {
  return "alpha beta "
         "bias optional_bias scale optional_scale shift optional_shift broadcast groups dilation "
         "any_padding any_axis parameters in_place empty threads compression "
         "causal optional_causal window optional_window top_left optional_top_left mask "
         "optional_mask value_size partial tables optional_tables per_batch optional_per_batch";
}

/// The types of the tensors of one call.
struct TypeSignature {
  DType source;
  DType others;  ///< The further inputs, and statistics.
  DType bias;    ///< Or attention's mask.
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
  std::string inputs;  ///< These two limit its sizes; see size_rules.h.
  std::string where;
  std::string interface = "the plugin interface";  ///< What is said to lack all that no list has.

  Contract contract;           ///< Where it promises less than its subject.
  std::string implementation;  ///< Where just one takes it, so that `--impl` draws no other.

  bool is_listed() const { return breadth == Breadth::listed; }
  bool limits_sizes() const { return !inputs.empty() || !where.empty(); }
  bool has(Feature feature) const { return std::ranges::count(features, feature) > 0; }
  bool has(Arrangement layout) const { return std::ranges::count(layouts, layout) > 0; }

  /// The first of `functions` that `op` computes, or null.
  const std::string* function_for(const PrimitiveOperator& op) const;
  /// The type that it lacks, in words, or "".
  std::string objection_to_types(const std::vector<Argument>& arguments) const;
  /// What puts a valid `problem` of its family outside it, or "".
  std::string objection(const Primitive& primitive) const;
  /// The same, but for `inputs` and `where`.
  std::string objection_of_lists(const Primitive& primitive) const;
  /// For a problem within a listed scope: where its elements lie, with each `any` layout decided.
  std::vector<Placement> placements(const Primitive& primitive) const;
};

/// `scope` once for each family but those that are `lacking`.
std::vector<Scope> for_every_family(const Scope& scope, const std::vector<Family>& lacking = {});
/// The listed scopes with only the functions that are selected, and only the signatures whose
/// source has one of `dtypes`, if any are given. Those that are left with none are left out.
std::vector<Scope> listed_within(const std::vector<Scope>& scopes,
                                 const std::vector<Selector>& selectors,
                                 const std::vector<DType>& dtypes);

/// The rank by which a scope lists it.
Int listed_rank(const Primitive& primitive);
/// Whether it is a bias, a scale, a shift, a statistic, a mask or the angles of a rope. Those
/// are always dense and row-major.
bool is_side_tensor(const Primitive& primitive, const PrimitiveArgument& argument);
/// `base` is row_major or channels_last.
Layout layout_of(Arrangement base, Int rank, bool transposed = false);

}  // namespace tensorcheck
