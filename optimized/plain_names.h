#pragma once

// Operators and tensors as docs/your-kernels.md names them. Stored cases and known faults have the
// names of kernel libraries, which mean nothing to the author of another kernel.

#include <map>
#include <string>
#include <vector>

#include "optimized/family.h"
#include "optimized/problem.h"

namespace tensorcheck {

/// By the stored name of each argument. `inputs` is what a kernel declares beside its operator.
std::map<std::string, std::string> plain_tensor_names(const Problem& problem,
                                                      const std::string& inputs = "");
/// All that the inputs of a kernel of `family` may have.
std::vector<std::string> plain_input_names(Family family);
/// `Problem::name`, unless that is an abbreviation.
std::string plain_name(const Problem& problem);

}  // namespace tensorcheck
