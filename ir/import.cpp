// Walks a function, inlines its calls, and handles constants, control flow and variables. The other
// operators are in each dialect's table.

#include "ir/import.h"

#include <mlir/IR/SymbolTable.h>

#include <algorithm>

#include "ir/quantization.h"
#include "ir/tosa/lowering.h"
#include "reference/vocabulary/limits.h"

namespace tensorcheck {
namespace {

constexpr std::string_view tosa_prefix = "tosa.";

bool has_4_bits(mlir::Type type) {
  const auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
  return shaped && shaped.getElementType().isSignlessInteger(4);
}

Tensor constant_tensor(mlir::Attribute elements, DType dtype) {
  if (const auto integer = mlir::dyn_cast<mlir::IntegerAttr>(elements)) {
    Tensor scalar(TensorType{dtype, {}});
    scalar.set_integer(0, integer.getValue().getSExtValue());
    return scalar;
  }
  if (const auto real = mlir::dyn_cast<mlir::FloatAttr>(elements)) {
    return Tensor({dtype, {}}, {real.getValueAsDouble()});
  }
  const auto dense = mlir::dyn_cast<mlir::DenseIntElementsAttr>(elements);
  if (dense && has_4_bits(dense.getType())) {
    Tensor tensor(TensorType{DType::s8, dense.getType().getShape().vec()});
    Int i = 0;
    for (const llvm::APInt& bits : dense) tensor.set_integer(i++, bits.getSExtValue());
    return tensor;
  }
  Tensor tensor = to_tensor(elements);
  if (tensor.dtype() == dtype || is_float(dtype) || is_float(tensor.dtype()) ||
      bit_width(tensor.dtype()) != bit_width(dtype)) {
    return tensor;
  }
  // An unsigned quantized constant is written as signless.
  Tensor retyped(TensorType{dtype, tensor.shape()});
  std::ranges::copy(tensor.bytes(), retyped.bytes().begin());
  return retyped;
}

std::string variable_name(mlir::Operation* op) {
  std::optional<std::string> name = word_attribute(op, "name");
  if (!name) name = word_attribute(op, "sym_name");
  if (!name) throw InputError("the attribute 'name' is missing");
  return *name;
}

TensorType variable_type(mlir::Operation* op) {
  const auto written = mlir::dyn_cast_if_present<mlir::TypeAttr>(attribute(op, "type"));
  if (!written) throw InputError("the attribute 'type' is missing");
  DeclaredType type = to_declared(written.getValue());
  if (auto shape = integers_attribute(op, "var_shape")) type.shape = std::move(shape);
  if (!type.is_static()) throw Unsupported("a variable of dynamic shape");
  return {type.dtype, *type.shape};
}

bool is_terminator(mlir::Operation* op) {
  return name_of(op) == "tosa.yield" || name_of(op) == "func.return" ||
         name_of(op) == "stablehlo.return";
}

bool is_read(std::string_view name) {
  return name == "tosa.variable_read" || name == "tosa.variable.read";
}

bool is_write(std::string_view name) {
  return name == "tosa.variable_write" || name == "tosa.variable.write";
}

/// Whether it is an operator that `find_tosa_operator` may know.
bool is_plain(mlir::Operation* op) {
  const std::string_view name = name_of(op);
  return name.starts_with(tosa_prefix) && name != "tosa.cond_if" && name != "tosa.while_loop" &&
         name != "tosa.variable" && name != "tosa.const" && name != "tosa.const_shape" &&
         !is_read(name) && !is_write(name) && !is_terminator(op);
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

const TosaOperator& checked_operator(mlir::Operation* op) {
  const TosaOperator& entry = find_tosa_operator(name_of(op).substr(tosa_prefix.size()));
  if (op->getNumRegions() != 0) throw InputError("it takes no region");
  std::vector<DType> operands;
  for (const mlir::Type type : op->getOperandTypes()) operands.push_back(to_declared(type).dtype);
  check_types(entry, operands, result_types(op));
  return entry;
}

class Importer {
 public:
  Graph import(mlir::Operation* function, const std::vector<mlir::Operation*>& variables,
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
      if (name_of(&op) == "tosa.variable") located(&op, [&] { declare_variable(&op); });
    }
    graph().body.results = import_region(function, 0, arguments);
    if (graph().numerics) graph().extensions.clear();  // They are all extensions of TOSA.
    return std::move(graph());
  }

  /// Imports `op` alone. Small constant operands keep their values, and the rest are arguments.
  void check(mlir::Operation* op) {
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

  Graph import_with_producers(mlir::Operation* op) {
    for (const mlir::Value operand : op->getOperands()) import_located(operand.getDefiningOp());
    import_located(op);
    for (const mlir::Value result : op->getResults()) {
      graph().body.results.push_back(values_[result]);
    }
    return std::move(graph());
  }

 private:
  Graph& graph() { return builder_.graph(); }

  void note_origin(mlir::Operation* op) {
    const auto place = mlir::dyn_cast<mlir::FileLineColLoc>(op->getLoc());
    builder_.set_origin(
        {std::string(name_of(op)), place ? place.getLine() : 0, place ? place.getColumn() : 0});
  }

  ValueId argument(mlir::Type declared, const Shape& shape) {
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

  /// A few characters can spell a huge constant, so its size is checked before it takes memory.
  ValueId constant(mlir::Attribute elements, DType dtype) {
    const auto shaped = mlir::dyn_cast<mlir::ElementsAttr>(elements);
    const Int count = shaped ? element_count(shaped.getShapedType().getShape().vec()) : 1;
    const Int most = program_element_limit();
    if (count > most) throw LimitError("a constant is " + past_limit(Limit::elements, most));
    if (constant_elements_ + count > 4 * most)
      throw LimitError("the constants together are four times " +
                       past_limit(Limit::elements, most));
    constant_elements_ += count;
    return builder_.constant(constant_tensor(elements, dtype));
  }

  Results operands_of(mlir::Operation* op) const {
    Results operands;
    operands.reserve(op->getNumOperands());
    for (const mlir::Value operand : op->getOperands()) {
      const auto found = values_.find(operand);
      if (found == values_.end()) fail_at(op, "an operand is defined outside the function");
      operands.push_back(found->second);
    }
    return operands;
  }

  void bind(mlir::ValueRange names, const Results& values, const char* what) {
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

  Results import_region(mlir::Operation* owner, unsigned index, const Results& arguments) {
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

  void import_located(mlir::Operation* op) {
    if (++operations_ > limit(Limit::operations))
      throw LimitError(message_at(
          op, "with its calls inlined, the function is " + past_limit(Limit::operations)));
    const std::string_view name = name_of(op);
    const Results operands = operands_of(op);
    // The operations inside these three give their errors a place themselves.
    const Results results = name == "func.call"      ? call(op, operands)
                            : name == "tosa.cond_if" ? branch(op, operands)
                            : name == "tosa.while_loop"
                                ? loop(op, operands)
                                : located(op, [&] { return import_simple(op, operands); });
    located(op, [&] { bind(op->getResults(), results, "result"); });
  }

  Results import_simple(mlir::Operation* op, const Results& operands) {
    note_origin(op);
    const std::string_view name = name_of(op);
    if (is_plain(op)) return apply(op, operands);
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
    if (name == "tosa.variable") return declare_variable(op);
    if (is_read(name) || is_write(name)) return access_variable(op, operands);
    if (name.starts_with("tosa.const")) throw InputError("the attribute 'values' is missing");
    if (!is_upstream_operator(name)) throw InputError("unknown operator");
    throw Unsupported("only TOSA operators, constants, calls and tensor.cast can be run");
  }

  Results apply(mlir::Operation* op, const Results& operands) {
    const TosaOperator& entry = checked_operator(op);
    TosaSite site{{op, name_of(op), builder_, operands, result_types(op)}, std::nullopt};
    if (const auto type = mlir::dyn_cast_if_present<mlir::TypeAttr>(attribute(op, "acc_type"))) {
      site.accumulator = find_dtype(type.getValue());
    }
    const std::size_t first = graph().body.nodes.size();
    Results results = lower(entry, site);
    const auto computes = [](const Node& node) { return node.op() && !is_movement(*node.op()); };
    if (has_4_bits(op->getResult(0).getType()) &&
        (entry.name == "cast" ||
         std::any_of(graph().body.nodes.begin() + first, graph().body.nodes.end(), computes))) {
      throw Unsupported("4-bit integers can only be moved, or used as weights");
    }
    return results;
  }

  Results call(mlir::Operation* op, const Results& operands) {
    mlir::Operation* const callee = callee_of(op);
    if (callee->getRegion(0).empty()) throw Unsupported(message_at(op, "the callee has no body"));
    return import_region(callee, 0, operands);
  }

  /// New values of the same types.
  Results like(const Results& values) {
    Results copies;
    for (const ValueId value : values) copies.push_back(builder_.declare(graph().types[value]));
    return copies;
  }

  void require_condition(mlir::Operation* op, const Results& values) {
    if (values.size() != 1 || builder_.dtype(values[0]) != DType::boolean ||
        element_count(builder_.shape(values[0])) != 1) {
      throw ShapeError(message_at(op, "the condition must be one element of i1"));
    }
  }

  /// A graph's types are static, so both lists must have the same.
  void require_alike(mlir::Operation* op, const Results& a, const Results& b, const char* what) {
    const auto type_of = [&](ValueId value) { return graph().types[value]; };
    if (std::ranges::equal(a, b, {}, type_of, type_of)) return;
    const bool open = !std::ranges::all_of(result_types(op), &DeclaredType::is_static);
    if (open && a.size() == b.size()) {
      throw Unsupported(message_at(op, std::string(what) + " differ in shape"));
    }
    throw ShapeError(message_at(op, std::string(what) + " must have the same types"));
  }

  Results branch(mlir::Operation* op, const Results& operands) {
    if (op->getNumRegions() != 2 || operands.empty()) {
      fail_at(op, "it takes a condition and two regions");
    }
    require_condition(op, {operands[0]});
    const auto arm = [&](unsigned index) {
      const bool captures = op->getRegion(index).getNumArguments() == 0;
      const Results arguments(captures ? operands.end() : operands.begin() + 1, operands.end());
      return builder_.region({}, [&] { return import_region(op, index, arguments); });
    };
    Branch node{arm(0), arm(1)};
    require_alike(op, node.if_true.results, node.if_false.results, "both regions' results");
    Results results = like(node.if_true.results);
    note_origin(op);
    builder_.append(std::move(node), {operands[0]}, results);
    return results;
  }

  Results loop(mlir::Operation* op, const Results& operands) {
    if (op->getNumRegions() != 2) fail_at(op, "it takes two regions");
    const auto part = [&](unsigned index) {
      const Results arguments = like(operands);
      return builder_.region(arguments, [&] { return import_region(op, index, arguments); });
    };
    Loop node{part(0), part(1)};
    require_condition(op, node.condition.results);
    require_alike(op, node.body.results, operands, "the operands and the body's results");
    Results results = like(operands);
    note_origin(op);
    builder_.append(std::move(node), operands, results);
    return results;
  }

  Variable* find_variable(const std::string& name) {
    const auto found = std::ranges::find(graph().variables, name, &Variable::name);
    return found == graph().variables.end() ? nullptr : &*found;
  }

  Results declare_variable(mlir::Operation* op) {
    if (depth_ > 0) throw Unsupported("a variable declared inside a region or a callee");
    require_counts(op, 0, 0);
    note_origin(op);
    const std::string name = variable_name(op);
    if (find_variable(name) != nullptr) throw InputError("@" + name + " is declared twice");
    const TensorType type = variable_type(op);
    const ValueId value = builder_.declare(type);
    graph().variables.push_back({name, value});
    if (const mlir::Attribute elements = attribute(op, "initial_value")) {
      const ValueId initial = constant(elements, type.dtype);
      require(graph().types[initial] == type, "the initial value must have the variable's type");
      builder_.append(Copy{}, {initial}, {value});
    } else {
      builder_.append(Unwritten{}, {}, {value});
    }
    return {};
  }

  Results access_variable(mlir::Operation* op, const Results& operands) {
    const bool writes = is_write(name_of(op));
    require_counts(op, writes ? 1 : 0, writes ? 0 : 1);
    Variable* const variable = find_variable(variable_name(op));
    if (variable == nullptr) throw InputError("@" + variable_name(op) + " is not declared");
    if (!writes) {
      Results copy = like({variable->value});
      builder_.append(Copy{}, {variable->value}, copy);
      return copy;
    }
    require(graph().types[operands[0]] == graph().types[variable->value],
            "the value must have the variable's type");
    variable->written = true;
    builder_.append(Copy{}, operands, {variable->value});
    return {};
  }

  GraphBuilder builder_;
  llvm::DenseMap<mlir::Value, ValueId> values_;
  int depth_ = 0;
  Int operations_ = 0;
  Int constant_elements_ = 0;
};

}  // namespace

mlir::Operation* callee_of(mlir::Operation* call) {
  const auto symbol = mlir::dyn_cast_if_present<mlir::SymbolRefAttr>(attribute(call, "callee"));
  mlir::Operation* const callee =
      symbol ? mlir::SymbolTable::lookupNearestSymbolFrom(call, symbol) : nullptr;
  if (callee == nullptr) fail_at(call, "the callee is not defined");
  return callee;
}

Graph import_function(mlir::Operation* function, const std::vector<mlir::Operation*>& variables,
                      const std::vector<Shape>& arguments) {
  return Importer().import(function, variables, arguments);
}

Graph import_operation(mlir::Operation* op) { return Importer().import_with_producers(op); }

void check_operation(mlir::Operation* op) {
  const std::string_view name = name_of(op);
  if (is_plain(op)) {
    located(op, [&] { checked_operator(op); });
    Importer().check(op);
  } else if (name == "tosa.const" || name == "tosa.const_shape") {
    const auto elements = mlir::dyn_cast_if_present<mlir::ElementsAttr>(constant_elements(op));
    if (!elements) fail_at(op, "the attribute 'values' is missing");
    located(op, [&] {
      require_counts(op, 0, 1);
      const DeclaredType stored = to_declared(elements.getType());
      DeclaredType declared = to_declared(op->getResult(0).getType());
      require(bit_width(declared.dtype) == bit_width(stored.dtype) &&
                  is_float(declared.dtype) == is_float(stored.dtype) &&
                  declared.admits({declared.dtype, stored.shape.value_or(Shape())}),
              "the values must have the result's type");
    });
  } else if (name == "tosa.cond_if" || name == "tosa.while_loop") {
    if (op->getNumRegions() != 2) fail_at(op, "it takes two regions");
  } else if (find_lowering(dialect_of(op)) != nullptr && !constant_elements(op) &&
             !is_terminator(op)) {
    Importer().check(op);
  }
}

}  // namespace tensorcheck
