#pragma once

#include <string>

#include "optimized/registry.h"

namespace tensorcheck::onednn {

/// A C++ program that needs only oneDNN of that major version. It makes the call with guarded
/// buffers, prints each element that lies outside what is expected, and then exits 1. Where the
/// implementation or the instruction set is lacking, it says so and exits 3. Throws Unsupported for
/// a case that oneDNN cannot state, or that is too large to spell out.
std::string standalone_program(const FailingCall& call);

}  // namespace tensorcheck::onednn
