#pragma once

// NumPy's .npy format, versions 1 to 3. NumPy has no bf16 and no 48-bit integer, so those are
// written as f32 and s64.

#include <filesystem>
#include <string>
#include <string_view>

#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// Takes either byte order and either element order. Throws InputError with the cause.
Tensor decode_npy(std::string_view bytes);
std::string encode_npy(const Tensor& tensor);

/// The tensor of `dtype` in `file`. Throws InputError, naming the file, for any other type than
/// `encode_npy` writes for it. An f32 is rounded to bf16.
Tensor read_npy(const std::filesystem::path& file, DType dtype);

}  // namespace tensorcheck
