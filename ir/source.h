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

/// Brackets may nest this deep. MLIR's parser recurses on them without a limit of its own.
inline constexpr int max_nesting = 200;

/// Reads a file, or standard input for "-". Throws InputError.
Source read_source(const std::filesystem::path& path);

/// The pieces between lines that hold only `marker`, as for --split-input-file.
std::vector<Source> split_source(const Source& source, std::string_view marker = split_marker);

/// Throws InputError, with the place, for what would crash MLIR's parser: brackets nested deeper
/// than `max_nesting`, and `array<index: ...>`.
void check_safe_to_parse(const Source& source);

}  // namespace tensorcheck
