#include "reference/fast/inner/numbers.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "reference/fast/float_view.h"
#include "reference/fast/inner/ends.h"
#include "reference/fast/inner/loops.h"
#include "reference/tensor/limits.h"
#include "support/prefetch.h"

namespace tensorcheck::fast {
namespace {

constexpr std::size_t cache_line = 64;

template <class Element>
void widen_runs(std::span<const Element> from, Int first, const Runs& runs, NonFinite non_finite,
                double* to) {
  // In pieces, so that the next one is on its way.
  constexpr Int piece = 256;
  const Int step = runs.steps[0];
  const double largest =
      non_finite == NonFinite::kept ? infinity : std::numeric_limits<double>::max();
  const double otherwise = non_finite == NonFinite::kept ? std::nan("") : unpredictable_end;
  for (const Int start : runs.starts[0]) {
    for (Int done = 0; done < runs.length; done += piece) {
      const Int count = std::min(piece, runs.length - done);
      const Int offset = first + start + done * step;
      const Element* const next = &from[offset];
      const auto widen = [=](Int i, double x) { to[i] = std::abs(x) <= largest ? x : otherwise; };
      if (step == 1) {
        prefetch(from, offset + prefetch_bytes / sizeof(Element), count);
        loop(count, [=](Int i) { widen(i, next[i]); });
      } else {
        for (Int i = 0; i < count; ++i) widen(i, next[i * step]);
      }
      to += count;
    }
  }
}

template <class Element>
Numbers widened_box(const void* elements, const Shape& shape, const Box& box,
                    NonFinite non_finite) {
  Numbers y(box.size);
  vectorized<widen_runs<Element>>(
      std::span(static_cast<const Element*>(elements), element_count(shape)),
      flat_index(shape, box.start), Runs(box.size, {row_major_strides(shape)}), non_finite,
      y.data());
  return y;
}

}  // namespace

Numbers::Numbers(Shape shape) : shape_(std::move(shape)), size_(element_count(shape_)) {
  require_memory(static_cast<double>(size_ * sizeof(double)));
  std::size_t room = size_ * sizeof(double) + cache_line;
  const auto block = std::make_shared_for_overwrite<std::byte[]>(room);
  void* start = block.get();
  elements_ = {block, static_cast<double*>(std::align(cache_line, 0, start, room))};
}

Numbers::Numbers(Shape shape, double each) : Numbers(std::move(shape)) {
  std::fill_n(data(), size_, each);
}

Numbers Numbers::reshaped(Shape shape) const {
  Numbers same = *this;
  same.shape_ = std::move(shape);
  return same;
}

Numbers Numbers::stretch(Int first, Shape shape) const {
  Numbers part = reshaped(std::move(shape));
  part.size_ = element_count(part.shape_);
  part.elements_ = {elements_, elements_.get() + first};
  return part;
}

Runs::Runs(const Shape& shape, const std::vector<std::vector<Int>>& strides)
    : steps(strides.size()) {
  Shape outer = shape;
  for (Int d = rank(shape) - 1; d >= 0; --d) {
    bool continues = true;
    for (std::size_t t = 0; t < strides.size() && shape[d] > 1; ++t) {
      if (length == 1) steps[t] = strides[t][d];
      continues = continues && strides[t][d] == steps[t] * length;
    }
    if (!continues) break;
    length *= std::exchange(outer[d], 1);
  }
  for (const std::vector<Int>& moves : strides) starts.push_back(strided_offsets(outer, moves));
}

Numbers numbers_in(const Tensor& tensor, const Box& box, NonFinite non_finite) {
  const void* const elements = tensor.bytes().data();
  if (tensor.dtype() == DType::f32)
    return widened_box<float>(elements, tensor.shape(), box, non_finite);
  if (tensor.dtype() == DType::s32)
    return widened_box<std::int32_t>(elements, tensor.shape(), box, non_finite);
  const Tensor part = cut(tensor, box);
  if (bit_width(part.dtype()) > 16)
    return widened_box<double>(part.values().data(), box.size, Box::whole(box.size), non_finite);
  return widened_box<float>(FloatView(part).numbers().data(), box.size, Box::whole(box.size),
                            non_finite);
}

Numbers strided(const Numbers& x, const Shape& shape, const std::vector<Int>& strides, Int first) {
  const Runs runs(shape, {strides});
  const Int step = runs.steps[0];
  const double* const origin = x.data() + first;
  Numbers y(shape);
  if (step == 1) {
    for (Int run = 0; run < runs.count(); ++run)
      std::copy_n(origin + runs.starts[0][run], runs.length, y.data() + run * runs.length);
    return y;
  }
  // In a transposition, neighbouring runs share their cache lines.
  constexpr Int together = cache_line / sizeof(double);
  for (Int group = 0; group < runs.count(); group += together) {
    for (Int done = 0; done < runs.length; done += together) {
      for (Int run = group; run < std::min(group + together, runs.count()); ++run) {
        const double* const from = origin + runs.starts[0][run];
        double* const to = y.data() + run * runs.length;
        for (Int i = done; i < std::min(done + together, runs.length); ++i) to[i] = from[i * step];
      }
    }
  }
  return y;
}

Numbers expanded(const Numbers& x, const Shape& shape) {
  return x.size() == element_count(shape) ? x.reshaped(shape)
                                          : strided(x, shape, broadcast_strides(x.shape(), shape));
}

Numbers cut(const Numbers& x, const Box& box) {
  if (box.size == x.shape()) return x;
  if (const Runs runs(box.size, {row_major_strides(x.shape())});
      runs.count() == 1 && runs.steps[0] == 1)
    return x.stretch(flat_index(x.shape(), box.start), box.size);
  return strided(x, box.size, row_major_strides(x.shape()), flat_index(x.shape(), box.start));
}

Numbers transposed(const Numbers& x, const std::vector<Int>& permutation) {
  const std::vector<Int> own = row_major_strides(x.shape());
  Shape shape;
  std::vector<Int> strides;
  for (const Int axis : permutation) {
    shape.push_back(x.shape()[axis]);
    strides.push_back(own[axis]);
  }
  return strided(x, shape, strides);
}

Numbers taken_along(const Numbers& x, Int axis, const std::vector<Int>& sources, double padding) {
  Shape shape = x.shape();
  const Int size = std::exchange(shape[axis], std::ssize(sources));
  const Int inner = element_count(dims(shape, axis + 1, rank(shape)));
  Numbers y(shape);
  double* to = y.data();
  for (const double* from = x.data(); from != x.data() + x.size(); from += size * inner) {
    if (inner == 1) {
      for (const Int source : sources) *to++ = source < 0 ? padding : from[source];
      continue;
    }
    for (const Int source : sources) {
      to = source < 0 ? std::fill_n(to, inner, padding)
                      : std::copy_n(from + source * inner, inner, to);
    }
  }
  return y;
}

void place(const Numbers& part, const Index& start, Numbers& whole) {
  const Runs runs(part.shape(), {row_major_strides(whole.shape())});
  const Int step = runs.steps[0];
  const double* from = part.data();
  double* const origin = whole.data() + flat_index(whole.shape(), start);
  for (const Int first : runs.starts[0]) {
    if (step == 1) {
      std::copy_n(from, runs.length, origin + first);
    } else {
      for (Int i = 0; i < runs.length; ++i) origin[first + i * step] = from[i];
    }
    from += runs.length;
  }
}

}  // namespace tensorcheck::fast
