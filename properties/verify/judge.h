#pragma once

#include <optional>
#include <string>
#include <vector>

#include "properties/verify/piecewise.h"

namespace tensorcheck {

/// How two graphs differ on one input.
struct Difference {
  std::optional<Mismatch> mismatch;
  std::string detail;
  /// The operators to blame, where the difference could be located.
  std::vector<std::string> ops;
  bool non_finite = false;  ///< The element is NaN or infinite on one side.
};

struct Judgement {
  std::optional<Difference> difference;
  /// For each output: whether some element had bounds narrow enough to mean something.
  std::vector<bool> judged;
  bool newly_unpredictable = false;  ///< Some element is unpredictable only once rewritten.
  std::string doubt;                 ///< Why the input must not count as passed.
};

/// Compares a graph with its rewritten form, which takes the same arguments. Both must outlive it.
class Judge {
 public:
  /// With `numerics.non_finite` off, whatever rests on NaN, an infinity or an overflow is left out.
  Judge(const Graph& source, const Graph& rewritten, const Numerics& numerics);

  /// "result 0", and "@name" for a variable that either graph writes.
  std::vector<std::string> output_names() const;
  /// How the outputs' types differ, or "". No input can be judged unless they are the same.
  std::string type_difference() const;
  /// Whether an argument or a result is quantized in both graphs, but differently.
  bool changes_quantized_type() const;
  /// Why the state that the source leaves cannot be compared, or "".
  std::string lost_variable() const;

  /// Throws LimitError and Unsupported, as the interpreter does.
  Judgement judge(const std::vector<Tensor>& inputs) const;

 private:
  struct Output {
    std::string name;
    ValueId source;
    ValueId rewritten;
  };
  struct Run;
  using Arguments = std::vector<BoundInterpreter::Shared>;

  Run start(const Arguments& arguments, const Numerics& numerics) const;
  Judgement summarize(const Run& run, double& blur) const;
  Judgement judge_whole(const Arguments& arguments, double& blur) const;
  Judgement judge_piecewise(const Arguments& arguments) const;
  std::optional<Difference> confirmed(const Run& strict, const Arguments& arguments) const;
  std::optional<Difference> new_overflow(const Run& run) const;
  std::optional<Difference> drift(const Arguments& arguments) const;
  Difference located(Difference difference, const Divergence& divergence) const;

  const Graph* source_;
  const Graph* rewritten_;
  Numerics numerics_;
  std::optional<Graph> source_control_;  ///< See `loop_control`.
  std::optional<Graph> rewritten_control_;
  std::vector<Output> outputs_;
  Int computing_ = 0;
  std::vector<NodePair> pairs_;  ///< Empty unless the source is deep.
};

}  // namespace tensorcheck
