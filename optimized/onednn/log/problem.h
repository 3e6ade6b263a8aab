#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optimized/family.h"
#include "optimized/onednn/log/tensor.h"

namespace tensorcheck::onednn {

/// The fields of one line of an ONEDNN_VERBOSE log that state its problem.
struct LoggedCall {
  std::string primitive;
  std::string propagation;
  std::string tensors;
  std::string attributes;
  std::string auxiliary;
  std::string sizes;
  bool before_3 = false;  ///< The log names a release before 3.0.
};

/// A logged call on its way into benchdnn's terms. Calls throw InputError or Unsupported.
struct LogTranslation {
  const LoggedCall& call;
  std::vector<LoggedTensor> tensors;
  std::map<std::string, std::string> options;
  std::string descriptor;  ///< When it is not the first of `size_words`.

  /// The `index`-th tensor with one of these names, or null.
  const LoggedTensor* find(std::string_view names, std::size_t index = 0) const;
  const LoggedTensor& get(std::string_view names, std::size_t index = 0) const;
  const LoggedTensor& source(std::size_t index = 0) const {
    return get("src|data|diff_src", index);
  }
  const LoggedTensor& weights() const { return get("wei|diff_wei"); }
  const LoggedTensor* bias() const { return find("bia|diff_bia"); }
  const LoggedTensor& result() const;
  /// Up to 2.3 a blank comes before the result's sizes, and some operators print bare ones.
  std::vector<std::string> size_words() const;
};

/// Sets --sdt to the types of all sources, and --ddt.
void restate_types(LogTranslation& log);
/// Sets --dt to the type of the source.
void restate_one_type(LogTranslation& log);
/// Sets it to those of the source and the result.
void restate_both_ends(LogTranslation& log);
/// Gives each operand the type and the layout of its source.
void complete_sources(const LogTranslation& log, Primitive& problem);
/// A log has only the leading padding. Of the trailing ones that give the same result, a model
/// most likely has the leading one again, or else none.
void guess_trailing_padding(Window& window);

/// Nothing for a primitive that tensorcheck lacks.
std::optional<Family> family_of_primitive(const std::string& primitive);

/// Throws InputError for a malformed call, and Unsupported for one beyond tensorcheck.
Primitive problem_of(const LoggedCall& call);

}  // namespace tensorcheck::onednn
