#pragma once

// The search for an input that tells a graph from its rewritten form.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "properties/verify/compare.h"
#include "properties/verify/evidence.h"
#include "properties/verify/inputs.h"
#include "properties/verify/lost_precision.h"

namespace tensorcheck {

struct Counterexample {
  std::vector<Tensor> inputs;
  Difference difference;
};

/// What the inputs that showed no difference are worth, over all the instances of a function.
struct Record {
  Int next_case = 0;
  bool ran = false;
  std::vector<bool> compared;  ///< For each output: whether the source ever promised something.
  std::string doubt;           ///< Why the function must not pass.
  std::string caveat;
  Int endless_runs = 0;
  std::string endless_loop;
};

/// Examines a function for one choice of its dynamic sizes.
class Examination {
 public:
  /// It is one of `instances`, which share the budget. The arguments must outlive it.
  Examination(const Changes& changes, const CompareOptions& options, Int instances, Record& record);
  ~Examination();

  /// Throws LimitError and Unsupported, as the interpreter does.
  std::optional<Counterexample> run();

 private:
  enum class Model { real, ideal };
  struct Ideal;

  std::optional<Counterexample> try_drawn();
  std::optional<Counterexample> try_thresholds();
  std::optional<Counterexample> try_dense();
  std::optional<Counterexample> try_halves(std::vector<Tensor> inputs);
  std::optional<Counterexample> try_needles();
  std::optional<Counterexample> try_cancellation(const Judgement& first);
  void conclude();

  /// Nothing where a loop is past its limit.
  std::optional<Judgement> attempt(Model model, const std::vector<Tensor>& inputs);
  /// What `aims` makes of `inputs` for `round`; they stay as they are if a loop is past its limit.
  template <class Aims>
  std::vector<Tensor> aimed(const Aims& aims, Int round, const std::vector<Tensor>& inputs) const;
  Judgement judge(Model model, const std::vector<Tensor>& inputs);
  /// With `terms`, it counts on that many in each sum at the most. Returns whether it was vague.
  bool weigh(Model model, const Judgement& judgement, bool general, std::optional<Int> terms = {});
  Counterexample shrunk(Model model, std::vector<Tensor> inputs, Difference difference);

  bool draws(ValueFamily family) const;
  bool has_long_sum() const;
  bool needs_ideal() const;
  Ideal& ideal();

  const Changes* changes_;
  const CompareOptions* options_;
  Record* record_;
  std::vector<ValueFamily> families_;
  Int cases_;
  Int aimed_cases_;
  Tolerance tolerance_;
  DType coarsest_;
  Judge judge_;
  PrecisionCheck precision_;
  InputDrawer drawer_;
  std::vector<Int> terms_;  ///< For each output, those of the longest sum behind it that varies.
  std::vector<Evidence> evidence_;
  std::unique_ptr<Ideal> ideal_;  ///< Made when it is first needed.
};

}  // namespace tensorcheck
