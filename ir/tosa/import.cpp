#include "ir/tosa/import.h"

#include <algorithm>

#include "ir/tosa/lowering.h"

namespace tensorcheck::tosa {
namespace {

constexpr std::string_view tosa_prefix = "tosa.";

const TosaOperator& checked_operator(mlir::Operation* op) {
  const TosaOperator& entry = find_tosa_operator(name_of(op).substr(tosa_prefix.size()));
  if (op->getNumRegions() != 0) throw InputError("it takes no region");
  std::vector<DType> operands;
  for (const mlir::Type type : op->getOperandTypes()) operands.push_back(to_declared(type).dtype);
  check_types(entry, operands, result_types(op));
  return entry;
}

/// New values of the same types.
Results like(GraphBuilder& builder, const Results& values) {
  Results copies;
  for (const ValueId value : values)
    copies.push_back(builder.declare(builder.graph().types[value]));
  return copies;
}

void require_condition(GraphBuilder& builder, mlir::Operation* op, const Results& values) {
  if (values.size() != 1 || builder.dtype(values[0]) != DType::boolean ||
      element_count(builder.shape(values[0])) != 1) {
    throw ShapeError(message_at(op, "the condition must be one element of i1"));
  }
}

/// A graph's types are static, so both lists must have the same.
void require_alike(GraphBuilder& builder, mlir::Operation* op, const Results& a, const Results& b,
                   const char* what) {
  const auto type_of = [&](ValueId value) { return builder.graph().types[value]; };
  if (std::ranges::equal(a, b, {}, type_of, type_of)) return;
  const bool open = !std::ranges::all_of(result_types(op), &DeclaredType::is_static);
  if (open && a.size() == b.size()) {
    throw Unsupported(message_at(op, std::string(what) + " differ in shape"));
  }
  throw ShapeError(message_at(op, std::string(what) + " must have the same types"));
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

Variable* find_variable(GraphBuilder& builder, const std::string& name) {
  const auto found = std::ranges::find(builder.graph().variables, name, &Variable::name);
  return found == builder.graph().variables.end() ? nullptr : &*found;
}

bool is_read(std::string_view name) {
  return name == "tosa.variable_read" || name == "tosa.variable.read";
}

bool is_write(std::string_view name) {
  return name == "tosa.variable_write" || name == "tosa.variable.write";
}

}  // namespace

bool is_plain(mlir::Operation* op) {
  const std::string_view name = name_of(op);
  return name.starts_with(tosa_prefix) && name != "tosa.cond_if" && name != "tosa.while_loop" &&
         name != "tosa.variable" && name != "tosa.const" && name != "tosa.const_shape" &&
         !accesses_variable(name) && !is_terminator(op);
}

void check_plain(mlir::Operation* op) { checked_operator(op); }

Results import_plain(GraphBuilder& builder, mlir::Operation* op, const Results& operands) {
  const TosaOperator& entry = checked_operator(op);
  TosaSite site{{op, name_of(op), builder, operands, result_types(op)}, std::nullopt};
  if (const auto type = mlir::dyn_cast_if_present<mlir::TypeAttr>(attribute(op, "acc_type"))) {
    site.accumulator = find_dtype(type.getValue());
  }
  const std::size_t first = builder.graph().body.nodes.size();
  Results results = lower(entry, site);
  const auto computes = [](const Node& node) { return node.op() && !is_movement(*node.op()); };
  if (has_4_bits(op->getResult(0).getType()) &&
      (entry.name == "cast" || std::any_of(builder.graph().body.nodes.begin() + first,
                                           builder.graph().body.nodes.end(), computes))) {
    throw Unsupported("4-bit integers can only be moved, or used as weights");
  }
  return results;
}

Results import_branch(Importer& importer, mlir::Operation* op, const Results& operands) {
  GraphBuilder& builder = importer.builder();
  if (op->getNumRegions() != 2 || operands.empty()) {
    fail_at(op, "it takes a condition and two regions");
  }
  require_condition(builder, op, {operands[0]});
  const auto arm = [&](unsigned index) {
    const bool captures = op->getRegion(index).getNumArguments() == 0;
    const Results arguments(captures ? operands.end() : operands.begin() + 1, operands.end());
    return builder.region({}, [&] { return importer.import_region(op, index, arguments); });
  };
  Branch node{arm(0), arm(1)};
  require_alike(builder, op, node.if_true.results, node.if_false.results, "both regions' results");
  Results results = like(builder, node.if_true.results);
  importer.note_origin(op);
  builder.append(std::move(node), {operands[0]}, results);
  return results;
}

Results import_loop(Importer& importer, mlir::Operation* op, const Results& operands) {
  GraphBuilder& builder = importer.builder();
  if (op->getNumRegions() != 2) fail_at(op, "it takes two regions");
  const auto part = [&](unsigned index) {
    const Results arguments = like(builder, operands);
    return builder.region(arguments, [&] { return importer.import_region(op, index, arguments); });
  };
  Loop node{part(0), part(1)};
  require_condition(builder, op, node.condition.results);
  require_alike(builder, op, node.body.results, operands, "the operands and the body's results");
  Results results = like(builder, operands);
  importer.note_origin(op);
  builder.append(std::move(node), operands, results);
  return results;
}

Results declare_variable(Importer& importer, mlir::Operation* op) {
  GraphBuilder& builder = importer.builder();
  if (importer.in_region()) throw Unsupported("a variable declared inside a region or a callee");
  require_counts(op, 0, 0);
  importer.note_origin(op);
  const std::string name = variable_name(op);
  if (find_variable(builder, name) != nullptr) throw InputError("@" + name + " is declared twice");
  const TensorType type = variable_type(op);
  const ValueId value = builder.declare(type);
  builder.graph().variables.push_back({name, value});
  if (const mlir::Attribute elements = attribute(op, "initial_value")) {
    const ValueId initial = importer.constant(elements, type.dtype);
    require(builder.graph().types[initial] == type,
            "the initial value must have the variable's type");
    builder.append(Copy{}, {initial}, {value});
  } else {
    builder.append(Unwritten{}, {}, {value});
  }
  return {};
}

bool accesses_variable(std::string_view name) { return is_read(name) || is_write(name); }

Results access_variable(GraphBuilder& builder, mlir::Operation* op, const Results& operands) {
  const bool writes = is_write(name_of(op));
  require_counts(op, writes ? 1 : 0, writes ? 0 : 1);
  Variable* const variable = find_variable(builder, variable_name(op));
  if (variable == nullptr) throw InputError("@" + variable_name(op) + " is not declared");
  if (!writes) {
    Results copy = like(builder, {variable->value});
    builder.append(Copy{}, {variable->value}, copy);
    return copy;
  }
  require(builder.graph().types[operands[0]] == builder.graph().types[variable->value],
          "the value must have the variable's type");
  variable->written = true;
  builder.append(Copy{}, operands, {variable->value});
  return {};
}

}  // namespace tensorcheck::tosa
