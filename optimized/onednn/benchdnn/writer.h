#pragma once

#include <string>
#include <utility>
#include <vector>

#include "optimized/onednn/names.h"

namespace tensorcheck::benchdnn {

/// The steps that the writers of all drivers share. They throw Unsupported.
struct LineWriter {
  using Description = onednn::Description;

  explicit LineWriter(const Primitive& written);

  const Primitive& problem;
  const std::vector<Description> tensors;
  const Description& src;
  const Description& dst;
  std::vector<std::string> words;

  template <class Op>
  const Op& op() const {
    return std::get<Op>(problem.op);
  }

  static std::string type(const Description& tensor) { return name(tensor.dtype); }
  static std::string tag(const Description& tensor) {
    return tensor.layout.tag(rank(tensor.shape));
  }
  static std::string dims_of(const Description& tensor) { return to_string(tensor.shape); }
  /// `text` of each of the first `count` tensors.
  std::string each(std::string (*text)(const Description&), std::size_t count) const;

  // Options.
  void option(const std::string& key, const std::string& value);
  void direction();
  /// A tensor with gaps has strides in place of a tag. One without a key has no tag.
  void layouts(const std::vector<std::pair<const char*, const Description*>>& keyed);
  /// Of so many sources, and of the result.
  void types_and_tags(std::size_t types, std::size_t tags);

  // Parts of descriptors.
  std::string source_sizes() const;
  std::string window_sizes(const Window& window, const Shape& kernel) const;
};

std::string number(double value);
/// "eltwise_relu" gives "relu".
std::string without_prefix(const std::string& algorithm);
/// The spatial sizes of an input ('i') or an output ('o').
std::string spatial_sizes(char kind, const Shape& shape);

}  // namespace tensorcheck::benchdnn
