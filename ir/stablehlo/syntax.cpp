#include <llvm/ADT/StringExtras.h>

#include <array>

#include "ir/stablehlo/keywords.h"
#include "ir/stablehlo/lowering.h"

namespace tensorcheck {
namespace {

using mlir::failure;
using mlir::success;

/// Reads one operation.
class Reader : stablehlo::KeywordReader {
 public:
  using KeywordReader::KeywordReader;

  ParseResult operation() {
    if (name_ == "stablehlo.constant") return constant();
    if (name_ == "stablehlo.reduce") return reduce();
    if (name_ == "stablehlo.return") {
      llvm::SmallVector<mlir::Type> types;
      return failure(parser_.parseOperandList(operands_) || attributes() ||
                     parser_.parseOptionalColonTypeList(types) || resolve(types));
    }
    if (name_.starts_with("check.") && name_.ends_with("_const")) return check_constant();
    if (name_.starts_with("stablehlo.") && find_operator(name_) == nullptr) {
      return error("is an operator that tensorcheck lacks");
    }
    const ParseResult head = name_ == "stablehlo.compare"       ? compare()
                             : name_ == "stablehlo.convolution" ? convolution()
                             : name_ == "stablehlo.custom_call" ? custom_call()
                             : name_ == "stablehlo.slice"       ? slice()
                                                                : operands_and_keywords();
    return failure(head || attributes() || types());
  }

 private:
  ParseResult attributes() { return parser_.parseOptionalAttrDict(state_.attributes); }
  ParseResult resolve(mlir::TypeRange types) {
    return parser_.resolveOperands(operands_, types, parser_.getNameLoc(), state_.operands);
  }
  bool comma() { return mlir::succeeded(parser_.parseOptionalComma()); }
  ParseResult named_enumerator(llvm::StringRef attribute, llvm::StringRef kind) {
    mlir::Attribute value;
    if (enumerator(kind, value)) return failure();
    state_.addAttribute(attribute, value);
    return success();
  }

  /// `: (A, B) -> C`, or one type for all, or a predicate's type and then one for the rest.
  ParseResult types() {
    llvm::SmallVector<mlir::Type> given;
    if (parser_.parseColonTypeList(given)) return failure();
    if (const auto function = mlir::dyn_cast<mlir::FunctionType>(given[0])) {
      state_.addTypes(function.getResults());
      return resolve(function.getInputs());
    }
    const mlir::Type last = given.back();
    if (!name_.starts_with("check.")) state_.addTypes(last);
    given.resize(operands_.size(), last);
    return resolve(given);
  }

  ParseResult elements(mlir::Type& type) {
    mlir::ElementsAttr value;
    if (parser_.parseAttribute(value, "value", state_.attributes)) return failure();
    type = value.getType();
    return success();
  }

  ParseResult constant() {
    if (mlir::succeeded(parser_.parseOptionalLParen())) {
      // A quantized constant's type is not that of its elements.
      return failure(parser_.parseRParen() ||
                     (mlir::succeeded(parser_.parseOptionalLess()) &&
                      (attributes() || parser_.parseGreater())) ||
                     attributes() || types());
    }
    return failure(attributes() || elements(state_.types.emplace_back()));
  }

  ParseResult check_constant() {
    mlir::Type type;
    return failure(parser_.parseOperand(operands_.emplace_back()) || parser_.parseComma() ||
                   elements(type) || (comma() && keyword()) || attributes() || resolve(type));
  }

  /// `%a, %b, dims = [0]`
  ParseResult operands_and_keywords() {
    do {
      mlir::OpAsmParser::UnresolvedOperand operand;
      const mlir::OptionalParseResult found = parser_.parseOptionalOperand(operand);
      if (found.has_value() ? *found : keyword()) return failure();
      if (found.has_value()) operands_.push_back(operand);
    } while (comma());
    if (name_ == "stablehlo.dot_general") {
      state_.addAttribute("dot_dimension_numbers", dot_dimensions());
    }
    return success();
  }

  /// `GT, %a, %b, FLOAT`
  ParseResult compare() {
    return failure(named_enumerator("comparison_direction", "comparison_direction") ||
                   parser_.parseComma() || parser_.parseOperand(operands_.emplace_back()) ||
                   parser_.parseComma() || parser_.parseOperand(operands_.emplace_back()) ||
                   (comma() && named_enumerator("compare_type", "comparison_type")));
  }

  ParseResult layout(std::string& text) {
    std::vector<std::string> labels;
    if (list(Delimiter::Square, [&] { return word_or_integer(labels.emplace_back()); }))
      return failure();
    text = "[" + llvm::join(labels, ", ") + "]";
    return success();
  }

  /// `(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [2]}`
  ParseResult convolution() {
    std::array<std::string, 3> layouts;
    if (parser_.parseOperandList(operands_, Delimiter::Paren) ||
        parser_.parseKeyword("dim_numbers") || parser_.parseEqual() || layout(layouts[0]) ||
        parser_.parseKeyword("x") || layout(layouts[1]) || parser_.parseArrow() ||
        layout(layouts[2])) {
      return failure();
    }
    state_.addAttribute("dimension_numbers",
                        opaque("conv<" + layouts[0] + "x" + layouts[1] + "->" + layouts[2] + ">"));
    return failure(parser_.parseComma() || parser_.parseKeyword("window") || parser_.parseEqual() ||
                   list(Delimiter::Braces, [&] { return keyword(); }));
  }

  /// `@target(%a, %b)`
  ParseResult custom_call() {
    mlir::StringAttr target;
    return failure(parser_.parseSymbolName(target, "call_target_name", state_.attributes) ||
                   parser_.parseOperandList(operands_, Delimiter::Paren));
  }

  /// `%x [0:4, 1:9:2]`
  ParseResult slice() {
    Integers starts;
    Integers limits;
    Integers strides;
    const auto range = [&]() -> ParseResult {
      strides.push_back(1);
      return failure(
          parser_.parseInteger(starts.emplace_back()) || parser_.parseColon() ||
          parser_.parseInteger(limits.emplace_back()) ||
          (mlir::succeeded(parser_.parseOptionalColon()) && parser_.parseInteger(strides.back())));
    };
    if (parser_.parseOperand(operands_.emplace_back()) || list(Delimiter::Square, range))
      return failure();
    state_.addAttribute("start_indices", builder_.getDenseI64ArrayAttr(starts));
    state_.addAttribute("limit_indices", builder_.getDenseI64ArrayAttr(limits));
    state_.addAttribute("strides", builder_.getDenseI64ArrayAttr(strides));
    return success();
  }

  /// `(%x init: %a), ... [applies OP] across dimensions = [1] : TYPE [reducer(...) {...}]`
  ParseResult reduce() {
    llvm::SmallVector<mlir::OpAsmParser::UnresolvedOperand> initial;
    const auto input = [&]() -> ParseResult {
      return failure(parser_.parseLParen() || parser_.parseOperand(operands_.emplace_back()) ||
                     parser_.parseKeyword("init") || parser_.parseColon() ||
                     parser_.parseOperand(initial.emplace_back()) || parser_.parseRParen());
    };
    if (list(Delimiter::None, input)) return failure();
    operands_.append(initial);
    llvm::StringRef applied;
    if ((mlir::succeeded(parser_.parseOptionalKeyword("applies")) &&
         parser_.parseKeyword(&applied)) ||
        parser_.parseKeyword("across") || keyword() || attributes() || types()) {
      return failure();
    }
    if (applied.empty()) return reducer(initial.size());
    if (initial.size() != 1 || state_.types.size() != 1 || !applied.starts_with("stablehlo.") ||
        !mlir::isa<mlir::TensorType>(state_.types[0])) {
      return error("applies one StableHLO operator to one tensor");
    }
    const mlir::Type scalar = mlir::RankedTensorType::get(
        {}, mlir::cast<mlir::TensorType>(state_.types[0]).getElementType());
    mlir::Block& body = state_.addRegion()->emplaceBlock();
    body.addArguments({scalar, scalar}, {state_.location, state_.location});
    mlir::OpBuilder inside(builder_.getContext());
    inside.setInsertionPointToEnd(&body);
    mlir::Operation* const op =
        inside.create(mlir::OperationState(state_.location, applied, body.getArguments(), scalar));
    inside.create(mlir::OperationState(state_.location, "stablehlo.return", op->getResults(), {}));
    return success();
  }

  /// Each input has its pair of arguments. The block takes all first ones, then all second ones.
  ParseResult reducer(std::size_t inputs) {
    if (parser_.parseKeyword("reducer")) return failure();
    llvm::SmallVector<mlir::OpAsmParser::Argument> arguments(2 * inputs);
    for (std::size_t i = 0; i < inputs; ++i) {
      if (parser_.parseLParen() || parser_.parseArgument(arguments[i], /*allowType=*/true) ||
          parser_.parseComma() ||
          parser_.parseArgument(arguments[inputs + i], /*allowType=*/true) ||
          parser_.parseRParen()) {
        return failure();
      }
    }
    return parser_.parseRegion(*state_.addRegion(), arguments);
  }

  llvm::SmallVector<mlir::OpAsmParser::UnresolvedOperand> operands_;
};

bool parse_operation(mlir::OpAsmParser& parser, mlir::OperationState& state) {
  return mlir::succeeded(Reader(parser, state).operation());
}

/// Constants, returns and elementwise operators without attributes. The rest are printed in the
/// generic form, which every release reads.
bool has_custom_form(mlir::Operation* op) {
  if (op->getNumRegions() > 0 || op->getPropertiesAsAttribute()) return false;
  if (name_of(op) == "stablehlo.return")
    return op->getAttrs().empty() && op->getNumResults() == 0 && op->getNumOperands() > 0;
  if (op->getNumResults() != 1) return false;
  if (name_of(op) == "stablehlo.constant") {
    const auto value = op->getAttrOfType<mlir::ElementsAttr>("value");
    return value && op->getNumOperands() == 0 && op->getAttrs().size() == 1 &&
           value.getType() == op->getResult(0).getType();
  }
  return has_role(op, OperatorRole::elementwise) && name_of(op) != "stablehlo.compare" &&
         op->getAttrs().empty() && op->getNumOperands() > 0;
}

void print_operation(mlir::Operation* op, mlir::OpAsmPrinter& printer) {
  if (op->getNumOperands() == 0) {
    printer << ' ' << op->getAttr("value");
    return;
  }
  printer << ' ' << op->getOperands() << " : ";
  const auto is_result_type = [&](mlir::Type type) { return type == op->getResult(0).getType(); };
  if (op->getNumResults() == 0) {
    printer << op->getOperandTypes();
  } else if (name_of(op) != "stablehlo.select" &&
             llvm::all_of(op->getOperandTypes(), is_result_type)) {
    printer << op->getResult(0).getType();
  } else {
    printer.printFunctionalType(op);
  }
}

}  // namespace

OpenSyntax stablehlo::syntax() { return {parse_operation, has_custom_form, print_operation}; }

}  // namespace tensorcheck
