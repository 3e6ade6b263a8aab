#pragma once

// The JSON form of a problem, for workers and for stored cases. The names never change.

#include "optimized/worker/request.h"
#include "support/json.h"

namespace tensorcheck {

// These are compiled once, for everyone who embeds a problem.
template <>
Json encode(const Problem& value);
template <>
void decode(const Json& json, Problem& value, const std::string& path);
template <>
Json encode(const KernelGraph& value);
template <>
void decode(const Json& json, KernelGraph& value, const std::string& path);

template <class Io>
void fields(Io& io, Block& value) {
  io("dimension", value.dimension);
  io("size", value.size);
}

template <class Io>
void fields(Io& io, Layout& value) {
  io.unless_zero("any", value.any);
  io("order", value.order);
  io("blocks", value.blocks);
  io("gaps", value.gaps);
}

template <class Io>
void fields(Io& io, PlannedCall& call) {
  io.unless_zero("flush", call.addresses.flush);
  io("offsets", call.addresses.offsets);
  io("other_values", call.other_values);
}

template <class Io>
void fields(Io& io, Execution& execution) {
  io("threads", execution.threads);
  io("isa", execution.isa);
  io("implementation", execution.implementation);
  io("calls", execution.calls);
}

template <class Io>
void fields(Io& io, Stretch& stretch) {
  io("begin", stretch.begin);
  io("end", stretch.end);
  io("value", stretch.value);
}

template <class Io>
void fields(Io& io, Fill& fill) {
  io("distribution", fill.distribution);
  io.unless_zero("seed", fill.seed);
  io.unless_zero("low", fill.low);
  io.unless_zero("high", fill.high);
  io.unless_zero("step", fill.step);
  io.unless_zero("spread", fill.spread);
  io.unless_zero("sparsity", fill.sparsity);
  io.unless_zero("rarity", fill.rarity);
  io("values", fill.values);
  io("stretches", fill.stretches);
  io.unless_zero("row_length", fill.rows.length);
  io.unless_zero("row_stride", fill.rows.stride);
  io("nans", fill.nans);
}

}  // namespace tensorcheck
