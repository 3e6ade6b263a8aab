#include <algorithm>

#include "reference/kernels/graph_kernels.h"

namespace tensorcheck {
namespace {

/// An element's place in the order of argmax: NaN has a class above or below that of all numbers.
using Key = std::pair<int, long double>;

struct Keys {
  Key value;
  Key least;
  Key most;
};

Keys keys_of(const Bound& x, DType type, NanMode nan_mode) {
  if (!is_float(type) && x.definite()) {
    const Key exact{0, static_cast<long double>(x.integer_in(type))};
    return {exact, exact, exact};
  }
  const Key nan{nan_mode == NanMode::propagate ? 1 : -1, 0};
  if (!x.has_numbers()) return {nan, nan, nan};
  Keys keys{std::isnan(x.value) ? nan : Key{0, x.value}, {0, x.low}, {0, x.high}};
  if (x.nan) keys = {keys.value, std::min(keys.least, nan), std::max(keys.most, nan)};
  return keys;
}

/// Allows every index whose element may beat all before it and equal all after it.
Bound first_largest(const std::vector<Keys>& keys) {
  if (keys.empty()) return Bound::anything();
  Bound result =
      Bound::exactly_integer(std::ranges::max_element(keys, {}, &Keys::value) - keys.begin());
  const auto surest = std::ranges::max_element(keys, {}, &Keys::least);
  for (auto key = keys.begin(); key != keys.end(); ++key) {
    if (key <= surest ? key->most >= surest->least : key->most > surest->least) {
      result.include(static_cast<double>(key - keys.begin()));
    }
  }
  return result;
}

bool in_range(const Bound& index, Int size) {
  return !index.unpredictable && index.low >= 0 && index.high < static_cast<double>(size);
}

}  // namespace

void compute(const ArgMax& op, const Operands& in, const Arithmetic&, BoundTensor& y) {
  const BoundTensor& x = *in[0];
  Shape kept = x.shape();
  kept[op.axis] = 1;
  const auto lists = slices(x.shape(), kept);
  std::vector<Keys> keys;
  for (Int i = 0; i < y.size(); ++i) {
    keys.clear();
    bool predictable = true;
    for (const Int j : lists[i]) {
      keys.push_back(keys_of(x[j], x.type.dtype, op.nan_mode));
      predictable = predictable && !x[j].unpredictable;
    }
    y[i] = predictable ? first_largest(keys) : unpredictable(first_largest(keys));
  }
}

void compute(const Gather&, const Operands& in, const Arithmetic&, BoundTensor& y) {
  const BoundTensor& values = *in[0];
  const Int rows = values.shape()[1];
  const Int picks = y.shape()[1];
  const Int channels = y.shape()[2];
  for (Int i = 0; i < y.size(); ++i) {
    const Bound& index = (*in[1])[i / channels];
    const Int first = i / channels / picks * rows * channels + i % channels;
    const bool has_value = index.integer >= 0 && index.integer < rows;
    y[i] = has_value ? values[first + index.integer * channels] : Bound();
    if (!in_range(index, rows)) {
      y[i] = unpredictable(y[i]);
      continue;
    }
    for (Int k = std::llround(index.low); k <= std::llround(index.high); ++k) {
      y[i] = hull(y[i], values[first + k * channels]);
    }
  }
}

void compute(const Scatter&, const Operands& in, const Arithmetic&, BoundTensor& y) {
  const Int rows = y.shape()[1];
  const Int picks = in[1]->shape()[1];
  const Int channels = y.shape()[2];
  y.elements = in[0]->elements;
  if (y.size() == 0) return;
  for (Int n = 0; n < y.shape()[0]; ++n) {
    std::vector<bool> written(rows);
    bool predictable = true;
    for (Int w = n * picks; w < (n + 1) * picks; ++w) {
      const Bound& index = (*in[1])[w];
      const Int k = index.integer;
      const bool inside = k >= 0 && k < rows;
      predictable = predictable && inside && index.definite() && !written[k];
      if (!inside) continue;
      written[k] = true;
      for (Int c = 0; c < channels; ++c) {
        y[(n * rows + k) * channels + c] = (*in[2])[w * channels + c];
      }
    }
    if (predictable) continue;
    for (Int i = n * rows * channels; i < (n + 1) * rows * channels; ++i)
      y[i] = unpredictable(y[i]);
  }
}

}  // namespace tensorcheck
