#include "ir/spelled_signature.h"

#include <mlir/IR/SymbolTable.h>
#include <mlir/IR/TypeUtilities.h>

#include "ir/import.h"

namespace tensorcheck {
namespace {

SpelledType spelled(mlir::Type type) {
  using enum SpelledType::Container;
  const DeclaredType declared = to_declared(type);
  if (!declared.shape) throw Unsupported("the rank of " + type_text(type) + " is open");
  const mlir::Type element = mlir::getElementTypeOrSelf(type);
  return {.container = mlir::isa<mlir::VectorType>(type) ? vector
                       : element == type                 ? scalar
                                                         : tensor,
          .whole = type_text(type),
          .element = type_text(element),
          .shape = *declared.shape,
          .dtype = declared.dtype,
          .bits = element.isIntOrFloat() ? static_cast<int>(element.getIntOrFloatBitWidth())
                                         : bit_width(declared.dtype)};
}

}  // namespace

SpelledSignature spelled_signature(const Module& module, const std::string& function) {
  mlir::Operation* const op = mlir::SymbolTable::lookupSymbolIn(module.root(), function);
  if (op == nullptr) throw InputError("there is no function @" + function);
  const mlir::FunctionType type = function_type(op);
  SpelledSignature signature;
  for (const mlir::Type input : type.getInputs()) signature.arguments.push_back(spelled(input));
  for (const mlir::Type result : type.getResults()) signature.results.push_back(spelled(result));
  return signature;
}

}  // namespace tensorcheck
