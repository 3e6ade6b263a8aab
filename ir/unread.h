#pragma once

// MLIR's parser cannot step over an operator whose syntax it does not know. So that one function
// does not hide its neighbours, its body is replaced in the text by an operation that says why.

#include <optional>
#include <string>
#include <string_view>

#include "ir/source.h"

namespace tensorcheck {

/// It has the parser's message in the attribute `error`.
inline constexpr std::string_view unread_operation = "tensorcheck.unread";

/// Whether the parser's `error` is about an operator that may well be valid, in a syntax that
/// tensorcheck lacks. One of a dialect that it has never heard of counts with `any_dialect`.
bool is_foreign_syntax(std::string_view error, bool any_dialect);

/// `source` without the body of the function that `error` points into. A named operation beside the
/// functions, such as `llvm.func @f`, becomes a function of that name. Lines keep their numbers.
/// Nothing if the error lies elsewhere.
std::optional<Source> without_unread_part(const Source& source, const std::string& error);

}  // namespace tensorcheck
