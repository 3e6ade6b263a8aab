#pragma once

#include "ir/dialects.h"
#include "ir/lowering.h"

namespace tensorcheck {

/// StableHLO states no accuracy, so its functions are held to that of a kernel library. Integers
/// wrap, as its own tests expect.
inline constexpr Numerics stablehlo_numerics{};

Results lower_stablehlo(const OperationSite& site);
std::vector<std::string_view> stablehlo_operators();

/// The assertions of the dialect `check`, which go to `Graph::assertions`.
Results lower_check(const OperationSite& site);
std::vector<std::string_view> check_operators();

/// The casts `quantfork.qcast` and `quantfork.dcast`.
Results lower_quantfork(const OperationSite& site);
std::vector<std::string_view> quantfork_operators();

/// Custom forms are read into the attributes of the generic form.
extern const OpenSyntax stablehlo_syntax;
extern const OpenSyntax check_syntax;
extern const OpenSyntax quantfork_syntax;

}  // namespace tensorcheck
