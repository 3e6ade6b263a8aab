#pragma once

// The loops that inner bounds are computed in. A body takes what it needs by value, and no two of
// its turns may touch one element, so that the compiler vectorizes it.

#include <algorithm>
#include <array>
#include <vector>

#include "reference/fast/inner/numbers.h"
#include "support/vector_code.h"

namespace tensorcheck::fast {

/// For code that is `vectorized` already.
template <class Body>
void loop(Int count, const Body body) {
#pragma omp simd
  for (Int i = 0; i < count; ++i) body(i);
}

template <class Body>
void for_each_index(Int count, const Body& body) {
  vectorized<loop<Body>>(count, body);
}

template <class Body>
void loop_over_runs(const Runs& runs, const Body body) {
  for (Int run = 0; run < runs.count(); ++run) {
    const Int first = run * runs.length;
    const Int a = runs.starts[0][run];
    const Int b = runs.starts[1][run];
    if (runs.steps[0] != 0 && runs.steps[1] != 0) {
      loop(runs.length, [=](Int i) { body(first + i, a + i, b + i); });
    } else if (runs.steps[0] != 0) {
      loop(runs.length, [=](Int i) { body(first + i, a + i, b); });
    } else if (runs.steps[1] != 0) {
      loop(runs.length, [=](Int i) { body(first + i, a, b + i); });
    } else {
      loop(runs.length, [=](Int i) { body(first + i, a, b); });
    }
  }
}

/// Calls `body(i, in_a, in_b)` for each element of `shape`, and those of `a` and `b` that are
/// broadcast to it.
template <class Body>
void for_each_broadcast(const Shape& shape, const Shape& a, const Shape& b, const Body& body) {
  vectorized<loop_over_runs<Body>>(
      Runs(shape, {broadcast_strides(a, shape), broadcast_strides(b, shape)}), body);
}

template <class Predicate>
void find_all(Int count, const Predicate holds, std::vector<Int>& found) {
  // Most stretches have none.
  constexpr Int stretch = 128;
  for (Int first = 0; first < count; first += stretch) {
    const Int end = std::min(first + stretch, count);
    Int any = 0;
    for (Int i = first; i < end; ++i) any |= holds(i) ? -1 : 0;
    for (Int i = first; any != 0 && i < end; ++i) {
      if (holds(i)) found.push_back(i);
    }
  }
}

/// Those below `count`, in order.
template <class Predicate>
std::vector<Int> positions_where(Int count, const Predicate& holds) {
  std::vector<Int> found;
  vectorized<find_all<Predicate>>(count, holds, found);
  return found;
}

/// Element i is `function(i)`.
template <class Function>
Numbers tabulated(const Shape& shape, const Function& function) {
  Numbers y(shape);
  for_each_index(y.size(), [=, to = y.data()](Int i) { to[i] = function(i); });
  return y;
}

template <class Combine, class Term>
void fold_runs(const Runs& runs, const Term term, double* totals) {
  // Several vectors, so that no step waits for the one before it.
  constexpr Int width = 16;
  for (Int run = 0; run < runs.count(); ++run) {
    const Int first = run * runs.length;
    const Int owner = runs.starts[0][run];
    if (runs.steps[0] != 0) {
      loop(runs.length, [=](Int i) {
        totals[owner + i] = Combine()(totals[owner + i], term(first + i, owner + i));
      });
      continue;
    }
    double total = totals[owner];
    Int done = 0;
    if (runs.length >= 2 * width) {
      std::array<double, width> lanes;
      lanes.fill(Combine::neutral);
      for (; done + width <= runs.length; done += width) {
        loop(width, [=, to = lanes.data()](Int i) {
          to[i] = Combine()(to[i], term(first + done + i, owner));
        });
      }
      for (const double lane : lanes) total = Combine()(total, lane);
    }
    for (; done < runs.length; ++done) total = Combine()(total, term(first + done, owner));
    totals[owner] = total;
  }
}

/// Combines `term(i, owner)` for all elements i of `shape` that an element of `kept` is broadcast
/// to, in any order.
template <class Combine, class Term>
Numbers folded(const Shape& shape, const Shape& kept, const Term& term) {
  Numbers totals(kept, Combine::neutral);
  vectorized<fold_runs<Combine, Term>>(Runs(shape, {broadcast_strides(kept, shape)}), term,
                                       totals.data());
  return totals;
}

template <class Combine>
Numbers folded(const Numbers& x, const Shape& kept) {
  return folded<Combine>(x.shape(), kept, [from = x.data()](Int i, Int) { return from[i]; });
}

}  // namespace tensorcheck::fast
