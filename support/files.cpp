#include "support/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "reference/tensor/error.h"
#include "reference/tensor/limits.h"
#include "support/encoding.h"

namespace tensorcheck {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail(const fs::path& path, std::string_view action) {
  throw InputError(fmt::format("{}: cannot {}: {}", path.string(), action, std::strerror(errno)));
}

[[noreturn]] void too_large(const fs::path& path) {
  throw LimitError(path.string() + ": the file is " + past_limit(Limit::file_size));
}

void write_in_place(const fs::path& path, std::string_view content, const fs::path& shown) {
  File file(std::fopen(path.c_str(), "wbe"));
  // A network file system may report a full disk only on closing.
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fclose(file.release()) != 0) {
    fail(shown, "write");
  }
}

}  // namespace

std::string read_bytes(const fs::path& path) {
  const File opened(path == "-" ? nullptr : std::fopen(path.c_str(), "rb"));
  std::FILE* const file = path == "-" ? stdin : opened.get();
  if (file == nullptr) fail(path, "open");
  std::error_code no_size;
  if (std::cmp_greater(fs::file_size(path, no_size), limit(Limit::file_size)) && !no_size)
    too_large(path);
  std::string bytes;
  std::array<char, 1 << 16> chunk{};
  while (std::feof(file) == 0) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file));
    if (std::ferror(file) != 0) fail(path, "read");
    if (std::ssize(bytes) > limit(Limit::file_size)) too_large(path);
  }
  return bytes;
}

std::string read_text(const fs::path& path) { return decode_text(read_bytes(path), path); }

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
    if (std::rename(draft.c_str(), path.c_str()) != 0) fail(path, "write");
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
