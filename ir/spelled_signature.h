#pragma once

#include <string>
#include <vector>

#include "ir/module.h"
#include "reference/tensor/tensor.h"

namespace tensorcheck {

/// A type as a caller in MLIR must write it.
struct SpelledType {
  enum class Container { scalar, vector, tensor };

  Container container = Container::scalar;
  std::string whole;    ///< "tensor<?x3xi5>".
  std::string element;  ///< "i5".
  Shape shape;          ///< With `dynamic_size` for a `?`.
  DType dtype = DType::f32;
  int bits = 0;  ///< Of an element. `dtype` may have more.
};

struct SpelledSignature {
  std::vector<SpelledType> arguments;
  std::vector<SpelledType> results;
};

/// Throws InputError if the module has no such function, and Unsupported for an unranked type or
/// one that tensorcheck cannot hold.
SpelledSignature spelled_signature(const Module& module, const std::string& function);

}  // namespace tensorcheck
