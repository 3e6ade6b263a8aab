#pragma once

// What we ask of ggml. Each contract cites its place in the source of ggml 0.12, under
// src/ggml-cpu/ unless it says otherwise.

#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "optimized/formula_scope.h"
#include "optimized/ggml/computation.h"

namespace tensorcheck::ggml {

/// What a routine builds its graph from.
struct Job {
  Computation& graph;
  const Problem& problem;
  std::span<const Buffer> buffers;

  template <class Op>
  const Op& op() const {
    return std::get<Op>(problem.primitive().op);
  }
  void store(Value* result) const { graph.store(result, buffers.back()); }
};

/// One implementation.
struct Routine {
  std::string name;
  std::variant<Scope, FormulaScope> scope;
  std::function<void(const Job&)> build;
  /// Optional, for one that takes only some problems of a scope that another has too.
  std::function<bool(const Problem&)> takes;
};

/// With threads and gaps between rows, and for the function "" unless others are named.
Scope listed_scope(Family family, std::vector<TypeSignature> signatures, std::vector<Int> ranks,
                   std::vector<Feature> features, const Numerics& numerics = {});
FormulaScope formula_scope(Family family, const std::string& formula, const std::string& inputs,
                           const Numerics& numerics = {});
/// All tensors have `dtype`.
inline TypeSignature all_of(DType dtype) { return {dtype, dtype, dtype, dtype}; }

/// For an operator that promises nothing of NaN and infinities.
inline constexpr Numerics finite_only{.non_finite = false};

/// What this build's dot products of `dtype` promise.
Numerics numerics_of_dots(const Library& library, DType dtype);

std::vector<Routine> product_routines(const Library& library);
std::vector<Routine> quantized_routines(const Library& library);
std::vector<Routine> attention_routines(const Library& library);
std::vector<Routine> row_routines(const Library& library);

}  // namespace tensorcheck::ggml
