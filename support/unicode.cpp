#include "support/unicode.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <utility>

#include "reference/tensor/error.h"

namespace tensorcheck {

/// ICU's conversion of one text to UTF-8, chunk by chunk. One without a byte order mark is UTF-8
/// already, and stored digests rest on its bytes.
class TextLines::Converter {
 public:
  explicit Converter(std::string_view start) {
    start = start.substr(0, 8);
    const char* const named =
        ucnv_detectUnicodeSignature(start.data(), start.size(), nullptr, &status_);
    if (named == nullptr) return;
    from_.adoptInstead(ucnv_open(named, &status_));
    to_.adoptInstead(ucnv_open("UTF-8", &status_));
  }

  void append(std::string_view bytes, bool last, std::string& text) {
    if (to_.isNull()) {
      text += bytes;
      return;
    }
    const char* in = bytes.empty() ? "" : bytes.data();
    const char* const end = in + bytes.size();
    do {
      if (status_ == U_BUFFER_OVERFLOW_ERROR) status_ = U_ZERO_ERROR;
      std::array<char, 1 << 14> converted;
      char* out = converted.data();
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, converted.end(), &in, end,
                     pivot_.data(), &pivot_start_, &pivot_end_, pivot_.end(), false, last,
                     &status_);
      text.append(converted.data(), out);
    } while (status_ == U_BUFFER_OVERFLOW_ERROR);
    if (U_FAILURE(status_)) throw InputError(std::string("ICU: ") + u_errorName(status_));
  }

 private:
  UErrorCode status_ = U_ZERO_ERROR;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_;
  UChar* pivot_start_ = pivot_.data();
  UChar* pivot_end_ = pivot_.data();
};

namespace {

/// The line of `text` from `start` up to `end`, as a clean file has it. Files that were joined have
/// a byte order mark at the start of a later line too.
std::string_view clean_line(std::string& text, std::size_t start, std::size_t end) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  std::string_view line(&text[start], end - start);
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  if (line.ends_with("\r\n")) {
    text[end - 2] = '\n';
    line.remove_suffix(1);
  }
  return line;
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  std::string text;
  return icu::UnicodeString::fromUTF8(bytes).toUTF8String(text);
}

std::string decode_text(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  TextLines::Converter(bytes).append(bytes, true, text);
  std::size_t kept = 0;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = std::min(text.find('\n', start), text.size() - 1) + 1;
    for (const char c : clean_line(text, start, end)) text[kept++] = c == '\r' ? '\n' : c;
  }
  text.resize(kept);
  return text;
}

TextLines::TextLines(std::filesystem::path path) : file_(std::move(path)) {
  const std::string_view start = file_.next_chunk();
  converter_ = std::make_unique<Converter>(start);
  converter_->append(start, false, text_);
}

TextLines::~TextLines() = default;

std::optional<std::string_view> TextLines::next() {
  std::size_t newline = text_.find('\n', start_);
  while (newline == std::string::npos && !ended_) {
    text_.erase(0, std::exchange(start_, 0));
    const std::size_t searched = text_.size();
    file_.require_room_for(searched);
    const std::string_view chunk = file_.next_chunk();
    ended_ = chunk.empty();
    converter_->append(chunk, ended_, text_);
    newline = text_.find('\n', searched);
  }
  if (start_ == text_.size()) return std::nullopt;
  ++number_;
  const std::size_t end = std::min(newline, text_.size() - 1) + 1;
  return clean_line(text_, std::exchange(start_, end), end);
}

}  // namespace tensorcheck
