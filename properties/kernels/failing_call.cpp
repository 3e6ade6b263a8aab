#include "properties/kernels/failing_call.h"

#include "properties/kernels/oracle.h"

namespace tensorcheck {

FailingCall failing_call(const KernelCase& test, const std::string& implementation,
                         Checker& checker) {
  const auto expected = [test, numerics = checker.numerics_for(test.problem)] {
    const std::vector<Tensor> inputs = test.inputs();
    return Oracle(test, inputs, numerics).expected();
  };
  return {.problem = test.problem,
          .execution = test.execution,
          .description = describe(test),
          .version = checker.info().version,
          .implementation = implementation == dispatch_stage ? "" : implementation,
          .after_other_cases = !test.earlier.empty(),
          .inputs = [test] { return test.inputs(); },
          .expected = expected};
}

}  // namespace tensorcheck
