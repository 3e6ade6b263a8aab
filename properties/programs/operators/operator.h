#pragma once

// What the fuzzer knows of each TOSA operator: how to draw it, its type rule, and its spelling in
// each release. The rules are written apart from the importer's, so each checks the other.

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "properties/programs/program.h"

namespace tensorcheck::programs {

class Builder;
class Statement;

constexpr bool has_bit(Int mask, Int bit) { return ((mask >> bit) & 1) != 0; }

/// A set of element types.
class Types {
 public:
  constexpr Types() = default;
  constexpr Types(std::initializer_list<DType> types) {
    for (const DType type : types) bits_ |= 1 << static_cast<int>(type);
  }
  constexpr bool has(DType type) const { return has_bit(bits_, static_cast<int>(type)); }
  constexpr Types operator|(Types other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  Int bits_ = 0;
};

inline constexpr Types floats{DType::f32, DType::f16, DType::bf16};
inline constexpr Types booleans{DType::boolean};
inline constexpr Types narrow_integers{DType::s8, DType::s16};
inline constexpr Types int32{DType::s32};
inline constexpr Types integers = narrow_integers | int32;
inline constexpr Types unsigned_integers{DType::u8, DType::u16, DType::u32};
inline constexpr Types wide_types{DType::s64, DType::f64};

struct Operands {
  const std::vector<TensorType>& types;
  int release;
  Int dynamic;  ///< The dynamic dimensions of the first.

  const TensorType& operator[](std::size_t i) const { return types[i]; }
};

struct OperatorInfo {
  std::string_view name;  ///< As TOSA 1.0 has it.
  Int weight = 1;         ///< How often it is drawn. Those that directories match weigh more.
  /// The element types of the first operand: in TOSA 1.0, and those that only MLIR accepts.
  Types standard;
  Types extended;
  Int least_rank = 0;
  Int most_rank = 6;
  /// Adds the other operands and the parameters to a step that has its first operand. May be null.
  void (*draw)(Builder&, Step&) = nullptr;
  /// The type of the result. It may fit parameters to the operands. Throws ShapeError.
  TensorType (*infer)(Step&, const Operands&) = nullptr;
  /// Adds the parameters to the operation's text. May be null.
  void (*spell)(Statement&) = nullptr;
  /// Large integers make its result unpredictable.
  bool overflows = false;
  bool elementwise = false;
  bool needs_static_types = false;
  int last_release = newest_release;

  bool takes(DType type, bool beyond_specification) const {
    return standard.has(type) || (beyond_specification && extended.has(type));
  }
  bool takes(const TensorType& type, bool beyond_specification) const {
    return takes(type.dtype, beyond_specification) && rank(type.shape) >= least_rank &&
           rank(type.shape) <= most_rank;
  }
};

using Operators = std::vector<const OperatorInfo*>;

std::span<const OperatorInfo> elementwise_operators();
std::span<const OperatorInfo> layout_operators();
std::span<const OperatorInfo> window_operators();
std::span<const OperatorInfo> control_operators();

const Operators& all_operators();
/// By the name of any release, with or without "tosa.". Throws InputError.
const OperatorInfo& operator_named(std::string_view name);

/// The type rule of an operator whose result has its first operand's type.
TensorType same_type(Step& step, const Operands& operands);
/// Drops a zero point that its tensor's element type cannot have.
void fit_zero_point(Step& step, Key key, DType type);

}  // namespace tensorcheck::programs
