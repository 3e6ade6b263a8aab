#pragma once

#include <functional>
#include <string>

namespace tensorcheck::benchdnn {

using Matcher = std::function<bool(const std::string&)>;

/// Searches for the regular expression of a --match. benchdnn takes POSIX's basic syntax on Linux
/// and ECMAScript's on Windows, and both are read. Throws InputError.
Matcher matcher_for(const std::string& pattern);

}  // namespace tensorcheck::benchdnn
