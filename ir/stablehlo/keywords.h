#pragma once

#include <mlir/IR/Builders.h>
#include <mlir/IR/OpImplementation.h>

#include "ir/operation.h"

namespace tensorcheck::stablehlo {

/// Reads the `word = value` parts of a custom form into the attributes of the generic form.
class KeywordReader {
 public:
  KeywordReader(mlir::OpAsmParser& parser, mlir::OperationState& state)
      : parser_(parser),
        state_(state),
        builder_(parser.getBuilder()),
        name_(state.name.getStringRef()) {}

 protected:
  using Delimiter = mlir::OpAsmParser::Delimiter;
  using Integers = llvm::SmallVector<Int>;
  using ParseResult = mlir::ParseResult;

  ParseResult keyword();
  /// Several keywords of a `dot_general` make this one attribute.
  mlir::Attribute dot_dimensions();

  ParseResult error(const llvm::Twine& cause);
  ParseResult list(Delimiter delimiter, llvm::function_ref<ParseResult()> entry);
  mlir::Attribute opaque(const llvm::Twine& text);
  ParseResult enumerator(llvm::StringRef kind, mlir::Attribute& value);
  ParseResult word_or_integer(std::string& text);

  mlir::OpAsmParser& parser_;
  mlir::OperationState& state_;
  mlir::Builder& builder_;
  llvm::StringRef name_;

 private:
  ParseResult integers(Integers& numbers);
  ParseResult tolerance();
  ParseResult dot_fields(llvm::StringRef kind);
  ParseResult precision();
  ParseResult algorithm();
  ParseResult padding();
  ParseResult reversal();

  std::vector<std::string> dot_fields_;
};

}  // namespace tensorcheck::stablehlo
