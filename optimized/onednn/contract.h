#pragma once

#include <string>
#include <vector>

#include "optimized/subject.h"

namespace tensorcheck::onednn {

Contract contract();
/// `threaded` is whether the library can be told how many threads to use.
std::vector<Scope> scopes(bool threaded, int major_version);

/// Every x86 cap, as ONEDNN_MAX_CPU_ISA spells it, in lower case.
const std::vector<Isa>& known_isas();
/// The caps that a CPU with `effective` has, itself last.
std::vector<Isa> isas_up_to(const std::string& effective);

/// Throws Unsupported for a use that oneDNN's documents rule out or that its interface cannot
/// state.
void require_documented_use(const Primitive& problem);

}  // namespace tensorcheck::onednn
