#pragma once

// The code that lets mlir-runner call functions on raw bytes, and our side of its two streams.
//
// For each function, standard input has the number of calls and then their arguments: the dynamic
// sizes, the number of bytes, and the elements. Standard output has the dynamic sizes and the
// elements of each result.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/spelled_signature.h"

namespace tensorcheck {

/// A function that makes all the calls of `function`.
std::string caller_text(const std::string& function, const SpelledSignature& signature);

/// The name of the function that `entry_text` has.
inline constexpr std::string_view harness_entry = "tensorcheck_main";
/// What all callers need, and the entry point, which runs them in this order.
std::string entry_text(std::span<const std::string> functions);

/// What the caller of a function reads. Throws ShapeError for arguments that do not fit.
std::string encode_calls(const SpelledSignature& signature,
                         std::span<const std::vector<Tensor>> calls);

/// Takes the results of one call off the front of `stream`. Nothing if it does not hold them.
std::optional<std::vector<Tensor>> decode_results(const SpelledSignature& signature,
                                                  std::string_view& stream);

}  // namespace tensorcheck
