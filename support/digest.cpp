#include <fmt/core.h>

#include <fstream>
#include <vector>

#include "support/files.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tensorcheck {

std::string digest_of_bytes(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return "";
  std::vector<char> block(1 << 20);
  XXH64_hash_t hash = 0;
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0)
    hash = XXH3_64bits_withSeed(block.data(), stream.gcount(), hash);
  return fmt::format("{:016x}", hash);
}

}  // namespace tensorcheck
