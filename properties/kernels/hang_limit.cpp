#include "properties/kernels/hang_limit.h"

namespace tensorcheck {
namespace {

constexpr Int least_hangs = 3;
/// A long campaign goes on past hangs that are rarer than one in so many cases.
constexpr Int cases_per_hang = 100;

}  // namespace

Outcome HangLimit::outcome() { return {Status::undetermined, "given up after repeated hangs"}; }

bool HangLimit::gives_up(const KernelCase& test, const Result& result) {
  const std::string op = test.problem.name();
  Int hangs = 0;
  for (const Finding& finding : result.findings) {
    if (finding.verdict == Verdict::hang && finding.ops.front() == op) hangs += finding.seen.count;
  }
  if (hangs < least_hangs) return false;
  const Counts& counts = result.coverage.at(op).counts;
  if (hangs * cases_per_hang < counts.passed + counts.failed) return false;
  const std::scoped_lock lock(mutex_);
  given_up_.insert(test.problem.name());
  return true;
}

bool HangLimit::has_given_up(const KernelCase& test) const {
  const std::scoped_lock lock(mutex_);
  return given_up_.contains(test.problem.name());
}

}  // namespace tensorcheck
