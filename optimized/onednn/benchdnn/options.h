#pragma once

#include <map>
#include <string>
#include <vector>

#include "optimized/family.h"

namespace tensorcheck::benchdnn {

/// The options in force for one problem. Each is taken as it is understood, so that none that
/// changes the meaning can be ignored. Calls throw InputError or Unsupported.
class Options {
 public:
  Options(Family driver, std::map<std::string, std::string> values)
      : driver_(driver), values_(std::move(values)) {}

  Family driver() const { return driver_; }

  /// In lower case, but for tags. An empty value gives `fallback`, as in benchdnn.
  std::string take(const std::string& key, const std::string& fallback = "");
  /// `count` values that colons separate; a single one stands for all.
  std::vector<std::string> take_each(const std::string& key, const std::string& fallback,
                                     std::size_t count);
  /// Throws Unsupported for any option that has not been taken and is not at its default.
  void finish();

 private:
  Family driver_;
  std::map<std::string, std::string> values_;
};

/// Whether benchdnn has such an option at all.
bool is_option(const std::string& key);

std::string lower(std::string text);

DType parse_dtype(const std::string& word);
/// Takes names such as "nChw8c" and "hwio" too.
Layout parse_tag(const std::string& tag, Int rank);
/// The layout that has `strides`, such as "24x4x1", and the blocks of `tagged`.
Layout with_strides(const Layout& tagged, const std::string& strides, const Shape& shape);
/// Grouped weights have a dimension for the group, which must lie just outside that of the outputs.
Layout merge_groups(const Layout& layout, Int groups, Int rank);
/// "2x3x4".
Shape parse_dims(const std::string& text);
/// A function with the parameters that it has; `from_result` is set by a "_dst" name.
Unary parse_eltwise(std::string name, double alpha, double beta, bool& from_result);

/// Reads the scales, zero points and post-ops into a problem that has its results.
void take_attributes(Options& options, Primitive& problem);

/// The problem that a descriptor, without its name, and the options state.
Primitive parse_problem(const std::string& descriptor, Options stated);

}  // namespace tensorcheck::benchdnn
