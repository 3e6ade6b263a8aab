#pragma once

// The JSON form of a problem, for workers and for stored cases. The names never change.

#include "properties/workers/request.h"
#include "support/json.h"

namespace tensorcheck {

// These two are compiled once, for everyone who embeds a problem.
template <>
Json encode(const Problem& value);
template <>
void decode(const Json& json, Problem& value, const std::string& path);

template <class Io>
void fields(Io& io, Execution& execution) {
  io("threads", execution.threads);
  io("isa", execution.isa);
  io("implementation", execution.implementation);
}

}  // namespace tensorcheck
