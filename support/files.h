#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tensorcheck {

/// The bytes of a file, or of standard input for "-". Throws InputError with the cause.
std::string read_bytes(const std::filesystem::path& path);

/// A text file as UTF-8 with plain newlines, whether it was saved with a byte order mark, as
/// UTF-16 or with carriage returns.
std::string read_text(const std::filesystem::path& path);

/// Replaces the file in one step, making its directory if needed. Throws InputError with the cause.
void write_file(const std::filesystem::path& path, std::string_view content);

/// The directory of the running program.
std::filesystem::path program_directory();

/// How a printed command should name this program: as the user did.
std::string invoked_program();
/// `path` in a form that no command takes for an option.
std::string as_operand(const std::filesystem::path& path);

/// Of a file of any size, and fast. Throws InputError.
std::string digest_of_bytes(const std::filesystem::path& file);

}  // namespace tensorcheck
