#pragma once

#include "properties/verify/hearing.h"

namespace tensorcheck {

/// Asks the solver what the inputs of `hearing` have left open. The interpreter judges each input
/// that it finds, so `hearing` may be refuted afterwards. Sets `Record::proved`. The graphs are one
/// of `instances`, which share the limit.
void seek_proof(const Changes& changes, const CompareOptions& options, Int instances,
                Hearing& hearing, Record& record);

}  // namespace tensorcheck
