#include <algorithm>
#include <bit>
#include <cmath>

#include "reference/tensor/dtype.h"
#include "tests/mutants/formulas/kernels.h"

namespace tensorcheck::mutants::formulas {
namespace {

Int count_of(const DLTensor& tensor) {
  Int count = 1;
  for (int d = 0; d < tensor.ndim; ++d) count *= tensor.shape[d];
  return count;
}

Floats load(const DLTensor& tensor) {
  Floats values(count_of(tensor));
  const auto* const bytes = static_cast<const std::uint8_t*>(tensor.data);
  for (Int i = 0; i < std::ssize(values); ++i) {
    if (tensor.dtype.bits == 4) {
      values[i] = static_cast<float>(bytes[i / 2] >> (i % 2 * 4) & 15);
    } else if (tensor.dtype.bits == 8) {
      values[i] = bytes[i];
    } else if (tensor.dtype.bits == 16) {
      const std::uint32_t bits = static_cast<const std::uint16_t*>(tensor.data)[i];
      values[i] = std::bit_cast<float>(bits << 16);
    } else if (tensor.dtype.code == kDLInt) {
      values[i] = static_cast<float>(static_cast<const std::int32_t*>(tensor.data)[i]);
    } else {
      values[i] = static_cast<const float*>(tensor.data)[i];
    }
  }
  return values;
}

void store(const Floats& values, const DLTensor& tensor, bool truncates) {
  for (Int i = 0; i < std::ssize(values); ++i) {
    if (tensor.dtype.bits == 8) {
      static_cast<std::int8_t*>(tensor.data)[i] =
          static_cast<std::int8_t>(round_to(values[i], DType::s8));
    } else if (tensor.dtype.bits == 16) {
      static_cast<std::uint16_t*>(tensor.data)[i] =
          std::bit_cast<std::uint32_t>(truncates ? values[i] : to_bf16(values[i])) >> 16;
    } else {
      static_cast<float*>(tensor.data)[i] = values[i];
    }
  }
}

const char* run_variant(const TensorcheckCall* call) {
  const auto& variant = *static_cast<const Variant*>(call->context);
  Job job{*call, variant.switches};
  for (int i = 0; i < call->input_count; ++i) job.in.push_back(load(call->inputs[i]));
  for (int i = 0; i < call->output_count; ++i) job.out.emplace_back(count_of(call->outputs[i]));
  variant.form.run(job);
  for (int i = 0; i < call->output_count; ++i)
    store(job.out[i], call->outputs[i], job.has("result-truncated"));
  return nullptr;
}

}  // namespace

float to_bf16(float x) { return static_cast<float>(round_to(x, DType::bf16)); }
float to_f16(float x) { return static_cast<float>(round_to(x, DType::f16)); }

float rough_exp(float x, int degree) {
  if (!(std::abs(x) < 87)) return std::exp(x);
  const double power = x * 1.4426950408889634;
  const double whole = std::floor(power);
  const double f = power - whole;
  const double fraction = degree == 2
                              ? 1.00172476 + f * (0.65763628 + f * 0.33718944)
                              : 0.99992522 + f * (0.69583354 + f * (0.22606716 + f * 0.07802452));
  return static_cast<float>(std::ldexp(fraction, static_cast<int>(whole)));
}

bool Job::has(std::string_view word) const {
  return (" " + std::string(switches)).find(" " + std::string(word) + " ") != std::string::npos;
}

Variant wrong(const std::string& label, const Form& form, const std::string& switches) {
  return {"wrong/" + label + "/", form, label + " " + switches + " "};
}

Variant right(const std::string& label, const Form& form, const std::string& switches) {
  return {"right/" + label + "/", form, label + " " + switches + " "};
}

}  // namespace tensorcheck::mutants::formulas

const TensorcheckPlugin* tensorcheck_plugin() {
  using namespace tensorcheck::mutants::formulas;
  static std::vector<Variant> variants = attention_variants();
  std::ranges::move(layer_variants(), std::back_inserter(variants));
  static std::vector<TensorcheckKernel> kernels;
  kernels.reserve(variants.size());
  for (Variant& variant : variants) {
    kernels.push_back({.name = variant.name.c_str(),
                       .run = run_variant,
                       .context = &variant,
                       .contract = variant.form.contract,
                       .formula = variant.form.formula,
                       .inputs = variant.form.inputs,
                       .where = variant.form.where});
  }
  static const TensorcheckPlugin plugin{TENSORCHECK_PLUGIN_HEADER, .name = "formula-mutants",
                                        .kernels = kernels.data(), .kernel_count = kernels.size()};
  return &plugin;
}
