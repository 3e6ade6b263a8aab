#pragma once

#include <filesystem>

#include "optimized/worker/launch.h"
#include "properties/kernels/kernel_case.h"

namespace tensorcheck::mutants {

enum class Tolerance {
  standard,  ///< The defaults of torch.testing.assert_close, by type. Integers must be equal.
  loose,     ///< At least 1e-3, relative and absolute. Integers may be off by one.
};

/// The usual way to test a kernel: fixed problems, normal inputs, and allclose against f64.
class Baseline {
 public:
  /// Reads benchdnn lines. Throws InputError unless all are understood.
  explicit Baseline(const std::filesystem::path& problems);

  Int size() const { return std::ssize(tests_); }
  /// The positions of the problems that a backend fails, for each tolerance.
  std::map<Tolerance, std::vector<Int>> failures(const Launch& launch) const;

 private:
  struct Test {
    Problem problem;
    std::vector<Tensor> inputs;
    std::vector<Tensor> expected;
  };

  std::vector<Test> tests_;
};

}  // namespace tensorcheck::mutants
