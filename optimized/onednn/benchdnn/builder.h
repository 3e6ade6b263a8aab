#pragma once

#include <string>
#include <utility>
#include <vector>

#include "optimized/onednn/benchdnn/options.h"

namespace tensorcheck::benchdnn {

using Words = std::vector<std::string>;

/// The steps that the parsers of all drivers share. They throw InputError or Unsupported.
class ProblemBuilder {
 public:
  ProblemBuilder(std::string descriptor, Options options)
      : text_(std::move(descriptor)), options_(std::move(options)) {}

 protected:
  /// Sets the pass, and returns whether the direction asks for a bias.
  bool direction(const char* fallback, const char* backward = "");
  Int batch(Int stated);
  /// The shapes of a descriptor such as "2x3:3x4".
  std::vector<Shape> shapes(std::size_t least, std::size_t most) const;
  Shape batched_shape();
  /// Words of --dt, or of benchdnn 2's --cfg, which runs them together.
  Words types(std::size_t count);
  void add_operand(const std::string& type, const Shape& shape, const std::string& tag);
  void add_result(const std::string& type, const std::string& tag);
  /// Applies --strides to the first `operands` operands and the result.
  void take_strides(std::size_t operands);

  std::string text_;
  Options options_;
  Problem problem_;
};

}  // namespace tensorcheck::benchdnn
