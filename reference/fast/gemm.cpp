#include "reference/fast/gemm.h"

namespace tensorcheck::oracle {

// From gemm_variant.cpp.
Gemm portable();
Gemm avx2();
Gemm avx512();

const std::vector<Gemm>& usable_gemms() {
  static const std::vector<Gemm> gemms = [] {
    std::vector<Gemm> usable;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
      usable.push_back(avx512());
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) usable.push_back(avx2());
#endif
    usable.push_back(portable());
    return usable;
  }();
  return gemms;
}

}  // namespace tensorcheck::oracle
