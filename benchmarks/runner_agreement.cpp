// Whether our interpreter allows what LLVM's compiled code gives. docs/assurance.md has the method.

#include <fmt/core.h>

#include <chrono>

#include "support/text.h"
#include "tests/runner/agreement.h"

namespace tensorcheck::programs {
namespace {

/// More functions to a module save little more, and each that does not lower costs more.
constexpr Int programs_per_module = 100;

/// Returns whether all programs agree.
bool report(const DrawnDialect& dialect, Int wanted, std::uint64_t seed) {
  const auto start = std::chrono::steady_clock::now();
  RunnerAgreement agreement;
  Int drawn = 0;
  // Without the tools no program ever runs.
  while (agreement.compared() < wanted && drawn <= 2 * agreement.compared()) {
    const Int end = drawn + std::min(programs_per_module, wanted - agreement.compared());
    compare_with_runner(dialect, seed, std::exchange(drawn, end), end, agreement);
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  for (const auto& [index, program, detail] : agreement.disagreements)
    fmt::print("{} program {}: {}\n{}\n", dialect.name, index, detail, program);
  fmt::print("{}: {} programs agree and {} do not, of {} drawn in {:.1f} s\n", dialect.name,
             agreement.agreed, agreement.disagreements.size(), drawn, time.count());
  fmt::print("  {} elements judged, {} of them zeros with a sign; {} poison; {} inputs replaced\n",
             agreement.elements, agreement.signed_zeros, agreement.poison,
             agreement.replaced_inputs);
  for (const auto& [reason, count] : agreement.left_out) fmt::print("  {:5} {}\n", count, reason);
  return agreement.agreed >= wanted;
}

}  // namespace
}  // namespace tensorcheck::programs

int main(int argc, char** argv) {
  using namespace tensorcheck;
  if (argc < 3 || argc > 4) {
    fmt::print(stderr, "usage: benchmark-runner-agreement arith|linalg PROGRAMS [SEED]\n");
    return 2;
  }
  try {
    return programs::report(programs::drawn_dialect(argv[1]), parse_integer(argv[2]),
                            argc > 3 ? parse_integer(argv[3]) : 1)
               ? 0
               : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
