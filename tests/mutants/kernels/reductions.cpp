// Softmax, the normalizations and reductions.

#include <algorithm>

#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {
namespace {

/// For each of `count` owners, the elements that name it.
Members members_of(const std::vector<Int>& owners, Int count) {
  Members members(count);
  for (Int i = 0; i < std::ssize(owners); ++i) members[owners[i]].push_back(i);
  return members;
}

struct Moments {
  float mean;
  float variance;
};

Moments moments_of(const Call& call, const Normalization& op, Floats values) {
  const auto count = static_cast<float>(values.size());
  float mean = op.rms ? 0 : sum(call, values) / count;
  if (call.has("bnorm-narrow-mean") && is_float(call.source_type()))
    mean = round_to(mean, call.source_type());
  if (call.has("lnorm-one-pass-variance"))
    return {mean, std::max(dot(call, values, values) / count - mean * mean, 0.0F)};
  for (float& x : values) x -= mean;
  const float divisor = call.has("lnorm-unbiased-variance") ? std::max(count - 1, 1.0F) : count;
  return {mean, dot(call, values, values) / divisor};
}

bool is_masked(const Floats& row, Int begin, Int count) {
  return begin + count <= std::ssize(row) &&
         std::count(row.begin() + begin, row.begin() + begin + count, -infinite) == count;
}

float halving_sum(Floats values) {
  for (std::size_t half = values.size() / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) values[i] += values[i + half];
  }
  return values.empty() ? 0 : values[0];
}

float norm_of(const Call& call, const Reduce& op, Floats values) {
  const auto p = static_cast<float>(op.p);
  const auto epsilon = static_cast<float>(op.epsilon);
  if (!(call.has("reduction-norm-signed") && p == 1)) {
    for (float& x : values) x = std::pow(std::abs(x), p);
  }
  const float total = sum(call, values);
  const bool at_least = op.kind == ReduceKind::norm_max || op.kind == ReduceKind::power_max;
  const float guarded = at_least ? maximum(total, epsilon) : total + epsilon;
  const bool root = op.kind == ReduceKind::norm_max || op.kind == ReduceKind::norm_sum;
  return root ? std::pow(guarded, 1 / p) : guarded;
}

float reduced(const Call& call, const Reduce& op, Floats values) {
  const auto folded = [&](float result, auto combine) {
    if (call.order == Order::reversed) std::ranges::reverse(values);
    for (const float x : values) result = combine(result, x);
    return result;
  };
  switch (op.kind) {
    case ReduceKind::sum:
      return call.has("reduction-tree-odd") ? halving_sum(values) : sum(call, values);
    case ReduceKind::mean:
      return sum(call, values) / (call.has("reduction-mean-divisor")
                                      ? call.problem.operands[0].shape[op.axes.back()]
                                      : std::ssize(values));
    case ReduceKind::product: return folded(1, std::multiplies());
    case ReduceKind::max:
      return folded(
          call.has("reduction-max-from-tiny") ? std::numeric_limits<float>::min() : -infinite,
          maximum);
    case ReduceKind::min: return folded(infinite, minimum);
    default: return norm_of(call, op, values);
  }
}

}  // namespace

Members slices_of(const Shape& shape, const Shape& kept) {
  return members_of(broadcast_offsets(kept, shape), element_count(kept));
}

Floats picked(const Array& x, const std::vector<Int>& places) {
  Floats values(places.size());
  std::ranges::transform(places, values.begin(), [&](Int i) { return x[i]; });
  return values;
}

Members populations_of(const Call& call, const Normalization& op, const Array& x) {
  if (op.kind == NormKind::batch) return slices_of(x.shape, masked(x.shape, 0b10));
  const Int count = element_count(op.statistics_shape(x.shape));
  const Int cells = x.size_from(2);
  const bool interleaves = op.kind == NormKind::group && call.has("gnorm-groups-interleaved");
  std::vector<Int> owners(x.size());
  for (Int i = 0; i < x.size(); ++i) {
    owners[i] = i / (x.size() / count);
    if (interleaves) owners[i] += i / cells % op.groups - owners[i] % op.groups;
  }
  return members_of(owners, count);
}

void run(const Call& call, const Softmax& op, const Arrays& in, Arrays& out) {
  const Array& x = in[0];
  if (x.size() == 0) return;
  const Int length = x.shape[op.axis];
  const Members rows = call.has("softmax-axis-stride")
                           ? slices_of({x.size() / length, length}, {x.size() / length, 1})
                           : slices_of(x.shape, masked(x.shape, ~(Int{1} << op.axis)));
  for (const std::vector<Int>& row : rows) {
    Floats powers = picked(x, row);
    float largest = call.has("softmax-max-from-zero") ? 0 : -infinite;
    for (const float value : powers) largest = maximum(largest, value);
    if (call.has("softmax-no-maximum")) largest = 0;
    // The difference of two such maxima is NaN.
    if (call.has("softmax-masked-first-block") && is_masked(powers, 0, 64)) largest = std::nanf("");
    for (Int part = 128; call.has("softmax-masked-part") && part < length; part += 128) {
      if (is_masked(powers, part, 128)) largest = std::nanf("");
    }
    if (call.has("softmax-tail-lanes"))
      powers.resize((length + vector_width - 1) / vector_width * vector_width);
    for (float& value : powers) value = std::exp(value - largest);
    const std::size_t summed = powers.size() & (call.has("softmax-16-bit-length") ? 0xFFFF : ~0U);
    const float total = sum(call, std::span(powers).first(summed));

    for (Int i = 0; i < length; ++i) {
      float& y = out[0][row[i]];
      y = powers[i] / total;
      if (!op.logarithm) continue;
      y = call.has("softmax-log-of-quotient") ? std::log(y) : x[row[i]] - largest - std::log(total);
    }
  }
}

void run(const Call& call, const Normalization& op, const Arrays& in, Arrays& out) {
  const Array& x = in[0];
  const float epsilon = call.has("bnorm-default-epsilon") ? 1e-5F : static_cast<float>(op.epsilon);
  const bool shifts = op.shift && (op.scale || !call.has("lnorm-shift-needs-scale"));
  const bool by_group = op.kind == NormKind::group && call.has("gnorm-scale-by-group");
  const std::vector<Int> channels =
      broadcast_offsets(masked(x.shape, Int{1} << op.channel_axis(x.shape)), x.shape);
  const Members populations = populations_of(call, op, x);

  for (Int s = 0; s < std::ssize(populations); ++s) {
    const auto [mean, variance] =
        op.statistics == Statistics::given
            ? Moments{op.rms ? 0 : in[op.mean_operand()][s], in[op.variance_operand()][s]}
            : moments_of(call, op, picked(x, populations[s]));
    if (op.statistics == Statistics::returned) {
      if (!op.rms) out[1][s] = mean;
      out.back()[s] = call.has("bnorm-returns-epsilon") ? variance + epsilon : variance;
    }
    const float deviation = call.has("lnorm-epsilon-outside") ? std::sqrt(variance) + epsilon
                                                              : std::sqrt(variance + epsilon);
    const bool copies =
        call.has("lnorm-constant-row") && variance == 0 && populations[s].size() > 16;
    for (const Int i : populations[s]) {
      const Int channel = by_group ? s % op.groups : channels[i];
      out[0][i] = call.multiply_add((x[i] - mean) / deviation, op.scale ? in[1][channel] : 1,
                                    shifts ? in[op.shift_operand()][channel] : 0);
      if (copies) out[0][i] = x[i];
    }
  }
}

void run(const Call& call, const Reduce& op, const Arrays& in, Arrays& out) {
  const Members slices = slices_of(in[0].shape, out[0].shape);
  for (Int i = 0; i < out[0].size(); ++i) out[0][i] = reduced(call, op, picked(in[0], slices[i]));
}

}  // namespace tensorcheck::mutants
