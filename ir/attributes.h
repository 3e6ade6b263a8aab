#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/tensor/shape.h"

// The part of ir/operation.h that needs none of MLIR's headers.

namespace mlir {
class Operation;
}

namespace tensorcheck {

/// "tosa.add", and "tosa".
std::string_view name_of(mlir::Operation* op);
std::string_view dialect_of(mlir::Operation* op);

// These give nothing for an absent attribute, and throw InputError for one of another kind.

std::optional<Int> integer_attribute(mlir::Operation* op, std::string_view name);
/// Also takes an integer.
std::optional<double> real_attribute(mlir::Operation* op, std::string_view name);
std::optional<bool> bool_attribute(mlir::Operation* op, std::string_view name);
/// `array<i64: 1, 2>`, `[1, 2]` or `dense<[1, 2]>`.
std::optional<std::vector<Int>> integers_attribute(mlir::Operation* op, std::string_view name);
/// `[1.0, 2]` or `dense<[1.0, 2.0]>`.
std::optional<std::vector<double>> reals_attribute(mlir::Operation* op, std::string_view name);
/// A string, a symbol, or an enumerator: `"IGNORE"`, `@IGNORE`, `IGNORE`, `#tosa.nan_mode<IGNORE>`.
std::optional<std::string> word_attribute(mlir::Operation* op, std::string_view name);
/// One integer of a struct, as `input_zp` in `quantization_info = #tosa.conv_quant<input_zp = 1>`.
std::optional<Int> field_attribute(mlir::Operation* op, std::string_view name,
                                   std::string_view field);

}  // namespace tensorcheck
