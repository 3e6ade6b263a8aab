#include "ir/program.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/OwningOpRef.h>
#include <mlir/IR/SymbolTable.h>

#include <algorithm>
#include <array>

#include "ir/import.h"
#include "ir/lowering.h"
#include "ir/paddle/run.h"
#include "ir/stablehlo/dimensions.h"
#include "ir/unread.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

DType storage_type(mlir::Type element) {
  if (element.isSignlessInteger(4)) return DType::s8;
  // TOSA's operators see only the stored integers of `!quant.uniform<i8:f32, ...>`.
  const auto opaque = mlir::dyn_cast<mlir::OpaqueType>(element);
  llvm::StringRef text =
      opaque && opaque.getDialectNamespace() == "quant" ? opaque.getTypeData() : "";
  if (text.consume_front("uniform<")) {
    const llvm::StringRef stored = text.take_while([](char c) { return c != ':' && c != '<'; });
    const std::string word = (stored.starts_with("u") ? "u" : "s") + stored.substr(1).str();
    if (const auto dtype = find_named<DType>(word)) return *dtype;
  }
  return to_dtype(element);
}

void collect_functions(mlir::Operation* module, std::vector<Function>& functions) {
  const auto variables = std::make_shared<std::vector<mlir::Operation*>>();
  for (mlir::Operation& op : module->getRegion(0).getOps()) {
    const std::string_view name = name_of(&op);
    if (name == "tosa.variable") variables->push_back(&op);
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
    const std::string_view name = name_of(user);
    const bool rearranges = name == "tosa.transpose" || name == "tosa.reshape";
    if (rearranges && use.getOperandNumber() == 0 && user->getNumResults() == 1) {
      if (const Int length = fan_in(user->getResult(0), depth + 1)) return length;
    }
    if (use.getOperandNumber() != 1 || type.getRank() < 2) continue;
    if (name == "tf.Conv2D" || name == "tf.MatMul") {
      return type.getNumElements() / type.getShape().back();
    }
    if (name == "tfl.conv_2d" || name == "tfl.fully_connected") {
      return type.getNumElements() / type.getDimSize(0);
    }
    if (name == "tfl.depthwise_conv_2d") return type.getNumElements() / type.getShape().back();
    if (name == "tf.DepthwiseConv2dNative") return type.getDimSize(0) * type.getDimSize(1);
    if (name == "stablehlo.dot") return type.getDimSize(0);
    if (name == "stablehlo.dot_general" || name == "stablehlo.convolution") {
      return located(user, [&] { return stablehlo::summed_length(user, type.getShape().vec()); });
    }
    if (name == "tosa.matmul") return type.getDimSize(1);
    if (name == "tosa.depthwise_conv2d") return type.getDimSize(0) * type.getDimSize(1);
    if (name.ends_with("conv2d") || name == "tosa.conv3d" || name == "tosa.fully_connected") {
      return type.getNumElements() / type.getDimSize(0);
    }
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
  if (const auto tensor = mlir::dyn_cast<mlir::TensorType>(type)) {
    DeclaredType declared{storage_type(tensor.getElementType())};
    if (!tensor.hasRank()) return declared;
    declared.shape = tensor.getShape().vec();
    std::ranges::replace(*declared.shape, mlir::ShapedType::kDynamic, dynamic_size);
    return declared;
  }
  const auto opaque = mlir::dyn_cast<mlir::OpaqueType>(type);
  llvm::StringRef text =
      opaque && opaque.getDialectNamespace() == "tosa" ? opaque.getTypeData() : "";
  Int length = 0;
  if (text.consume_front("shape<") && !text.consumeInteger(10, length) && length >= 0) {
    return {DType::s64, Shape{length}};
  }
  if (opaque && opaque.getDialectNamespace() == "infrt" &&
      matches("*tensor<*FP32*|*tensor<*F32*", opaque.getTypeData().str())) {
    return {DType::f32};
  }
  if (const auto dtype = find_dtype(type)) return {*dtype, Shape{}};
  if (mlir::isa<mlir::NoneType>(type)) return {DType::boolean, Shape{0}};
  throw Unsupported("the type " + type_text(type) + " is not supported");
}

mlir::Attribute constant_elements(mlir::Operation* op) {
  static constexpr auto constants = std::to_array<std::string_view>({
      "arith.constant",
      "tf.Const",
      "tfl.pseudo_const",
      "tfl.pseudo_qconst",
      "stablehlo.constant",
      "tosa.const",
      "tosa.const_shape",
  });
  if (std::ranges::count(constants, name_of(op)) == 0) return {};
  const mlir::Attribute values = attribute(op, "values");
  return values ? values : attribute(op, "value");
}

std::optional<std::string> unread_error(mlir::Operation* function) {
  if (name_of(function) != "func.func" || function->getRegion(0).empty()) return std::nullopt;
  mlir::Block& body = function->getRegion(0).front();
  if (body.empty() || name_of(&body.front()) != unread_operation) return std::nullopt;
  return word_attribute(&body.front(), "error");
}

bool is_upstream_operator(std::string_view name) {
  static constexpr auto dialects = std::to_array<std::string_view>(
      {"affine", "arith",     "async",       "bufferization", "builtin", "cf",
       "chlo",   "complex",   "emitc",       "func",          "gpu",     "index",
       "linalg", "llvm",      "math",        "memref",        "mhlo",    "ml_program",
       "quant",  "scf",       "shape",       "sparse_tensor", "spirv",   "tensor",
       "test",   "tf_device", "tf_executor", "transform",     "ub",      "vector",
       "vhlo"});
  return std::ranges::count(dialects, name.substr(0, name.find('.'))) > 0;
}

bool DeclaredType::is_static() const {
  return shape && std::ranges::all_of(*shape, [](Int size) { return size >= 0; });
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
  return text + name(type.dtype);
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
    if (op != op_ && name != "tosa.yield" && !name.ends_with(".return") && !constant_elements(op)) {
      names.emplace_back(name);
    }
  });
  return names;
}

Signature Function::signature() const {
  if (const auto error = unread()) throw Unsupported(*error);
  const auto type = mlir::cast<mlir::FunctionType>(
      mlir::cast<mlir::TypeAttr>(attribute(op_, "function_type")).getValue());
  Signature signature;
  located(op_, [&] {
    for (const mlir::Type input : type.getInputs())
      signature.arguments.push_back(to_declared(input));
    for (const mlir::Type result : type.getResults())
      signature.results.push_back(to_declared(result));
  });
  return signature;
}

Graph Function::import(const std::vector<Shape>& arguments) const {
  if (const auto error = unread()) throw Unsupported(*error);
  if (is_paddle(op_)) return trace_paddle(op_, arguments);
  return import_function(op_, *variables_, arguments);
}

std::vector<Function> functions_of(const Module& module) {
  std::vector<Function> functions;
  collect_functions(module.root(), functions);
  return functions;
}

void keep_only(Module& module, const Function& kept) {
  llvm::SetVector<mlir::Operation*> needed;
  needed.insert(kept.op_);
  for (std::size_t i = 0; i < needed.size(); ++i) {
    needed[i]->walk([&](mlir::Operation* op) {
      if (name_of(op) == "func.call" || name_of(op) == "infrt.call") needed.insert(callee_of(op));
    });
  }
  for (const Function& function : functions_of(module)) {
    if (!needed.contains(function.op_)) function.op_->erase();
  }
}

void check_program(const Module& module) {
  module.root()->walk<mlir::WalkOrder::PreOrder>([](mlir::Operation* op) {
    if (dialect_of(op) != "tosa" && find_lowering(dialect_of(op)) == nullptr) return;
    try {
      check_operation(op);
    } catch (const Unsupported&) {
      return;
    } catch (const LimitError&) {
      return;
    }
  });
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
