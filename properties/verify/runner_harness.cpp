#include "properties/verify/runner_harness.h"

#include <fmt/format.h>

#include <cstring>

#include "ir/program.h"
#include "reference/operators/words.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

using Container = SpelledType::Container;

/// An address is passed as an index, which every 64-bit calling convention passes like a pointer.
constexpr std::string_view stream_functions = R"(
func.func private @read(i32, index, index) -> index
func.func private @write(i32, index, index) -> index
func.func @tensorcheck_get_size() -> index {
  %stream = arith.constant 0 : i32
  %bytes = arith.constant 8 : index
  %cell = memref.alloca() : memref<index>
  %at = memref.extract_aligned_pointer_as_index %cell : memref<index> -> index
  %done = call @read(%stream, %at, %bytes) : (i32, index, index) -> index
  %size = memref.load %cell[] : memref<index>
  return %size : index
}
func.func @tensorcheck_get(%at: index) {
  %stream = arith.constant 0 : i32
  %bytes = call @tensorcheck_get_size() : () -> index
  %done = call @read(%stream, %at, %bytes) : (i32, index, index) -> index
  return
}
func.func @tensorcheck_put(%at: index, %bytes: index) {
  %stream = arith.constant 1 : i32
  %done = call @write(%stream, %at, %bytes) : (i32, index, index) -> index
  return
}
func.func @tensorcheck_put_size(%size: index) {
  %bytes = arith.constant 8 : index
  %cell = memref.alloca() : memref<index>
  memref.store %size, %cell[] : memref<index>
  %at = memref.extract_aligned_pointer_as_index %cell : memref<index> -> index
  call @tensorcheck_put(%at, %bytes) : (index, index) -> ()
  return
}
)";

/// A vector lies in a flat buffer, element by element, since LLVM packs its bits in memory.
std::string buffer_type(const SpelledType& type) {
  if (type.container == Container::tensor)
    return "memref" + type.whole.substr(type.whole.find('<'));
  return fmt::format("memref<{}x{}>", element_count(type.shape), type.element);
}

/// The statements of one call.
class CallWriter {
 public:
  std::string take() { return std::move(text_); }

  std::string read_argument(const SpelledType& type) {
    std::vector<std::string> sizes;
    for (const Int size : type.shape) {
      if (size == dynamic_size)
        sizes.push_back(define("func.call @tensorcheck_get_size() : () -> index"));
    }
    const std::string memref = buffer_type(type);
    const std::string buffer = allocate(memref, sizes);
    add("func.call @tensorcheck_get({}) : (index) -> ()", address(buffer, memref));
    if (type.container == Container::tensor) {
      return define("bufferization.to_tensor {} restrict : {} to {}", buffer, memref, type.whole);
    }
    std::vector<std::string> elements;
    elements.reserve(element_count(type.shape));
    for (Int i = 0; i < element_count(type.shape); ++i)
      elements.push_back(define("memref.load {}[{}] : {}", buffer, index(i), memref));
    if (type.container == Container::scalar) return elements[0];
    return define("vector.from_elements {} : {}", join(elements, ", "), type.whole);
  }

  void write_result(const std::string& value, const SpelledType& type) {
    std::vector<std::string> sizes;
    Int static_bytes = static_cast<Int>(byte_size(type.dtype));
    for (Int d = 0; d < rank(type.shape); ++d) {
      if (type.shape[d] != dynamic_size) {
        static_bytes *= type.shape[d];
        continue;
      }
      sizes.push_back(define("tensor.dim {}, {} : {}", value, index(d), type.whole));
      add("func.call @tensorcheck_put_size({}) : (index) -> ()", sizes.back());
    }
    const std::string memref = buffer_type(type);
    const std::string buffer = allocate(memref, sizes);
    store(value, type, buffer);
    std::string bytes = index(static_bytes);
    for (const std::string& size : sizes) bytes = define("arith.muli {}, {} : index", bytes, size);
    add("func.call @tensorcheck_put({}, {}) : (index, index) -> ()", address(buffer, memref),
        bytes);
  }

  template <class... Parts>
  void add(fmt::format_string<Parts...> format, Parts&&... parts) {
    text_ += fmt::format(format, std::forward<Parts>(parts)...) + "\n";
  }

 private:
  template <class... Parts>
  std::string define(fmt::format_string<Parts...> format, Parts&&... parts) {
    std::string name = fmt::format("%{}", values_++);
    text_ += name + " = ";
    add(format, std::forward<Parts>(parts)...);
    return name;
  }

  std::string index(Int number) { return define("arith.constant {} : index", number); }

  std::string allocate(const std::string& memref, const std::vector<std::string>& sizes) {
    return define("memref.alloc({}) : {}", join(sizes, ", "), memref);
  }

  std::string address(const std::string& buffer, const std::string& memref) {
    return define("memref.extract_aligned_pointer_as_index {} : {} -> index", buffer, memref);
  }

  void store(const std::string& value, const SpelledType& type, const std::string& buffer) {
    const std::string memref = buffer_type(type);
    if (type.container == Container::tensor) {
      return add("bufferization.materialize_in_destination {} in writable {} : ({}, {}) -> ()",
                 value, buffer, type.whole, memref);
    }
    const std::vector<Int> strides = row_major_strides(type.shape);
    for (Int i = 0; i < element_count(type.shape); ++i) {
      std::vector<Int> place(type.shape.size());
      for (Int d = 0; d < rank(type.shape); ++d) place[d] = i / strides[d] % type.shape[d];
      const std::string element = type.container == Container::scalar
                                      ? value
                                      : define("vector.extract {}[{}] : {} from {}", value,
                                               fmt::join(place, ", "), type.element, type.whole);
      add("memref.store {}, {}[{}] : {}", element, buffer, index(i), memref);
    }
  }

  std::string text_;
  Int values_ = 0;
};

std::string whole_types(const std::vector<SpelledType>& types) {
  std::vector<std::string> texts;
  texts.reserve(types.size());
  for (const SpelledType& type : types) texts.push_back(type.whole);
  return join(texts, ", ");
}

void append_size(std::string& stream, Int size) {
  stream.append(reinterpret_cast<const char*>(&size), sizeof size);
}

bool take_bytes(std::string_view& stream, void* to, std::size_t count) {
  if (stream.size() < count) return false;
  if (count > 0) std::memcpy(to, stream.data(), count);
  stream.remove_prefix(count);
  return true;
}

/// We keep a narrow integer sign-extended. LLVM loads it with zeros above, and may store anything.
bool has_spare_bits(const SpelledType& type) {
  return !is_float(type.dtype) && type.bits < 8 * static_cast<int>(byte_size(type.dtype));
}

void append_elements(std::string& stream, const Tensor& tensor, const SpelledType& type) {
  const std::size_t width = byte_size(type.dtype);
  append_size(stream, std::ssize(tensor.bytes()));
  if (!has_spare_bits(type)) {
    stream.append(reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size());
    return;
  }
  for (Int i = 0; i < tensor.size(); ++i) {
    const auto word = static_cast<Int>(as_unsigned(tensor.integer_at(i), type.bits));
    stream.append(reinterpret_cast<const char*>(&word), width);
  }
}

bool take_elements(std::string_view& stream, Tensor& tensor, const SpelledType& type) {
  if (!has_spare_bits(type))
    return take_bytes(stream, tensor.bytes().data(), tensor.bytes().size());
  for (Int i = 0; i < tensor.size(); ++i) {
    Int word = 0;
    if (!take_bytes(stream, &word, byte_size(type.dtype))) return false;
    tensor.set_integer(i, is_signed_integer(type.dtype) ? as_signed(word, type.bits)
                                                        : as_unsigned(word, type.bits));
  }
  return true;
}

}  // namespace

std::string caller_text(const std::string& function, const SpelledSignature& signature) {
  CallWriter call;
  std::vector<std::string> arguments;
  arguments.reserve(signature.arguments.size());
  for (const SpelledType& type : signature.arguments) arguments.push_back(call.read_argument(type));
  const std::size_t count = signature.results.size();
  call.add("{}func.call @{}({}) : ({}) -> ({})", count == 0 ? "" : fmt::format("%r:{} = ", count),
           function, join(arguments, ", "), whole_types(signature.arguments),
           whole_types(signature.results));
  for (std::size_t k = 0; k < count; ++k)
    call.write_result(fmt::format("%r#{}", k), signature.results[k]);
  return fmt::format(R"(func.func @tensorcheck_call_{}() {{
%zero = arith.constant 0 : index
%one = arith.constant 1 : index
%calls = call @tensorcheck_get_size() : () -> index
scf.for %i = %zero to %calls step %one {{
{}}}
return
}}
)",
                     function, call.take());
}

std::string entry_text(std::span<const std::string> functions) {
  std::string calls;
  for (const std::string& name : functions)
    calls += fmt::format("  call @tensorcheck_call_{}() : () -> ()\n", name);
  return fmt::format("{}func.func @{}() {{\n{}  return\n}}\n", stream_functions, harness_entry,
                     calls);
}

std::string encode_calls(const SpelledSignature& signature,
                         std::span<const std::vector<Tensor>> calls) {
  std::string stream;
  append_size(stream, std::ssize(calls));
  for (const std::vector<Tensor>& arguments : calls) {
    require(arguments.size() == signature.arguments.size(), "the number of arguments is wrong");
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      const SpelledType& type = signature.arguments[k];
      if (!DeclaredType{type.dtype, type.shape}.admits(arguments[k].type()))
        throw ShapeError(to_string(arguments[k].type()) + " does not fit " + type.whole);
      for (Int d = 0; d < rank(type.shape); ++d) {
        if (type.shape[d] == dynamic_size) append_size(stream, arguments[k].shape()[d]);
      }
      append_elements(stream, arguments[k], type);
    }
  }
  return stream;
}

std::optional<std::vector<Tensor>> decode_results(const SpelledSignature& signature,
                                                  std::string_view& stream) {
  std::vector<Tensor> results;
  for (const SpelledType& type : signature.results) {
    Shape shape = type.shape;
    double count = 1;
    for (Int& size : shape) {
      if (size == dynamic_size && (!take_bytes(stream, &size, sizeof size) || size < 0))
        return std::nullopt;
      count *= static_cast<double>(size);
    }
    if (count > static_cast<double>(stream.size()) ||
        !take_elements(stream, results.emplace_back(TensorType{type.dtype, shape}), type))
      return std::nullopt;
  }
  return results;
}

}  // namespace tensorcheck
