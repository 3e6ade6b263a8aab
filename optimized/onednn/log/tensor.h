#pragma once

#include <optional>
#include <string>
#include <vector>

#include "optimized/primitive.h"

namespace tensorcheck::onednn {

/// A memory descriptor in a log, such as "src:f32:a:blocked:aBcd8b::f0". Calls throw InputError or
/// Unsupported.
struct LoggedTensor {
  std::string name;
  std::string type;
  /// 'a': the library chose the layout; 'p': padded sizes; 'o' and '0': offsets.
  std::string marks;
  std::string format;
  std::string tag;
  std::string strides;       ///< Empty when it is dense.
  bool compensated = false;  ///< Sums of 8-bit weights follow the elements.
  std::string bias_mask;     ///< Of a matmul.

  /// As it was in the call, whoever chose it.
  Layout layout(const Shape& shape) const;
  /// As the caller asked for it.
  Layout requested_layout(const Shape& shape) const;
  /// Sets its type and its requested layout.
  void apply_to(TensorSpec& spec) const;
  /// As `requested_layout` for weights, of which `groups` is the count when they have a dimension
  /// for it.
  Layout weights_layout(const Shape& shape, std::optional<Int> groups) const;
};

/// The descriptors of one line. Those of absent tensors are left out.
std::vector<LoggedTensor> parse_logged_tensors(const std::string& field);

}  // namespace tensorcheck::onednn
