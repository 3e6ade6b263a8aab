#pragma once

#include <string>
#include <vector>

#include "benchmarks/workloads/bench.h"

namespace tensorcheck::benchmark {

/// A command of benchdnn, and how many times as fast as benchdnn `check` is to be on it.
struct Row {
  std::string title;
  Words line;
  double exact_target = 0;
  double all_target = 0;

  Work work(const Bench& bench, Families families) const;
};

/// These have `scale` times the usual rows or batch.
Row gelu(Int scale);
Row resnet(const Bench& bench, Int scale);
std::vector<Row> rows(const Bench& bench, Int scale);

}  // namespace tensorcheck::benchmark
