#pragma once

#include <map>
#include <string>

#include "reference/operators/window.h"

namespace tensorcheck::benchdnn {

struct NamedSizes {
  std::string sizes;
  std::string name;  ///< Without its quotes and its repeat count.
};

/// Takes a descriptor such as `mb1ic3ih8oc4kh3_n"conv1*2"` apart.
NamedSizes split_name(const std::string& descriptor);

/// Whether a matmul's sizes are in the early form "mb2m3n4k5".
bool has_matmul_keys(const std::string& sizes);

/// A descriptor of keys and numbers, such as "mb2ic3ih8oc4kh3". Calls throw InputError.
class Descriptor {
 public:
  /// `keys` is a pattern of those that the driver has.
  Descriptor(const std::string& text, const std::string& keys);

  bool has(const std::string& key) const { return values_.contains(key); }
  Int get(const std::string& key) const;
  Int get(const std::string& key, Int fallback) const { return has(key) ? get(key) : fallback; }
  /// Rounded to f32.
  double real(const std::string& key, double fallback) const;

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
