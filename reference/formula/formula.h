#pragma once

#include <memory>
#include <string>
#include <vector>

#include "reference/formula/inputs.h"

namespace tensorcheck {

/// What a kernel computes, in its author's words. docs/formulas.md has the notation, whose meaning
/// never changes, since stored cases hold it. Cheap to copy.
///
/// Its members throw InputError with the column of a mistake.
class Formula {
 public:
  /// Copies one number.
  Formula();
  Formula(const std::string& text, const std::string& inputs);

  const std::string& text() const { return parsed_->text; }
  const std::string& inputs_text() const { return parsed_->inputs_text; }
  const DeclaredInputs& inputs() const { return parsed_->inputs; }

  /// Its arguments are the inputs and then the results, all dense and row-major. Throws LimitError
  /// for sizes that are too large.
  KernelGraph graph(const NamedSizes& sizes) const;
  /// For tensors that exist already.
  KernelGraph graph(const std::vector<TensorType>& inputs) const;
  /// Looks for a mistake at a range of sizes within `constraints`, as one may show at only some.
  void check(const Constraints& constraints) const;

  /// White space does not count.
  bool operator==(const Formula& other) const;

 private:
  struct Parsed {
    std::string text;
    std::string inputs_text;
    std::vector<notation::Statement> statements;
    DeclaredInputs inputs;
    std::vector<std::string> words;  ///< Of both texts.
  };

  KernelGraph graph(const NamedSizes& sizes, const std::vector<TensorType>& types) const;

  std::shared_ptr<const Parsed> parsed_;
};

}  // namespace tensorcheck
