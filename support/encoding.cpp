#include "support/encoding.h"

#include <cerrno>
#include <utility>

#include "reference/tensor/error.h"

namespace tensorcheck {

Decoder::~Decoder() {
  if (utf16_) iconv_close(*utf16_);
}

std::string Decoder::decode(std::string bytes) {
  if (!std::exchange(started_, true)) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
      utf16_ = iconv_open("UTF-8", "UTF-16");
    if (bytes.starts_with(byte_order_mark)) bytes.erase(0, byte_order_mark.size());
  }
  if (!utf16_) return bytes;

  bytes.insert(0, undecoded_);
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(*utf16_, &in, &in_left, &out, &out_left);
  const bool cut_off = errno == EINVAL;
  undecoded_.assign(in, in_left);
  if (!cut_off) require_complete();
  text.resize(text.size() - out_left);
  return text;
}

void Decoder::require_complete() const {
  if (!undecoded_.empty()) throw InputError(name_ + ": the file is not valid UTF-16");
}

std::string decode_text(std::string bytes, const std::string& name) {
  Decoder decoder(name);
  std::string text = decoder.decode(std::move(bytes));
  decoder.require_complete();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
    if (text[kept - 1] == '\n' && std::string_view(text).substr(i + 1).starts_with(byte_order_mark))
      i += byte_order_mark.size();
  }
  text.resize(kept);
  return text;
}

}  // namespace tensorcheck
