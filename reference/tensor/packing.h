#pragma once

// Elements in a kernel's buffer. Those of 4 bits lie two to a byte, the first in the low nibble, as
// in DLPack and oneDNN. In a `Tensor` each has a byte, and that of an s4 is the s8 of its value.

#include <cstddef>

#include "reference/tensor/dtype.h"
#include "reference/tensor/shape.h"

namespace tensorcheck {

/// The length of a buffer of `count` elements.
constexpr Int buffer_bytes(DType type, Int count) {
  return is_packed(type) ? (count + 1) / 2 : count * static_cast<Int>(byte_size(type));
}

/// The bits of its byte that the packed element at `offset` has.
constexpr std::byte nibble_mask(Int offset) {
  return (offset & 1) == 0 ? std::byte{0x0F} : std::byte{0xF0};
}

/// The element at `offset` as a `Tensor` keeps it.
constexpr std::byte load_packed(const std::byte* buffer, Int offset, DType type) {
  const std::byte nibble = buffer[offset >> 1] >> (4 * (offset & 1)) & std::byte{0x0F};
  return type == DType::s4 && nibble >= std::byte{8} ? nibble | std::byte{0xF0} : nibble;
}

/// Leaves the other half of the byte alone.
constexpr void store_packed(std::byte* buffer, Int offset, std::byte element) {
  std::byte& pair = buffer[offset >> 1];
  pair = (pair & ~nibble_mask(offset)) | (element << (4 * (offset & 1)) & nibble_mask(offset));
}

}  // namespace tensorcheck
