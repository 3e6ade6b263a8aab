#pragma once

#include <string>
#include <vector>

#include "optimized/primitive.h"

namespace tensorcheck::onednn {

using Words = std::vector<std::string>;

/// The steps that the primitives share in writing `descriptor_statements`.
struct CallWriter {
  const Primitive& problem;
  bool version_2;

  template <class Op>
  const Op& op() const {
    return std::get<Op>(problem.op);
  }

  // Arguments.
  static std::string algorithm(const std::string& name) { return "algorithm::" + name; }
  std::string kind() const;
  std::string bias() const { return problem.has_bias() ? "bias_md" : "memory::desc()"; }
  std::string in_out() const { return version_2 ? "src_md" : "src_md, dst_md"; }
  /// The gradients of a result, and of both ends, after the forward primitive.
  static std::string dy() { return "forward.dst_desc()"; }
  std::string gradients() const { return version_2 ? "src_md" : "src_md, " + dy(); }

  /// Empty `arguments` are left out. `hint` is the text that follows them.
  Words define(const std::string& primitive, Words arguments, const std::string& variable = "pd",
               const std::string& hint = "") const;
  /// A backward primitive, after the forward one that it needs.
  Words with_hint(const std::string& forward, const Words& forward_arguments,
                  const std::string& backward, const Words& arguments) const;
  /// Whichever pass the problem has of a primitive such as "lrn".
  Words either_pass(const std::string& stem, const Words& forward, const Words& backward) const;
  /// One that takes a list of sources.
  Words joining(const std::string& primitive, const std::string& parameter) const;
};

/// C++ statements that define the primitive descriptor `pd`, from `cpu`, `attr` and a memory
/// descriptor NAME_md for each argument.
std::vector<std::string> descriptor_statements(const Primitive& problem, int major_version);

// C++ expressions.
std::string dims_text(const Shape& shape);
std::string float_text(double value);
std::string floats_text(const std::vector<double>& values);

}  // namespace tensorcheck::onednn
