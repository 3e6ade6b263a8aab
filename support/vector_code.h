#pragma once

/// Compiles a function for AVX-512, for AVX2 and for any CPU. The loader picks one, so packages
/// stay portable. All give the same results, since products are never fused into sums.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define TENSORCHECK_VECTOR_CODE \
  __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define TENSORCHECK_VECTOR_CODE
#endif
