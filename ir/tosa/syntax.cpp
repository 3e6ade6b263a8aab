#include "ir/tosa/syntax.h"

#include <mlir/IR/Builders.h>
#include <mlir/IR/OpImplementation.h>

#include <array>

#include "ir/operation.h"

namespace tensorcheck {
namespace {

using mlir::OpAsmParser;
using mlir::OpAsmPrinter;
using mlir::OperationState;
using mlir::ParseResult;
using Operands = llvm::SmallVector<OpAsmParser::UnresolvedOperand>;
using Arguments = llvm::SmallVector<OpAsmParser::Argument>;

/// No release reads both custom forms of cond_if, so the parser notes which one it met: true for
/// LLVM 22's, which gives the condition's type. Without the note, cond_if is printed generically.
constexpr llvm::StringLiteral typed_condition = "tensorcheck.typed_condition";

/// An attribute that LLVM 22 writes as a bare word.
struct Enumeration {
  llvm::StringLiteral key;
  llvm::StringLiteral mnemonic;
};
constexpr std::array<Enumeration, 4> enumerations{{{"nan_mode", "nan_mode"},
                                                   {"rounding_mode", "rounding_mode"},
                                                   {"mode", "resize_mode"},
                                                   {"block_size", "block_size"}}};

const Enumeration* find_enumeration(llvm::StringRef key) {
  const auto* found = llvm::find_if(enumerations, [&](const auto& e) { return e.key == key; });
  return found == enumerations.end() ? nullptr : found;
}

ParseResult parse_named_attribute(OpAsmParser& parser, OperationState& state) {
  const llvm::SMLoc start = parser.getCurrentLocation();
  std::string key;
  if (parser.parseKeywordOrString(&key)) return mlir::failure();
  if (key.empty()) return parser.emitError(start, "expected an attribute's name");
  mlir::Builder& builder = parser.getBuilder();
  mlir::Attribute value = builder.getUnitAttr();
  if (mlir::succeeded(parser.parseOptionalEqual())) {
    const Enumeration* const enumeration = find_enumeration(key);
    llvm::StringRef word;
    if (enumeration != nullptr && mlir::succeeded(parser.parseOptionalKeyword(&word))) {
      value = mlir::OpaqueAttr::get(builder.getStringAttr("tosa"),
                                    (enumeration->mnemonic + "<" + word + ">").str(),
                                    builder.getNoneType());
    } else if (parser.parseAttribute(value)) {
      return mlir::failure();
    }
  }
  state.addAttribute(key, value);  // MLIR reports a repeated key.
  return mlir::success();
}

ParseResult parse_attributes(OpAsmParser& parser, OperationState& state) {
  return parser.parseCommaSeparatedList(OpAsmParser::Delimiter::OptionalBraces,
                                        [&] { return parse_named_attribute(parser, state); });
}

/// `%a, %b {attributes} : (A, B) -> C`
ParseResult parse_plain(OpAsmParser& parser, OperationState& state) {
  Operands operands;
  mlir::FunctionType type;
  if (parser.parseOperandList(operands) || parse_attributes(parser, state) ||
      parser.parseColonType(type)) {
    return mlir::failure();
  }
  state.addTypes(type.getResults());
  return parser.resolveOperands(operands, type.getInputs(), parser.getNameLoc(), state.operands);
}

/// `%a, %b : A, B`
ParseResult parse_yield(OpAsmParser& parser, OperationState& state) {
  Operands operands;
  llvm::SmallVector<mlir::Type> types;
  if (parser.parseOperandList(operands) || parse_attributes(parser, state)) return mlir::failure();
  if (operands.empty()) {
    std::ignore = parser.parseOptionalColon();
    return mlir::success();
  }
  return mlir::failure(
      parser.parseColonTypeList(types) ||
      parser.resolveOperands(operands, types, parser.getNameLoc(), state.operands));
}

ParseResult parse_variable_name(OpAsmParser& parser, OperationState& state) {
  mlir::StringAttr name;
  return mlir::failure(parser.parseSymbolName(name, "name", state.attributes) ||
                       parse_attributes(parser, state));
}

/// `@name = dense<1> : T` or `@name : T`
ParseResult parse_variable(OpAsmParser& parser, OperationState& state) {
  if (parse_variable_name(parser, state)) return mlir::failure();
  mlir::Type type;
  if (mlir::succeeded(parser.parseOptionalEqual())) {
    mlir::TypedAttr value;
    if (parser.parseAttribute(value, "initial_value", state.attributes)) return mlir::failure();
    type = value.getType();
  } else if (parser.parseColonType(type)) {
    return mlir::failure();
  }
  state.addAttribute("type", mlir::TypeAttr::get(type));
  return mlir::success();
}

/// `@name : T`
ParseResult parse_read(OpAsmParser& parser, OperationState& state) {
  return mlir::failure(parse_variable_name(parser, state) ||
                       parser.parseColonType(state.types.emplace_back()));
}

/// `@name, %a : T`
ParseResult parse_write(OpAsmParser& parser, OperationState& state) {
  OpAsmParser::UnresolvedOperand operand;
  mlir::Type type;
  return mlir::failure(parse_variable_name(parser, state) || parser.parseComma() ||
                       parser.parseOperand(operand) || parse_attributes(parser, state) ||
                       parser.parseColonType(type) ||
                       parser.resolveOperand(operand, type, state.operands));
}

/// LLVM 19 leaves out a yield of nothing.
ParseResult parse_region(OpAsmParser& parser, OperationState& state,
                         llvm::ArrayRef<OpAsmParser::Argument> arguments = {}) {
  mlir::Region& region = *state.addRegion();
  if (parser.parseRegion(region, arguments)) return mlir::failure();
  if (region.empty()) region.emplaceBlock();
  mlir::Block& block = region.back();
  if (block.empty() || name_of(&block.back()) != "tosa.yield") {
    block.push_back(mlir::Operation::create(OperationState(state.location, "tosa.yield")));
  }
  return mlir::success();
}

ParseResult parse_assignments(OpAsmParser& parser, Arguments& arguments, Operands& operands) {
  const mlir::OptionalParseResult list = parser.parseOptionalAssignmentList(arguments, operands);
  return list.has_value() ? *list : ParseResult(mlir::success());
}

/// `%c -> (R) {...} else {...}`, or from LLVM 22 `%c (%x = %a) : C (A) -> R {...} else {...}`
ParseResult parse_cond_if(OpAsmParser& parser, OperationState& state) {
  Operands operands(1);
  Arguments arguments;
  if (parser.parseOperand(operands[0]) || parse_assignments(parser, arguments, operands)) {
    return mlir::failure();
  }
  llvm::SmallVector<mlir::Type> types{
      mlir::RankedTensorType::get({}, parser.getBuilder().getI1Type())};
  const bool typed = mlir::succeeded(parser.parseOptionalColon());
  const auto parse_input_type = [&] { return parser.parseType(types.emplace_back()); };
  if (typed &&
      (parser.parseType(types[0]) ||
       parser.parseCommaSeparatedList(OpAsmParser::Delimiter::OptionalParen, parse_input_type))) {
    return mlir::failure();
  }
  state.addAttribute(typed_condition, parser.getBuilder().getBoolAttr(typed));
  return mlir::failure(
      parser.parseOptionalArrowTypeList(state.types) ||
      parser.resolveOperands(operands, types, parser.getNameLoc(), state.operands) ||
      parse_region(parser, state) || parser.parseKeyword("else") || parse_region(parser, state) ||
      parse_attributes(parser, state));
}

/// `(%x = %a) : (A) -> R {...} do {...}`
ParseResult parse_while_loop(OpAsmParser& parser, OperationState& state) {
  Operands operands;
  Arguments arguments;
  mlir::FunctionType type;
  if (parse_assignments(parser, arguments, operands) || parser.parseColonType(type) ||
      parser.resolveOperands(operands, type.getInputs(), parser.getNameLoc(), state.operands)) {
    return mlir::failure();
  }
  state.addTypes(type.getResults());
  for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i].type = type.getInput(i);
  return mlir::failure(parse_region(parser, state, arguments) || parser.parseKeyword("do") ||
                       parse_region(parser, state) ||
                       parser.parseOptionalAttrDictWithKeyword(state.attributes));
}

void print_attributes(mlir::Operation* op, OpAsmPrinter& printer,
                      llvm::ArrayRef<llvm::StringRef> elided = {}) {
  bool first = true;
  for (const mlir::NamedAttribute entry : op->getAttrs()) {
    const llvm::StringRef key = entry.getName();
    if (llvm::is_contained(elided, key)) continue;
    printer << (std::exchange(first, false) ? " {" : ", ");
    printer.printKeywordOrString(key);
    if (mlir::isa<mlir::UnitAttr>(entry.getValue())) continue;
    printer << " = ";
    if (mlir::isa<mlir::OpaqueAttr>(entry.getValue()) && find_enumeration(key) != nullptr) {
      printer << *word_attribute(op, key);
    } else {
      printer << entry.getValue();
    }
  }
  if (!first) printer << '}';
}

void print_plain(mlir::Operation* op, OpAsmPrinter& printer) {
  printer << ' ' << op->getOperands();
  print_attributes(op, printer);
  printer << " : ";
  printer.printFunctionalType(op);
}

void print_yield(mlir::Operation* op, OpAsmPrinter& printer) {
  printer << ' ' << op->getOperands();
  print_attributes(op, printer);
  printer << " : " << op->getOperandTypes();
}

void print_variable(mlir::Operation* op, OpAsmPrinter& printer) {
  printer << ' ';
  printer.printSymbolName(*word_attribute(op, "name"));
  print_attributes(op, printer, {"name", "type", "initial_value"});
  if (const mlir::Attribute value = op->getAttr("initial_value")) {
    printer << " = " << value;
  } else {
    printer << " : " << op->getAttr("type");
  }
}

void print_access(mlir::Operation* op, OpAsmPrinter& printer) {
  printer << ' ';
  printer.printSymbolName(*word_attribute(op, "name"));
  if (op->getNumOperands() == 1) printer << ", " << op->getOperand(0);
  print_attributes(op, printer, {"name"});
  printer << " : " << op->getOperandTypes() << op->getResultTypes();
}

void print_assignments(OpAsmPrinter& printer, mlir::Region& region, mlir::ValueRange values) {
  if (values.empty()) return;
  printer << " (";
  llvm::interleaveComma(llvm::zip(region.getArguments(), values), printer, [&](auto pair) {
    printer << std::get<0>(pair) << " = " << std::get<1>(pair);
  });
  printer << ')';
}

void print_cond_if(mlir::Operation* op, OpAsmPrinter& printer) {
  const mlir::OperandRange inputs = op->getOperands().drop_front();
  printer << ' ' << op->getOperand(0);
  if (*bool_attribute(op, typed_condition)) {
    print_assignments(printer, op->getRegion(0), inputs);
    printer << " : " << op->getOperand(0).getType();
    if (!inputs.empty()) printer << " (" << inputs.getTypes() << ')';
    printer.printArrowTypeList(op->getResultTypes());
  } else {
    printer << " -> (" << op->getResultTypes() << ')';
  }
  printer << ' ';
  printer.printRegion(op->getRegion(0));
  printer << " else ";
  printer.printRegion(op->getRegion(1));
  print_attributes(op, printer, {typed_condition});
}

void print_while_loop(mlir::Operation* op, OpAsmPrinter& printer) {
  print_assignments(printer, op->getRegion(0), op->getOperands());
  printer << " : ";
  printer.printFunctionalType(op);
  printer << ' ';
  printer.printRegion(op->getRegion(0), /*printEntryBlockArgs=*/false);
  printer << " do ";
  printer.printRegion(op->getRegion(1));
  printer.printOptionalAttrDictWithKeyword(op->getAttrs());
}

bool has_counts(mlir::Operation* op, unsigned operands, unsigned results) {
  return op->getNumOperands() == operands && op->getNumResults() == results &&
         op->getNumRegions() == 0 && op->hasAttrOfType<mlir::StringAttr>("name");
}

bool fits_plain(mlir::Operation* op) { return op->getNumRegions() == 0; }
bool fits_nothing(mlir::Operation* /*op*/) { return false; }
bool fits_yield(mlir::Operation* op) { return op->getNumOperands() > 0 && fits_plain(op); }
bool fits_read(mlir::Operation* op) { return has_counts(op, 0, 1); }
bool fits_write(mlir::Operation* op) { return has_counts(op, 1, 0); }
bool fits_variable(mlir::Operation* op) {
  return has_counts(op, 0, 0) && op->hasAttr("type") && !op->hasAttr("var_shape");
}
bool fits_cond_if(mlir::Operation* op) {
  return op->hasAttrOfType<mlir::BoolAttr>(typed_condition) && op->getNumOperands() > 0 &&
         op->getNumRegions() == 2;
}
bool fits_while_loop(mlir::Operation* op) {
  return op->getNumRegions() == 2 && op->getNumOperands() > 0 &&
         llvm::equal(op->getRegion(0).getArgumentTypes(), op->getOperandTypes());
}

struct Form {
  std::string_view name;
  ParseResult (*parse)(OpAsmParser&, OperationState&);
  bool (*fits)(mlir::Operation*);
  void (*print)(mlir::Operation*, OpAsmPrinter&);
};

const Form& form_of(std::string_view name) {
  static constexpr Form plain{"", parse_plain, fits_plain, print_plain};
  static constexpr std::array<Form, 9> special{{
      {"tosa.const", parse_plain, fits_nothing, nullptr},
      {"tosa.yield", parse_yield, fits_yield, print_yield},
      {"tosa.cond_if", parse_cond_if, fits_cond_if, print_cond_if},
      {"tosa.while_loop", parse_while_loop, fits_while_loop, print_while_loop},
      {"tosa.variable", parse_variable, fits_variable, print_variable},
      {"tosa.variable.read", parse_read, fits_read, print_access},
      {"tosa.variable_read", parse_read, fits_read, print_access},
      {"tosa.variable.write", parse_write, fits_write, print_access},
      {"tosa.variable_write", parse_write, fits_write, print_access},
  }};
  const auto* found = llvm::find_if(special, [&](const Form& form) { return form.name == name; });
  return found == special.end() ? plain : *found;
}

mlir::Attribute& properties_of(mlir::Operation* op) {
  return *op->getPropertiesStorage().as<mlir::Attribute*>();
}

/// An attribute without a dialect's prefix belongs to the operation itself.
void move_to_properties(mlir::Operation* op) {
  mlir::NamedAttrList own(mlir::dyn_cast_if_present<mlir::DictionaryAttr>(properties_of(op)));
  mlir::NamedAttrList others;
  for (const mlir::NamedAttribute entry : op->getAttrs()) {
    (entry.getName().strref().contains('.') ? others : own).set(entry.getName(), entry.getValue());
  }
  if (!own.empty()) properties_of(op) = own.getDictionary(op->getContext());
  op->setAttrs(others.getDictionary(op->getContext()));
}

/// LLVM 22 has the shape and the element type apart, and calls the name `sym_name`.
void respell_variable(mlir::Operation* op) {
  const auto declared = op->getAttrOfType<mlir::TypeAttr>("type");
  const auto type =
      declared ? mlir::dyn_cast<mlir::RankedTensorType>(declared.getValue()) : nullptr;
  if (!type) return;
  Shape shape = type.getShape().vec();
  std::ranges::replace(shape, mlir::ShapedType::kDynamic, -1);
  op->setAttr("var_shape", mlir::Builder(op->getContext()).getIndexTensorAttr(shape));
  op->setAttr("type", mlir::TypeAttr::get(type.getElementType()));
  op->setAttr("sym_name", op->removeAttr("name"));
}

void normalize_tosa(mlir::Operation* op) {
  mlir::Attribute& stored = properties_of(op);
  if (stored && !mlir::isa<mlir::DictionaryAttr>(stored)) {
    fail_at(op, "the properties must be a dictionary");
  }
  if (name_of(op) == "tosa.const") {
    if (!op->getAttrs().empty()) move_to_properties(op);
  } else if (stored) {
    mlir::NamedAttrList merged(op->getAttrDictionary());
    for (const auto entry : mlir::cast<mlir::DictionaryAttr>(std::exchange(stored, {}))) {
      merged.set(entry.getName(), entry.getValue());
    }
    op->setAttrs(merged.getDictionary(op->getContext()));
  }
}

void prepare_generic_tosa(mlir::Operation* root) {
  bool old_variables = false;
  root->walk([&](mlir::Operation* op) {
    old_variables = old_variables || name_of(op).starts_with("tosa.variable.");
  });
  root->walk([&](mlir::Operation* op) {
    if (dialect_of(op) != "tosa") return;
    if (name_of(op) == "tosa.variable" && fits_variable(op) && !old_variables) respell_variable(op);
    op->removeAttr(typed_condition);
    move_to_properties(op);
  });
}

}  // namespace

OpenSyntax tosa_syntax() {
  return {
      .parse =
          [](OpAsmParser& parser, OperationState& state) {
            return mlir::succeeded(form_of(state.name.getStringRef()).parse(parser, state));
          },
      .has_custom_form = [](mlir::Operation* op) { return form_of(name_of(op)).fits(op); },
      .print = [](mlir::Operation* op,
                  OpAsmPrinter& printer) { form_of(name_of(op)).print(op, printer); },
      .normalize = normalize_tosa,
      .prepare_generic = prepare_generic_tosa,
  };
}

}  // namespace tensorcheck
