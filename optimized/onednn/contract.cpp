// What oneDNN promises. Each entry names its page in the oneDNN developer guide.

#include "optimized/onednn/contract.h"

#include <algorithm>

#include "optimized/onednn/names.h"

namespace tensorcheck::onednn {
namespace {

void decline_unless(bool condition, const char* reason) {
  if (!condition) throw Unsupported(reason);
}

/// "Eltwise": the ranges of the parameters.
void require_documented_use(const Unary& op, bool from_result) {
  using F = UnaryFunction;
  const bool clips = op.function == F::clip || op.function == F::clip_v2;
  decline_unless(!clips || op.alpha <= op.beta, "clip with alpha above beta");
  decline_unless(!from_result || clips || op.alpha >= 0,
                 "eltwise from its result with negative alpha");
  decline_unless(op.function != F::soft_relu || op.alpha != 0, "soft_relu with alpha 0");
}

/// "Primitive Attributes: Post-ops", Prelu Post-op.
void require_documented_use(const BinaryPostOp& op, const Shape& result) {
  if (op.function != BinaryFunction::prelu) return;
  const BinaryPostOp usual = prelu_post_op(op.mask, result);
  const Shape shape = masked(result, op.mask);
  decline_unless(
      op.dtype == usual.dtype && !op.layout.any && op.layout.blocks.empty() &&
          op.layout.place(shape).offsets(shape) == usual.layout.place(shape).offsets(shape),
      "a prelu post-op whose slopes are not f32 with the channels innermost");
}

/// "Matrix Multiplication", Data Representation.
void require_matmul_layouts(const Primitive& problem) {
  const std::vector<Description> tensors = describe(problem);
  const auto contiguous = [](const Description& tensor, Int from_end) {
    return tensor.layout.place(tensor.shape).strides[rank(tensor.shape) - from_end] == 1;
  };
  for (const Description& operand : {tensors[0], tensors[1]}) {
    decline_unless(
        !operand.layout.blocks.empty() || contiguous(operand, 1) || contiguous(operand, 2),
        "a matmul operand with neither matrix axis contiguous");
  }
  const Description& result = tensors[problem.operands.size()];
  decline_unless(result.layout.blocks.empty() && contiguous(result, 1),
                 "a matmul result whose last axis is not contiguous");
}

}  // namespace

Contract contract() {
  return {
      .numerics =
          {
              // "Data Types", Rounding mode, and "Int8 Inference": to nearest, ties to even.
              .to_float = Rounding::nearest_even,
              .to_integer = Rounding::nearest_even,
              // "Data Types", Rounding mode and denormal handling: not flushed by default.
              .subnormals = Subnormals::kept,
              // "API", Input validation notes: NaN has unexpected consequences. Nothing is said of
              // infinite inputs.
              .non_finite = false,
              // The same notes: large 8-bit inputs may overflow the accumulator.
              .integers_wrap = false,
              // "Eltwise" promises no accuracy. The vector log works this way in every release
              // (jit_uni_eltwise_injector.cpp), and benchdnn allows it a relative 4e-5.
              .biased_log = true,
              // "Data Types": the result passes through f32, and is then saturated.
              .saturates_as_float = true,
          },
      // "Data Types": low-precision instructions ignore the environment and flush.
      .bf16_flushes = true,
      // The same page promises only faithful rounding at large, for the sake of f8 and f4, which
      // are converted in two steps.
      .faithful_small_floats = true,
      // "Nuances of int8 Computations": only Intel DL Boost and later avoid the 16-bit sums.
      .exact_int8_implementations = "*vnni*|*amx*|*bf16*|*fp16*|*avx10*|ref:*|ref_int8:*",
  };
}

std::vector<Scope> scopes(bool threaded, int major_version) {
  Scope scope{.breadth = Breadth::library};
  if (threaded) scope.features = {Feature::threads};
  if (major_version >= 3) scope.features.push_back(Feature::compression);
  return major_version >= 3 ? for_every_family(scope, {Family::rope})
                            : for_every_family(scope, {Family::attention, Family::rope});
}

// "Data Types", Hardware Limitations. SSE4.1 and AVX run 8-bit integers too, undocumented.
const std::vector<Isa>& known_isas() {
  using enum DType;
  static const std::vector<Isa> isas{
      {"sse41", {f32, s8, u8, s32}, false, true},
      {"avx", {f32, s8, u8, s32}, false, true},
      {"avx2", {f32, s8, u8, s32}, false, true},
      {"avx2_vnni", {f32, s8, u8, s32}, true, false},
      {"avx2_vnni_2", {f32, bf16, f16, s8, u8, s32}, true, false},
      {"avx512_core", {f32, bf16, s8, u8, s32}, false, true},
      {"avx512_core_vnni", {f32, bf16, s8, u8, s32}, true, true},
      {"avx512_core_bf16", {f32, bf16, s8, u8, s32}, true, true},
      {"avx512_core_fp16", {f32, bf16, f16, s8, u8, s32}, true, false},
      {"avx512_core_amx", {f32, bf16, f16, s8, u8, s32}, true, false},
      {"avx512_core_amx_fp16", {f32, bf16, f16, s8, u8, s32}, true, false},
  };
  return isas;
}

std::vector<Isa> isas_up_to(const std::string& effective) {
  const auto last = std::ranges::find(known_isas(), effective, &Isa::name);
  // Another architecture, or a CPU newer than this table: it can only run uncapped.
  if (last == known_isas().end()) return {{"", known_isas().back().dtypes}};
  std::vector<Isa> isas(known_isas().begin(), last + 1);
  // AVX-512 does not imply the AVX2 extensions.
  if (effective.starts_with("avx512")) {
    std::erase_if(isas, [](const Isa& isa) { return isa.name.starts_with("avx2_"); });
  }
  return isas;
}

void require_documented_use(const Primitive& problem) {
  // "Memory" in the API reference: a primitive typically computes nothing with an empty tensor.
  const std::vector<PrimitiveArgument> arguments = problem.arguments();
  const auto has = [&](bool PrimitiveArgument::* access, bool empty) {
    return std::ranges::any_of(arguments, [&](const PrimitiveArgument& argument) {
      return argument.*access && (element_count(argument.type.shape) == 0) == empty;
    });
  };
  decline_unless(family_of(problem) == Family::concat || !has(&PrimitiveArgument::read, true) ||
                     !has(&PrimitiveArgument::written, false),
                 "an empty input with an output that is not empty");

  if (const auto* op = std::get_if<Unary>(&problem.op))
    require_documented_use(*op, problem.from_result);
  for (const PostOp& step : problem.post_ops) {
    if (const auto* op = std::get_if<Unary>(&step)) require_documented_use(*op, false);
    if (const auto* op = std::get_if<BinaryPostOp>(&step))
      require_documented_use(*op, problem.results[0].shape);
  }
  if (problem.is_product()) {
    // "Quantization": a zero point belongs to integers.
    const auto shifts_floats = [](const TensorSpec& operand) {
      return is_float(operand.dtype) && !operand.zero_point.empty();
    };
    decline_unless(std::ranges::none_of(problem.operands, shifts_floats),
                   "a zero point of a factor that is not an integer");
  }
  if (family_of(problem) == Family::matmul) require_matmul_layouts(problem);
  if (std::holds_alternative<Conv>(problem.op) && !problem.is_backward()) {
    // "Convolution", Data Types, has no row for these. The kernels take them with an f32 result
    // alone (jit_brgemm_conv_utils.cpp), but any result is let through.
    decline_unless(problem.operands[0].dtype != DType::f32 ||
                       problem.operands[1].dtype == DType::f32 ||
                       problem.results[0].dtype == DType::f32,
                   "a convolution of f32 with narrower weights into a narrower result");
  }
  if (const auto* norm = std::get_if<Normalization>(&problem.op)) {
    // "Batch Normalization" and "Group Normalization", Execution Arguments.
    decline_unless(problem.pass != Pass::backward_data || norm->kind == NormKind::layer ||
                       (!norm->scale && !norm->shift),
                   "a backward pass with a scale or a shift that leaves their gradients out");
  }
  if (std::holds_alternative<Select>(problem.op)) {
    // "Binary", General Notes.
    const TensorSpec& condition = problem.operands[2];
    decline_unless(condition.shape == problem.operands[0].shape &&
                       condition.layout == problem.operands[0].layout,
                   "a condition whose shape or layout is not that of the first source");
  }
  if (family_of(problem) == Family::reorder) {
    // "Reorder" adds the old result as it is; the library takes the zero point off it first.
    const TensorSpec& result = problem.results[0];
    decline_unless(!problem.has_sum_post_op() || result.zero_point.empty(),
                   "a reorder that sums into a result with a zero point");
  }
}

}  // namespace tensorcheck::onednn
