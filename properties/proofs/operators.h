#pragma once

// The operators of a graph as formulas. Each follows its kernel in reference/kernels, against which
// tests/proofs checks it.

#include <vector>

#include "properties/proofs/integers.h"
#include "reference/graph/graph.h"

namespace tensorcheck::proofs {

struct SymbolicTensor {
  TensorType type;
  std::vector<Element> elements;

  DType dtype() const { return type.dtype; }
  const Shape& shape() const { return type.shape; }
  Int size() const { return std::ssize(elements); }
  const Element& operator[](Int i) const { return elements[i]; }
  Number number(Int i) const { return {elements[i].value, type.dtype}; }
};

using Elements = std::vector<Element>;

/// One operator at work.
struct Application {
  Terms& terms;
  std::vector<const SymbolicTensor*> operands;
  DType type;   ///< The one that it computes in.
  Shape shape;  ///< Of its result.
  bool wraps;   ///< Otherwise an overflow is unpredictable.
  /// Where it has several right results, of which the formulas give one.
  Term open = terms.truth(false);

  const SymbolicTensor& operator[](std::size_t k) const { return *operands[k]; }
  Int size() const { return element_count(shape); }
  Term constant(WideInt value) const { return terms.constant(value, bit_width(type)); }
  Element anything() const { return {constant(0), terms.truth(true)}; }
  /// Operand `k` in the shape of the result.
  Elements broadcast(std::size_t k) const;
  /// Throws NotEncoded unless operand `k` has the type that it computes in.
  void require_own_type(std::size_t k) const;
};

/// The result of the operator `node`, which has integer operands. Adds to `open` as `Application`
/// does. Throws NotEncoded and TooLarge.
SymbolicTensor encode(const Node& node, const TensorType& result,
                      std::vector<const SymbolicTensor*> operands, bool wraps, Term& open);

// Each gives the elements of the result, in `Application::type`.

Elements encode(const Unary& op, Application& at);
Elements encode(const Binary& op, Application& at);
Elements encode(const Select& op, Application& at);
Elements encode(const Cast& op, Application& at);
Elements encode(const Remainder& op, Application& at);
Elements encode(const WordOperation& op, Application& at);
Elements encode(const Precondition& op, Application& at);
Elements encode(const Concat& op, Application& at);
Elements encode(const Reduce& op, Application& at);
Elements encode(const MatMul& op, Application& at);
Elements encode(const InnerProduct& op, Application& at);
Elements encode(const Conv& op, Application& at);
Elements encode(const Pool& op, Application& at);
Elements encode(const Resize& op, Application& at);
Elements encode(const ArgMax& op, Application& at);
Elements encode(const Gather& op, Application& at);
Elements encode(const Scatter& op, Application& at);
Elements encode(const Take& op, Application& at);
Elements encode(const Put& op, Application& at);
Elements encode(const Table& op, Application& at);
Elements encode(const Rescale& op, Application& at);
Elements encode(const ShiftedProduct& op, Application& at);
Elements encode(const FixedPointAverage& op, Application& at);

/// Both are in `at.type`, as is the result.
Element combined(BinaryFunction function, Element a, Element b, const Application& at);
/// `elements` of a tensor of `type` as one.
Element reduced(ReduceKind kind, const Elements& elements, DType type, const Application& at);
/// For each element of the result of a pooling, those of the first operand in its window.
std::vector<Elements> pooled_windows(const Pool& pool, const Application& at);

}  // namespace tensorcheck::proofs
