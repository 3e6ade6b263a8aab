#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace tensorcheck {

/// `short_hash` of a text that comes in pieces. It is FNV-1a.
class ShortHash {
 public:
  void add(std::string_view piece) {
    for (const unsigned char c : piece) state_ = (state_ ^ c) * 0x01000193;
  }
  std::string digits() const { return fmt::format("{:08x}", state_); }

 private:
  std::uint32_t state_ = 0x811C9DC5;
};

}  // namespace tensorcheck
