#include "optimized/onednn/benchdnn/benchdnn.h"
#include "optimized/onednn/files.h"
#include "optimized/onednn/installs.h"
#include "optimized/onednn/standalone/program.h"
#include "optimized/registry.h"

namespace tensorcheck {

SubjectRecord onednn_record() {
  return {.name = "onednn",
          .usage = "onednn, onednn:PREFIX",
          .launch = onednn::launch_for,
          .library_symbol = "dnnl_version",
          .reader = onednn::make_reader,
          .line_for = benchdnn::line_for,
          .tool = "benchdnn",
          .standalone_program = onednn::standalone_program};
}

}  // namespace tensorcheck
