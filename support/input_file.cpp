#include "support/input_file.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "reference/tensor/error.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {

InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)),
      chunk_(1 << 16, '\0'),
      file_(path_ == "-" ? stdin : std::fopen(path_.c_str(), "rbe"),
            [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); }) {
  if (!file_) fail("open");
}

std::string_view InputFile::next_chunk() {
  if (std::feof(file_.get()) != 0) return {};
  const std::size_t size = std::fread(chunk_.data(), 1, chunk_.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail("read");
  return {chunk_.data(), size};
}

void InputFile::require_room_for(std::uintmax_t bytes) const {
  if (std::cmp_greater(bytes, limit(Limit::file_size)))
    throw LimitError(path_.string() + ": the file is " + past_limit(Limit::file_size));
}

void InputFile::fail(std::string_view action) const {
  throw InputError(fmt::format("{}: cannot {}: {}", path_.string(), action, std::strerror(errno)));
}

}  // namespace tensorcheck
