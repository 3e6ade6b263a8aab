#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reference/formula/constraints.h"
#include "reference/graph/kernel_graph.h"

namespace tensorcheck {

/// By our name for it, or by that of NumPy or PyTorch.
std::optional<DType> type_named(const std::string& word);

/// The tensors that a kernel's `inputs` lists: "x: f32[M, K], scales: f16[K / 32] in [0, 1]".
class DeclaredInputs {
 public:
  DeclaredInputs() = default;
  /// Throws InputError with the column of a mistake.
  explicit DeclaredInputs(const std::string& text);

  const std::vector<notation::TensorDeclaration>& list() const { return list_; }
  /// In the order in which they appear.
  const std::vector<std::string>& size_names() const { return size_names_; }
  /// Those of `where`, and that each size of each input is a whole number above zero.
  Constraints constraints(const std::string& where) const;

  // These throw InputError with the column of what does not fit.

  std::vector<TensorType> types(const NamedSizes& sizes) const;
  std::optional<ValueRange> range(Int input, const NamedSizes& sizes) const;
  /// The sizes at which the inputs have these types. One that is only named may have any.
  NamedSizes sizes_of(const std::vector<TensorType>& types) const;

 private:
  double value_of(const notation::Expression& expression, const NamedSizes& sizes) const;

  std::vector<notation::TensorDeclaration> list_;
  std::vector<std::string> size_names_;
};

}  // namespace tensorcheck
