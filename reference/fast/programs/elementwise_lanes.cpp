// The formulas of reference/kernels/functions.cpp and normalization.cpp in vector code. A function
// that has none here is called for each element.

#include <array>
#include <utility>
#include <vector>

#include "reference/bounds/elementary.h"
#include "reference/fast/programs/map_stretches.h"
#include "reference/fast/programs/vector_kernels.h"
#include "reference/kernels/functions.h"
#include "support/vector_targets.h"

#define HWY_TARGET_INCLUDE "reference/fast/programs/elementwise_lanes.cpp"
#include <hwy/foreach_target.h>

#include "reference/fast/programs/rounding_per_target.h"

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::fast::HWY_NAMESPACE::lanewise {
namespace {

using Stretches = std::vector<Stretch>;

/// `function` takes the place of the first lane.
template <class Function>
HWY_NOINLINE void fill(const Scratch& y, Int count, Function function) {
  for (Int i = 0; i < count; i += lanes) store(function(i), y, i);
}

void admit(const Stretch& x, Int count, DType type, const Numerics& numerics, const Scratch& y) {
  const Format format(type, numerics);
  fill(y, count, [=](Int i) HWY_ATTR { return format.admitted(load(x, i)); });
}

void put_on_grid(const Stretch& x, Int count, DType type, const Scratch& y) {
  const Format format(type, {});
  fill(y, count, [=](Int i) HWY_ATTR { return format.representable(load(x, i)); });
}

void widen(const Stretch& x, Int count, double absolute, double relative, const Scratch& y) {
  fill(y, count, [=](Int i) HWY_ATTR {
    Bounds bounds = load(x, i);
    const Numbers error = all(absolute) + all(relative) * bounds.magnitude();
    return widened(bounds, hn::IfThenElseZero(bounds.finite(), error));
  });
}

Stretch settle(const Stretch& x, Int count, DType type, const Scratch& y) {
  const Format format(type, {});
  if (x.flags == nullptr) {
    for (Int i = 0; i < count; i += lanes) store(format.round_to(load(x.value + i)), y.value() + i);
    return {y.value()};
  }
  fill(y, count, [=](Int i) HWY_ATTR {
    Bounds bounds = load(x, i);
    return pick(bounds.unpredictable, bounds, exactly(format.round_to(bounds.value)));
  });
  return y.stretch();
}

/// What `evaluate` does with the results of a kernel, which have the type `from`.
void finish(const Application& step, DType from, const Stretch& x, Int count, const Scratch& y) {
  if (step.result.dtype == DType::boolean) {
    return fill(y, count, [=](Int i) HWY_ATTR {
      Bounds real = load(x, i);
      Bounds truth = exactly(hn::IfThenZeroElse(is_zero(real.value), all(1)));
      truth.include(real.contains_zero(), 0, 0);
      truth.include(real.nan | !(is_zero(real.low) & is_zero(real.high)), 1, 1);
      return hull(real.unpredictable, truth, real);
    });
  }
  const Format source(from, step.numerics);
  const Format result(step.result.dtype, step.numerics);
  fill(y, count,
       [=](Int i) HWY_ATTR { return with_value_allowed(result.converted(load(x, i), source)); });
}

HWY_INLINE Bounds truth(const Bounds& a, const Bounds& b, Truths value, Truths may_hold,
                        Truths may_fail) {
  Bounds result = empty_result(hn::IfThenElseZero(value, all(1)), a, b);
  result.include(a.has_numbers() & b.has_numbers() & may_hold, 1, 1);
  result.include(result.nan | may_fail, 0, 0);
  result.nan = result.unpredictable;
  return result;
}

void compare(BinaryFunction function, const Format& format, Stretch a, Stretch b, Int count,
             const Scratch& out) {
  using enum BinaryFunction;
  if (function == le || function == lt) std::swap(a, b);
  fill(out, count, [=](Int i) HWY_ATTR {
    Bounds x = load(a, i);
    Bounds y = load(b, i);
    if (function == gt || function == lt)
      return truth(x, y, x.value > y.value, x.high > y.low, x.low <= y.high);
    if (function == ge || function == le)
      return truth(x, y, x.value >= y.value, x.high >= y.low, x.low < y.high);
    Bounds equal = truth(x, y, x.value == y.value, (x.high >= y.low) & (x.low <= y.high),
                         !((x.low == y.high) & (x.high == y.low)));
    return function == eq ? equal : format.sum(exactly(all(1)), negated(equal));
  });
}

void apply_binary(const Binary& op, const Arithmetic& arithmetic, const Stretch& a,
                  const Stretch& b, Int count, const Scratch& y) {
  using enum BinaryFunction;
  const Format format(arithmetic.type(), arithmetic.numerics());
  const bool ignores_nan = op.nan_mode == NanMode::ignore;
  const bool negates = op.function == sub;
  switch (op.function) {
    case add:
    case sub:
      return fill(y, count, [=](Int i) HWY_ATTR {
        return format.sum(load(a, i), negates ? negated(load(b, i)) : load(b, i));
      });
    case mul:
      return fill(y, count, [=](Int i) HWY_ATTR { return format.product(load(a, i), load(b, i)); });
    case div:
      return fill(y, count, [=](Int i) HWY_ATTR { return format.ratio(load(a, i), load(b, i)); });
    case max:
      return fill(y, count,
                  [=](Int i) HWY_ATTR { return maximum(load(a, i), load(b, i), ignores_nan); });
    case min:
      return fill(y, count,
                  [=](Int i) HWY_ATTR { return minimum(load(a, i), load(b, i), ignores_nan); });
    default: break;
  }
  if (op.function <= ne) return compare(op.function, format, a, b, count, y);
  for (Int i = 0; i < count; ++i) y.set(i, apply(op, a[i], b[i], arithmetic));
}

void apply_unary(const Unary& op, const Arithmetic& arithmetic, const Stretch& x, Int count,
                 const Scratch& y) {
  using enum UnaryFunction;
  const Format format(arithmetic.type(), arithmetic.numerics());
  const bool ignores_nan = op.nan_mode == NanMode::ignore;
  Bounds alpha = all(Real({}, arithmetic).constant(op.alpha).bound());
  Bounds beta = all(Real({}, arithmetic).constant(op.beta).bound());
  if (op.function == clip || op.function == clip_v2) {
    fill(y, count, [&](Int i) HWY_ATTR {
      return minimum(maximum(load(x, i), alpha, ignores_nan), beta, ignores_nan);
    });
  } else if (op.function == relu && op.alpha == 0) {
    fill(y, count, [=](Int i) HWY_ATTR {
      Bounds result = maximum(load(x, i), exactly(all(0)), ignores_nan);
      result.include(result.contains_zero(), -0.0, -0.0);
      return result;
    });
  } else if (op.function == negate || op.function == abs) {
    fill(y, count, [=](Int i) HWY_ATTR {
      return op.function == negate ? negated(load(x, i)) : absolute(load(x, i));
    });
  } else if (op.function == square) {
    fill(y, count, [=](Int i) HWY_ATTR {
      Bounds size = absolute(load(x, i));
      return format.product(size, size);
    });
  } else {
    for (Int i = 0; i < count; ++i) y.set(i, apply(op, x[i], arithmetic));
  }
}

void choose(const Stretches& in, Int count, const Scratch& y) {
  fill(y, count,
       [&](Int i) HWY_ATTR { return where(load(in[2], i), load(in[0], i), load(in[1], i)); });
}

HWY_NOINLINE Bounds divided_first(const Format& format, Bounds deviation, Bounds inverse,
                                  Bounds scale, Bounds shift) {
  return format.multiply_add(format.product(deviation, inverse), scale, shift);
}

/// The operands are those of `normalization_operands`.
void normalize(const Arithmetic& arithmetic, const Stretches& in, Int count, const Scratch& out) {
  const Format format(arithmetic.type(), arithmetic.numerics());
  const FloatFormat& range = arithmetic.format();
  const double two_roundings = arithmetic.gamma(2);
  fill(out, count, [&](Int i) HWY_ATTR {
    Bounds x = load(in[0], i);
    Bounds mean = load(in[1], i);
    Bounds inverse = load(in[2], i);
    Bounds scale = load(in[3], i);
    Bounds shift = load(in[4], i);
    Bounds gain = load(in[5], i);
    Bounds deviation = format.sum(x, negated(mean));
    Bounds y = format.multiply_add(deviation, gain, shift);
    const Numbers reach = x.magnitude() + mean.magnitude();
    const Numbers size = reach * gain.magnitude() + shift.magnitude();
    const Numbers step = hn::Max(inverse.magnitude(), scale.magnitude());
    const Numbers error = all(two_roundings) * size + all(range.min_normal) * (all(1) + step);
    Bounds usual = format.in_range(widened(y, error));
    const Truths fits = size + reach * step <= all(range.max_finite);
    const Truths numbers = y.has_numbers();
    if (each(fits & numbers)) return usual;
    Bounds result = pick(fits & numbers, usual, hull(numbers, y, anything(y.value)));
    const Truths by_order = (!numbers) & deviation.has_numbers();
    if (none(by_order)) return result;
    return hull(by_order, result, divided_first(format, deviation, inverse, scale, shift));
  });
}

}  // namespace
}  // namespace tensorcheck::fast::HWY_NAMESPACE::lanewise
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorcheck::fast {
namespace {

bool admits_all(const Numerics& numerics) {
  return numerics.non_finite && numerics.subnormals == Subnormals::kept;
}

/// x, and for each channel the mean, the inverse deviation, the scale, the shift and the gain.
std::vector<PackedBounds> normalization_operands(const Normalization& norm, const Application& step,
                                                 const Arithmetic& arithmetic) {
  const TensorType type{arithmetic.type(), masked(step.result.shape, 0b10)};
  const auto given_or = [&](bool is_given, Int operand, double otherwise) {
    if (is_given) return unpacked(admitted(step.operands[operand], step.numerics)).elements;
    return std::vector(type.shape[1], Bound::exactly(otherwise));
  };
  const std::vector<Bound> scale = given_or(norm.scale, 1, 1);
  std::vector<Bound> inverse = given_or(true, norm.variance_operand(), 0);
  std::vector<Bound> gain(inverse.size());
  for (std::size_t c = 0; c < inverse.size(); ++c) {
    const Real factor = 1 / sqrt(norm.epsilon + Real(inverse[c], arithmetic));
    inverse[c] = factor.bound();
    gain[c] = (factor * factor.with(scale[c])).bound();
  }
  std::vector<PackedBounds> operands{step.operands[0]};
  BoundTensor channels(type);
  for (const std::vector<Bound>& elements :
       {given_or(!norm.rms, norm.mean_operand(), 0), inverse, scale,
        given_or(norm.shift, norm.shift_operand(), 0), gain}) {
    channels.elements = elements;
    operands.push_back(packed(channels));
  }
  return operands;
}

}  // namespace

PackedBounds mapped(const Application& step) {
  const Arithmetic arithmetic(step.computes_in, step.numerics);
  const auto* const unary = kernel_if<Unary>(step.op);
  const auto* const binary = kernel_if<Binary>(step.op);
  const auto* const norm = kernel_if<Normalization>(step.op);
  const bool selects = kernel_if<Select>(step.op) != nullptr;
  const bool casts = kernel_if<Cast>(step.op) != nullptr;
  const DType given = step.operands[0].type.dtype;
  const int to_admit = selects || admits_all(step.numerics) ? 0 : binary != nullptr ? 2 : 1;
  const std::array seen{Scratch(elements_at_once), Scratch(elements_at_once)};
  const Scratch y(elements_at_once);
  const auto compute = [&](std::vector<Stretch>& in, Int count) {
    if (casts) {
      TENSORCHECK_DISPATCH(lanewise::put_on_grid)(in[0], count, given, y);
      in[0] = y.stretch();
    }
    for (int k = 0; k < to_admit; ++k) {
      const DType type = step.operands[k].type.dtype;
      TENSORCHECK_DISPATCH(lanewise::admit)(in[k], count, type, step.numerics, seen[k]);
      in[k] = seen[k].stretch();
    }
    if (unary != nullptr) {
      TENSORCHECK_DISPATCH(lanewise::apply_unary)(*unary, arithmetic, in[0], count, y);
    } else if (binary != nullptr) {
      TENSORCHECK_DISPATCH(lanewise::apply_binary)(*binary, arithmetic, in[0], in[1], count, y);
    } else if (norm != nullptr) {
      TENSORCHECK_DISPATCH(lanewise::normalize)(arithmetic, in, count, y);
    } else if (selects) {
      TENSORCHECK_DISPATCH(lanewise::choose)(in, count, y);
    }
    TENSORCHECK_DISPATCH(lanewise::finish)(step, casts ? given : step.computes_in,
                                           casts ? in[0] : y.stretch(), count, y);
    return y.stretch();
  };
  return map_stretches(
      norm != nullptr ? normalization_operands(*norm, step, arithmetic) : step.operands,
      step.result, compute);
}

PackedBounds admitted(const PackedBounds& operand, const Numerics& numerics) {
  if (admits_all(numerics)) return operand;
  const Scratch y(elements_at_once);
  return map_stretches({operand}, operand.type, [&](std::vector<Stretch>& in, Int count) {
    TENSORCHECK_DISPATCH(lanewise::admit)(in[0], count, operand.type.dtype, numerics, y);
    return y.stretch();
  });
}

PackedBounds widened(const PackedBounds& bounds, double absolute, double relative) {
  const Scratch y(elements_at_once);
  return map_stretches({bounds}, bounds.type, [&](std::vector<Stretch>& in, Int count) {
    TENSORCHECK_DISPATCH(lanewise::widen)(in[0], count, absolute, relative, y);
    return y.stretch();
  });
}

PackedBounds settled(const PackedBounds& bounds, DType type) {
  const Scratch y(elements_at_once);
  return map_stretches({bounds}, bounds.type, [&](std::vector<Stretch>& in, Int count) {
    return TENSORCHECK_DISPATCH(lanewise::settle)(in[0], count, type, y);
  });
}

}  // namespace tensorcheck::fast
#endif
