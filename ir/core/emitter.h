#pragma once

// What the lowerings of MLIR's own dialects share. This header includes MLIR.

#include <mlir/IR/OpDefinition.h>

#include "ir/importer.h"

namespace tensorcheck::core {

inline constexpr int index_bits = 64;

/// Of the elements of an integer or index type.
int bits_of(mlir::Type type);

/// Appends the nodes of one operation. Integers that are known are computed at once, since shapes
/// rest on them. A ShapeError says that the behaviour is undefined for these sizes.
class Emitter : public OperationSite {
 public:
  explicit Emitter(const OperationSite& site) : OperationSite(site) {}

  ValueId value(mlir::Value of) const { return importer.value_of(op, of); }
  ValueId value(mlir::OpFoldResult of) const;
  Results values(mlir::ValueRange of) const;
  Results values(llvm::ArrayRef<mlir::OpFoldResult> of) const;
  ValueId index(Int number) const { return builder.integer(DType::s64, number); }
  /// The element of a constant that has one.
  std::optional<Int> known(ValueId scalar) const;
  /// Throws Unsupported unless it is known.
  Int size(ValueId scalar) const;
  Shape sizes(const Results& scalars) const;
  /// `type` with each `?` replaced by the next of `dynamic`.
  Shape shape_from(mlir::Type type, mlir::ValueRange dynamic) const;

  ValueId word(const WordOperation& operation, const Results& of) const;
  /// Without flags.
  ValueId word(WordFunction function, int bits, const Results& of) const;
  ValueId on_indices(WordFunction function, ValueId a, ValueId b) const {
    return word(function, index_bits, {a, b});
  }
  ValueId select(ValueId condition, ValueId if_true, ValueId if_false) const;
  ValueId negation(ValueId condition) const;
  /// The behaviour is undefined, for this `cause`, unless all of `condition` holds.
  void presume(ValueId condition, const char* cause) const;
  /// It is undefined to branch on poison.
  void presume_defined(ValueId condition) const;
  /// Poison, or contents that nobody has written.
  ValueId unspecified(const TensorType& type) const;

  ValueId broadcast(ValueId x, const Shape& to) const;
  ValueId transposed(ValueId x, const std::vector<Int>& permutation) const;
  /// `count` elements along `axis`, from `offset` on in steps of `stride`.
  ValueId strided(ValueId x, Int axis, Int offset, Int count, Int stride = 1) const;
  ValueId joined_along(const Results& parts, Int axis) const;
  /// The coordinate along `axis`, which broadcasts to `shape`.
  ValueId coordinates(const Shape& shape, Int axis) const;
  /// The row-major positions in `shape` of `indices`, which broadcast and must be in bounds.
  ValueId positions(const Shape& shape, const Results& indices) const;
  /// The elements of `x` at those indices.
  ValueId gathered(ValueId x, const Results& indices) const;
  /// `x`, with `updates` at those indices.
  ValueId scattered(ValueId x, const Results& indices, ValueId updates) const;

  /// What region `number` yields for these arguments.
  Results body(unsigned number, const Results& arguments) const;
  /// The same, with each scalar standing for one element at each point of `shape`.
  Results body_at_points(const Shape& shape) const;

  /// Throws LimitError once unrolled loops have made the graph too long.
  void check_length() const;

  Nesting& nesting() const { return importer.nesting(); }
  template <class Action>
  auto within(Nesting inner, const Action& action) const {
    const Nesting outer = std::exchange(nesting(), std::move(inner));
    auto result = action();
    nesting() = outer;
    return result;
  }
};

struct Rule {
  std::string_view name;
  Results (*lower)(const Emitter&);
  OperatorRole role = OperatorRole::computation;
};

/// For a rule whose operands have one shape.
inline constexpr OperatorRole each = OperatorRole::elementwise;

std::span<const Rule> integer_rules();
std::span<const Rule> float_rules();
std::span<const Rule> conversion_rules();
std::span<const Rule> affine_rules();
std::span<const Rule> tensor_rules();
std::span<const Rule> slice_rules();
std::span<const Rule> linalg_rules();
std::span<const Rule> scf_rules();

/// Any operation that is a loop nest with indexing maps. Nothing for another.
std::optional<Results> lower_structured(const Emitter& emit);

ValueId affine_value(const Emitter& emit, mlir::AffineExpr expression, const Results& dimensions,
                     const Results& symbols = {});

/// The row-major positions in `shape` that `insertion` writes. Throws Unsupported unless they are
/// known.
std::vector<Int> inserted_positions(const Emitter& emit, mlir::Operation* insertion,
                                    const Shape& shape);
/// `destination` with the slice that `insertion` inserts.
ValueId with_slice(const Emitter& emit, mlir::Operation* insertion, ValueId destination);

using Trip = std::function<Results(ValueId number, const Results& carried)>;
/// `trip` replaces the values carried, `count` times. That is an unsigned index.
Results repeated(const Emitter& emit, ValueId count, Results carried, const Trip& trip);

}  // namespace tensorcheck::core
