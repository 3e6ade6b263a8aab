#pragma once

#include <cstdint>
#include <vector>

namespace tensorcheck::oracle {

/// c += a b, for dense row-major a [rows, depth], b [depth, columns] and c [rows, columns].
template <class Number>
struct GemmCall {
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
  const Number* a;
  const Number* b;
  Number* c;
};

/// Eigen's GEMM, as compiled for one instruction set.
struct Gemm {
  const char* isa;
  void (*add_f64)(const GemmCall<double>& call);
  void (*add_f32)(const GemmCall<float>& call);
};

/// Those that this CPU can run, the fastest first.
const std::vector<Gemm>& usable_gemms();

}  // namespace tensorcheck::oracle
