#pragma once

// Keeping users' text as text.

#include <string>
#include <string_view>

namespace tensorcheck {

/// Text that XML 1.0 allows. A control character other than a newline or a tab is spelled as \xNN,
/// and what is no character becomes U+FFFD.
std::string well_formed(std::string_view text);

/// For the content or a quoted attribute of an HTML or SVG element.
std::string escaped(std::string_view text);

/// Well formed, and cut between characters to at most `bytes` and an ellipsis.
std::string clipped(std::string_view text, std::size_t bytes);

}  // namespace tensorcheck
