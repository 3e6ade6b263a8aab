/* The interface through which tensorcheck runs your kernels, for C99 and C++. A plugin is a shared
 * library that defines tensorcheck_plugin(), and links nothing of ours. your-kernels.md has the
 * operators and every word that a declaration may use.
 *
 * A plugin runs only under the interface version that it was built for. Its source lasts: structs
 * only grow at their end, and a new member that is zero means what its absence meant. So start each
 * struct that you fill from zeros. */

#ifndef TENSORCHECK_PLUGIN_H_
#define TENSORCHECK_PLUGIN_H_

#include <stddef.h>
#include <stdint.h>

/* Your own DLPack comes first. An installed tensorcheck has a copy beside this file. */
#if defined(__has_include)
#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif
#endif
#ifndef DLPACK_DLPACK_H_
#include "dlpack/dlpack.h"
#endif

#define TENSORCHECK_INTERFACE_VERSION 3

#ifdef __cplusplus
extern "C" {
#endif

/* The values of DLDataType.code that DLPack 1.1 has and older copies lack. */
enum {                           /* NOLINTBEGIN(readability-identifier-naming): C has no scopes. */
       TENSORCHECK_BOOL = 6,     /* kDLBool, with 8 bits. */
       TENSORCHECK_F8_E4M3 = 10, /* kDLFloat8_e4m3fn */
       TENSORCHECK_F8_E5M2 = 12, /* kDLFloat8_e5m2 */
       TENSORCHECK_E8M0 = 14,    /* kDLFloat8_e8m0fnu */
       TENSORCHECK_F4_E2M1 = 17  /* kDLFloat4_e2m1fn */
}; /* NOLINTEND(readability-identifier-naming) */

/* NOLINTBEGIN(modernize-use-using): this is C. */

/* One call of a kernel. All that it points to lasts until the kernel returns. */
typedef struct TensorcheckCall {
  size_t struct_size;   /* Of this struct. */
  const char* op;       /* As the kernel declares it, or "formula". */
  const char* function; /* One of those that the kernel declares, or "". */
  void* context;        /* The kernel's own. */

  /* On the CPU. Strides count elements and are never null, and byte_offset is 0. Unless the
   * contract asks for more, data is aligned only to the element, and the bytes before and after it
   * may be inaccessible. Elements of 4 bits lie two to a byte, the first in the low nibble. */
  const DLTensor* inputs;
  const DLTensor* outputs;
  int32_t input_count;
  int32_t output_count;

  /* conv, deconv and pool: one number for each spatial axis. Tap k of window o lies at
   * o * stride + k * dilation - pad_before. lrn has its size in window[0]. */
  const int64_t* window;
  const int64_t* strides;
  const int64_t* dilations;
  const int64_t* pad_before;
  const int64_t* pad_after;

  int64_t groups;        /* conv, deconv, gnorm, shuffle; the heads of k and v in attention. */
  int64_t axis;          /* softmax, concat, shuffle. A reduction's are those that it makes 1. */
  double alpha;          /* eltwise, lrn. */
  double beta;           /* eltwise, lrn. */
  double epsilon;        /* bnorm, lnorm, gnorm, lrn; the norms of reduction. */
  double p;              /* The norms of reduction. */
  const double* weights; /* sum: one for each input. */
  int32_t has_scale;     /* bnorm, lnorm, gnorm: whether these are among the inputs. */
  int32_t has_shift;
  int64_t threads; /* How many to use. */

  /* Guarded memory that starts poisoned and is aligned to 64 bytes. Only for `run` and `prepare`,
   * on the thread that they were called on. What `prepare` takes lasts until `release`. */
  void* (*scratch)(const struct TensorcheckCall* call, size_t bytes);
  void* host; /* Ours. */

  /* The named sizes of a kernel with `inputs` or `where`; see tensorcheck_size(). */
  const char* const* size_names;
  const int64_t* sizes;
  int32_t size_count;

  /* attention. Query i has the position first_position + i among the keys. */
  double scale;           /* Of the scores: 1 / sqrt(D), unless the kernel declares others. */
  int32_t causal;         /* A query sees no key after its position. */
  int64_t sliding_window; /* Unless 0, it sees none that is this far from it, or farther. */
  int64_t first_position; /* S - T, or 0 for top_left. */

  double base;     /* rope: pair i turns by position * base^(-2 i / rotated). */
  int64_t rotated; /* rope: how many elements of a row do. The others are copied. */

  void* state; /* For `run`: what `prepare` has left, or null. */
} TensorcheckCall;

/* One implementation of one operator or formula. A list is words with spaces between them; null
 * stands for its default. A kernel is called only with what it declares. */
typedef struct TensorcheckKernel {
  const char* op;        /* "matmul", "conv", "softmax", ... */
  const char* name;      /* Of the implementation, for reports and --impl. Default: the plugin's. */
  const char* functions; /* "relu tanh" for eltwise, "max average" for pool, ... */
  const char* dtypes;    /* "f32 bf16 u8:s8:s32". Default: "f32". */
  const char* ranks;     /* Of the first input: "2 3". */
  const char* layouts;   /* "row_major channels_last padded". Default: "row_major". */
  const char* features;  /* "bias broadcast in_place". Default: none. */

  /* Optional. Returns null to take the call, or else the reason. The tensors have no data yet. */
  const char* (*decline)(const TensorcheckCall* call);
  /* Returns null, or else an error, which is a finding. */
  const char* (*run)(const TensorcheckCall* call);
  void* context;
  const char* contract; /* Adds to the plugin's. */

  /* In place of `op`, what it computes; formulas.md has the notation. */
  const char* formula; /* "silu(x @ g) * (x @ u)" */
  const char* inputs;  /* "x: f32[M,K], g: f32[K,N], u: f32[K,N]", in the order of the call. */
  const char* where;   /* The sizes that it takes: "N % 32 == 0, K <= 4096". Default: all. */

  /* Optional. Takes in the weights before the first run, and again only when they or the shapes
   * change, after `release`. Only the weights have data, and that is gone when it returns: a run
   * gets all inputs, at other addresses. It may set *state. Returns as `run` does. */
  const char* (*prepare)(const TensorcheckCall* call, void** state);
  void (*release)(void* state); /* Optional. Ends what a successful `prepare` has begun. */
  const char* weights;          /* Their names: "w bias". Default: all inputs but the first. */
} TensorcheckKernel;

typedef struct TensorcheckPlugin {
  uint32_t interface_version; /* TENSORCHECK_PLUGIN_HEADER fills in these three. */
  uint32_t struct_size;
  uint32_t kernel_size;
  const char* name;
  const char* version;
  const TensorcheckKernel* kernels; /* The preferred ones first. */
  size_t kernel_count;
  /* Where the arithmetic departs from IEEE 754, and what buffers must offer:
   * "finite_only flushes_subnormals alignment=64 over_read=16". */
  const char* contract;
} TensorcheckPlugin;

/* NOLINTEND(modernize-use-using) */

#define TENSORCHECK_PLUGIN_HEADER                                                               \
  .interface_version = TENSORCHECK_INTERFACE_VERSION, .struct_size = sizeof(TensorcheckPlugin), \
  .kernel_size = sizeof(TensorcheckKernel)

/* The size of this name, or -1. */
static inline int64_t tensorcheck_size(const TensorcheckCall* call, const char* name) {
  for (int32_t i = 0; i < call->size_count; ++i) {
    /* Without strcmp, which a freestanding plugin lacks. */
    const char* const known = call->size_names[i];
    size_t same = 0;
    while (name[same] != '\0' && name[same] == known[same]) ++same;
    if (name[same] == known[same]) return call->sizes[i];
  }
  return -1;
}

/* You define this. It is called once in each worker process, and its result must stay valid. */
__attribute__((visibility("default"))) const TensorcheckPlugin* tensorcheck_plugin(void);

#ifdef __cplusplus
}
#endif

#endif /* TENSORCHECK_PLUGIN_H_ */
