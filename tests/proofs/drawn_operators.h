#pragma once

// Graphs of one integer operator, with their inputs.

#include <algorithm>
#include <functional>
#include <map>

#include "reference/kernels/graph_kernels.h"
#include "tests/proofs/solved_values.h"

namespace tensorcheck::proofs {

class DrawnGraph : public Dice {
 public:
  using Dice::Dice;

  GraphBuilder builder;
  std::vector<BoundTensor> inputs;
  bool wraps = one_in(2);
  /// Some of the inputs' elements are unpredictable.
  bool spoils = one_in(4);

  DType integer_type() {
    using enum DType;
    return among<DType>({boolean, s8, s16, s32, s48, s64, u8, u16, u32, u64});
  }
  /// The interpreter adds in f64 to see whether a sum overflows, which is exact for these.
  DType summed_type() {
    return wraps ? integer_type() : among<DType>({DType::s8, DType::s16, DType::u8, DType::u16});
  }
  ValueId argument(DType type, Shape shape, const std::function<WideInt()>& element) {
    BoundTensor& input = inputs.emplace_back(TensorType{type, std::move(shape)});
    for (Bound& x : input.elements) {
      x = Bound::exactly_integer(wrap(element(), type));
      if (spoils && one_in(std::max<Int>(input.size(), 3))) x = unpredictable(x);
    }
    return builder.graph().body.arguments.emplace_back(builder.declare(input.type));
  }
  ValueId any(DType type, Shape shape) {
    const bool small = one_in(4);
    return argument(type, std::move(shape),
                    [&] { return small ? between(-3, 3) : edgy(bit_width(type)); });
  }
  /// Mostly from `least` to `most`.
  ValueId near(DType type, Shape shape, Int least, Int most) {
    return argument(type, std::move(shape), [&] {
      return one_in(12) ? among<WideInt>({least - 1, most + 1, edgy(bit_width(type))})
                        : between(least, most);
    });
  }
  Window window(Int axes) {
    Window drawn;
    for (Int d = 0; d < axes; ++d)
      drawn.push_back({between(1, 2), between(1, 2), between(0, 2), between(0, 1)});
    return drawn;
  }
  ValueId apply(Operator op, std::vector<ValueId> operands, std::optional<DType> result = {}) {
    return builder.apply(std::move(op), std::move(operands), result);
  }
};

/// Gives the result. It may throw ShapeError or Unsupported, and is then drawn again.
using Drawing = std::function<ValueId(DrawnGraph&)>;

inline ValueId drawn_word(WordFunction function, DrawnGraph& g) {
  const std::vector<int> widths{1, 2, 3, 8, 13, 16, 32, 33, 48, 63, 64};
  WordOperation op{function, g.among(widths)};
  if (compares(function)) op.result_bits = 1;
  if (function >= WordFunction::resize_signed) op.result_bits = g.among(widths);
  op.no_signed_wrap = g.one_in(3);
  op.no_unsigned_wrap = g.one_in(3);
  op.exact = g.one_in(3);
  const auto word = [&] { return as_signed(g.edgy(op.bits), op.bits); };
  std::vector<ValueId> operands{g.argument(word_type(op.bits), {2, 1}, word)};
  if (!is_unary(function)) operands.push_back(g.argument(word_type(op.bits), {3}, word));
  return g.apply(op, operands, word_type(op.result_bits));
}

inline void add_elementwise(std::map<std::string, Drawing>& all) {
  using enum UnaryFunction;
  for (const UnaryFunction function : {relu, abs, negate, square, sign, clip, clip_v2, logical_not,
                                       bitwise_not, count_leading_zeros}) {
    all["unary_" + name(function)] = [=](DrawnGraph& g) {
      const DType type = g.integer_type();
      const Unary op{function, g.among<double>({-infinity, -200, -1, 0, 5}),
                     g.among<double>({0, 5, 200, 0x1p63, infinity})};
      return g.apply(op, {g.any(type, {4})});
    };
  }
  for (const BinaryFunction function : every<BinaryFunction>()) {
    if (function == BinaryFunction::prelu || function == BinaryFunction::atan2) continue;
    all["binary_" + name(function)] = [=](DrawnGraph& g) {
      const DType type = g.integer_type();
      return g.apply(Binary{function}, {g.any(type, {2, 1}), g.any(type, {3})},
                     is_comparison(Binary{function}) ? DType::boolean : type);
    };
  }
  for (const WordFunction function : every<WordFunction>())
    all["word_" + name(function)] = std::bind_front(drawn_word, function);
  all["remainder"] = [](DrawnGraph& g) {
    const DType type = g.integer_type();
    return g.apply(Remainder{}, {g.any(type, {2, 1}), g.any(type, {3})});
  };
  all["select"] = [](DrawnGraph& g) {
    const DType type = g.integer_type();
    return g.apply(Select{},
                   {g.any(type, {2, 1}), g.any(type, {3}), g.any(g.integer_type(), {2, 3})});
  };
  all["cast"] = [](DrawnGraph& g) {
    const ValueId x = g.any(g.integer_type(), {4});
    return g.apply(Cast{}, {x}, g.integer_type());
  };
  all["precondition"] = [](DrawnGraph& g) {
    const Precondition op{g.one_in(2)};
    g.apply(op, {g.near(DType::boolean, {2}, 1, 1)});
    return g.apply(Cast{}, {g.any(DType::s8, {2})});
  };
}

inline void add_movements(std::map<std::string, Drawing>& all) {
  all["movements"] = [](DrawnGraph& g) {
    const DType type = g.integer_type();
    ValueId x = g.apply(Concat{1}, {g.any(type, {2, 2}), g.any(type, {2, g.between(0, 2)})});
    x = g.apply(Pad{{g.between(0, 1), 0}, {0, g.between(0, 2)}}, {x, g.any(type, {})});
    x = g.apply(Tile{{g.between(1, 2), 1}}, {g.apply(Transpose{{1, 0}}, {x})});
    x = g.apply(Slice{{g.between(0, 1), 1}, {-1, -1}}, {g.apply(Reverse{0}, {x})});
    return g.apply(Reshape{{-1}}, {x});
  };
  all["gather"] = [](DrawnGraph& g) {
    const Int rows = g.between(1, 5);
    return g.apply(Gather{}, {g.any(g.integer_type(), {2, rows, 2}),
                              g.near(g.integer_type(), {2, 2}, 0, rows - 1)});
  };
  all["scatter"] = [](DrawnGraph& g) {
    const DType type = g.integer_type();
    const Int rows = g.between(2, 5);
    return g.apply(Scatter{}, {g.any(type, {2, rows, 2}), g.near(DType::s32, {2, 2}, 0, rows - 1),
                               g.any(type, {2, 2, 2})});
  };
  all["take"] = [](DrawnGraph& g) {
    const Take op{g.between(0, 1), g.one_in(2)};
    return g.apply(op,
                   {g.any(g.integer_type(), {3, 3}),
                    g.near(g.integer_type(), {g.among<Int>({1, 3}), 3}, op.from_end ? -3 : 0, 2)});
  };
  for (const Meeting meeting : every<Meeting>()) {
    all["put_" + name(meeting)] = [=](DrawnGraph& g) {
      const Put op{1, g.one_in(2), meeting};
      const DType type = g.summed_type();
      return g.apply(op, {g.any(type, {2, 5}),
                          g.near(DType::s64, {g.between(1, 2), 2}, op.from_end ? -5 : 0, 4),
                          g.any(type, {2, g.between(1, 2)})});
    };
  }
}

inline void add_sums(std::map<std::string, Drawing>& all) {
  for (const ReduceKind kind :
       {ReduceKind::sum, ReduceKind::product, ReduceKind::max, ReduceKind::min}) {
    all["reduce_" + name(kind)] = [=](DrawnGraph& g) {
      const DType type = kind == ReduceKind::sum ? g.summed_type() : g.integer_type();
      const ValueId x = g.any(type, {2, g.between(0, 3)});
      const Reduce op{kind, {g.between(0, 1)}};
      return g.builder.apply(op, {x}, type, g.one_in(4) ? g.summed_type() : type);
    };
  }
  all["argmax"] = [](DrawnGraph& g) {
    const ValueId x = g.any(g.integer_type(), {2, 4});
    return g.apply(ArgMax{g.between(0, 1)}, {x}, DType::s32);
  };
  const auto product = [](DrawnGraph& g, Operator op, Shape a, Shape b, Shape bias) {
    const DType factors = g.summed_type();
    const DType sum = g.one_in(2) ? DType::s32 : factors;
    std::vector<ValueId> operands{g.any(factors, std::move(a)), g.any(factors, std::move(b))};
    if (g.one_in(2)) operands.push_back(g.any(sum, std::move(bias)));
    return g.apply(std::move(op), operands, sum);
  };
  all["matmul"] = [=](DrawnGraph& g) {
    const MatMul op{g.one_in(2), g.one_in(2)};
    return product(g, op, joined({g.between(1, 2)}, op.transpose_a ? Shape{3, 2} : Shape{2, 3}),
                   joined({2}, op.transpose_b ? Shape{4, 3} : Shape{3, 4}), {4});
  };
  all["inner_product"] = [=](DrawnGraph& g) {
    return product(g, InnerProduct{}, {2, 2, 2}, {3, 2, 2}, {3});
  };
  all["conv"] = [=](DrawnGraph& g) {
    const Conv op{g.window(2), g.between(1, 2), g.one_in(2)};
    const Int batch = g.between(1, 2);
    return product(g, op, {batch, 2, 3, 2}, {2, 2 / op.groups, 2, g.between(1, 2)}, {2});
  };
  all["max_pool"] = [](DrawnGraph& g) {
    const Pool op{PoolKind::max, {2, g.between(1, 2)}, g.window(2)};
    return g.apply(op, {g.any(g.integer_type(), {1, 2, 3, 2})});
  };
  all["resize"] = [](DrawnGraph& g) {
    const auto axis = [&] {
      return ResizeAxis{g.between(1, 4), g.between(1, 3), g.between(-2, 1), g.between(-1, 3)};
    };
    const bool nearest = g.one_in(2);
    const Resize op{nearest ? Interpolation::nearest : Interpolation::linear, {axis(), axis()}};
    const DType type = g.summed_type();
    return g.apply(op, {g.any(type, {2, 2, 2, 2})}, nearest || g.one_in(3) ? type : DType::s32);
  };
}

inline void add_fixed_point(std::map<std::string, Drawing>& all) {
  using enum DType;
  all["table_8"] = [](DrawnGraph& g) {
    const DType type = g.among<DType>({s8, u8});
    return g.apply(Table{}, {g.any(type, {2}), g.any(type, {g.one_in(9) ? 255 : 256})});
  };
  all["table_16"] = [](DrawnGraph& g) {
    return g.apply(Table{}, {g.any(s16, {2}), g.any(s16, {513})}, s32);
  };
  all["rescale"] = [](DrawnGraph& g) {
    const Rescale op{g.one_in(2) ? ScaleRounding::single : ScaleRounding::twice};
    const Int scales = g.among<Int>({1, 3});
    return g.apply(op,
                   {g.any(g.among<DType>({s8, u16, s32, s48, s64}), {2, 3}),
                    g.any(g.among<DType>({s16, s32}), {scales}), g.near(s8, {scales}, 2, 62)},
                   s32);
  };
  all["shifted_product"] = [](DrawnGraph& g) {
    const DType type = g.among<DType>({s8, u8, s16, s32, s32, u32, s48});
    return g.apply(
        ShiftedProduct{},
        {g.any(type, {2, 1}), g.any(type, {3}), g.near(s8, {1}, 0, g.among<Int>({0, 8, 63}))},
        g.one_in(2) && type != s48 ? s32 : type);
  };
  all["fixed_point_average"] = [](DrawnGraph& g) {
    const FixedPointAverage op{{g.between(1, 3), 2}, g.window(2)};
    return g.apply(op, {g.any(g.among<DType>({s8, s16, s32}), {1, 2, 3, 3})}, s32);
  };
}

}  // namespace tensorcheck::proofs
