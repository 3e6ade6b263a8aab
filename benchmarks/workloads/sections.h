#pragma once

// Each prints one table.

#include "benchmarks/workloads/bench.h"

namespace tensorcheck::benchmark {

/// `check` beside the kernels and benchdnn.
void print_problems(const Bench& bench);
/// `verify`, in units of benchdnn's time for gelu.
void print_programs(const Bench& bench);
/// One layer of a transformer beside its kernels.
void print_layer(const Bench& bench);
/// Time and memory at ten times the sizes.
void print_growth(const Bench& bench);
/// Two jobs against one.
void print_jobs(const Bench& bench);
/// A large batch and a long log.
void print_bulk(const Bench& bench);

}  // namespace tensorcheck::benchmark
