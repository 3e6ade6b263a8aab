#pragma once

#include <optional>
#include <string>
#include <vector>

#include "properties/verify/arguments.h"
#include "properties/verify/piecewise.h"

namespace tensorcheck {

/// How two graphs differ on one input.
struct Difference {
  std::optional<Mismatch> mismatch;
  std::string detail;
  /// The operators to blame, where the difference could be located.
  std::vector<std::string> ops;
  bool non_finite = false;  ///< The element is NaN or infinite on one side.
  bool endless = false;     ///< It took the whole limit of a loop to show.
};

struct OutputBounds {
  ProgramInterpreter::Shared source;
  ProgramInterpreter::Shared rewritten;
};

struct Judgement {
  std::optional<Difference> difference;
  /// The rest is for an input that shows no difference.
  std::vector<OutputBounds> outputs;
  /// No operator gave an unpredictable element.
  bool source_defined = true;
  bool rewritten_defined = true;
  bool only_rewritten_traps =
      false;          ///< One of its preconditions may fail, and none of the source's.
  std::string doubt;  ///< Why the input must not count as passed.
};

/// The largest `Agreement::gap` of its finite elements.
double largest_gap(const Judgement& judgement);

/// What two graphs may differ by.
struct Tolerance {
  /// With `non_finite` off, whatever rests on NaN, an infinity or an overflow is left out.
  Numerics numerics;
  /// Each value of the source may be rounded to this float type, or must fit this integer type.
  std::optional<DType> narrows_to;
  /// A constant may have been rounded to this type, whatever its own is.
  DType coarsest = DType::f64;
};

/// Looks for an element for which the bounds of a graph and of its rewritten form share nothing.
class Judge {
 public:
  /// `changes` must outlive it, and their outputs must have no `type_difference`.
  Judge(const Changes& changes, const Tolerance& tolerance);

  /// Whether it also compares the graphs in pieces.
  bool is_deep() const { return !pairs_.empty(); }

  /// Throws LimitError and Unsupported, as the interpreter does.
  Judgement judge(const Arguments& arguments) const;

 private:
  struct Run;
  using Adjustment = ProgramInterpreter::Adjustment;

  Run start(const Arguments& arguments, const Numerics& numerics,
            const Adjustment& adjust_source = {}, const Adjustment& adjust_rewritten = {}) const;
  Judgement summarize(const Run& run, double& blur) const;
  Judgement judge_whole(const Arguments& arguments, double& blur) const;
  Judgement judge_piecewise(const Arguments& arguments) const;
  std::optional<Difference> confirmed(const Run& strict, const Arguments& arguments) const;
  std::optional<Difference> drift(const Arguments& arguments) const;
  Difference located(Difference difference, const Divergence& divergence) const;

  const Graph* source_;
  const Graph* rewritten_;
  const Changes* changes_;
  Numerics numerics_;
  std::optional<DType> narrows_to_;
  DType coarsest_;
  std::optional<Graph> source_control_;  ///< See `loop_control`.
  std::optional<Graph> rewritten_control_;
  Int computing_ = 0;
  std::vector<NodePair> pairs_;  ///< Empty unless the source is deep.
  std::vector<NodePair> twins_;  ///< For `run_together`; empty where each graph runs by itself.
};

}  // namespace tensorcheck
