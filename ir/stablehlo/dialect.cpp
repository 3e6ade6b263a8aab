// StableHLO, with the assertions of its tests (check) and its quantizer's casts (quantfork).

#include "ir/dialect.h"

#include "ir/stablehlo/dimensions.h"
#include "ir/stablehlo/lowering.h"

namespace tensorcheck {
namespace stablehlo {
namespace {

Results lower_with_any_prefix(const OperationSite& site) {
  if (dialect_of(site.op) == "check") return lower_check(site);
  return dialect_of(site.op) == "quantfork" ? lower_quantfork(site) : lower_operator(site);
}

}  // namespace
}  // namespace stablehlo

Dialect stablehlo_dialect() {
  std::vector<DialectOperator> operators{{"stablehlo.constant", OperatorRole::constant},
                                         {"stablehlo.return", OperatorRole::terminator},
                                         {"quantfork.dcast"},
                                         {"quantfork.qcast"}};
  for (const auto& table : {stablehlo::table_operators(), stablehlo::check_operators()})
    operators.insert(operators.end(), table.begin(), table.end());
  return {.name = "stablehlo",
          .title = "StableHLO",
          .prefixes = {"stablehlo", "check", "quantfork"},
          .syntax = stablehlo::syntax(),
          .operators = std::move(operators),
          .lower = stablehlo::lower_with_any_prefix,
          .fan_in = stablehlo::summed_length,
          .numerics = {.determinacy = Determinacy::zero_sign},
          .sums_stepwise = true,
          .leaves_precision_open = true};
}

}  // namespace tensorcheck
