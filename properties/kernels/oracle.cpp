#include "properties/kernels/oracle.h"

#include <fmt/core.h>

#include <algorithm>

#include "reference/kernels/fused.h"

namespace tensorcheck {
namespace {

Mismatch mismatch_at(Int i, const std::string& name, const BoundTensor& expected,
                     const Tensor& actual) {
  return {.tensor = name,
          .index = unflatten(actual.shape(), i),
          .expected = value_text(expected[i], actual.dtype()),
          .actual = actual.text_at(i),
          .bound = allowed_text(expected[i], actual.dtype()),
          .elements = actual.size()};
}

std::optional<Objection> judge_each(const std::string& name, const BoundTensor& expected,
                                    const Tensor& actual) {
  std::vector<bool> wrong(actual.size());
  for (Int i = 0; i < actual.size(); ++i) wrong[i] = !accepts(expected[i], actual, i);
  const auto first = std::ranges::find(wrong, true);
  if (first == wrong.end()) return std::nullopt;
  Mismatch mismatch = mismatch_at(first - wrong.begin(), name, expected, actual);
  mismatch.wrong = std::ranges::count(wrong, true);
  mismatch.map = map_errors(actual.shape(), wrong);
  return Objection{mismatch};
}

/// The worst-case bound of a long sum is wide enough to hide lost precision, so on sign-symmetric
/// terms the errors are also judged together.
///
/// A sum of K terms t rounds at most K + 1 times' worth of values whose mean square is at most
/// |t|^2, in any order. Roundings that are unbiased have a relative variance of at most u^2 / 3, so
/// the error has a variance of at most s^2 / 3, with s = u sqrt(K + 1) |t|. By Chebyshev, an error
/// beyond 2 s has a probability below 1/12. That over half of N independent outputs have one has,
/// by Chernoff, a probability below (4 * 1/12 * 11/12)^(N/2): under 2^-54 for N >= 64.
std::optional<Objection> judge_together(const std::string& name, const BoundTensor& expected,
                                        const Tensor& actual) {
  if (expected.sums.empty() || actual.dtype() != DType::f32) return std::nullopt;
  Int judged = 0;
  std::optional<Mismatch> first;
  for (Int i = 0; i < actual.size(); ++i) {
    const SumScale& sum = expected.sums[i];
    if (sum.squares == 0 || !expected[i].finite()) continue;
    ++judged;
    const double limit = 2 * float_format(DType::f32).unit_roundoff *
                         std::sqrt(static_cast<double>(sum.terms + 1) * sum.squares);
    if (std::abs(actual.at(i) - expected[i].value) <= limit) continue;
    if (!first) {
      first = mismatch_at(i, name, expected, actual);
      first->bound = fmt::format("{:.3g} for most elements", limit);
    }
    ++first->wrong;
  }
  if (judged < least_statistical_outputs || !first || 2 * first->wrong <= judged)
    return std::nullopt;
  return Objection{first,
                   "precision is lost: each error is within the worst case, but together they are "
                   "more than rounding explains"};
}

/// Whether the terms of each sum are independent and as likely to be negative as positive.
bool has_symmetric_terms(const KernelCase& test) {
  return std::ranges::all_of(test.problem.arguments(), [&](const Argument& argument) {
    return !argument.read || test.fills.at(argument.name).sign_symmetric();
  });
}

}  // namespace

Oracle::Oracle(const KernelCase& test, const std::vector<Tensor>& inputs, const Numerics& numerics)
    : arguments_(test.problem.arguments()),
      expected_(evaluate(test.problem, inputs, numerics)),
      sign_symmetric_(has_symmetric_terms(test)) {}

bool Oracle::informative() const {
  bool empty = true;
  for (const BoundTensor& tensor : expected_) {
    for (const Bound& bound : tensor.elements) {
      if (tensorcheck::informative(bound, tensor.type.dtype)) return true;
      empty = false;
    }
  }
  // With no elements, all there is to get right is to return and touch nothing.
  return empty;
}

ErrorDistribution Oracle::errors(const std::vector<Tensor>& outputs) const {
  ErrorDistribution errors;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    for (Int i = 0; i < outputs[k].size(); ++i) {
      const Bound& bound = expected_[k][i];
      if (bound.finite() && !bound.definite())
        errors.add(std::abs(outputs[k].at(i) - bound.value) / bound.radius());
    }
  }
  return errors;
}

std::optional<Objection> Oracle::judge(const std::vector<Tensor>& outputs) const {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    std::optional<Objection> objection = judge_each(arguments_[i].name, expected_[i], outputs[i]);
    if (!objection && sign_symmetric_)
      objection = judge_together(arguments_[i].name, expected_[i], outputs[i]);
    if (objection) return objection;
  }
  return std::nullopt;
}

}  // namespace tensorcheck
