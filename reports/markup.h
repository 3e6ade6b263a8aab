#pragma once

// Keeping users' text as text.

#include <string>
#include <string_view>

namespace tensorcheck {

/// Valid UTF-8 that XML 1.0 allows. Any other byte, and any control character but a newline or a
/// tab, is spelled as \xNN.
std::string well_formed(std::string_view text);

/// For the content or a quoted attribute of an XML or HTML element.
std::string escaped(std::string_view text);

/// Well formed, and cut between characters to at most `bytes` and an ellipsis.
std::string clipped(std::string_view text, std::size_t bytes);

}  // namespace tensorcheck
