#pragma once

#include <map>
#include <string>

#include "reference/vocabulary/window.h"

namespace tensorcheck::benchdnn {

/// A descriptor of keys and numbers, such as "mb2ic3ih8oc4kh3". Calls throw InputError.
class Descriptor {
 public:
  /// `keys` is a pattern of those that the driver has.
  Descriptor(const std::string& text, const std::string& keys);

  bool has(const std::string& key) const { return values_.contains(key); }
  Int get(const std::string& key) const;
  Int get(const std::string& key, Int fallback) const { return has(key) ? get(key) : fallback; }
  double epsilon() const;

  /// The spatial sizes of the input ('i'), the output ('o') or the kernel ('k').
  Shape spatial(char kind) const;
  /// The window whose trailing padding gives exactly the output's size.
  Window window(bool transposed) const;

 private:
  std::map<std::string, std::string> values_;
  /// For each spatial axis, the letter under which its values stand.
  std::string axes_;
};

}  // namespace tensorcheck::benchdnn
