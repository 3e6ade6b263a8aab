#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "optimized/primitive.h"
#include "reference/formula/formula.h"
#include "reference/graph/kernel_graph.h"

namespace tensorcheck {

/// What `--op` and reports call a formula that stands for no operator of ours.
inline constexpr const char* formula_name = "formula";

/// A formula at certain sizes.
struct FormulaCall {
  Formula formula;
  std::string where;  ///< That of the kernel, within which the sizes may change.
  NamedSizes sizes;
  std::map<std::string, Layout> layouts;  ///< Of the arguments that are not dense and row-major.
  bool in_place = false;                  ///< The first result is written over the first input.
  std::string op;                         ///< The family that it stands for, or "".

  bool operator==(const FormulaCall&) const = default;
};

/// What a subject is asked to compute: a graph and its buffers. It is valid, and cheap to copy.
///
/// One that was stated as a primitive keeps that spelling, since a library that has primitives is
/// told more than their meaning. So does a formula, whose sizes can then change.
class Problem {
 public:
  /// Copies one number.
  Problem();
  // Each throws InputError unless everything fits together.
  Problem(Primitive primitive);
  Problem(FormulaCall call);
  explicit Problem(KernelGraph graph);

  const KernelGraph& graph() const { return statement_->graph; }
  const std::vector<Argument>& arguments() const { return graph().arguments; }
  /// Its operator as `--op` and reports name it, or "formula" or "graph".
  std::string name() const;

  /// About how many operations the naive kernels need. The steps of a primitive do not count.
  double work() const { return is_primitive() ? primitive().work() : graph().work(); }

  bool is_primitive() const { return statement_->primitive.has_value(); }
  /// Throws Unsupported for any other graph.
  const Primitive& primitive() const;

  /// Null unless it was stated as one.
  const FormulaCall* formula() const {
    return statement_->formula ? &*statement_->formula : nullptr;
  }

  bool operator==(const Problem& other) const;

 private:
  struct Statement {
    KernelGraph graph;
    std::optional<Primitive> primitive;
    std::optional<FormulaCall> formula;
  };

  std::shared_ptr<const Statement> statement_;
};

}  // namespace tensorcheck
