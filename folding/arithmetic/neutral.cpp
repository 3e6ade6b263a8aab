// Elementwise and moving operators, and the walk over a graph.

#include "folding/arithmetic/neutral.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

Number result_of(const Unary& op, Number x, DType type) {
  using enum UnaryFunction;
  const bool ignore_nan = op.nan_mode == NanMode::ignore;
  switch (op.function) {
    case relu: need(op.alpha == 0); return larger(x, 0, ignore_nan);
    case clip: return smaller(larger(x, op.alpha, ignore_nan), op.beta, ignore_nan);
    case abs: return std::abs(x);
    case negate: return -x;
    case sign: return x > 0 ? 1 : x < 0 ? -1 : x;
    case square: return x * x;
    case sqrt: return std::sqrt(x);
    case rsqrt: return 1 / std::sqrt(x);
    case reciprocal: return 1 / x;
    case exp: return std::exp(x);
    case log: return std::log(x);
    case tanh: return std::tanh(x);
    case sigmoid: return 1 / (1 + std::exp(-x));
    case sin: return std::sin(x);
    case cos: return std::cos(x);
    case floor: return std::floor(x);
    case ceil: return std::ceil(x);
    case round: return std::nearbyint(x);
    case logical_not: return x == 0 ? 1 : 0;
    case bitwise_not: return static_cast<Number>(wrap(~static_cast<WideInt>(x), type));
    default: throw Declined{};
  }
}

Number result_of(const Binary& op, Number a, Number b, DType type) {
  using enum BinaryFunction;
  const auto bits = [](Number x) { return static_cast<WideInt>(x); };
  const auto truth = [](bool holds) { return Number(holds ? 1 : 0); };
  switch (op.function) {
    case add: return a + b;
    case sub: return a - b;
    case mul: return a * b;
    case div:
      need(b != 0 || is_float(type));
      return is_float(type) ? a / b : std::trunc((a - std::fmod(a, b)) / b);
    case pow: need(is_float(type) && a > 0 && std::isfinite(a + b)); return std::pow(a, b);
    case max: return larger(a, b, op.nan_mode == NanMode::ignore);
    case min: return smaller(a, b, op.nan_mode == NanMode::ignore);
    case ge: return truth(a >= b);
    case gt: return truth(a > b);
    case le: return truth(a <= b);
    case lt: return truth(a < b);
    case eq: return truth(a == b);
    case ne: return truth(a != b);
    case logical_and:
    case bitwise_and: return static_cast<Number>(bits(a) & bits(b));
    case logical_or:
    case bitwise_or: return static_cast<Number>(bits(a) | bits(b));
    case logical_xor:
    case bitwise_xor: return static_cast<Number>(bits(a) ^ bits(b));
    default: throw Declined{};
  }
}

void fold(const Unary& op, const Inputs& in, Tensor& y) {
  for (Int i = 0; i < y.size(); ++i) {
    store_number(y, i, result_of(op, number_at(*in[0], i), y.dtype()));
  }
}

void fold(const Binary& op, const Inputs& in, Tensor& y) {
  const std::vector<Int> a = broadcast_offsets(in[0]->shape(), y.shape());
  const std::vector<Int> b = broadcast_offsets(in[1]->shape(), y.shape());
  for (Int i = 0; i < y.size(); ++i) {
    store_number(y, i,
                 result_of(op, number_at(*in[0], a[i]), number_at(*in[1], b[i]), in[0]->dtype()));
  }
}

void fold(const Remainder& /*op*/, const Inputs& in, Tensor& y) {
  need(in[0]->shape() == in[1]->shape());
  for (Int i = 0; i < y.size(); ++i) {
    store_number(y, i, std::fmod(number_at(*in[0], i), number_at(*in[1], i)));
  }
}

void fold(const Cast& /*op*/, const Inputs& in, Tensor& y) {
  for (Int i = 0; i < y.size(); ++i) {
    const Number x = number_at(*in[0], i);
    if (y.dtype() == DType::boolean) {
      y.set_integer(i, x != 0 ? 1 : 0);
    } else if (is_float(y.dtype())) {
      // A 64-bit integer would be rounded twice on its way through f64.
      need(is_float(in[0]->dtype()) || std::abs(x) <= 0x1p53);
      store_number(y, i, x);
    } else if (is_float(in[0]->dtype())) {
      need(std::abs(x) < 0x1p100);
      y.set_integer(i, saturate(static_cast<WideInt>(std::nearbyint(x)), y.dtype()));
    } else {
      y.set_integer(i, in[0]->integer_at(i));
    }
  }
}

void copy_element(const Tensor& from, Int source, Tensor& to, Int target) {
  need(from.dtype() == to.dtype());
  const std::size_t width = byte_size(to.dtype());
  std::memcpy(&to.bytes()[target * width], &from.bytes()[source * width], width);
}

void fold(const Select& /*op*/, const Inputs& in, Tensor& y) {
  std::vector<std::vector<Int>> at;
  for (const Tensor* operand : in) at.push_back(broadcast_offsets(operand->shape(), y.shape()));
  for (Int i = 0; i < y.size(); ++i) {
    const int taken = in[2]->at(at[2][i]) != 0 ? 0 : 1;
    copy_element(*in[taken], at[taken][i], y, i);
  }
}

/// `source(d, i)` is the index along dimension d of `x` for the result's index i.
template <class Source>
void rearrange(const Tensor& x, Tensor& y, Source source) {
  Index index(y.shape().size());
  Index from(index.size());
  for (Int i = 0; i < y.size(); ++i, advance(index, y.shape())) {
    for (Int d = 0; d < rank(from); ++d) from[d] = source(d, index);
    copy_element(x, flat_index(x.shape(), from), y, i);
  }
}

void place(const Tensor& piece, const Index& corner, Tensor& y) {
  const std::vector<Int> offsets = strided_offsets(piece.shape(), row_major_strides(y.shape()));
  const Int first = flat_index(y.shape(), corner);
  for (Int i = 0; i < piece.size(); ++i) copy_element(piece, i, y, first + offsets[i]);
}

void fold(const Reshape& /*op*/, const Inputs& in, Tensor& y) {
  for (Int i = 0; i < y.size(); ++i) copy_element(*in[0], i, y, i);
}

void fold(const Transpose& op, const Inputs& in, Tensor& y) {
  std::vector<Int> inverse(op.permutation.size());
  for (Int d = 0; d < rank(inverse); ++d) inverse[op.permutation[d]] = d;
  rearrange(*in[0], y, [&](Int d, const Index& i) { return i[inverse[d]]; });
}

void fold(const Slice& op, const Inputs& in, Tensor& y) {
  rearrange(*in[0], y, [&](Int d, const Index& i) { return op.start[d] + i[d]; });
}

void fold(const Reverse& op, const Inputs& in, Tensor& y) {
  rearrange(*in[0], y,
            [&](Int d, const Index& i) { return d == op.axis ? y.shape()[d] - 1 - i[d] : i[d]; });
}

void fold(const Tile& /*op*/, const Inputs& in, Tensor& y) {
  rearrange(*in[0], y, [&](Int d, const Index& i) { return i[d] % in[0]->shape()[d]; });
}

void fold(const Gather& /*op*/, const Inputs& in, Tensor& y) {
  const Shape& from = in[0]->shape();
  for (Int i = 0; i < y.size(); ++i) {
    const Int pick = i / from[2];
    const auto row = static_cast<Int>(in[1]->integer_at(pick));
    need(row >= 0 && row < from[1]);
    copy_element(*in[0], flat_index(from, {pick / y.shape()[1], row, i % from[2]}), y, i);
  }
}

void fold(const Pad& op, const Inputs& in, Tensor& y) {
  need(std::ranges::all_of(joined(op.before, op.after), [](Int cells) { return cells >= 0; }));
  for (Int i = 0; i < y.size(); ++i) copy_element(*in[1], 0, y, i);
  place(*in[0], op.before, y);
}

void fold(const Concat& op, const Inputs& in, Tensor& y) {
  Index corner(y.shape().size());
  for (const Tensor* piece : in) {
    place(*piece, corner, y);
    corner[op.axis] += piece->shape()[op.axis];
  }
}

template <class Kind>
void dispatch(const Kind& op, const Inputs& in, Tensor& y) {
  if constexpr (std::is_same_v<Kind, Operator> || std::is_same_v<Kind, KernelOperator>) {
    std::visit([&](const auto& kind) { dispatch(kind, in, y); }, op);
  } else if constexpr (requires { fold(op, in, y); }) {
    fold(op, in, y);
  } else {
    throw Declined{};
  }
}

}  // namespace

std::vector<Tensor> evaluate_constant_graph(const Graph& graph, Budget& budget) {
  // These loops are plain, so a term costs about as much as an element does elsewhere.
  budget.spend_on_elements(graph.work());
  std::vector<std::shared_ptr<const Tensor>> values(graph.types.size());
  for (const Node& node : graph.body.nodes) {
    need(node.results.size() == 1);
    const ValueId result = node.results[0];
    if (const auto* constant = std::get_if<Constant>(&node.action)) {
      values[result] = constant->tensor;
      continue;
    }
    need(element_count(graph.types[result].shape) <= program_element_limit());
    need(node.op() != nullptr || std::holds_alternative<Unwritten>(node.action));
    Inputs inputs;
    for (const ValueId operand : node.operands) inputs.push_back(values[operand].get());
    Tensor y(graph.types[result]);
    if (node.op() != nullptr) dispatch(*node.op(), inputs, y);
    values[result] = std::make_shared<const Tensor>(std::move(y));
  }
  std::vector<Tensor> results;
  results.reserve(graph.body.results.size());
  for (const ValueId result : graph.body.results) results.push_back(*values[result]);
  return results;
}

}  // namespace tensorcheck
