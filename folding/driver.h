#pragma once

#include "folding/optimize.h"
#include "folding/release.h"

namespace tensorcheck {

struct PassSettings {
  ConfiguredPass pass;
  bool assume_finite = false;
  ConstantKey constant_key = ConstantKey::values;
};

/// Applies one pass to everything under `root`, which has passed `check_program`.
void run_pass(mlir::Operation* root, const PassSettings& settings, RuleCounts& fired);

}  // namespace tensorcheck
