#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "ir/source.h"

namespace mlir {
class MLIRContext;
class Operation;
}  // namespace mlir

namespace tensorcheck {

struct Dialect;

/// Which functions may stay unread, where otherwise the whole module would not parse.
enum class Unread {
  none,
  foreign,  ///< Those with an operator whose syntax tensorcheck lacks.
  any,
};

/// A parsed program. It belongs to the thread that parsed it.
///
/// Modules parsed on one thread share an MLIR context, which is replaced now and then because it
/// never frees an attribute. So types and attributes of two modules must not be compared or mixed.
class Module {
 public:
  /// Checks the syntax and the structure, but not what the operators of open dialects mean.
  /// Throws InputError as "file:line:column: cause".
  explicit Module(const Source& source, Unread unread = Unread::none);

  /// The `builtin.module`.
  mlir::Operation* root() const { return root_.get(); }

  bool uses(const Dialect& dialect) const;

  /// Whether an operation such as `llvm.func`, in generic form, has this name.
  bool has_foreign_function(const std::string& name) const;
  /// Whether something that takes operands lies outside all functions.
  bool has_loose_operations() const;

  /// Text that the mlir-opt of the release that could read the source reads too. An unread
  /// function is only declared.
  std::string print(bool generic = false) const;

 private:
  struct Erase {
    void operator()(mlir::Operation* op) const;
  };

  /// Returns the first error, or "".
  std::string parse(const Source& source);

  std::shared_ptr<mlir::MLIRContext> context_;
  std::unique_ptr<mlir::Operation, Erase> root_;
  bool has_unread_ = false;
  mutable std::optional<std::set<std::string>> foreign_functions_;  ///< Found on first use.
};

}  // namespace tensorcheck
