#include "ir/dialect.h"

#include <algorithm>

#include "ir/constants.h"
#include "ir/importer.h"
#include "ir/tosa/lowering.h"
#include "ir/tosa/syntax.h"
#include "support/text.h"

namespace tensorcheck {
namespace tosa {
namespace {

/// An operator of `find_tosa_operator`, with the right counts and element types.
const TosaOperator& checked_operator(mlir::Operation* op) {
  const TosaOperator& entry = find_tosa_operator(op->getName().stripDialect());
  if (op->getNumRegions() != 0) throw InputError("it takes no region");
  check_counts(entry, op->getNumOperands(), op->getNumResults());
  std::vector<DType> operands;
  for (const mlir::Type type : op->getOperandTypes()) operands.push_back(to_declared(type).dtype);
  check_types(entry, operands, result_types(op));
  return entry;
}

Results lower_by_table(const OperationSite& common) {
  const TosaOperator& entry = checked_operator(common.op);
  TosaSite site{common, std::nullopt};
  if (const auto type = mlir::dyn_cast_if_present<mlir::TypeAttr>(attribute(site.op, "acc_type"))) {
    site.accumulator = find_dtype(type.getValue());
  }
  const std::vector<Node>& nodes = site.builder.graph().body.nodes;
  const std::size_t first = nodes.size();
  Results results = lower(entry, site);
  const auto computes = [](const Node& node) { return node.op() && !is_movement(*node.op()); };
  if (has_4_bits(site.op->getResult(0).getType()) &&
      (entry.name == "cast" || std::any_of(nodes.begin() + first, nodes.end(), computes))) {
    throw Unsupported("4-bit integers can only be moved, or used as weights");
  }
  return results;
}

void check_constant(mlir::Operation* op) {
  const auto elements = mlir::dyn_cast_if_present<mlir::ElementsAttr>(constant_elements(op));
  if (!elements) throw InputError("the attribute 'values' is missing");
  require_counts(op, 0, 1);
  const DeclaredType stored = to_declared(elements.getType());
  const DeclaredType declared = to_declared(op->getResult(0).getType());
  require(bit_width(declared.dtype) == bit_width(stored.dtype) &&
              is_float(declared.dtype) == is_float(stored.dtype) &&
              declared.admits({declared.dtype, stored.shape.value_or(Shape())}),
          "the values must have the result's type");
}

void check_regions(mlir::Operation* op) {
  if (op->getNumRegions() != 2) throw InputError("it takes two regions");
  for (mlir::Region& region : op->getRegions()) {
    if (!region.hasOneBlock() || region.front().empty() ||
        name_of(&region.front().back()) != "tosa.yield") {
      throw InputError("each region must be one block that ends in tosa.yield");
    }
  }
}

void check_condition_and_regions(mlir::Operation* op) {
  if (op->getNumOperands() == 0) throw InputError("it takes a condition");
  check_regions(op);
}

void check_yield(mlir::Operation* op) { require_counts(op, op->getNumOperands(), 0); }

template <std::size_t Operands, std::size_t ResultCount>
void check_access(mlir::Operation* op) {
  require_counts(op, Operands, ResultCount);
}

/// The importer takes a constant itself, so one that gets here has no elements.
Results lower_empty_constant(const OperationSite& /*site*/) {
  throw InputError("the attribute 'values' is missing");
}

/// What is not a function of its operands' elements, and so is not in the table of operators.
struct Structure {
  DialectOperator listed;
  void (*check)(mlir::Operation*);
  Results (*lower)(const OperationSite&);
};

const std::vector<Structure>& structures() {
  using enum OperatorRole;
  constexpr SideEffects stateful = SideEffects::any;
  static const std::vector<Structure> all{
      {{"tosa.const", constant}, check_constant, lower_empty_constant},
      {{"tosa.const_shape", constant}, check_constant, lower_empty_constant},
      {{"tosa.yield", terminator}, check_yield, nullptr},
      {{"tosa.cond_if", control}, check_condition_and_regions, lower_branch},
      {{"tosa.while_loop", control}, check_regions, lower_loop},
      {{"tosa.variable", variable, stateful}, check_access<0, 0>, lower_variable},
      {{"tosa.variable_read", other, stateful}, check_access<0, 1>, lower_variable_read},
      {{"tosa.variable.read", other, stateful}, check_access<0, 1>, lower_variable_read},
      {{"tosa.variable_write", other, stateful}, check_access<1, 0>, lower_variable_write},
      {{"tosa.variable.write", other, stateful}, check_access<1, 0>, lower_variable_write},
  };
  return all;
}

const Structure* find_structure(std::string_view name) {
  const auto found = std::ranges::find_if(
      structures(), [&](const Structure& structure) { return structure.listed.name == name; });
  return found == structures().end() ? nullptr : &*found;
}

Results lower_any(const OperationSite& site) {
  const Structure* const structure = find_structure(site.name);
  return structure != nullptr ? structure->lower(site) : lower_by_table(site);
}

void check_any(mlir::Operation* op) {
  if (const Structure* const structure = find_structure(name_of(op))) return structure->check(op);
  checked_operator(op);
}

std::optional<DeclaredType> shape_type(const std::string& spelling) {
  llvm::StringRef text = spelling;
  Int length = 0;
  if (!text.consume_front("tosa.shape<") || text.consumeInteger(10, length) || length < 0)
    return std::nullopt;
  return DeclaredType{DType::s64, Shape{length}};
}

Int fan_in(mlir::Operation* op, const Shape& weights) {
  const std::string name(name_of(op));
  if (name == "tosa.matmul") return weights[1];
  if (name == "tosa.depthwise_conv2d") return weights[0] * weights[1];
  const bool is_layer = matches("*conv2d|tosa.conv3d|tosa.fully_connected", name);
  return is_layer ? element_count(weights) / weights[0] : 0;
}

}  // namespace
}  // namespace tosa

Dialect tosa_dialect() {
  std::vector<DialectOperator> operators = tosa_operators();
  for (const tosa::Structure& structure : tosa::structures()) operators.push_back(structure.listed);
  return {.name = "tosa",
          .title = "TOSA",
          .specification = "TOSA 1.0",
          .prefixes = {"tosa"},
          .syntax = tosa_syntax(),
          .own_type = tosa::shape_type,
          .operators = std::move(operators),
          .lower = tosa::lower_any,
          .check = tosa::check_any,
          .fan_in = tosa::fan_in,
          .rearrangements = {"tosa.transpose", "tosa.reshape"},
          // On an implementation that follows IEEE 754 wherever it has the choice.
          .numerics = {.accuracy = Accuracy::tosa, .integers_wrap = false}};
}

}  // namespace tensorcheck
