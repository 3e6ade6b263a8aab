#include "ir/open_dialect.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/DialectImplementation.h>

#include <map>

#include "ir/dialect.h"

namespace tensorcheck {
namespace {

/// Opaque types are equal when their text is, so their spacing must not depend on the author.
std::string with_standard_spacing(llvm::StringRef text) {
  std::string result;
  for (const char c : text) {
    if (!llvm::isSpace(c)) result += c;
    if (c == ',') result += ' ';
  }
  return result;
}

class OpenDialect : public mlir::Dialect {
 public:
  OpenDialect(std::string_view prefix, const OpenSyntax& syntax, mlir::MLIRContext* context,
              mlir::TypeID id)
      : Dialect(prefix, context, id), parse_{&syntax} {
    allowUnknownOperations();
    allowUnknownTypes();
  }

  std::optional<ParseOpHook> getParseOperationHook(llvm::StringRef /*name*/) const override {
    return ParseOpHook(parse_);
  }

  llvm::unique_function<void(mlir::Operation*, mlir::OpAsmPrinter&)> getOperationPrinter(
      mlir::Operation* op) const override {
    const OpenSyntax& syntax = *parse_.syntax;
    if (syntax.print == nullptr || !syntax.has_custom_form(op)) return nullptr;
    return syntax.print;
  }

  mlir::Attribute parseAttribute(mlir::DialectAsmParser& parser, mlir::Type type) const override {
    return mlir::OpaqueAttr::get(name_attribute(), parser.getFullSymbolSpec(),
                                 type ? type : mlir::NoneType::get(getContext()));
  }

  mlir::Type parseType(mlir::DialectAsmParser& parser) const override {
    return mlir::OpaqueType::get(name_attribute(),
                                 with_standard_spacing(parser.getFullSymbolSpec()));
  }

 private:
  mlir::StringAttr name_attribute() const {
    return mlir::StringAttr::get(getContext(), getNamespace());
  }

  /// A member, because the hook only refers to its callable.
  struct Parse {
    const OpenSyntax* syntax;
    mlir::ParseResult operator()(mlir::OpAsmParser& parser, mlir::OperationState& state) const {
      return mlir::success(syntax->parse(parser, state));
    }
  } parse_;
};

/// `func @f`, as functions were spelled until 2022. It is read as `func.func`.
class OldFunction : public mlir::Op<OldFunction> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OldFunction)
  using Op::Op;

  // NOLINTBEGIN(readability-identifier-naming): MLIR looks these up by name.
  static llvm::StringRef getOperationName() { return "builtin.func"; }
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }
  // NOLINTEND(readability-identifier-naming)

  static mlir::ParseResult parse(mlir::OpAsmParser& parser, mlir::OperationState& state) {
    state.name = mlir::OperationName(mlir::func::FuncOp::getOperationName(), parser.getContext());
    return mlir::func::FuncOp::parse(parser, state);
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): MLIR dispatches statically.
  mlir::LogicalResult verify() { return emitOpError("has no generic form; write func.func"); }
};

}  // namespace

void load_dialects(mlir::MLIRContext& context) {
  static const auto ids = [] {
    std::map<std::string_view, mlir::SelfOwningTypeID> by_prefix;
    for (const Dialect& dialect : dialects()) {
      if (dialect.upstream != nullptr) continue;
      for (const std::string_view prefix : dialect.prefixes) by_prefix.try_emplace(prefix);
    }
    return by_prefix;
  }();
  context.allowUnregisteredDialects();
  context.loadDialect<mlir::func::FuncDialect>();
  mlir::DialectRegistry on_demand;
  for (const Dialect& dialect : dialects()) {
    if (dialect.upstream != nullptr) dialect.upstream(on_demand);
  }
  context.appendDialectRegistry(on_demand);
  mlir::RegisteredOperationName::insert<OldFunction>(*context.getLoadedDialect("builtin"));
  for (const auto& [prefix, id] : ids) {
    context.getOrLoadDialect(prefix, id, [&] {
      return std::make_unique<OpenDialect>(prefix, find_dialect(prefix)->syntax, &context, id);
    });
  }
}

bool is_known_dialect(std::string_view name) {
  return name == "builtin" || name == "func" || find_dialect(name) != nullptr;
}

}  // namespace tensorcheck
