#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tensorcheck {

/// The text of one MLIR module, and where it stands in its file.
struct Source {
  std::string text;
  std::string file = "<text>";
  int first_line = 1;
};

inline constexpr std::string_view split_marker = "// -----";

/// The offset of the quote that closes the string opened at `start`.
std::size_t string_end(std::string_view text, std::size_t start);

bool is_bytecode(std::string_view text);

/// Reads a file, or standard input for "-". Throws InputError.
Source read_source(const std::filesystem::path& path);

/// The pieces between lines that hold only `marker`, as for --split-input-file.
std::vector<Source> split_source(const Source& source, std::string_view marker = split_marker);

/// Throws InputError, with the place, for what would crash MLIR's parser: brackets nested deeper
/// than the limit, on which it recurses without one of its own, and `array<index: ...>`.
void check_safe_to_parse(const Source& source);

}  // namespace tensorcheck
