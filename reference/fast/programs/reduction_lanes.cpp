// Reductions, pooling and softmax, with the elements that meet in one result in each lane.

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "reference/bounds/elementary.h"
#include "reference/fast/programs/vector_kernels.h"
#include "reference/kernels/kernels.h"
#include "support/vector_targets.h"

#define HWY_TARGET_INCLUDE "reference/fast/programs/reduction_lanes.cpp"
#include <hwy/foreach_target.h>

#include "reference/fast/programs/sum_per_target.h"

HWY_BEFORE_NAMESPACE();
namespace tensorcheck::fast::HWY_NAMESPACE::lanewise {
namespace {

/// Each result may read from a cache line of its own.
constexpr Int results_at_once = 32;

/// The elements that go into a few results.
struct Members {
  Int results;
  Int terms;
  std::function<Stretch(Int)> term;  ///< That of each result.
};

class Reducer {
 public:
  explicit Reducer(const Application& step)
      : arithmetic_(step.computes_in, step.numerics),
        format_(step.computes_in, step.numerics),
        totals_(step),
        results_(results_at_once),
        shares_(results_at_once) {}

  const Scratch& results() const { return results_; }

  void take_extreme(const Members& members, bool greatest, bool ignores_nan) {
    for (Int k = 0; k < members.terms; ++k) {
      const Stretch term = members.term(k);
      for (Int i = 0; i < members.results; i += lanes) {
        Bounds next = load(term, i);
        if (k > 0) {
          Bounds so_far = load(results_.stretch(), i);
          next = greatest ? maximum(so_far, next, ignores_nan) : minimum(so_far, next, ignores_nan);
        }
        store(next, results_, i);
      }
    }
  }

  /// With what `evaluate` does afterwards.
  void take_finished_sum(const Members& members) {
    add_up(members);
    for (Int i = 0; i < members.results; i += lanes)
      store(totals_.of(sums_[i / lanes]), results_, i);
  }

  void take_sum(const Members& members) {
    add_up(members);
    for (Int i = 0; i < members.results; i += lanes)
      store(totals_.total(sums_[i / lanes]), results_, i);
  }

  /// As `mean_of`.
  void take_mean(const Members& members, Int count) {
    const Scratch& divisors = divisors_of(count);
    take_sum(members);
    divide(results_.stretch(), divisors.stretch(), members.results, results_);
    bool finite = true;
    for (Int i = 0; i < members.results; ++i) finite = finite && results_.stretch()[i].finite();
    if (finite) return;
    add_up({members.results, members.terms, [&](Int k) {
              divide(members.term(k), divisors.stretch(), members.results, shares_);
              return shares_.stretch();
            }});
    for (Int i = 0; i < members.results; i += lanes) {
      Bounds mean = load(results_.stretch(), i);
      Bounds either = hull(all_if(true), totals_.total(sums_[i / lanes]), mean);
      store(pick(mean.finite(), mean, either), results_, i);
    }
  }

  /// As `quotient`.
  HWY_NOINLINE void divide(const Stretch& a, const Stretch& b, Int count, const Scratch& y) const {
    for (Int i = 0; i < count; i += lanes) {
      Bounds dividend = load(a, i);
      Bounds divisor = load(b, i);
      Bounds by_reciprocal = format_.product(dividend, format_.ratio(exactly(all(1)), divisor));
      store(hull(all_if(true), format_.ratio(dividend, divisor), by_reciprocal), y, i);
    }
  }

  /// e^(x - y) for the `results` y so far.
  void take_exponentials(const Stretch& x, Int count, const Scratch& to, Int first) const {
    for (Int i = 0; i < count; i += lanes)
      store(format_.sum(load(x, i), negated(load(results_.stretch(), i))), shares_, i);
    for (Int i = 0; i < count; ++i)
      to.set(first + i, exp(Real(shares_.stretch()[i], arithmetic_)).bound());
  }

  /// What `evaluate` does with the results of a kernel that keeps no `SumScale`.
  HWY_NOINLINE void finish(const Scratch& y, Int count, bool is_dot_product) const {
    for (Int i = 0; i < count; i += lanes)
      store(totals_.finished(load(y.stretch(), i), is_dot_product), y, i);
  }

 private:
  HWY_NOINLINE void add_up(const Members& members) {
    for (Sums& sum : sums_) sum = Sums::empty();
    for (Int k = 0; k < members.terms; ++k) {
      const Stretch term = members.term(k);
      for (Int i = 0; i < members.results; i += lanes) sums_[i / lanes].add(load(term, i));
    }
  }

  const Scratch& divisors_of(Int count) {
    if (std::exchange(divisor_, count) == count) return divisors_;
    const Bound divisor = Real({}, arithmetic_).constant(static_cast<double>(count)).bound();
    for (Int i = 0; i < results_at_once; ++i) divisors_.set(i, divisor);
    return divisors_;
  }

  Sums sums_[results_at_once / lanes];
  Arithmetic arithmetic_;
  Format format_;
  Totals totals_;
  Scratch results_;
  Scratch shares_;
  Int divisor_ = -1;
  Scratch divisors_{results_at_once};
};

/// Calls `visit` on the members of a few results at a time. `x` has the reduced dimensions first.
void for_members(const PackedBounds& x, Int results,
                 const std::function<void(const Members&)>& visit) {
  StretchReader reader(x);
  for (Int first = 0; first < results; first += results_at_once) {
    const Int count = std::min(results_at_once, results - first);
    visit({count, x.size() / results,
           [&](Int k) { return reader.read(k * results + first, count); }});
  }
}

void reduce(const Application& step, const PackedBounds& x, Planes& y) {
  const Reduce& op = *kernel_if<Reduce>(step.op);
  Reducer reducer(step);
  for_members(x, element_count(step.result.shape), [&](const Members& members) {
    if (op.kind == ReduceKind::sum) {
      reducer.take_finished_sum(members);
    } else {
      op.kind == ReduceKind::mean ? reducer.take_mean(members, members.terms)
                                  : reducer.take_extreme(members, op.kind == ReduceKind::max,
                                                         op.nan_mode == NanMode::ignore);
      reducer.finish(reducer.results(), members.results, false);
    }
    y.append(reducer.results().stretch(), members.results);
  });
}

/// `x` is dense, and both have their channels last.
void pool(const Application& step, const PackedBounds& x, const std::vector<Cells>& windows,
          Planes& y) {
  const Pool& op = *kernel_if<Pool>(step.op);
  const bool is_max = op.kind == PoolKind::max;
  const Int channels = x.shape().back();
  Reducer reducer(step);
  const auto pool_channels = [&](const Stretch& image, const Cells& cells, Int count) {
    const Members members{count, std::ssize(cells.real),
                          [&](Int k) { return image.from(cells.real[k] * channels); }};
    const Int divisor = op.kind == PoolKind::average_padded ? cells.padded : members.terms;
    if (divisor == 0) {
      const double value = is_max ? -float_format(step.computes_in).max_finite : 0;
      for (Int i = 0; i < count; ++i) reducer.results().set(i, Bound::anything(value));
    } else if (is_max) {
      reducer.take_extreme(members, true, op.nan_mode == NanMode::ignore);
    } else {
      reducer.take_mean(members, divisor);
    }
    reducer.finish(reducer.results(), count, !is_max);
    y.append(reducer.results().stretch(), count);
  };
  for (Int image = 0; image < x.size(); image += x.size() / x.shape()[0]) {
    const Stretch elements = x.stretch().from(image);
    for (const Cells& cells : windows) {
      for (Int c = 0; c < channels; c += results_at_once)
        pool_channels(elements.from(c), cells, std::min(results_at_once, channels - c));
    }
  }
}

/// `x` has the axis first, and `y` gets it last.
void softmax(const Application& step, const PackedBounds& x, Planes& y) {
  const Int length = x.shape()[0];
  const Int width = std::min(results_at_once, x.size() / length);
  Reducer reducer(step);
  const Scratch exponentials(length * width);
  const Scratch weights(width);
  const Scratch rows(length * width);
  for_members(x, x.size() / length, [&](const Members& members) {
    const Int count = members.results;
    // The naive kernel meets the first element twice.
    reducer.take_extreme(
        {count, length + 1, [&](Int k) { return members.term(std::max<Int>(k - 1, 0)); }}, true,
        false);
    for (Int k = 0; k < length; ++k)
      reducer.take_exponentials(members.term(k), count, exponentials, k * count);
    const auto exponential = [&](Int k) { return exponentials.stretch().from(k * count); };
    reducer.take_sum({count, length, exponential});
    for (Int k = 0; k < length; ++k) {
      reducer.divide(exponential(k), reducer.results().stretch(), count, weights);
      reducer.finish(weights, count, false);
      for (Int i = 0; i < count; ++i) rows.set(i * length + k, weights.stretch()[i]);
    }
    y.append(rows.stretch(), count * length);
  });
}

}  // namespace
}  // namespace tensorcheck::fast::HWY_NAMESPACE::lanewise
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorcheck::fast {

PackedBounds reduced(const Application& step) {
  std::vector<Int> order;
  for (const bool is_reduced : {true, false}) {
    for (Int d = 0; d < rank(step.result.shape); ++d) {
      if ((step.result.shape[d] == 1) == is_reduced) order.push_back(d);
    }
  }
  const PackedBounds x = admitted(step.operands[0], step.numerics).transposed(order);
  const auto y = std::make_shared<Planes>(element_count(step.result.shape));
  TENSORCHECK_DISPATCH(lanewise::reduce)(step, x, *y);
  return {step.result, y};
}

PackedBounds pooled(const Application& step) {
  const Shape& shape = step.result.shape;
  const Shape x_plane = dims(step.operands[0].shape(), 2, rank(shape));
  const Shape y_plane = dims(shape, 2, rank(shape));
  std::vector<Cells> windows(element_count(y_plane));
  for (Int p = 0; p < std::ssize(windows); ++p)
    windows[p] = cells_of(*kernel_if<Pool>(step.op), x_plane, unflatten(y_plane, p));
  const PackedBounds x = admitted(step.operands[0], step.numerics).with_axis_last(1).dense();
  const auto y = std::make_shared<Planes>(element_count(shape));
  TENSORCHECK_DISPATCH(lanewise::pool)(step, x, windows, *y);
  return stored_with_axis_last(step.result, 1, y);
}

PackedBounds softmax_of(const Application& step) {
  const Int axis = kernel_if<Softmax>(step.op)->axis;
  const PackedBounds x = admitted(step.operands[0], step.numerics).with_axis_moved(axis, 0);
  const auto y = std::make_shared<Planes>(x.size());
  TENSORCHECK_DISPATCH(lanewise::softmax)(step, x, *y);
  return stored_with_axis_last(step.result, axis, y);
}

}  // namespace tensorcheck::fast
#endif
