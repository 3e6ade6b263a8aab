#include <fmt/core.h>

#include "support/files.h"
#include "support/input_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tensorcheck {

std::string digest_of_bytes(const std::filesystem::path& file) {
  InputFile input(file);
  XXH64_hash_t hash = 0;
  for (std::string_view chunk; !(chunk = input.next_chunk()).empty();)
    hash = XXH3_64bits_withSeed(chunk.data(), chunk.size(), hash);
  return fmt::format("{:016x}", hash);
}

}  // namespace tensorcheck
