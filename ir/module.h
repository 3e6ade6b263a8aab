#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "ir/source.h"

namespace mlir {
class MLIRContext;
class Operation;
}  // namespace mlir

namespace tensorcheck {

/// A parsed program. It belongs to the thread that parsed it.
///
/// Modules parsed on one thread share an MLIR context, which is replaced now and then because it
/// never frees an attribute. So types and attributes of two modules must not be compared or mixed.
class Module {
 public:
  /// Checks the syntax and the structure, but not what the operators of open dialects mean.
  /// Throws InputError as "file:line:column: cause".
  explicit Module(const Source& source);

  /// The `builtin.module`.
  mlir::Operation* root() const { return root_.get(); }

  /// Whether some operation's name starts with `dialect` and a dot.
  bool uses_dialect(std::string_view dialect) const;

  /// Text that the mlir-opt of the release that could read the source reads too.
  std::string print(bool generic = false) const;

 private:
  struct Erase {
    void operator()(mlir::Operation* op) const;
  };

  std::shared_ptr<mlir::MLIRContext> context_;
  std::unique_ptr<mlir::Operation, Erase> root_;
};

}  // namespace tensorcheck
