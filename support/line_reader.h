#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tensorcheck {

/// Reads a text file of any length, or standard input for "-", in bounded memory. It takes the
/// encodings that `read_text` takes. Calls throw InputError with the cause.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path);
  ~LineReader();

  /// The next line as UTF-8, valid until the next call. It ends in '\n' unless the file ends
  /// without one, or the line is so long that it comes in pieces. Progress bars print lone carriage
  /// returns, so those end a line only in a file that starts without any line feed.
  std::optional<std::string_view> next();
  /// Of the line that `next` gave last, from 1.
  std::int64_t number() const { return number_; }

 private:
  class Source;

  /// Appends to the buffer. Returns false at the end of the file.
  bool fill();

  std::unique_ptr<Source> source_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::optional<bool> returns_end_lines_;
  bool after_return_ = false;
  bool line_ended_ = true;
  std::int64_t number_ = 0;
};

}  // namespace tensorcheck
