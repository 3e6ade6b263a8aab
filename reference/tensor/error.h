#pragma once

#include <stdexcept>

namespace tensorcheck {

/// Something that the user gave is wrong: an option, a file, a program. The command exits 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Shapes, types or parameters that do not fit an operator.
class ShapeError : public InputError {
 public:
  using InputError::InputError;
};

/// Valid input that is larger than a stated limit.
class LimitError : public InputError {
 public:
  using InputError::InputError;
};

/// Valid input that a backend, or tensorcheck itself, declines. It never counts as passed.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws ShapeError with `message` unless `condition` holds.
inline void require(bool condition, const char* message) {
  if (!condition) throw ShapeError(message);
}

}  // namespace tensorcheck
