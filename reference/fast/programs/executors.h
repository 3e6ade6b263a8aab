#pragma once

#include <map>
#include <memory>
#include <string>

#include "reference/graph/executor.h"
#include "reference/tensor/numerics.h"

namespace tensorcheck {

/// Computes each operator in f64 as the naive kernels do, and rounds its results once.
class ReferenceExecutor : public Executor {
 public:
  explicit ReferenceExecutor(const Numerics& numerics = {}) : numerics_(numerics) {}

  std::string name() const override { return "reference"; }
  std::vector<Tensor> execute(const Operator& op, const std::vector<const Tensor*>& operands,
                              const std::vector<TensorType>& results) override;

  void set_numerics(const Numerics& numerics) { numerics_ = numerics; }
  /// Whether floating-point sums are those of `stepwise_sum`.
  void set_stepwise(bool stepwise) { stepwise_ = stepwise; }
  /// For each operator, how many of its elements so far the numerics make no promise about.
  const std::map<std::string, Int>& unpredictable() const { return unpredictable_; }

 private:
  Numerics numerics_;
  bool stepwise_ = false;
  std::map<std::string, Int> unpredictable_;
};

/// Tries a backend, runs what it declines on the reference, and records which ran where.
class FallbackExecutor : public Executor {
 public:
  /// Without a backend, everything runs on the reference.
  explicit FallbackExecutor(std::unique_ptr<Executor> backend, const Numerics& numerics = {})
      : backend_(std::move(backend)), reference_(numerics) {}

  std::string name() const override { return backend_ ? backend_->name() : reference_.name(); }
  std::vector<Tensor> execute(const Operator& op, const std::vector<const Tensor*>& operands,
                              const std::vector<TensorType>& results) override;

  /// A line for the backend, and one for each reason that sent operators to the reference:
  /// "ran on reference (REASON): pad x2, transpose x9".
  std::string summary() const;
  ReferenceExecutor& reference() { return reference_; }

 private:
  using Tally = std::map<std::string, Int>;

  std::unique_ptr<Executor> backend_;
  ReferenceExecutor reference_;
  Tally accepted_;
  std::map<std::string, Tally> declined_;
};

/// Holds each result of a backend to the reference's bound for the same operands.
class CheckedExecutor : public Executor {
 public:
  explicit CheckedExecutor(std::unique_ptr<Executor> backend) : backend_(std::move(backend)) {}

  std::string name() const override { return backend_->name(); }
  std::vector<Tensor> execute(const Operator& op, const std::vector<const Tensor*>& operands,
                              const std::vector<TensorType>& results) override;

  Int calls() const { return calls_; }
  /// The first wrong element of each call that had one.
  const std::vector<std::string>& failures() const { return failures_; }

 private:
  std::unique_ptr<Executor> backend_;
  Int calls_ = 0;
  std::vector<std::string> failures_;
};

}  // namespace tensorcheck
