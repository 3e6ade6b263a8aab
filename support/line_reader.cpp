#include "support/line_reader.h"

#include <fmt/core.h>
#include <iconv.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "reference/vocabulary/error.h"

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
    if (utf16_) iconv_close(*utf16_);
  }

  /// Empty at the end. Half a character there is dropped, as of a log that was cut off.
  std::string read() {
    if (std::feof(file_) != 0) return {};
    std::string bytes = std::exchange(undecoded_, {});
    const std::size_t kept = bytes.size();
    bytes.resize(kept + chunk_bytes);
    bytes.resize(kept + std::fread(&bytes[kept], 1, chunk_bytes, file_));
    if (std::ferror(file_) != 0) fail("read");
    if (!std::exchange(started_, true)) {
      if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
        utf16_ = iconv_open("UTF-8", "UTF-16");
      if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
    }
    if (!utf16_) return bytes;

    std::string text(bytes.size() * 2, '\0');
    char* in = bytes.data();
    char* out = text.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = text.size();
    iconv(*utf16_, &in, &in_left, &out, &out_left);
    if (in_left != 0 && errno != EINVAL) throw InputError(name_ + ": the file is not valid UTF-16");
    undecoded_.assign(in, in_left);
    text.resize(text.size() - out_left);
    return text;
  }

 private:
  [[noreturn]] void fail(std::string_view action) const {
    throw InputError(fmt::format("{}: cannot {}: {}", name_, action, std::strerror(errno)));
  }

  std::string name_;
  std::FILE* file_;
  bool started_ = false;
  std::optional<iconv_t> utf16_;
  std::string undecoded_;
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
  if (std::exchange(line_ended_, end != std::string::npos)) ++number_;
  const std::size_t first = std::exchange(start_, line_ended_ ? end + 1 : buffer_.size());
  if (!line_ended_) return std::string_view(buffer_).substr(first);
  if (end > first && buffer_[end - 1] == '\r') buffer_[--end] = '\n';
  return std::string_view(buffer_).substr(first, end + 1 - first);
}

}  // namespace tensorcheck
