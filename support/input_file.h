#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace tensorcheck {

/// A file, or standard input for "-", in chunks. Calls throw InputError with the cause.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  /// Valid until the next call, and empty at the end.
  std::string_view next_chunk();
  /// Throws LimitError if holding so many of its bytes is past `Limit::file_size`.
  void require_room_for(std::uintmax_t bytes) const;

 private:
  [[noreturn]] void fail(std::string_view action) const;

  std::filesystem::path path_;
  std::string chunk_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace tensorcheck
