#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "properties/verify/compare.h"
#include "properties/verify/evidence.h"
#include "properties/verify/ieee_results.h"
#include "properties/verify/lost_precision.h"

namespace tensorcheck {

/// How many runs of the larger graph, each as costly as `weight` plain ones, take about a second;
/// at most `most`.
Int affordable_runs(const Changes& changes, double weight, Int most);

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
  bool proved = false;  ///< The latest instance is right on every input.
  Int endless_runs = 0;
  std::string endless_loop;
};

/// The graphs as they are, or as `Idealized`.
enum class Model { real, ideal };

/// Judges a function, for one choice of its dynamic sizes, on the inputs that it is given, and
/// keeps the evidence. Its methods throw LimitError and Unsupported, as the interpreter does.
class Hearing {
 public:
  /// The arguments must outlive it.
  Hearing(const Changes& changes, const CompareOptions& options, Record& record);
  ~Hearing();

  const Numerics& numerics() const { return tolerance_.numerics; }
  DType coarsest() const { return coarsest_; }
  /// For each output, those of the longest sum behind it that the rewrite may have touched.
  const std::vector<Int>& terms() const { return terms_; }
  bool has_long_sum() const;
  /// Whether the widths of the real model's bounds are those of whole programs, and may be
  /// compared.
  bool has_plain_bounds() const;
  /// Whether the real model has left room for a fault that the ideal one would show.
  bool needs_ideal() const;
  bool ideal_was_vague() const;
  /// Whether the source has promised something about this output.
  bool has_compared(std::size_t output) const { return evidence_[output].compared(); }
  bool refuted() const { return counterexample_.has_value(); }

  /// Nothing where the inputs refute the rewrite, or a loop is past its limit. Only the naive
  /// kernels refute it, so they run again after any others.
  std::optional<Judgement> attempt(Model model, const std::vector<Tensor>& inputs,
                                   std::optional<Kernels> kernels = std::nullopt);
  /// Adds to the evidence. With `terms`, no sum had more. Returns whether an output was vague.
  bool weigh(Model model, const Judgement& judgement, Weight weight, std::optional<Int> terms = {});
  void refute(Counterexample counterexample) { counterexample_ = std::move(counterexample); }

  /// The counterexample; without one, it enters the evidence in the record.
  std::optional<Counterexample> conclude();

 private:
  struct Ideal;

  Ideal& ideal();
  Judgement judge(Model model, const std::vector<Tensor>& inputs, Kernels kernels);
  Counterexample shrunk(Model model, std::vector<Tensor> inputs, Difference difference);

  const Changes* changes_;
  const CompareOptions* options_;
  Record* record_;
  Tolerance tolerance_;
  DType coarsest_;
  Kernels quickest_;
  fast::PlaneReuse plane_reuse_;
  Judge judge_;
  PrecisionCheck precision_;
  IeeeCheck ieee_;
  std::vector<Int> terms_;
  std::vector<Evidence> evidence_;
  std::unique_ptr<Ideal> ideal_;  ///< Made when it is first needed.
  std::optional<Counterexample> counterexample_;
};

}  // namespace tensorcheck
