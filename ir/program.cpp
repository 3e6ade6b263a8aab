#include "ir/program.h"

#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/OwningOpRef.h>
#include <mlir/IR/SymbolTable.h>

#include <algorithm>
#include <array>

#include "ir/constants.h"
#include "ir/dialect.h"
#include "ir/import.h"
#include "ir/inlined_size.h"
#include "ir/size_arguments.h"
#include "ir/unread.h"

namespace tensorcheck {
namespace {

DType storage_type(mlir::Type element) {
  if (const std::optional<DType> small = small_float_of(element)) return *small;
  if (const int bits = narrow_bits_of(element); bits > 0) return word_type(bits);
  // A graph holds the stored integers of `!quant.uniform<i8:f32, ...>`.
  const auto opaque = mlir::dyn_cast<mlir::OpaqueType>(element);
  llvm::StringRef text =
      opaque && opaque.getDialectNamespace() == "quant" ? opaque.getTypeData() : "";
  if (text.consume_front("uniform<")) {
    const llvm::StringRef stored = text.take_while([](char c) { return c != ':' && c != '<'; });
    const std::string word = (stored.starts_with("u") ? "u" : "s") + stored.substr(1).str();
    if (const auto dtype = find_named<DType>(word); dtype && !is_storage_only(*dtype))
      return *dtype;
  }
  return to_dtype(element);
}

void collect_functions(mlir::Operation* module, std::vector<Function>& functions) {
  const auto variables = std::make_shared<std::vector<mlir::Operation*>>();
  for (mlir::Operation& op : module->getRegion(0).getOps()) {
    const std::string_view name = name_of(&op);
    if (has_role(&op, OperatorRole::variable)) variables->push_back(&op);
    if (name == "builtin.module") collect_functions(&op, functions);
    if (name == "func.func" && !op.getRegion(0).empty()) functions.emplace_back(&op, variables);
  }
}

/// The length of the dot products that `weights` enters, directly or once rearranged; else 0.
Int fan_in(mlir::Value weights, int depth = 0) {
  const auto type = mlir::dyn_cast<mlir::ShapedType>(weights.getType());
  if (!type || !type.hasStaticShape() || type.getNumElements() == 0 || depth > 8) return 0;
  for (mlir::OpOperand& use : weights.getUses()) {
    mlir::Operation* const user = use.getOwner();
    const Dialect* const dialect = find_dialect(name_of(user));
    if (dialect == nullptr || dialect->fan_in == nullptr) continue;
    Int length = 0;
    if (use.getOperandNumber() == 1 && type.getRank() >= 2) {
      length = located(user, [&] { return dialect->fan_in(user, type.getShape().vec()); });
    } else if (use.getOperandNumber() == 0 && user->getNumResults() == 1 &&
               llvm::is_contained(dialect->rearrangements, name_of(user))) {
      length = fan_in(user->getResult(0), depth + 1);
    }
    if (length > 0) return length;
  }
  return 0;
}

/// The number that a placeholder repeats, and 1 for elided elements. Nothing for other constants.
std::optional<double> placeholder_value(mlir::Attribute elements) {
  if (const auto resource = mlir::dyn_cast_if_present<mlir::DenseResourceElementsAttr>(elements))
    return resource.getRawHandle().getBlob() == nullptr ? std::optional(1.0) : std::nullopt;
  const auto dense = mlir::dyn_cast_if_present<mlir::DenseFPElementsAttr>(elements);
  if (!dense || !dense.isSplat() || dense.size() < 2 || !find_dtype(dense.getElementType()))
    return std::nullopt;
  const llvm::APFloat value = dense.getSplatValue<llvm::APFloat>();
  return value.isFiniteNonZero() ? std::optional(value.convertToDouble()) : std::nullopt;
}

}  // namespace

DeclaredType to_declared(mlir::Type type) {
  if (mlir::isa<mlir::TensorType, mlir::VectorType>(type)) {
    const auto tensor = mlir::cast<mlir::ShapedType>(type);
    DeclaredType declared{storage_type(tensor.getElementType()), {}, narrow_bits_of(type)};
    if (!tensor.hasRank()) return declared;
    declared.shape = tensor.getShape().vec();
    std::ranges::replace(*declared.shape, mlir::ShapedType::kDynamic, dynamic_size);
    return declared;
  }
  if (const auto opaque = mlir::dyn_cast<mlir::OpaqueType>(type)) {
    const std::string text =
        (opaque.getDialectNamespace().strref() + "." + opaque.getTypeData()).str();
    const Dialect* const dialect = find_dialect(text);
    if (dialect != nullptr && dialect->own_type != nullptr) {
      if (const auto declared = dialect->own_type(text)) return *declared;
    }
  }
  if (find_dtype(type) || narrow_bits_of(type) > 0 || small_float_of(type))
    return {storage_type(type), Shape{}, narrow_bits_of(type)};
  if (mlir::isa<mlir::NoneType>(type)) return {DType::boolean, Shape{0}};
  throw Unsupported("the type " + type_text(type) + " is not supported");
}

mlir::Attribute constant_elements(mlir::Operation* op) {
  if (!has_role(op, OperatorRole::constant)) return {};
  const mlir::Attribute values = attribute(op, "values");
  return values ? values : attribute(op, "value");
}

mlir::FunctionType function_type(mlir::Operation* function) {
  return mlir::cast<mlir::FunctionType>(
      mlir::cast<mlir::TypeAttr>(attribute(function, "function_type")).getValue());
}

std::optional<std::string> unread_error(mlir::Operation* function) {
  if (name_of(function) != "func.func" || function->getRegion(0).empty()) return std::nullopt;
  mlir::Block& body = function->getRegion(0).front();
  if (body.empty() || name_of(&body.front()) != unread_operation) return std::nullopt;
  return word_attribute(&body.front(), "error");
}

bool is_upstream_operator(std::string_view name) {
  static constexpr auto upstream = std::to_array<std::string_view>(
      {"affine", "arith",     "async",       "bufferization", "builtin", "cf",
       "chlo",   "complex",   "emitc",       "func",          "gpu",     "index",
       "linalg", "llvm",      "math",        "memref",        "mhlo",    "ml_program",
       "quant",  "scf",       "shape",       "sparse_tensor", "spirv",   "tensor",
       "test",   "tf_device", "tf_executor", "transform",     "ub",      "vector",
       "vhlo"});
  return std::ranges::count(upstream, name.substr(0, name.find('.'))) > 0;
}

bool DeclaredType::is_static() const {
  return shape && std::ranges::all_of(*shape, [](Int size) { return size >= 0; });
}

bool Signature::is_static() const {
  return sizes.empty() && std::ranges::all_of(arguments, &DeclaredType::is_static);
}

bool DeclaredType::admits(const TensorType& type) const {
  const auto fits = [](Int declared, Int size) {
    return declared == dynamic_size || declared == size;
  };
  return dtype == type.dtype && (!shape || std::ranges::equal(*shape, type.shape, fits));
}

std::string to_string(const DeclaredType& type) {
  std::string text = type.shape ? "" : "*x";
  for (const Int size : type.shape.value_or(Shape())) {
    text += (size == dynamic_size ? "?" : std::to_string(size)) + "x";
  }
  return text + (type.narrow_bits > 0 ? "s" + std::to_string(type.narrow_bits) : name(type.dtype));
}

std::string Function::name() const { return *word_attribute(op_, "sym_name"); }

std::string Function::place() const { return location_text(op_->getLoc()); }

bool Function::is_private() const { return word_attribute(op_, "sym_visibility") == "private"; }

std::optional<std::string> Function::unread() const { return unread_error(op_); }

std::string Function::whole_text_as(const std::string& name) const {
  const mlir::OwningOpRef<mlir::Operation*> copy(op_->clone());
  mlir::SymbolTable::setSymbolName(*copy, name);
  std::string text;
  llvm::raw_string_ostream stream(text);
  copy.get()->print(stream, mlir::OpPrintingFlags().assumeVerified().useLocalScope());
  return text;
}

std::string Function::text() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  op_->print(stream,
             mlir::OpPrintingFlags().assumeVerified().useLocalScope().elideLargeElementsAttrs(64));
  return text;
}

std::vector<std::string> Function::operators() const {
  std::vector<std::string> names;
  op_->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    const std::string_view name = name_of(op);
    if (op != op_ && !has_role(op, OperatorRole::terminator) && !name.ends_with(".return") &&
        !constant_elements(op)) {
      names.emplace_back(name);
    }
  });
  return names;
}

Signature Function::signature() const {
  if (const auto error = unread()) throw Unsupported(*error);
  const mlir::FunctionType type = function_type(op_);
  Signature signature;
  located(op_, [&] {
    for (const mlir::Type input : type.getInputs())
      signature.arguments.push_back(to_declared(input));
    for (const mlir::Type result : type.getResults())
      signature.results.push_back(to_declared(result));
  });
  signature.sizes = size_arguments(op_);
  return signature;
}

std::vector<Int> Function::stated_sizes() const { return tensorcheck::stated_sizes(op_); }

bool Function::is_upstream() const {
  const auto stop_at_open = [](mlir::Operation* op) {
    return op->isRegistered() ? mlir::WalkResult::advance() : mlir::WalkResult::interrupt();
  };
  return !op_->walk(stop_at_open).wasInterrupted();
}

Graph Function::import(const std::vector<Shape>& arguments, const SizeArguments& sizes) const {
  if (const auto error = unread()) throw Unsupported(*error);
  return import_function(op_, *variables_, arguments, sizes);
}

std::vector<Function> functions_of(const Module& module) {
  std::vector<Function> functions;
  collect_functions(module.root(), functions);
  mlir::SymbolTableCollection symbols;
  llvm::DenseSet<mlir::Operation*> callees;
  module.root()->walk([&](mlir::Operation* op) {
    if (has_role(op, OperatorRole::call)) callees.insert(find_callee(op, symbols));
  });
  for (Function& function : functions) function.has_caller_ = callees.contains(function.op_);
  return functions;
}

std::vector<Calls> calls_among(const std::vector<Function>& functions) {
  mlir::SymbolTableCollection symbols;
  InlinedSizes sizes(symbols);
  llvm::DenseMap<mlir::Operation*, std::size_t> positions;
  for (std::size_t i = 0; i < functions.size(); ++i) {
    positions[functions[i].op_] = i;
    sizes.of(functions[i].op_);
  }
  std::vector<Calls> all;
  for (const Function& function : functions) {
    Calls& calls = all.emplace_back();
    calls.multiplies = sizes.of(function.op_).operations > sizes.written();
    function.op_->walk([&](mlir::Operation* op) {
      if (!has_role(op, OperatorRole::call)) return;
      const auto callee = positions.find(find_callee(op, symbols));
      if (callee != positions.end()) calls.callees.push_back(callee->second);
    });
  }
  return all;
}

void keep_only(Module& module, const Function& kept) {
  mlir::SymbolTableCollection symbols;
  llvm::SetVector<mlir::Operation*> needed;
  needed.insert(kept.op_);
  for (std::size_t i = 0; i < needed.size(); ++i) {
    needed[i]->walk([&](mlir::Operation* op) {
      if (has_role(op, OperatorRole::call)) needed.insert(callee_of(op, symbols));
    });
  }
  for (const Function& function : functions_of(module)) {
    if (!needed.contains(function.op_)) function.op_->erase();
  }
}

std::string extensions_text(const Graph& graph) {
  return fmt::format("beyond {}: {}", find_dialect(graph.dialect)->specification,
                     fmt::join(graph.extensions, "; "));
}

void replace_placeholders(Module& module, const std::function<Tensor(const Placeholder&)>& draw) {
  module.root()->walk([&](mlir::Operation* op) {
    const mlir::Attribute elements = constant_elements(op);
    const std::optional<double> value = placeholder_value(elements);
    if (!value || op->getNumResults() != 1) return;
    const auto type = mlir::cast<mlir::ShapedType>(mlir::cast<mlir::TypedAttr>(elements).getType());
    const std::optional<DType> dtype = find_dtype(type.getElementType());
    if (!dtype) return;
    const Placeholder placeholder{
        {*dtype, type.getShape().vec()}, *value, fan_in(op->getResult(0))};
    located(op, [&] {
      set_attribute(op, attribute(op, "values") ? "values" : "value",
                    to_attribute(draw(placeholder), type));
    });
  });
}

}  // namespace tensorcheck
