#pragma once

// Where bytes become text, which is UTF-8.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/input_file.h"

namespace tensorcheck {

/// With U+FFFD for any bytes that are no UTF-8.
std::string valid_utf8(std::string_view bytes);

/// For a whole file, in the encoding that its byte order mark names. Lines end in '\n' alone.
std::string decode_text(std::string_view bytes);

/// The same line by line, for a file of any length, or standard input for "-". Calls throw
/// InputError with the cause.
class TextLines {
 public:
  explicit TextLines(std::filesystem::path path);
  ~TextLines();

  /// Valid until the next call. It ends in '\n' unless the file ends without one. Progress bars
  /// print lone carriage returns, which end no line here, as in grep.
  std::optional<std::string_view> next();
  /// Of the line that `next` gave last, from 1.
  std::int64_t number() const { return number_; }

  class Converter;

 private:
  InputFile file_;
  std::unique_ptr<Converter> converter_;
  std::string text_;
  std::size_t start_ = 0;
  bool ended_ = false;
  std::int64_t number_ = 0;
};

}  // namespace tensorcheck
