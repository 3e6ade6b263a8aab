#include "ir/quantization.h"
#include "ir/stablehlo/lowering.h"

namespace tensorcheck {
namespace {

/// The specification's dequantize_op_quantize, where either step may be absent.
Results on_real_values(const OperationSite& site, Results (*lower)(const OperationSite&)) {
  OperationSite real = site;
  for (std::size_t i = 0; i < site.operands.size(); ++i) {
    if (const auto type = quantized_operand(site.op, i)) {
      real.operands[i] = dequantize(site.builder, site.operands[i], *type);
    }
  }
  const auto type = quantized_result(site.op);
  if (!type) return lower(real);
  real.results[0].dtype = type->expressed;
  return {quantize(site.builder, lower(real)[0], *type, Ties::offset_then_even)};
}

Results changing_type(const OperationSite& site, bool quantizes) {
  site.require_counts(1, 1);
  require(quantized_result(site.op).has_value() == quantizes &&
              (quantizes || quantized_operand(site.op, 0)),
          quantizes ? "its result must be quantized" : "only its operand must be quantized");
  return on_real_values(site, [](const OperationSite& real) { return real.operands; });
}

}  // namespace

Results stablehlo::lower_quantize(const OperationSite& site) { return changing_type(site, true); }

Results stablehlo::lower_dequantize(const OperationSite& site) {
  return changing_type(site, false);
}

Results stablehlo::lower_any_type(const OperationSite& site,
                                  Results (*lower)(const OperationSite&)) {
  bool quantized = false;
  for (std::size_t i = 0; i < site.operands.size(); ++i)
    quantized = quantized || quantized_operand(site.op, i);
  for (std::size_t i = 0; i < site.results.size(); ++i)
    quantized = quantized || quantized_result(site.op, i);
  if (!quantized || site.results.empty() || site.name.starts_with("stablehlo.uniform_"))
    return lower(site);
  if (site.name.starts_with("stablehlo.reduce"))
    throw Unsupported("a reduction of quantized types");
  site.require_counts(0, site.operands.size());
  return on_real_values(site, lower);
}

Results stablehlo::lower_quantfork(const OperationSite& site) {
  if (site.name != "quantfork.qcast" && site.name != "quantfork.dcast") {
    throw Unsupported("tensorcheck lacks this operator");
  }
  return changing_type(site, site.name == "quantfork.qcast");
}

}  // namespace tensorcheck
