#include "support/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "reference/tensor/error.h"
#include "support/input_file.h"
#include "support/unicode.h"

namespace tensorcheck {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void cannot_write(const fs::path& path) {
  throw InputError(fmt::format("{}: cannot write: {}", path.string(), std::strerror(errno)));
}

void write_in_place(const fs::path& path, std::string_view content, const fs::path& shown) {
  File file(std::fopen(path.c_str(), "wbe"));
  // A network file system may report a full disk only on closing.
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fclose(file.release()) != 0) {
    cannot_write(shown);
  }
}

}  // namespace

std::string read_bytes(const fs::path& path) {
  InputFile file(path);
  std::error_code no_size;
  if (const auto size = fs::file_size(path, no_size); !no_size) file.require_room_for(size);
  std::string bytes;
  for (std::string_view chunk; !(chunk = file.next_chunk()).empty();)
    file.require_room_for(bytes.append(chunk).size());
  return bytes;
}

std::string read_text(const fs::path& path) { return decode_text(read_bytes(path)); }

void write_file(const fs::path& path, std::string_view content) {
  std::error_code ignored;  // Opening the file reports the cause.
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), ignored);
  // Renaming over a link, a pipe or a device such as /dev/stdout would replace it.
  const fs::file_status status = fs::symlink_status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    write_in_place(path, content, path);
    return;
  }
  const fs::path draft = fmt::format("{}.{}.tmp", path.string(), gettid());
  try {
    write_in_place(draft, content, path);
    if (std::rename(draft.c_str(), path.c_str()) != 0) cannot_write(path);
  } catch (const InputError&) {
    fs::remove(draft, ignored);
    throw;
  }
}

std::string invoked_program() { return program_invocation_name; }

std::string as_operand(const fs::path& path) {
  return path.string().starts_with('-') ? "./" + path.string() : path.string();
}

fs::path program_directory() { return fs::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace tensorcheck
