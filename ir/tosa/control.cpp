// Branches, loops and variables.

#include <algorithm>

#include "ir/constants.h"
#include "ir/importer.h"
#include "ir/tosa/lowering.h"

namespace tensorcheck::tosa {
namespace {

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

Variable& accessed_variable(const OperationSite& site) {
  Variable* const variable = find_variable(site.builder, variable_name(site.op));
  if (variable == nullptr) throw InputError("@" + variable_name(site.op) + " is not declared");
  return *variable;
}

}  // namespace

Results lower_branch(const OperationSite& site) {
  mlir::Operation* const op = site.op;
  GraphBuilder& builder = site.builder;
  const Results& operands = site.operands;
  if (op->getNumRegions() != 2 || operands.empty()) {
    fail_at(op, "it takes a condition and two regions");
  }
  require_condition(builder, op, {operands[0]});
  const auto arm = [&](unsigned index) {
    const bool captures = op->getRegion(index).getNumArguments() == 0;
    const Results arguments(captures ? operands.end() : operands.begin() + 1, operands.end());
    return builder.region({}, [&] { return site.importer.import_region(op, index, arguments); });
  };
  Branch node{arm(0), arm(1)};
  require_alike(builder, op, node.if_true.results, node.if_false.results, "both regions' results");
  Results results = like(builder, node.if_true.results);
  site.importer.note_origin(op);
  builder.append(std::move(node), {operands[0]}, results);
  return results;
}

Results lower_loop(const OperationSite& site) {
  mlir::Operation* const op = site.op;
  GraphBuilder& builder = site.builder;
  const Results& operands = site.operands;
  if (op->getNumRegions() != 2) fail_at(op, "it takes two regions");
  const auto part = [&](unsigned index) {
    const Results arguments = like(builder, operands);
    return builder.region(arguments,
                          [&] { return site.importer.import_region(op, index, arguments); });
  };
  Loop node{part(0), part(1)};
  require_condition(builder, op, node.condition.results);
  require_alike(builder, op, node.body.results, operands, "the operands and the body's results");
  Results results = like(builder, operands);
  site.importer.note_origin(op);
  builder.append(std::move(node), operands, results);
  return results;
}

Results lower_variable(const OperationSite& site) {
  mlir::Operation* const op = site.op;
  GraphBuilder& builder = site.builder;
  if (site.importer.in_region())
    throw Unsupported("a variable declared inside a region or a callee");
  require_counts(op, 0, 0);
  const std::string name = variable_name(op);
  if (find_variable(builder, name) != nullptr) throw InputError("@" + name + " is declared twice");
  const TensorType type = variable_type(op);
  const ValueId value = builder.declare(type);
  builder.graph().variables.push_back({name, value});
  if (const mlir::Attribute elements = attribute(op, "initial_value")) {
    const ValueId initial = builder.constant(decode_constant(elements, type.dtype));
    require(builder.graph().types[initial] == type,
            "the initial value must have the variable's type");
    builder.append(Copy{}, {initial}, {value});
  } else {
    builder.append(Unwritten{}, {}, {value});
  }
  return {};
}

Results lower_variable_read(const OperationSite& site) {
  require_counts(site.op, 0, 1);
  const ValueId value = accessed_variable(site).value;
  Results copy = like(site.builder, {value});
  site.builder.append(Copy{}, {value}, copy);
  return copy;
}

Results lower_variable_write(const OperationSite& site) {
  require_counts(site.op, 1, 0);
  Variable& variable = accessed_variable(site);
  const std::vector<TensorType>& types = site.builder.graph().types;
  require(types[site.operands[0]] == types[variable.value],
          "the value must have the variable's type");
  variable.written = true;
  site.builder.append(Copy{}, site.operands, {variable.value});
  return {};
}

}  // namespace tensorcheck::tosa
