#include "ir/operation.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include <cstring>

#include "support/text.h"

namespace tensorcheck {
namespace {

[[noreturn]] void wrong_kind(std::string_view name, const char* kind) {
  throw InputError("the attribute '" + std::string(name) + "' must be " + kind);
}

std::optional<Int> as_integer(mlir::Attribute value) {
  const auto integer = mlir::dyn_cast<mlir::IntegerAttr>(value);
  if (!integer) return std::nullopt;
  const llvm::APInt bits = integer.getValue();
  if (bits.getBitWidth() > 64) return bits.trySExtValue();
  const bool is_unsigned = integer.getType().isUnsignedInteger() || bits.getBitWidth() <= 1;
  return is_unsigned ? static_cast<Int>(bits.getZExtValue()) : bits.getSExtValue();
}

std::optional<double> as_real(mlir::Attribute value) {
  if (const auto real = mlir::dyn_cast<mlir::FloatAttr>(value)) return real.getValueAsDouble();
  return as_integer(value);
}

/// What follows the kind in `#dialect.kind<body>` or `#dialect<kind body>`.
llvm::StringRef body_of(mlir::OpaqueAttr opaque) {
  if (!opaque.getAttrData().contains('<'))
    return opaque.getAttrData().trim().split(' ').second.trim();
  return opaque.getAttrData().split('<').second.rsplit('>').first.trim();
}

Tensor from_resource(mlir::DenseResourceElementsAttr resource, const TensorType& type) {
  const std::string key = resource.getRawHandle().getKey().str();
  const mlir::AsmResourceBlob* const blob = resource.getRawHandle().getBlob();
  if (blob == nullptr) throw Unsupported("the file holds no data for the resource '" + key + "'");
  const llvm::ArrayRef<char> data = blob->getData();
  const auto count = static_cast<std::size_t>(allocatable_count(type.shape));
  const std::size_t width = (bit_width(type.dtype) + 7) / 8;
  if (data.size() != count * width) {
    throw InputError("the resource '" + key + "' holds " + std::to_string(data.size()) +
                     " bytes, but " + to_string(type) + " needs " + std::to_string(count * width));
  }
  Tensor tensor(type);
  if (type.dtype != DType::boolean && type.dtype != DType::s48) {
    std::ranges::copy(std::as_bytes(std::span(data.data(), data.size())), tensor.bytes().begin());
    return tensor;
  }
  for (std::size_t i = 0; i < count; ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &data[i * width], width);
    tensor.set_integer(i, type.dtype == DType::boolean ? std::uint64_t{bits != 0} : bits);
  }
  return tensor;
}

Tensor from_dense(mlir::DenseElementsAttr dense, const TensorType& type) {
  Tensor tensor(type);
  if (tensor.size() == 0) return tensor;
  // MLIR packs these two types more tightly than Tensor does.
  if (type.dtype == DType::boolean || type.dtype == DType::s48) {
    Int i = 0;
    for (const llvm::APInt& bits : dense.getValues<llvm::APInt>()) {
      tensor.set_integer(i++, bits.getZExtValue());
    }
    return tensor;
  }
  const llvm::ArrayRef<char> data = dense.getRawData();  // One element, for a splat.
  for (std::size_t at = 0; at < tensor.bytes().size(); at += data.size()) {
    std::memcpy(&tensor.bytes()[at], data.data(), data.size());
  }
  return tensor;
}

}  // namespace

std::string_view name_of(mlir::Operation* op) { return op->getName().getStringRef(); }

std::string_view dialect_of(mlir::Operation* op) {
  const std::string_view name = name_of(op);
  return name.substr(0, name.find('.'));
}

std::string location_text(mlir::Location location) {
  const auto place = location->findInstanceOf<mlir::FileLineColLoc>();
  if (!place) return "<unknown>";
  return place.getFilename().str() + ":" + std::to_string(place.getLine()) + ":" +
         std::to_string(place.getColumn());
}

std::string message_at(mlir::Operation* op, std::string_view cause) {
  return location_text(op->getLoc()) + ": '" + std::string(name_of(op)) +
         "': " + std::string(cause);
}

void fail_at(mlir::Operation* op, std::string_view cause) {
  throw InputError(message_at(op, cause));
}

mlir::Attribute attribute(mlir::Operation* op, std::string_view name) {
  if (const mlir::Attribute found = op->getAttr(name)) return found;
  if (op->isRegistered()) return {};
  const auto properties =
      mlir::dyn_cast_if_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
  return properties ? properties.get(name) : mlir::Attribute();
}

void set_attribute(mlir::Operation* op, std::string_view name, mlir::Attribute value) {
  const bool has_properties =
      !op->isRegistered() && !op->hasAttr(name) &&
      mlir::isa_and_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
  mlir::NamedAttrList list(has_properties
                               ? mlir::cast<mlir::DictionaryAttr>(op->getPropertiesAsAttribute())
                               : op->getAttrDictionary());
  list.erase(name);
  if (value) list.set(name, value);
  if (has_properties) {
    *op->getPropertiesStorage().as<mlir::Attribute*>() = list.getDictionary(op->getContext());
  } else {
    op->setAttrs(list.getDictionary(op->getContext()));
  }
}

std::optional<Int> integer_attribute(mlir::Operation* op, std::string_view name) {
  const mlir::Attribute value = attribute(op, name);
  if (!value) return std::nullopt;
  if (const auto integer = as_integer(value)) return integer;
  wrong_kind(name, "an integer");
}

std::optional<double> real_attribute(mlir::Operation* op, std::string_view name) {
  const mlir::Attribute value = attribute(op, name);
  if (!value) return std::nullopt;
  if (const auto real = as_real(value)) return real;
  wrong_kind(name, "a number");
}

std::optional<bool> bool_attribute(mlir::Operation* op, std::string_view name) {
  const mlir::Attribute value = attribute(op, name);
  if (!value) return std::nullopt;
  if (const auto flag = mlir::dyn_cast<mlir::BoolAttr>(value)) return flag.getValue();
  wrong_kind(name, "true or false");
}

std::optional<std::vector<Int>> integers_attribute(mlir::Operation* op, std::string_view name) {
  const mlir::Attribute value = attribute(op, name);
  if (!value) return std::nullopt;
  if (const auto array = mlir::dyn_cast<mlir::DenseI64ArrayAttr>(value)) {
    return array.asArrayRef().vec();
  }
  if (const auto array = mlir::dyn_cast<mlir::DenseI32ArrayAttr>(value)) {
    return std::vector<Int>(array.asArrayRef().begin(), array.asArrayRef().end());
  }
  std::vector<Int> integers;
  if (const auto array = mlir::dyn_cast<mlir::DenseI8ArrayAttr>(value)) {
    integers.assign(array.asArrayRef().begin(), array.asArrayRef().end());
  } else if (const auto flags = mlir::dyn_cast<mlir::DenseBoolArrayAttr>(value)) {
    integers.assign(flags.asArrayRef().begin(), flags.asArrayRef().end());
  } else if (const auto list = mlir::dyn_cast<mlir::ArrayAttr>(value)) {
    for (const mlir::Attribute element : list) {
      const auto integer = as_integer(element);
      if (!integer) wrong_kind(name, "a list of integers");
      integers.push_back(*integer);
    }
  } else if (const auto dense = mlir::dyn_cast<mlir::DenseIntElementsAttr>(value);
             dense && find_dtype(dense.getElementType())) {
    const Tensor tensor = to_tensor(value);
    for (Int i = 0; i < tensor.size(); ++i) integers.push_back(tensor.integer_at(i));
  } else {
    wrong_kind(name, "a list of integers");
  }
  return integers;
}

std::optional<std::vector<double>> reals_attribute(mlir::Operation* op, std::string_view name) {
  const mlir::Attribute value = attribute(op, name);
  if (!value) return std::nullopt;
  if (mlir::isa<mlir::DenseIntOrFPElementsAttr>(value)) return to_tensor(value).values();
  const auto list = mlir::dyn_cast<mlir::ArrayAttr>(value);
  if (!list) wrong_kind(name, "a list of numbers");
  std::vector<double> reals;
  for (const mlir::Attribute element : list) {
    const auto real = as_real(element);
    if (!real) wrong_kind(name, "a list of numbers");
    reals.push_back(*real);
  }
  return reals;
}

std::optional<std::string> word_attribute(mlir::Operation* op, std::string_view name) {
  const mlir::Attribute value = attribute(op, name);
  if (!value) return std::nullopt;
  if (const auto text = mlir::dyn_cast<mlir::StringAttr>(value)) return text.str();
  if (const auto symbol = mlir::dyn_cast<mlir::FlatSymbolRefAttr>(value)) {
    return symbol.getValue().str();
  }
  if (const auto opaque = mlir::dyn_cast<mlir::OpaqueAttr>(value)) return body_of(opaque).str();
  wrong_kind(name, "a name");
}

std::optional<Int> field_attribute(mlir::Operation* op, std::string_view name,
                                   std::string_view field) {
  const mlir::Attribute value = attribute(op, name);
  if (!value) return std::nullopt;
  if (const auto dictionary = mlir::dyn_cast<mlir::DictionaryAttr>(value)) {
    const mlir::Attribute entry = dictionary.get(field);
    return entry ? as_integer(entry) : std::nullopt;
  }
  const auto opaque = mlir::dyn_cast<mlir::OpaqueAttr>(value);
  if (!opaque) wrong_kind(name, "a struct of integers");
  for (const llvm::StringRef entry : llvm::split(body_of(opaque), ',')) {
    const auto [key, number] = entry.split('=');
    if (key.trim() == llvm::StringRef(field)) return parse_integer(number.split(':').first.trim());
  }
  return std::nullopt;
}

std::optional<DType> find_dtype(mlir::Type element) {
  if (element.isF32()) return DType::f32;
  if (element.isF16()) return DType::f16;
  if (element.isBF16()) return DType::bf16;
  if (element.isF64()) return DType::f64;
  if (element.isIndex()) return DType::s64;
  if (!element.isInteger()) return std::nullopt;
  const bool is_unsigned = element.isUnsignedInteger();
  switch (element.getIntOrFloatBitWidth()) {
    case 1: return DType::boolean;
    case 8: return is_unsigned ? DType::u8 : DType::s8;
    case 16: return is_unsigned ? DType::u16 : DType::s16;
    case 32: return is_unsigned ? DType::u32 : DType::s32;
    case 48: return is_unsigned ? std::nullopt : std::optional(DType::s48);
    case 64: return is_unsigned ? DType::u64 : DType::s64;
    default: return std::nullopt;
  }
}

DType to_dtype(mlir::Type element) {
  if (const auto dtype = find_dtype(element)) return *dtype;
  throw Unsupported("the element type " + type_text(element) + " is not supported");
}

mlir::Type to_element_type(DType dtype, mlir::MLIRContext* context) {
  switch (dtype) {
    case DType::f32: return mlir::Float32Type::get(context);
    case DType::f16: return mlir::Float16Type::get(context);
    case DType::bf16: return mlir::BFloat16Type::get(context);
    case DType::f64: return mlir::Float64Type::get(context);
    default:
      return mlir::IntegerType::get(context, bit_width(dtype),
                                    !is_signed_integer(dtype) && dtype != DType::boolean
                                        ? mlir::IntegerType::Unsigned
                                        : mlir::IntegerType::Signless);
  }
}

std::string type_text(mlir::Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

Tensor to_tensor(mlir::Attribute elements) {
  const auto type_of = [](mlir::ShapedType type) {
    return TensorType{to_dtype(type.getElementType()), type.getShape().vec()};
  };
  if (const auto dense = mlir::dyn_cast_if_present<mlir::DenseElementsAttr>(elements)) {
    return from_dense(dense, type_of(dense.getType()));
  }
  if (const auto resource = mlir::dyn_cast_if_present<mlir::DenseResourceElementsAttr>(elements)) {
    return from_resource(resource, type_of(resource.getType()));
  }
  throw InputError("expected dense<...> or dense_resource<...> elements");
}

mlir::DenseElementsAttr to_attribute(const Tensor& tensor, mlir::ShapedType type) {
  if (tensor.dtype() == DType::boolean || tensor.dtype() == DType::s48) {
    std::vector<llvm::APInt> elements;
    elements.reserve(tensor.size());
    for (Int i = 0; i < tensor.size(); ++i) {
      elements.emplace_back(bit_width(tensor.dtype()), static_cast<Int>(tensor.integer_at(i)),
                            /*isSigned=*/tensor.dtype() == DType::s48);
    }
    return mlir::DenseElementsAttr::get(type, elements);
  }
  const std::span<const std::byte> bytes = tensor.bytes();
  return mlir::DenseElementsAttr::getFromRawBuffer(
      type, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace tensorcheck
