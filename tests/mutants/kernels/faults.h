#pragma once

#include <array>
#include <string_view>

namespace tensorcheck::mutants {

struct KernelFault {
  std::string_view name;
  std::string_view op;  ///< The `--op` that its author would test.
  std::string_view mistake;
};

// clang-format off
inline constexpr auto kernel_faults = std::to_array<KernelFault>({
    {"conv-channel-tail", "conv", "input channels after the last whole block of 8 are dropped"},
    {"conv-padding-sides", "conv", "the padding after is taken for the padding before"},
    {"conv-edge-inclusive", "conv", "`<=` for `<` reads one cell of the next row as padding"},
    {"conv-stride-for-dilation", "conv", "stride and dilation are swapped"},
    {"conv-strides-reversed", "conv", "the strides are taken in the order width, height"},
    {"conv-group-offset", "conv", "a group's inputs are found by its number of outputs"},
    {"conv-depthwise-multiplier", "conv", "output o reads channel o % C, not o / multiplier"},
    {"conv-pointwise-padding", "conv", "the path for 1x1 kernels forgets the padding"},
    {"conv-zero-point-padding", "conv", "the zero point is compensated over the padding too"},
    {"conv-bf16-accumulator", "conv", "bf16 products are summed in bf16"},
    {"conv-stale-weights", "conv", "packed weights are cached by their shape"},
    {"conv-data-gradient-overlap", "conv", "`=` for `+=` where windows overlap"},
    {"conv-data-gradient-dilation", "conv", "the data gradient ignores the dilation"},
    {"conv-weights-gradient-batch", "conv", "each image overwrites the gradient of the last"},
    {"deconv-kernel-flipped", "deconv", "the kernel is mirrored"},
    {"deconv-crop-halved", "deconv", "the total crop is split evenly between the sides"},
    {"matmul-k-tail", "matmul", "a loop unrolled by 4 has no remainder loop"},
    {"matmul-bias-each-block", "matmul", "the bias is added for each block of 256 terms"},
    {"matmul-tf32", "matmul", "f32 operands are rounded to 11 bits"},
    {"matmul-f16-accumulator", "matmul", "f16 products are summed in f16"},
    {"matmul-bf16-partial-sums", "matmul", "a bf16 result holds the sum between blocks of 256"},
    {"matmul-batch-modulo", "matmul", "batches are broadcast by a remainder"},
    {"matmul-transpose-ignored", "matmul", "the first operand's transpose flag is ignored"},
    {"matmul-leading-dimension", "matmul", "the rows of an operand are taken to have no gaps"},
    {"matmul-beta-zero", "matmul", "the old result is multiplied by 0, not overwritten"},
    {"matmul-empty-sum", "matmul", "it returns early for K = 0 and leaves the old result"},
    {"matmul-skips-zeros", "matmul", "zeros are skipped, so 0 x infinity is lost"},
    {"matmul-race", "matmul", "threads that split K add to the result without a lock"},
    {"matmul-thread-remainder", "matmul", "each thread takes K / threads terms, rounded down"},
    {"matmul-weights-zero-point", "matmul", "the zero point of the weights is ignored"},
    {"matmul-int8-pairs-saturate", "matmul", "pairs of 8-bit products saturate in 16 bits"},
    {"matmul-int8-in-f32", "matmul", "8-bit products are summed in f32"},
    {"matmul-one-scale", "matmul", "the first channel's scale is used for all"},
    {"matmul-bias-scaled", "matmul", "the bias is added before the scales"},
    {"ip-unsigned-as-signed", "ip", "u8 is read as s8"},
    {"ip-s16-accumulator", "ip", "8-bit products are summed in 16 bits"},
    {"ip-flatten-order", "ip", "the source is flattened with its channels last"},
    {"ip-gradient-not-cleared", "ip", "the weights' gradient is added to what its buffer held"},
    {"ip-bias-gradient-mean", "ip", "the bias gradient is averaged over the batch"},
    {"post-ops-reversed", "conv", "the post-ops run last to first"},
    {"post-ops-after-rounding", "conv", "the post-ops read the result in its stored type"},
    {"post-op-sum-scale", "conv", "the scale of a sum is ignored"},
    {"post-op-sum-zero-point", "conv", "the zero point of a sum is ignored"},
    {"post-op-operands-swapped", "matmul", "a binary post-op has its tensor on the left"},
    {"pool-max-from-zero", "pool", "the maximum starts from 0"},
    {"pool-max-from-lowest", "pool", "the maximum starts from -FLT_MAX, not -infinity"},
    {"pool-max-drops-nan", "pool", "the maximum passes over NaN"},
    {"pool-counts-padding", "pool", "an average without padding divides by the whole kernel"},
    {"pool-counts-overhang", "pool", "an average counts the overhang of ceil mode"},
    {"pool-adaptive-end", "pool", "the end of an adaptive window is rounded down"},
    {"pool-dilation-ignored", "pool", "the dilation is ignored"},
    {"pool-integer-division", "pool", "integers are averaged by a division that truncates"},
    {"eltwise-tail-unwritten", "eltwise", "elements after the last whole vector are not stored"},
    {"eltwise-tail-overrun", "eltwise", "the last vector is stored whole, past the end"},
    {"eltwise-flushes-subnormals", "eltwise", "subnormals are read as zero"},
    {"relu-drops-nan", "eltwise", "relu is `x > 0 ? x : 0`"},
    {"leaky-relu-as-max", "eltwise", "leaky relu is max(x, alpha x), also for alpha > 1"},
    {"gelu-approximated", "eltwise", "the erf form is computed by the tanh form"},
    {"soft-relu-overflows", "eltwise", "log(1 + exp(x)) is computed as written"},
    {"sigmoid-overflows", "eltwise", "sigmoid is exp(x) / (1 + exp(x))"},
    {"tanh-overflows", "eltwise", "tanh is (exp(2x) - 1) / (exp(2x) + 1)"},
    {"exp-clamped", "eltwise", "the argument of exp is clamped to [-87, 88]"},
    {"round-ties-away", "eltwise", "ties are rounded away from zero"},
    {"rsqrt-estimate", "eltwise", "a 12-bit estimate is not refined"},
    {"relu-gradient-at-zero", "eltwise", "the slope at 0 is 1"},
    {"gradient-result-as-source", "eltwise", "a gradient takes the result for the source"},
    {"binary-broadcast-modulo", "binary", "the second operand is broadcast by a remainder"},
    {"binary-reciprocal", "binary", "a / b is a * (1 / b)"},
    {"binary-ge-as-not-less", "binary", "a >= b is !(a < b), which NaN satisfies"},
    {"binary-max-drops-nan", "binary", "the maximum is `a > b ? a : b`"},
    {"softmax-no-maximum", "softmax", "the maximum is not subtracted"},
    {"softmax-max-from-zero", "softmax", "the maximum starts from 0"},
    {"softmax-log-of-quotient", "softmax", "log-softmax is the logarithm of softmax"},
    {"softmax-tail-lanes", "softmax", "the unused lanes of the last vector join the sum"},
    {"softmax-axis-stride", "softmax", "the axis is taken to be the innermost"},
    {"lnorm-unbiased-variance", "lnorm", "the variance divides by n - 1"},
    {"lnorm-one-pass-variance", "lnorm", "the variance is E[x^2] - E[x]^2"},
    {"lnorm-epsilon-outside", "lnorm", "epsilon is added after the root"},
    {"lnorm-shift-needs-scale", "lnorm", "the shift is applied only together with a scale"},
    {"bnorm-default-epsilon", "bnorm", "epsilon is always 1e-5"},
    {"bnorm-returns-epsilon", "bnorm", "the variance that is returned has epsilon in it"},
    {"bnorm-narrow-mean", "bnorm", "the mean is kept in the 16-bit type of the source"},
    {"gnorm-groups-interleaved", "gnorm", "channel c is put in group c % groups"},
    {"gnorm-scale-by-group", "gnorm", "scale and shift are indexed by the group"},
    {"reduction-mean-divisor", "reduction", "a mean divides by the size of its last axis only"},
    {"reduction-max-from-tiny", "reduction", "the maximum starts from FLT_MIN"},
    {"reduction-norm-signed", "reduction", "the 1-norm leaves out the absolute value"},
    {"reduction-tree-odd", "reduction", "a tree that halves its length drops an odd element"},
    {"reorder-truncates", "reorder", "floats are converted to integers by a cast"},
    {"reorder-ties-up", "reorder", "rounding to an integer is floor(x + 0.5)"},
    {"reorder-wraps", "reorder", "8-bit results wrap and do not saturate"},
    {"reorder-symmetric-range", "reorder", "s8 saturates at -127"},
    {"reorder-s32-limit", "reorder", "the limit 2^31 - 1 is a float, and so overflows"},
    {"reorder-bf16-truncates", "reorder", "bf16 is the upper half of the f32"},
    {"reorder-f16-subnormals", "reorder", "subnormal f16 results become zero"},
    {"reorder-f16-saturates", "reorder", "what overflows f16 becomes 65504"},
    {"reorder-zero-point-scaled", "reorder", "the result's zero point is added before its scale"},
    {"concat-equal-parts", "concat", "part i is put at i times its own size"},
    {"sum-clears-its-input", "sum", "the result is cleared first, also in place"},
    {"resampling-align-corners", "resampling", "linear resampling aligns corners, not centres"},
    {"resampling-nearest-floor", "resampling", "the nearest cell is found without the half"},
});
// clang-format on

/// A row of the table by its name. A name that the table lacks does not compile.
struct FaultName {
  consteval FaultName(const char* name) {
    while (kernel_faults.at(row).name != name) ++row;
  }

  std::size_t row = 0;
};

}  // namespace tensorcheck::mutants
