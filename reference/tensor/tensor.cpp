#include "reference/tensor/tensor.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>
#include <utility>

#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

template <class T>
T load(const std::vector<std::byte>& bytes, Int i) {
  T value;
  std::memcpy(&value, bytes.data() + i * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void store(std::vector<std::byte>& bytes, Int i, T value) {
  std::memcpy(bytes.data() + i * sizeof(T), &value, sizeof(T));
}

/// A large block may come fresh from the system, where small pages take most of the time to fill.
std::vector<std::byte> room_for(std::size_t count) {
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  require_memory(static_cast<double>(count));
  std::vector<std::byte> bytes;
  bytes.reserve(count);
  void* start = bytes.data();
  if (std::size_t room = count;
      count >= 2 * huge_page && std::align(huge_page, huge_page, start, room) != nullptr)
    madvise(start, room / huge_page * huge_page, MADV_HUGEPAGE);
  return bytes;
}

std::vector<std::byte> zeros(std::size_t count) {
  std::vector<std::byte> bytes = room_for(count);
  bytes.resize(count);
  return bytes;
}

}  // namespace

std::string to_string(const TensorType& type) {
  return (type.shape.empty() ? "" : to_string(type.shape) + "x") + name(type.dtype);
}

Tensor::Tensor(TensorType type)
    : type_(std::move(type)),
      size_(allocatable_count(type_.shape)),
      bytes_(zeros(size_ * byte_size(type_.dtype))) {}

Tensor::Tensor(TensorType type, const std::vector<double>& values) : Tensor(std::move(type)) {
  if (std::ssize(values) != size_) {
    throw ShapeError(std::to_string(values.size()) + " values do not fill " + to_string(type_));
  }
  for (Int i = 0; i < size_; ++i) set(i, values[i]);
}

Tensor Tensor::from_parts(TensorType type,
                          const std::function<void(Int first, Tensor& part)>& produce) {
  constexpr Int part_elements = 1 << 12;
  Tensor whole;
  whole.size_ = allocatable_count(type.shape);
  whole.type_ = std::move(type);
  if (whole.size_ > part_elements) whole.bytes_ = room_for(whole.size_ * byte_size(whole.dtype()));
  Tensor part;
  for (Int first = 0; first < whole.size_; first += part.size_) {
    if (const Int size = std::min(part_elements, whole.size_ - first); size != part.size_)
      part = Tensor(TensorType{whole.dtype(), {size}});
    produce(first, part);
    if (part.size_ == whole.size_) {
      whole.bytes_.swap(part.bytes_);
    } else {
      whole.bytes_.insert(whole.bytes_.end(), part.bytes_.begin(), part.bytes_.end());
    }
  }
  return whole;
}

double Tensor::at(Int i) const {
  switch (dtype()) {
    case DType::f32: return load<float>(bytes_, i);
    case DType::f64: return load<double>(bytes_, i);
    case DType::f16:
    case DType::bf16: return decode_float(load<std::uint16_t>(bytes_, i), dtype());
    case DType::f8_e4m3:
    case DType::f8_e5m2:
    case DType::f4_e2m1:
    case DType::e8m0: return decode_float(load<std::uint8_t>(bytes_, i), dtype());
    case DType::u64: return static_cast<double>(load<std::uint64_t>(bytes_, i));
    default: return static_cast<double>(static_cast<Int>(integer_at(i)));
  }
}

WideInt Tensor::integer_at(Int i) const {
  switch (byte_size(dtype())) {
    case 1: return wrap(load<std::uint8_t>(bytes_, i), dtype());
    case 2: return wrap(load<std::uint16_t>(bytes_, i), dtype());
    case 4: return wrap(load<std::uint32_t>(bytes_, i), dtype());
    default: return wrap(load<std::uint64_t>(bytes_, i), dtype());
  }
}

void Tensor::set(Int i, double value) {
  switch (dtype()) {
    case DType::f32: return store(bytes_, i, static_cast<float>(value));
    case DType::f64: return store(bytes_, i, value);
    case DType::f16:
    case DType::bf16: return store(bytes_, i, encode_float(value, dtype()));
    case DType::f8_e4m3:
    case DType::f8_e5m2:
    case DType::f4_e2m1:
    case DType::e8m0:
      return store(bytes_, i, static_cast<std::uint8_t>(encode_float(value, dtype())));
    default:
      // The largest 64-bit integers round up as doubles, past their type.
      set_integer(i,
                  std::min(static_cast<WideInt>(round_to(value, dtype())), max_integer(dtype())));
  }
}

void Tensor::set_integer(Int i, WideInt value) {
  value = wrap(value, dtype());
  switch (byte_size(dtype())) {
    case 1: return store(bytes_, i, static_cast<std::uint8_t>(value));
    case 2: return store(bytes_, i, static_cast<std::uint16_t>(value));
    case 4: return store(bytes_, i, static_cast<std::uint32_t>(value));
    default: return store(bytes_, i, static_cast<std::uint64_t>(value));
  }
}

std::vector<double> Tensor::values() const {
  std::vector<double> result(size_);
  for (Int i = 0; i < size_; ++i) result[i] = at(i);
  return result;
}

std::string Tensor::text_at(Int i) const {
  if (is_float(dtype())) return number_text(at(i), dtype());
  const WideInt value = integer_at(i);
  return value < 0 ? std::to_string(static_cast<Int>(value))
                   : std::to_string(static_cast<std::uint64_t>(value));
}

bool Tensor::operator==(const Tensor& other) const {
  // libstdc++ compares `std::byte`s one at a time.
  return type_ == other.type_ &&
         (size_ == 0 || std::memcmp(bytes_.data(), other.bytes_.data(), bytes_.size()) == 0);
}

bool is_splat(const Tensor& tensor) {
  const std::span<const std::byte> bytes = tensor.bytes();
  return std::equal(bytes.begin() + byte_size(tensor.dtype()), bytes.end(), bytes.begin());
}

std::string number_text(double value, DType type) {
  if (std::isnan(value)) return "nan";
  std::array<char, 32> text{};
  char* const last = text.data() + text.size();
  const bool narrow = is_float(type) && type != DType::f64;
  char* const end = narrow ? std::to_chars(text.data(), last, static_cast<float>(value)).ptr
                           : std::to_chars(text.data(), last, value).ptr;
  return {text.data(), end};
}

}  // namespace tensorcheck
