#include <mlir/IR/Builders.h>
#include <mlir/IR/OpImplementation.h>

#include <array>

#include "ir/paddle/operators.h"

namespace tensorcheck::paddle {
namespace {

using mlir::OpAsmParser;
using mlir::OperationState;
using mlir::ParseResult;
using Operands = llvm::SmallVector<OpAsmParser::UnresolvedOperand>;
using Types = llvm::SmallVector<mlir::Type>;

/// The type that ends a name such as `infrt.add.f32`.
ParseResult type_in_name(OpAsmParser& parser, const OperationState& state, mlir::Type& type) {
  mlir::Builder& builder = parser.getBuilder();
  type = llvm::StringSwitch<mlir::Type>(state.name.getStringRef().rsplit('.').second)
             .Case("f32", builder.getF32Type())
             .Case("f64", builder.getF64Type())
             .Case("i32", builder.getI32Type())
             .Case("i64", builder.getI64Type())
             .Default({});
  if (!type) return parser.emitError(parser.getNameLoc(), "is an unknown operator");
  return mlir::success();
}

mlir::Type opaque_type(OpAsmParser& parser, llvm::StringRef dialect, llvm::StringRef name) {
  return mlir::OpaqueType::get(parser.getBuilder().getStringAttr(dialect), name);
}

ParseResult resolve(OpAsmParser& parser, OperationState& state, const Operands& operands,
                    mlir::TypeRange types) {
  return parser.resolveOperands(operands, types, parser.getNameLoc(), state.operands);
}

/// `(%a : A) {attributes}`, `(%a, %b) {attributes} : (A, B) -> C`, or `%a : A -> B`
ParseResult parse_plain(OpAsmParser& parser, OperationState& state) {
  Operands operands;
  Types types;
  const bool parenthesized = mlir::succeeded(parser.parseOptionalLParen());
  if (parser.parseOperandList(operands) ||
      (parenthesized && (parser.parseOptionalColonTypeList(types) || parser.parseRParen())) ||
      parser.parseOptionalAttrDict(state.attributes) ||
      (types.empty() && parser.parseOptionalColonTypeList(types)) ||
      parser.parseOptionalArrowTypeList(state.types)) {
    return mlir::failure();
  }
  if (types.size() == 1 && mlir::isa<mlir::FunctionType>(types[0])) {
    const auto function = mlir::cast<mlir::FunctionType>(types[0]);
    state.addTypes(function.getResults());
    return resolve(parser, state, operands, function.getInputs());
  }
  return resolve(parser, state, operands, types);
}

/// `@f(%a) : (A) -> B`
ParseResult parse_call(OpAsmParser& parser, OperationState& state) {
  mlir::FlatSymbolRefAttr callee;
  return mlir::failure(parser.parseAttribute(callee, "callee", state.attributes) ||
                       parse_plain(parser, state));
}

/// `[3, 5] -> T`
ParseResult parse_create(OpAsmParser& parser, OperationState& state) {
  mlir::ArrayAttr shape;
  return mlir::failure(parser.parseAttribute(shape, "shape", state.attributes) ||
                       parser.parseOptionalAttrDict(state.attributes) ||
                       parser.parseArrowTypeList(state.types));
}

/// `1.5`
ParseResult parse_constant(OpAsmParser& parser, OperationState& state) {
  mlir::Attribute value;
  mlir::Type& type = state.types.emplace_back();
  return mlir::failure(type_in_name(parser, state, type) ||
                       parser.parseOptionalAttrDict(state.attributes) ||
                       parser.parseAttribute(value, type, "value", state.attributes));
}

ParseResult parse_operands_of_type(OpAsmParser& parser, OperationState& state, mlir::Type type) {
  Operands operands;
  return mlir::failure(parser.parseOperandList(operands) ||
                       parser.parseOptionalAttrDict(state.attributes) ||
                       parser.resolveOperands(operands, type, state.operands));
}

/// `%a`
ParseResult parse_scalars(OpAsmParser& parser, OperationState& state) {
  mlir::Type type;
  return mlir::failure(type_in_name(parser, state, type) ||
                       parse_operands_of_type(parser, state, type));
}

/// `%a, %b`
ParseResult parse_arithmetic(OpAsmParser& parser, OperationState& state) {
  return mlir::failure(type_in_name(parser, state, state.types.emplace_back()) ||
                       parse_scalars(parser, state));
}

/// `("text")`
ParseResult parse_get_string(OpAsmParser& parser, OperationState& state) {
  mlir::StringAttr text;
  state.addTypes(opaque_type(parser, "infrt", "string"));
  return mlir::failure(parser.parseLParen() ||
                       parser.parseAttribute(text, "value", state.attributes) ||
                       parser.parseRParen() || parser.parseOptionalAttrDict(state.attributes));
}

/// `(%text)`
ParseResult parse_print_string(OpAsmParser& parser, OperationState& state) {
  return mlir::failure(
      parser.parseLParen() ||
      parse_operands_of_type(parser, state, opaque_type(parser, "infrt", "string")) ||
      parser.parseRParen() || parser.parseOptionalAttrDict(state.attributes));
}

/// `[1, 57, 92]`
ParseResult parse_build_shape(OpAsmParser& parser, OperationState& state) {
  mlir::ArrayAttr sizes;
  state.addTypes(opaque_type(parser, "ts", "shape"));
  return parser.parseAttribute(sizes, "value", state.attributes);
}

/// `%shape`
ParseResult parse_print_shape(OpAsmParser& parser, OperationState& state) {
  return parse_operands_of_type(parser, state, opaque_type(parser, "ts", "shape"));
}

struct Form {
  std::string_view prefix;
  ParseResult (*parse)(OpAsmParser&, OperationState&);
};

constexpr auto forms = std::to_array<Form>({
    {"dt.create_uninit_tensor.", parse_create},
    {"infrt.call", parse_call},
    {"infrt.constant.", parse_constant},
    {"infrt.add.", parse_arithmetic},
    {"infrt.sub.", parse_arithmetic},
    {"infrt.mul.", parse_arithmetic},
    {"infrt.div.", parse_arithmetic},
    {"infrt.print.", parse_scalars},
    {"infrt.get_string", parse_get_string},
    {"infrt.print_string", parse_print_string},
    {"ts.build_shape", parse_build_shape},
    {"ts.print_shape", parse_print_shape},
});

}  // namespace

bool parse_operation(OpAsmParser& parser, OperationState& state) {
  for (const Form& form : forms) {
    if (state.name.getStringRef().starts_with(form.prefix)) {
      return mlir::succeeded(form.parse(parser, state));
    }
  }
  return mlir::succeeded(parse_plain(parser, state));
}

}  // namespace tensorcheck::paddle
