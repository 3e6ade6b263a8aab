#pragma once

#include <string>
#include <vector>

#include "optimized/onednn/benchdnn/descriptor.h"
#include "optimized/onednn/benchdnn/options.h"
#include "optimized/onednn/names.h"

namespace tensorcheck::benchdnn {

using Words = std::vector<std::string>;

/// The steps that the parsers of all drivers share. They throw InputError or Unsupported.
struct ProblemBuilder {
  std::string text;  ///< The descriptor.
  Options options;
  Primitive problem;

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
  /// One source and one result, with --sdt, --ddt, --stag and --dtag.
  void convert(const Shape& shape, const char* result_tag);
  /// The batch, the channels and the input's spatial sizes.
  Shape source_shape(const Descriptor& sizes);
};

/// The enumerator whose oneDNN name ends in `word`, or is it.
template <class Enum>
Enum parse_algorithm(const std::string& word) {
  for (const Enum value : every<Enum>()) {
    const std::string full = onednn::algorithm_name(value);
    if (word == full || word == full.substr(full.find('_') + 1)) return value;
  }
  throw InputError("unknown algorithm '" + word + "'");
}

}  // namespace tensorcheck::benchdnn
