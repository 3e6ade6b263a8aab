#include "benchmarks/allclose.h"

#include <cmath>
#include <random>

#include "optimized/worker/worker.h"
#include "properties/kernels/given_cases.h"
#include "reference/interpreter/kernel_bounds.h"

namespace tensorcheck::mutants {
namespace {

constexpr Int threads = 4;

/// Standard normal, and for an 8-bit type uniform over its range.
Tensor drawn(const Argument& argument, std::mt19937_64& random) {
  Tensor tensor(argument.type);
  const DType type = tensor.dtype();
  std::normal_distribution<double> normal;
  std::uniform_int_distribution<int> byte(0, 255);
  for (Int i = 0; i < tensor.size(); ++i) {
    if (is_8bit(type)) {
      tensor.set_integer(i, byte(random));
    } else {
      tensor.set(i, argument.name == "variance" ? 0.5 + std::abs(normal(random)) : normal(random));
    }
  }
  return tensor;
}

bool all_close(const Tensor& actual, const Tensor& expected, Tolerance tolerance) {
  const DType type = expected.dtype();
  const bool loose = tolerance == Tolerance::loose;
  const double standard = type == DType::bf16 ? 1.6e-2 : type == DType::f16 ? 1e-3 : 1.3e-6;
  const double relative = !is_float(type) ? 0 : std::max(standard, loose ? 1e-3 : 0);
  const double absolute = !is_float(type) ? (loose ? 1 : 0) : (loose ? 1e-3 : 1e-5);
  for (Int i = 0; i < expected.size(); ++i) {
    if (!(std::abs(actual.at(i) - expected.at(i)) <=
          absolute + relative * std::abs(expected.at(i))))
      return false;
  }
  return true;
}

}  // namespace

Baseline::Baseline(const std::filesystem::path& problems) {
  Result read;
  const std::vector<GivenCase> cases = read_given_cases({problems}, {}, read);
  if (!read.input_errors.empty()) throw InputError(read.input_errors[0]);
  if (!read.not_judged.empty()) throw InputError(read.not_judged.begin()->first);

  std::mt19937_64 random(cases.size());
  for (const GivenCase& given : cases) {
    Test& test = tests_.emplace_back(Test{given.test.problem});
    for (const Argument& argument : test.problem.arguments())
      test.inputs.push_back(argument.read ? drawn(argument, random) : Tensor());
    for (const BoundTensor& bounds : evaluate(test.problem.graph(), test.inputs, {}))
      test.expected.push_back(bounds.elements.empty() ? Tensor() : bounds.values());
  }
}

std::map<Tolerance, std::vector<Int>> Baseline::failures(const Launch& launch) const {
  std::map<Tolerance, std::vector<Int>> failed{{Tolerance::standard, {}}, {Tolerance::loose, {}}};
  Worker worker(launch, "");
  for (Int position = 0; position < size(); ++position) {
    const Test& test = tests_[position];
    worker.run(test.problem, {threads}, test.inputs, Seconds(60), [&](const Run& run) {
      for (auto& [tolerance, positions] : failed) {
        const auto close = [&](const Tensor& actual, const Tensor& expected) {
          return all_close(actual, expected, tolerance);
        };
        // It keeps the worker's guards and poisoned outputs, which a plain test would lack.
        if (run.verdict || !std::ranges::equal(run.outputs[0], test.expected, close))
          positions.push_back(position);
      }
    });
  }
  return failed;
}

}  // namespace tensorcheck::mutants
