// Walks a function, inlines its calls, and hands each operation to its dialect.

#include "ir/constants.h"
#include "ir/importer.h"
#include "ir/inlined_size.h"
#include "ir/quantization.h"
#include "reference/graph/unread_nodes.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

/// Of the constants that may give a shape: two entries for each dimension.
Int longest_list() { return 2 * limit(Limit::rank); }

ResultTypes result_rule(mlir::Operation* op) {
  const Dialect* const dialect = find_dialect(name_of(op));
  return dialect != nullptr ? dialect->result_types : ResultTypes::checked;
}

void refuse_upstream_only(mlir::Type type) {
  if ((narrow_bits_of(type) > 0 && !has_4_bits(type)) || small_float_of(type))
    throw Unsupported("the type " + type_text(type) + " is not supported");
}

void check_work(mlir::Operation* function, const std::function<double()>& measure) {
  try {
    if (measure() <= static_cast<double>(limit(Limit::work))) return;
  } catch (const LimitError&) {
    throw;
  } catch (const InputError&) {
    return;  // If the flaw is real, the import meets it too.
  } catch (const Unsupported&) {
    return;
  }
  throw LimitError(
      message_at(function, "with its calls inlined, the program is " + past_limit(Limit::work)));
}

}  // namespace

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
                       const std::vector<Shape>& shapes, const SizeArguments& sizes) {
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
    for (const auto& [position, size] : sizes) {
      graph().narrow_ranges[graph().body.arguments.at(position)] = {size, size};
      arguments[position] = builder_.integer(builder_.dtype(arguments[position]), size);
    }
    graph().sizes = sizes;
  });
  for (mlir::Operation* variable : variables) import_bound(variable);
  for (mlir::Operation& op : function->getRegion(0).front()) {
    if (has_role(&op, OperatorRole::variable)) import_bound(&op);
  }
  const Results returned = import_region(function, 0, arguments);
  if (returned.size() != function_type(function).getNumResults())
    fail_at(function, "it returns another number of values than its type has");
  // The operators of another dialect would not see a write, and might run one conditionally.
  if (computes_with_.size() > 1 && !(contents_.empty() && printed_.empty()))
    throw Unsupported(message_at(function, "it mixes dialects, and writes to a buffer or prints"));
  Results results = printed_;
  for (const ValueId value : returned) results.push_back(contents(value));
  return finished(std::move(results));
}

double Importer::measure_work(mlir::Operation* function,
                              const std::vector<mlir::Operation*>& variables,
                              const std::vector<Shape>& shapes, const SizeArguments& sizes) {
  measures_ = true;
  graph() = import(function, variables, shapes, sizes);
  return work_from(0);
}

Graph Importer::import_on_constants(mlir::Operation* op, const KnownValues& known) {
  note_origin(op);
  op->walk([&](mlir::Operation* user) {
    for (mlir::Value operand : user->getOperands()) {
      if (values_.contains(operand) || op->isAncestor(operand.getParentBlock()->getParentOp()))
        continue;
      if (std::optional<Tensor> tensor = known(operand)) {
        values_[operand] = builder_.constant(*std::move(tensor));
        continue;
      }
      const DeclaredType type = to_declared(operand.getType());
      if (user == op || !type.is_static()) throw Unsupported("an operand is not a constant");
      values_[operand] = argument(operand.getType(), *type.shape);
    }
  });
  return finished(results_of(op));
}

void Importer::import_alone(mlir::Operation* op) {
  for (const mlir::Value operand : op->getOperands()) {
    const DeclaredType type = to_declared(operand.getType());
    if (!type.is_static()) return;
    mlir::Operation* const producer = operand.getDefiningOp();
    if (producer && constant_elements(producer) && element_count(*type.shape) <= longest_list()) {
      import_bound(producer);
    } else {
      values_[operand] = builder_.declare({type.dtype, *type.shape});
    }
  }
  if (result_rule(op) == ResultTypes::checked) {
    import_bound(op);
  } else {
    results_of(op);
  }
}

Graph Importer::finished(Results results) {
  graph().body.results = std::move(results);
  const auto is_upstream = [](const Dialect* dialect) { return dialect->upstream != nullptr; };
  const bool has_poison = std::ranges::any_of(computes_with_, is_upstream);
  if (has_poison) {
    drop_unread_nodes(graph(), [&](const Node& node) {
      const Dialect* const own = find_dialect(graph().origins[node.origin].op);
      return own == nullptr || is_upstream(own);
    });
  }
  if (computes_with_.empty()) computes_with_ = constants_of_;
  if (computes_with_.size() > 1) std::erase_if(computes_with_, is_upstream);
  const Dialect& dialect = computes_with_.empty() ? dialects().front() : **computes_with_.rbegin();
  graph().dialect = dialect.name;
  graph().numerics = dialect.numerics;
  graph().numerics.has_poison |= has_poison;
  if (dialect.specification.empty()) graph().extensions.clear();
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
  const int bits = to_declared(declared).narrow_bits;
  if (bits == 0) return value;
  graph().narrow_ranges[value] = {-(Int{1} << (bits - 1)), (Int{1} << (bits - 1)) - 1};
  // Whatever number is given, its low bits are the argument.
  return builder_.apply(WordOperation{WordFunction::resize_signed, bits}, {value});
}

ValueId Importer::contents(ValueId buffer) const {
  const auto found = contents_.find(buffer);
  return found == contents_.end() ? buffer : found->second;
}

void Importer::print(ValueId value) {
  printed_.push_back(value);
  graph().prints.push_back(std::ssize(graph().origins) - 1);
}

Results Importer::operands_of(mlir::Operation* op) const {
  Results operands;
  operands.reserve(op->getNumOperands());
  for (const mlir::Value operand : op->getOperands()) operands.push_back(value_of(op, operand));
  return operands;
}

ValueId Importer::value_of(mlir::Operation* user, mlir::Value name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) fail_at(user, "an operand is defined outside the function");
  return found->second;
}

void Importer::bind(mlir::Operation* op, mlir::ValueRange names, const Results& values,
                    const char* what) {
  if (names.size() != values.size()) {
    throw ShapeError(std::to_string(values.size()) + " values are given for " +
                     std::to_string(names.size()) + " " + what + "(s)");
  }
  for (std::size_t i = 0; i < values.size(); ++i) values_[names[i]] = values[i];
  if (result_rule(op) == ResultTypes::ignored || nesting_.points) return;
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
  }
}

Results Importer::import_region(mlir::Operation* owner, unsigned index, const Results& arguments) {
  mlir::Region& region = owner->getRegion(index);
  located(owner, [&] {
    if (region.empty()) throw InputError("a region is empty");
    if (!region.hasOneBlock()) throw Unsupported("a region has several blocks");
    if (region.front().empty() || !has_role(&region.front().back(), OperatorRole::terminator)) {
      throw InputError("a region must end in a return or a yield");
    }
    // A function is in no dialect, but its terminator is.
    bind(&region.front().back(), region.getArguments(), arguments, "argument");
  });
  ++depth_;
  for (mlir::Operation& op : llvm::drop_end(region.front())) {
    const bool declared =
        depth_ == 1 && name_of(owner) == "func.func" && has_role(&op, OperatorRole::variable);
    if (!declared) import_bound(&op);
  }
  --depth_;
  return operands_of(&region.front().back());
}

void Importer::import_bound(mlir::Operation* op) {
  const Results results = results_of(op);
  located(op, [&] { bind(op, op->getResults(), results, "result"); });
}

Results Importer::results_of(mlir::Operation* op) {
  Results operands = operands_of(op);
  // The operations inside a callee or a region give their errors a place themselves.
  if (has_role(op, OperatorRole::call)) return call(op, operands);
  if (has_role(op, OperatorRole::control)) {
    const double outside = skipped_work_;
    Results results = find_dialect(name_of(op))->lower(located(op, [&] {
      return site_of(op, std::move(operands));
    }));
    skipped_work_ = outside;
    return results;
  }
  return located(op, [&] {
    const std::size_t first = graph().body.nodes.size();
    Results results = lower(op, operands);
    // A lowering may make constants that the text does not show.
    for (const Node& node : std::span(graph().body.nodes).subspan(first)) {
      if (const auto* constant = std::get_if<Constant>(&node.action))
        check_constant_total(constant_elements_ += static_cast<double>(constant->tensor->size()));
    }
    return results;
  });
}

OperationSite Importer::site_of(mlir::Operation* op, Results operands) {
  const Dialect* const dialect = find_dialect(name_of(op));
  if (dialect == nullptr || dialect->lower == nullptr) {
    if (!is_upstream_operator(name_of(op))) throw InputError("unknown operator");
    throw Unsupported("tensorcheck cannot run this operator");
  }
  computes_with_.insert(dialect);
  if (dialect->upstream == nullptr) {
    llvm::for_each(op->getOperandTypes(), refuse_upstream_only);
    llvm::for_each(op->getResultTypes(), refuse_upstream_only);
  }
  const bool typed = dialect->result_types != ResultTypes::ignored;
  return {op,    name_of(op),         builder_,
          *this, std::move(operands), typed ? result_types(op) : std::vector<DeclaredType>()};
}

Results Importer::lower(mlir::Operation* op, const Results& operands) {
  note_origin(op);
  if (const mlir::Attribute elements = constant_elements(op)) {
    require_counts(op, 0, 1);
    constants_of_.insert(find_dialect(name_of(op)));
    const DType dtype = to_declared(op->getResult(0).getType()).dtype;
    return {builder_.constant(decode_constant(elements, dtype))};
  }
  if (has_role(op, OperatorRole::type_cast)) return operands;
  if (has_role(op, OperatorRole::terminator))
    throw InputError("it must be the last operation of its region");
  const OperationSite site = site_of(op, operands);
  return find_dialect(site.name)->lower(site);
}

Results Importer::call(mlir::Operation* op, const Results& operands) {
  mlir::Operation* const callee = callee_of(op, *symbols_);
  if (callee->getRegion(0).empty()) throw Unsupported(message_at(op, "the callee has no body"));
  if (const auto error = unread_error(callee)) throw Unsupported(*error);
  return measures_ ? measured_call(callee, operands) : import_region(callee, 0, operands);
}

Results Importer::measured_call(mlir::Operation* callee, const Results& operands) {
  std::string description;
  for (const ValueId operand : operands) {
    description += to_string(graph().types[operand]) + ";";
    const Tensor* const list = builder_.known(operand);
    if (list == nullptr || is_float(list->dtype()) || list->size() > longest_list()) continue;
    for (Int i = 0; i < list->size(); ++i) description += list->text_at(i) + ",";
  }
  Results results;
  if (const auto found = measured_.find({callee, description}); found != measured_.end()) {
    skipped_work_ += found->second.work;
    for (const TensorType& type : found->second.results) results.push_back(builder_.declare(type));
    return results;
  }
  const std::size_t first = graph().body.nodes.size();
  const double skipped_before = skipped_work_;
  results = import_region(callee, 0, operands);
  MeasuredCall& measured = measured_[{callee, description}];
  measured.work = work_from(first) - skipped_before;
  for (const ValueId result : results) measured.results.push_back(graph().types[result]);
  return results;
}

double Importer::work_from(std::size_t first_node) {
  double work = skipped_work_;
  for (const Node& node : std::span(graph().body.nodes).subspan(first_node))
    work += graph().work(node);
  return work;
}

mlir::Operation* callee_of(mlir::Operation* call, mlir::SymbolTableCollection& symbols) {
  if (mlir::Operation* const callee = find_callee(call, symbols)) return callee;
  const auto name = located(call, [&] { return word_attribute(call, "callee"); });
  fail_at(call, "no function @" + name.value_or("") + " is defined");
}

Graph import_function(mlir::Operation* function, const std::vector<mlir::Operation*>& variables,
                      const std::vector<Shape>& arguments, const SizeArguments& sizes) {
  mlir::SymbolTableCollection symbols;
  InlinedSizes inlined(symbols);
  inlined.check(function);
  // Measuring takes about as long as importing each function once.
  if (inlined.of(function).operations > 2 * inlined.written()) {
    check_work(function, [&] {
      return Importer(symbols).measure_work(function, variables, arguments, sizes);
    });
  }
  return Importer(symbols).import(function, variables, arguments, sizes);
}

Graph import_operation(mlir::Operation* op, const KnownValues& known) {
  mlir::SymbolTableCollection symbols;
  return Importer(symbols).import_on_constants(op, known);
}

}  // namespace tensorcheck
