#include "properties/verify/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "support/files.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";

/// The ml_dtypes package saves its bfloat16 as two bytes of no type.
constexpr auto type_codes =
    std::to_array<std::pair<DType, std::string_view>>({{DType::f16, "f2"},
                                                       {DType::f32, "f4"},
                                                       {DType::f64, "f8"},
                                                       {DType::boolean, "b1"},
                                                       {DType::s8, "i1"},
                                                       {DType::s16, "i2"},
                                                       {DType::s32, "i4"},
                                                       {DType::s64, "i8"},
                                                       {DType::u8, "u1"},
                                                       {DType::u16, "u2"},
                                                       {DType::u32, "u4"},
                                                       {DType::u64, "u8"},
                                                       {DType::bf16, "V2"}});

DType stored_type(DType dtype) {
  if (is_storage_only(dtype)) return is_float(dtype) ? DType::f32 : DType::s8;
  return dtype == DType::bf16 ? DType::f32 : dtype == DType::s48 ? DType::s64 : dtype;
}

Tensor retyped(const Tensor& tensor, DType dtype) {
  Tensor result(TensorType{dtype, tensor.shape()});
  for (Int i = 0; i < tensor.size(); ++i) {
    if (is_float(dtype)) {
      result.set(i, tensor.at(i));
    } else {
      result.set_integer(i, tensor.integer_at(i));
      if (result.integer_at(i) != tensor.integer_at(i)) {
        throw InputError(tensor.text_at(i) + " does not fit " + name(dtype));
      }
    }
  }
  return result;
}

/// What follows `key` in the header, which is a Python dictionary, without spaces or quotes.
std::string_view entry(std::string_view header, const std::string& key) {
  const std::size_t at = header.find(key + ":");
  if (at == std::string_view::npos) throw InputError("the header lacks '" + key + "'");
  header.remove_prefix(at + key.size() + 1);
  return header.substr(0, header.find_first_of(header.starts_with('(') ? ")" : ",}"));
}

Shape shape_in(std::string_view header) {
  const std::string_view tuple = entry(header, "shape");
  if (!tuple.starts_with('(')) throw InputError("the header's shape is no tuple");
  Shape shape;
  for (std::string size : split(tuple.substr(1), ',')) {
    if (size.ends_with('L')) size.pop_back();  // Python 2's long.
    if (!size.empty()) shape.push_back(parse_integer(size));
  }
  return shape;
}

/// Takes the header off the front of `bytes`.
std::string take_header(std::string_view& bytes) {
  if (bytes.starts_with("PK"))
    throw InputError("this is an .npz archive; save each array with numpy.save");
  if (!bytes.starts_with(magic) || bytes.size() < 12) throw InputError("this is not an .npy file");
  const int version = static_cast<unsigned char>(bytes[6]);
  if (version < 1 || version > 3) throw InputError(fmt::format("unknown .npy version {}", version));
  const std::size_t start = version == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = start; i > 8; --i)
    length = length << 8 | static_cast<unsigned char>(bytes[i - 1]);
  if (length > bytes.size() - start) throw InputError("the file ends inside its header");
  std::string header(bytes.substr(start, length));
  std::erase_if(header, [](char c) { return c == ' ' || c == '\'' || c == '"'; });
  bytes.remove_prefix(start + length);
  return header;
}

}  // namespace

Tensor decode_npy(std::string_view bytes) {
  const std::string header = take_header(bytes);
  const std::string_view description = entry(header, "descr");
  const auto* const code = std::ranges::find_if(type_codes, [&](const auto& row) {
    return description.size() == 3 && description.ends_with(row.second);
  });
  if (code == type_codes.end()) {
    throw InputError(fmt::format("the element type '{}' is not a plain number", description));
  }
  const TensorType type{code->first, shape_in(header)};
  const std::size_t width = byte_size(type.dtype);
  const std::size_t needed = allocatable_count(type.shape) * width;
  if (bytes.size() != needed) {
    throw InputError(fmt::format("it holds {} bytes of data, but {} needs {}", bytes.size(),
                                 to_string(type), needed));
  }
  std::vector<Int> strides = row_major_strides(type.shape);
  if (entry(header, "fortran_order") == "True") {
    strides = row_major_strides({type.shape.rbegin(), type.shape.rend()});
    std::ranges::reverse(strides);
  }
  Tensor tensor(type);
  char* next = reinterpret_cast<char*>(tensor.bytes().data());
  for (const Int offset : strided_offsets(type.shape, strides)) {
    bytes.copy(next, width, offset * width);
    if (description[0] == '>') std::reverse(next, next + width);
    if (type.dtype == DType::boolean) *next = *next != 0 ? 1 : 0;
    next += width;
  }
  return tensor;
}

std::string encode_npy(const Tensor& tensor) {
  const DType dtype = stored_type(tensor.dtype());
  if (dtype != tensor.dtype()) return encode_npy(retyped(tensor, dtype));
  const auto* const code =
      std::ranges::find_if(type_codes, [&](const auto& row) { return row.first == dtype; });
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  byte_size(dtype) == 1 ? '|' : '<', code->second, fmt::join(tensor.shape(), ", "),
                  rank(tensor.shape()) == 1 ? "," : "");
  // The data starts at a multiple of 64 bytes, after 10 of prefix and a newline.
  header.append(63 - (header.size() + 10) % 64, ' ') += '\n';
  std::string bytes(magic);
  bytes += {1, 0, static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
  bytes += header;
  return bytes.append(reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size());
}

Tensor read_npy(const std::filesystem::path& file, DType dtype) {
  const std::string bytes = read_bytes(file);
  try {
    Tensor tensor = decode_npy(bytes);
    if (tensor.dtype() == dtype) return tensor;
    if (tensor.dtype() == stored_type(dtype)) return retyped(tensor, dtype);
    throw InputError(fmt::format("it holds {}, but the argument is {}; convert it with astype",
                                 name(tensor.dtype()), name(dtype)));
  } catch (const InputError& error) {
    throw InputError(file.string() + ": " + error.what());
  }
}

}  // namespace tensorcheck
