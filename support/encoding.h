#pragma once

#include <iconv.h>

#include <optional>
#include <string>
#include <string_view>

namespace tensorcheck {

/// In UTF-8. Files that were joined have one at the start of a later line too.
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Turns the chunks of one text into UTF-8. A byte order mark tells UTF-16, and is dropped.
class Decoder {
 public:
  /// `name` stands for the text in errors.
  explicit Decoder(std::string name) : name_(std::move(name)) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  /// Half a character at the end waits for the next chunk. Throws InputError.
  std::string decode(std::string bytes);
  /// Throws InputError if half a character is waiting.
  void require_complete() const;

 private:
  std::string name_;
  bool started_ = false;
  std::optional<iconv_t> utf16_;
  std::string undecoded_;
};

/// A whole text as UTF-8 with plain newlines and no byte order marks. Throws InputError.
std::string decode_text(std::string bytes, const std::string& name);

}  // namespace tensorcheck
