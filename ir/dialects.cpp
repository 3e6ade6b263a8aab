#include "ir/dialects.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/DialectImplementation.h>

#include <array>

#include "ir/paddle/syntax.h"
#include "ir/stablehlo/dialect.h"
#include "ir/tensorflow/dialects.h"
#include "ir/tosa/syntax.h"

namespace tensorcheck {
namespace {

// TOSA's canonicalizers write `tensor.cast %x : A to B` where they refine a type.
const OpenSyntax tensor_syntax{
    .parse =
        [](mlir::OpAsmParser& parser, mlir::OperationState& state) {
          if (state.name.getStringRef() != "tensor.cast") {
            parser.emitError(parser.getNameLoc(), "is an unknown operator");
            return false;
          }
          mlir::OpAsmParser::UnresolvedOperand operand;
          mlir::Type from;
          return !(parser.parseOperand(operand) || parser.parseOptionalAttrDict(state.attributes) ||
                   parser.parseColonType(from) ||
                   parser.parseKeywordType("to", state.types.emplace_back()) ||
                   parser.resolveOperand(operand, from, state.operands));
        },
    .has_custom_form =
        [](mlir::Operation* op) {
          return op->getName().getStringRef() == "tensor.cast" && op->getNumOperands() == 1 &&
                 op->getNumResults() == 1 && op->getNumRegions() == 0;
        },
    .print =
        [](mlir::Operation* op, mlir::OpAsmPrinter& printer) {
          printer << ' ' << op->getOperand(0);
          printer.printOptionalAttrDict(op->getAttrs());
          printer << " : " << op->getOperand(0).getType() << " to " << op->getResult(0).getType();
        },
};

struct OpenDialectEntry {
  std::string_view name;
  const OpenSyntax* syntax;
};

constexpr auto open_dialects = std::to_array<OpenDialectEntry>({
    {"tosa", &tosa_syntax},
    {"tensor", &tensor_syntax},
    {"tf", &tensorflow_syntax},
    {"tfl", &tensorflow_syntax},
    {"pd", &paddle_syntax},
    {"phi", &paddle_syntax},
    {"phi_cpu", &paddle_syntax},
    {"phi_dt", &paddle_syntax},
    {"dt", &paddle_syntax},
    {"ts", &paddle_syntax},
    {"infrt", &paddle_syntax},
    {"external", &paddle_syntax},
    {"stablehlo", &stablehlo_syntax},
    {"check", &check_syntax},
    {"quantfork", &quantfork_syntax},
});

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
  OpenDialect(const OpenDialectEntry& entry, mlir::MLIRContext* context, mlir::TypeID id)
      : Dialect(entry.name, context, id), parse_{entry.syntax} {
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
  static const std::array<mlir::SelfOwningTypeID, open_dialects.size()> ids;
  context.allowUnregisteredDialects();
  context.loadDialect<mlir::func::FuncDialect, mlir::arith::ArithDialect>();
  mlir::RegisteredOperationName::insert<OldFunction>(*context.getLoadedDialect("builtin"));
  for (std::size_t i = 0; i < open_dialects.size(); ++i) {
    context.getOrLoadDialect(open_dialects[i].name, ids[i], [&] {
      return std::make_unique<OpenDialect>(open_dialects[i], &context, ids[i]);
    });
  }
}

bool is_known_dialect(std::string_view name) {
  return name == "builtin" || name == "func" || name == "arith" ||
         llvm::any_of(open_dialects, [&](const auto& entry) { return entry.name == name; });
}

}  // namespace tensorcheck
