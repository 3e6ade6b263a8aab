#pragma once

#include <cstdint>
#include <unordered_map>

#include "ir/program.h"

namespace tensorcheck {

/// Tells whether an optimizer has changed what a function computes from what.
class DataflowHasher {
 public:
  /// Told the name and the hash of each operation but those whose results nothing uses.
  using Visitor = std::function<void(std::string_view, std::uint64_t)>;

  enum class Detail {
    spelling,  ///< Attributes and types count as they are written.
    outline,   ///< Of them, only the shapes count.
  };

  explicit DataflowHasher(Detail detail = Detail::spelling) : detail_(detail) {}

  /// The same for two functions that differ only in names, in unused values, and in where and how
  /// often their constants are written. Their modules must outlive this object.
  std::uint64_t hash(const Function& function, const Visitor& visit = {});

 private:
  Detail detail_;
  /// By the address of an attribute or a type, which is its identity within one context only.
  std::unordered_map<const void*, std::uint64_t> known_;
};

}  // namespace tensorcheck
