#include "support/line_reader.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "reference/tensor/error.h"
#include "support/encoding.h"

namespace tensorcheck {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 18;
constexpr std::size_t longest_piece = std::size_t{1} << 22;

}  // namespace

/// The file in chunks of UTF-8.
class LineReader::Source {
 public:
  explicit Source(const std::filesystem::path& path)
      : name_(path), file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb")) {
    if (file_ == nullptr) fail("open");
  }
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() {
    if (file_ != stdin) std::fclose(file_);
  }

  /// Empty at the end. Half a character there is dropped, as of a log that was cut off.
  std::string read() {
    if (std::feof(file_) != 0) return {};
    std::string bytes(chunk_bytes, '\0');
    bytes.resize(std::fread(bytes.data(), 1, chunk_bytes, file_));
    if (std::ferror(file_) != 0) fail("read");
    return decoder_.decode(std::move(bytes));
  }

 private:
  [[noreturn]] void fail(std::string_view action) const {
    throw InputError(fmt::format("{}: cannot {}: {}", name_, action, std::strerror(errno)));
  }

  std::string name_;
  std::FILE* file_;
  Decoder decoder_{name_};
};

LineReader::LineReader(const std::filesystem::path& path)
    : source_(std::make_unique<Source>(path)) {}

LineReader::~LineReader() = default;

bool LineReader::fill() {
  std::string chunk = source_->read();
  if (chunk.empty()) return false;
  if (!returns_end_lines_) returns_end_lines_ = chunk.find('\n') == std::string::npos;
  if (*returns_end_lines_) {
    std::size_t kept = 0;
    for (const char c : chunk) {
      if (c != '\n' || !after_return_) chunk[kept++] = c == '\r' ? '\n' : c;
      after_return_ = c == '\r';
    }
    chunk.resize(kept);
  }
  buffer_.erase(0, std::exchange(start_, 0));
  buffer_ += chunk;
  return true;
}

std::optional<std::string_view> LineReader::next() {
  std::size_t end = buffer_.find('\n', start_);
  while (end == std::string::npos && buffer_.size() - start_ < longest_piece && fill())
    end = buffer_.find('\n', start_);
  if (start_ == buffer_.size()) return std::nullopt;
  if (std::exchange(line_ended_, end != std::string::npos)) {
    ++number_;
    if (std::string_view(buffer_).substr(start_).starts_with(byte_order_mark))
      start_ += byte_order_mark.size();
  }
  const std::size_t first = std::exchange(start_, line_ended_ ? end + 1 : buffer_.size());
  if (!line_ended_) return std::string_view(buffer_).substr(first);
  if (end > first && buffer_[end - 1] == '\r') buffer_[--end] = '\n';
  return std::string_view(buffer_).substr(first, end + 1 - first);
}

}  // namespace tensorcheck
