#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "optimized/contract.h"

namespace tensorcheck::plugin {

enum class Arrangement { row_major, channels_last, padded, transposed, strided };
constexpr const char* spellings(Arrangement) {
  return "row_major channels_last padded transposed strided";
}

// clang-format off
enum class Feature {
  bias, optional_bias, scale, optional_scale, shift, optional_shift, broadcast, groups, dilation,
  any_padding, any_axis, parameters, in_place, empty, threads,
};
// clang-format on
constexpr const char* spellings(Feature) {
  return "bias optional_bias scale optional_scale shift optional_shift broadcast groups dilation "
         "any_padding any_axis parameters in_place empty threads";
}

/// The types of the tensors of one call.
struct Signature {
  DType source;
  DType others;  ///< The further inputs, and statistics.
  DType bias;
  DType result;

  DType of(const Problem& problem, const Argument& argument) const;
};

struct DeclaredContract {
  Numerics numerics;
  BufferNeeds needs;
};

/// The problems that a user's kernel takes. Generators draw within it, and workers keep to it.
struct Scope {
  /// Throws InputError with the word that is wrong.
  explicit Scope(const DeclaredKernel& declared);

  bool has(Feature feature) const { return std::ranges::count(features, feature) > 0; }
  bool has(Arrangement layout) const { return std::ranges::count(layouts, layout) > 0; }

  /// What a valid `problem` has that the kernel has not declared, or "".
  std::string objection(const Problem& problem) const;
  /// For a problem without objection: where its elements lie, with each `any` layout decided.
  std::vector<Placement> placements(const Problem& problem) const;

  Family family;
  std::vector<std::string> functions;
  std::vector<Signature> signatures;
  std::vector<Int> ranks;
  std::vector<Arrangement> layouts;
  std::vector<Feature> features;
  DeclaredContract contract;
};

/// Throws InputError with the word that is wrong.
DeclaredContract parse_contract(const std::string& words);

/// The words for `functions` that `family` has: none, when it does only one thing.
std::vector<std::string> functions_of(Family family);
/// Which of those `problem` computes, or "".
std::string function_of(const Problem& problem);
/// The operator of `family` that computes `function`, or its usual one for "", with its usual
/// parameters. Throws InputError.
KernelOperator operator_for(Family family, const std::string& function);

/// `op` with the parameters that its name alone implies: relu does not leak, for one.
Unary with_usual_parameters(Unary op);
/// Whether it is a bias, a scale, a shift or a statistic. Those are always dense and row-major.
bool is_side_tensor(const Problem& problem, const Argument& argument);
/// `base` is row_major or channels_last.
Layout layout_of(Arrangement base, Int rank, bool transposed = false);

}  // namespace tensorcheck::plugin
