#pragma once

#include "reference/fast/inner/inner.h"
#include "reference/fast/inner/loops.h"

namespace tensorcheck::fast {

/// Element i has the ends `function(i)`.
template <class Function>
Inner tabulated_like(const Inner& like, const Function& function) {
  Inner y = like.blank(like.shape());
  for_each_index(y.size(), [=, to = y.writer()](Int i) { to.set(i, function(i)); });
  return y;
}

/// With `function` of the ends of each element.
template <class Function>
Inner mapped(const Inner& x, const Function& function) {
  return tabulated_like(x, [=, from = x.view()](Int i) { return function(from[i]); });
}

template <class Function>
Inner mapped(const Inner& a, const Inner& b, const Function& function) {
  Inner y = a.blank(broadcast_shape(a.shape(), b.shape()));
  for_each_broadcast(y.shape(), a.shape(), b.shape(),
                     [=, p = a.view(), q = b.view(), to = y.writer()](Int i, Int in_a, Int in_b) {
                       to.set(i, function(p[in_a], q[in_b]));
                     });
  return y;
}

/// For how many positions below `count` that `holds`.
template <class Predicate>
Int count_where(Int count, const Predicate& holds) {
  return static_cast<Int>(
      folded<Plus>({count}, {1}, [=](Int i, Int) { return holds(i) ? 1.0 : 0.0; })[0]);
}

}  // namespace tensorcheck::fast
