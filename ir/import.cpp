// Walks a function, inlines its calls, and hands each operation to its dialect.

#include "ir/tosa/import.h"
#include "ir/importer.h"
#include "ir/quantization.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

mlir::Operation* find_callee(mlir::Operation* call,
                             llvm::function_ref<mlir::Operation*(mlir::SymbolRefAttr)> look_up) {
  const auto symbol = mlir::dyn_cast_if_present<mlir::SymbolRefAttr>(attribute(call, "callee"));
  mlir::Operation* const callee = symbol ? look_up(symbol) : nullptr;
  if (callee == nullptr) fail_at(call, "the callee is not defined");
  return callee;
}

}  // namespace

bool is_terminator(mlir::Operation* op) {
  return name_of(op) == "tosa.yield" || name_of(op) == "func.return" ||
         name_of(op) == "stablehlo.return";
}

void require_counts(mlir::Operation* op, std::size_t operands, std::size_t results) {
  if (op->getNumOperands() != operands || op->getNumResults() != results) {
    throw InputError("it must have " + std::to_string(operands) + " operand(s) and " +
                     std::to_string(results) + " result(s)");
  }
}

std::vector<DeclaredType> result_types(mlir::Operation* op) {
  std::vector<DeclaredType> types;
  for (const mlir::Type type : op->getResultTypes()) types.push_back(to_declared(type));
  return types;
}

Graph Importer::import(mlir::Operation* function, const std::vector<mlir::Operation*>& variables,
                       const std::vector<Shape>& shapes) {
  const auto place = function->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  graph().file = place ? place.getFilename().str() : "<unknown>";
  note_origin(function);
  Results arguments;
  located(function, [&] {
    const auto declared = function->getRegion(0).getArgumentTypes();
    require(declared.size() == shapes.size(), "the number of arguments differs");
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      arguments.push_back(argument(declared[i], shapes[i]));
    }
  });
  for (mlir::Operation* variable : variables) import_located(variable);
  for (mlir::Operation& op : function->getRegion(0).front()) {
    if (name_of(&op) == "tosa.variable") located(&op, [&] { tosa::declare_variable(*this, &op); });
  }
  graph().body.results = import_region(function, 0, arguments);
  if (graph().numerics) graph().extensions.clear();  // They are all extensions of TOSA.
  return std::move(graph());
}

void Importer::import_alone(mlir::Operation* op) {
  const Int longest_list = 2 * limit(Limit::rank);
  for (const mlir::Value operand : op->getOperands()) {
    const DeclaredType type = to_declared(operand.getType());
    if (!type.is_static()) return;
    mlir::Operation* const producer = operand.getDefiningOp();
    if (producer && constant_elements(producer) && element_count(*type.shape) <= longest_list) {
      import_located(producer);
    } else {
      values_[operand] = builder_.declare({type.dtype, *type.shape});
    }
  }
  if (dialect_of(op) != "tfl") return import_located(op);
  // TFLite's tools do not verify a declared result, and its own tests rely on that.
  const Results operands = operands_of(op);
  located(op, [&] { import_simple(op, operands); });
}

Graph Importer::import_with_producers(mlir::Operation* op) {
  for (const mlir::Value operand : op->getOperands()) import_located(operand.getDefiningOp());
  import_located(op);
  for (const mlir::Value result : op->getResults()) {
    graph().body.results.push_back(values_[result]);
  }
  return std::move(graph());
}

void Importer::note_origin(mlir::Operation* op) {
  const auto place = mlir::dyn_cast<mlir::FileLineColLoc>(op->getLoc());
  builder_.set_origin(
      {std::string(name_of(op)), place ? place.getLine() : 0, place ? place.getColumn() : 0});
}

ValueId Importer::argument(mlir::Type declared, const Shape& shape) {
  const ValueId value = builder_.declare({to_declared(declared).dtype, shape});
  graph().body.arguments.push_back(value);
  if (const auto type = quantized_type_of(declared);
      type && type->most - type->least < (Int{1} << bit_width(type->storage)) - 1) {
    graph().narrow_ranges[value] = {type->least, type->most};
  }
  if (!has_4_bits(declared)) return value;
  // Whatever byte is given, its low half is the argument.
  const ValueId four = builder_.integer(DType::s8, 4);
  const ValueId high = builder_.apply(Binary{BinaryFunction::shift_left}, {value, four});
  return builder_.apply(Binary{BinaryFunction::shift_right_arithmetic}, {high, four});
}

ValueId Importer::constant(mlir::Attribute elements, DType dtype) {
  return builder_.constant(constants_.decode(elements, dtype));
}

Results Importer::operands_of(mlir::Operation* op) const {
  Results operands;
  operands.reserve(op->getNumOperands());
  for (const mlir::Value operand : op->getOperands()) {
    const auto found = values_.find(operand);
    if (found == values_.end()) fail_at(op, "an operand is defined outside the function");
    operands.push_back(found->second);
  }
  return operands;
}

void Importer::bind(mlir::ValueRange names, const Results& values, const char* what) {
  if (names.size() != values.size()) {
    throw ShapeError(std::to_string(values.size()) + " values are given for " +
                     std::to_string(names.size()) + " " + what + "(s)");
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const DeclaredType declared = to_declared(names[i].getType());
    const TensorType& type = graph().types[values[i]];
    if (!declared.admits(type)) {
      throw ShapeError("the " + std::string(what) + " is " + to_string(type) +
                       ", but is declared as " + to_string(declared));
    }
    if (element_count(type.shape) == 0 && mlir::isa<mlir::ShapedType>(names[i].getType())) {
      graph().extensions.insert("a tensor without elements");
    }
    values_[names[i]] = values[i];
  }
}

Results Importer::import_region(mlir::Operation* owner, unsigned index, const Results& arguments) {
  mlir::Region& region = owner->getRegion(index);
  located(owner, [&] {
    if (depth_ == limit(Limit::call_depth)) throw LimitError(past_limit(Limit::call_depth));
    if (region.empty()) throw InputError("a region is empty");
    if (!region.hasOneBlock()) throw Unsupported("a region has several blocks");
    if (region.front().empty() || !is_terminator(&region.front().back())) {
      throw InputError("a region must end in tosa.yield or func.return");
    }
    bind(region.getArguments(), arguments, "argument");
  });
  ++depth_;
  for (mlir::Operation& op : llvm::drop_end(region.front())) {
    const bool declared = depth_ == 1 && name_of(&op) == "tosa.variable";
    if (!declared) import_located(&op);
  }
  --depth_;
  return operands_of(&region.front().back());
}

void Importer::import_located(mlir::Operation* op) {
  if (++operations_ > limit(Limit::operations))
    throw LimitError(
        message_at(op, "with its calls inlined, the function is " + past_limit(Limit::operations)));
  const std::string_view name = name_of(op);
  const Results operands = operands_of(op);
  // The operations inside these three give their errors a place themselves.
  const Results results = name == "func.call"      ? call(op, operands)
                          : name == "tosa.cond_if" ? tosa::import_branch(*this, op, operands)
                          : name == "tosa.while_loop"
                              ? tosa::import_loop(*this, op, operands)
                              : located(op, [&] { return import_simple(op, operands); });
  located(op, [&] { bind(op->getResults(), results, "result"); });
}

Results Importer::import_simple(mlir::Operation* op, const Results& operands) {
  note_origin(op);
  const std::string_view name = name_of(op);
  if (tosa::is_plain(op)) return tosa::import_plain(builder_, op, operands);
  if (const mlir::Attribute elements = constant_elements(op)) {
    require_counts(op, 0, 1);
    const DType dtype = to_declared(op->getResult(0).getType()).dtype;
    return {constant(elements, dtype)};
  }
  if (is_terminator(op)) throw InputError("it must be the last operation of its region");
  if (const DialectLowering* const dialect = find_lowering(dialect_of(op))) {
    return dialect->lower({op, name, builder_, operands, result_types(op)});
  }
  if (name == "tensor.cast") return operands;
  if (name == "tosa.variable") return tosa::declare_variable(*this, op);
  if (tosa::accesses_variable(name)) return tosa::access_variable(builder_, op, operands);
  if (name.starts_with("tosa.const")) throw InputError("the attribute 'values' is missing");
  if (!is_upstream_operator(name)) throw InputError("unknown operator");
  throw Unsupported("only TOSA operators, constants, calls and tensor.cast can be run");
}

Results Importer::call(mlir::Operation* op, const Results& operands) {
  mlir::Operation* const callee = find_callee(
      op, [&](mlir::SymbolRefAttr symbol) { return symbols_.lookupNearestSymbolFrom(op, symbol); });
  if (callee->getRegion(0).empty()) throw Unsupported(message_at(op, "the callee has no body"));
  if (const auto error = unread_error(callee)) throw Unsupported(*error);
  return import_region(callee, 0, operands);
}

mlir::Operation* callee_of(mlir::Operation* call) {
  return find_callee(call, [&](mlir::SymbolRefAttr symbol) {
    return mlir::SymbolTable::lookupNearestSymbolFrom(call, symbol);
  });
}

Graph import_function(mlir::Operation* function, const std::vector<mlir::Operation*>& variables,
                      const std::vector<Shape>& arguments) {
  return Importer().import(function, variables, arguments);
}

Graph import_operation(mlir::Operation* op) { return Importer().import_with_producers(op); }

}  // namespace tensorcheck
