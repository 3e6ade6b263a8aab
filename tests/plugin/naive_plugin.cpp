// Every operator, written from the manual alone, on any strides. That it passes shows that a call
// states its problem as documented.

#include <tensorcheck/plugin.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string_view>
#include <vector>

#include "tests/plugin/strided.h"

namespace {

using Call = const TensorcheckCall&;

double bias(Call call, const Index& at) {
  return call.input_count == 3 ? load(call.inputs[2], at) : 0;
}

double matmul(Call call, const Index& at) {
  Index a = at;
  Index b = at;
  double sum = bias(call, at);
  for (int64_t k = 0; k < shape(call.inputs[0]).back(); ++k) {
    a.back() = b[b.size() - 2] = k;
    sum += load(call.inputs[0], a) * load(call.inputs[1], b);
  }
  return sum;
}

double inner_product(Call call, const Index& at) {
  double sum = bias(call, {at[1]});
  Index rest = shape(call.inputs[0]);
  rest[0] = 1;
  for_each(rest, [&](Index i) {
    i[0] = at[0];
    const double x = load(call.inputs[0], i);
    i[0] = at[1];
    sum += x * load(call.inputs[1], i);
  });
  return sum;
}

/// Moves the spatial part of `cell` from an output to the input under `tap`, if there is one.
bool follow_tap(Call call, const Index& tap, Index& cell) {
  for (std::size_t d = 2; d < cell.size(); ++d) {
    const int64_t offset = tap[d] * call.dilations[d - 2] - call.pad_before[d - 2];
    const int64_t stride = call.strides[d - 2];
    const bool transposed = std::string_view(call.op) == "deconv";
    if (transposed && (cell[d] - offset) % stride != 0) return false;
    cell[d] = transposed ? (cell[d] - offset) / stride : cell[d] * stride + offset;
    if (cell[d] < 0 || cell[d] >= call.inputs[0].shape[d]) return false;
  }
  return true;
}

double conv(Call call, const Index& at) {
  Index taps = shape(call.inputs[1]);
  const int64_t group = at[1] / (taps[0] / call.groups);
  taps[0] = 1;
  double sum = bias(call, {at[1]});
  for_each(taps, [&](Index tap) {
    Index cell = at;
    cell[1] = group * taps[1] + tap[1];
    tap[0] = at[1];
    if (follow_tap(call, tap, cell)) sum += load(call.inputs[0], cell) * load(call.inputs[1], tap);
  });
  return sum;
}

double pool(Call call, const Index& at) {
  Index taps{1, 1};
  taps.insert(taps.end(), call.window, call.window + at.size() - 2);
  double sum = 0;
  double largest = -HUGE_VAL;
  double cells = 0;
  const std::string_view function = call.function;
  for_each(taps, [&](const Index& tap) {
    Index cell = at;
    const bool real = follow_tap(call, tap, cell);
    cells += real || function == "average_padded" ? 1 : 0;
    if (!real) return;
    sum += load(call.inputs[0], cell);
    largest = std::max(largest, load(call.inputs[0], cell));
  });
  return function == "max" ? largest : sum / cells;
}

double elementwise(Call call, const Index& at) {
  const std::string_view f = *call.function == '\0' ? call.op : call.function;
  const auto x = [&](int i) { return load(call.inputs[i], at); };
  if (f == "relu") return x(0) > 0 ? x(0) : call.alpha * x(0);
  if (f == "linear") return call.alpha * x(0) + call.beta;
  if (f == "silu") return x(0) / (1 + std::exp(-x(0)));
  if (f == "sub") return x(0) - x(1);
  if (f == "gt") return x(0) > x(1) ? 1 : 0;
  if (f == "select") return x(2) != 0 ? x(0) : x(1);
  if (f == "prelu") return x(0) > 0 ? x(0) : x(0) * x(1);
  if (f == "reorder") return x(0);
  double sum = 0;
  for (int i = 0; i < call.input_count; ++i) sum += call.weights[i] * x(i);
  return sum;
}

/// The elements of the first input in the box of these sizes at this corner.
std::vector<double> box(Call call, const Index& corner, const Index& sizes) {
  std::vector<double> values;
  for_each(sizes, [&](Index i) {
    std::ranges::transform(i, corner, i.begin(), std::plus());
    values.push_back(load(call.inputs[0], i));
  });
  return values;
}

double total(const std::vector<double>& values, auto term) {
  return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), term);
}

double softmax(Call call, const Index& at) {
  Index corner = at;
  Index sizes(at.size(), 1);
  corner[call.axis] = 0;
  sizes[call.axis] = call.inputs[0].shape[call.axis];
  const std::vector<double> row = box(call, corner, sizes);
  const double top = std::ranges::max(row);
  const double sum = total(row, [&](double x) { return std::exp(x - top); });
  const double logarithm = row[at[call.axis]] - top - std::log(sum);
  return std::string_view(call.function) == "softmax" ? std::exp(logarithm) : logarithm;
}

double reduction(Call call, const Index& at) {
  Index sizes = shape(call.inputs[0]);
  for (std::size_t d = 0; d < at.size(); ++d)
    sizes[d] = call.outputs[0].shape[d] == 1 ? sizes[d] : 1;
  const std::vector<double> values = box(call, at, sizes);
  if (std::string_view(call.function) == "sum") return total(values, std::identity());
  const double powers =
      total(values, [&](double x) { return std::pow(std::abs(x), call.p); }) + call.epsilon;
  return std::pow(powers, 1 / call.p);
}

double normalization(Call call, const Index& at) {
  const std::string_view op = call.op;
  Index corner(at.size());
  Index sizes = shape(call.inputs[0]);
  Index statistic{at[1]};
  if (op == "lnorm") statistic.assign(at.begin(), at.end() - 1);
  if (op == "gnorm") statistic = {at[0], at[1] / (sizes[1] / call.groups)};
  for (std::size_t i = 0; i < statistic.size(); ++i) {
    const std::size_t d = op == "bnorm" ? 1 : i;
    sizes[d] = op == "gnorm" && d == 1 ? sizes[1] / call.groups : 1;
    corner[d] = statistic[i] * sizes[d];
  }
  const Index channel{op == "lnorm" ? at.back() : at[1]};
  const DLTensor* next = call.inputs + 1;
  const double scale = call.has_scale != 0 ? load(*next++, channel) : 1;
  const double shift = call.has_shift != 0 ? load(*next++, channel) : 0;
  const bool given = std::string_view(call.function) == "given";
  const std::vector<double> values = given ? std::vector<double>() : box(call, corner, sizes);
  const auto count = static_cast<double>(values.size());
  const bool rms = std::string_view(call.function) == "rms";
  const double mean = rms     ? 0
                      : given ? load(next[0], statistic)
                              : total(values, std::identity()) / count;
  const double variance =
      given ? load(next[1], statistic)
            : total(values, [&](double x) { return (x - mean) * (x - mean); }) / count;
  if (call.output_count == 3) {
    store(call.outputs[1], statistic, mean);
    store(call.outputs[2], statistic, variance);
  }
  return (load(call.inputs[0], at) - mean) / std::sqrt(variance + call.epsilon) * scale + shift;
}

double lrn(Call call, const Index& at) {
  const int64_t reach = (call.window[0] - 1) / 2;
  const bool across = std::string_view(call.function) == "across";
  Index corner = at;
  Index sizes(at.size(), 1);
  double cells = 1;
  for (std::size_t d = across ? 1 : 2; d < (across ? 2 : at.size()); ++d) {
    corner[d] = std::max<int64_t>(at[d] - reach, 0);
    sizes[d] = std::min(at[d] + reach + 1, call.inputs[0].shape[d]) - corner[d];
    cells *= static_cast<double>(call.window[0]);
  }
  const double squares = total(box(call, corner, sizes), [](double x) { return x * x; });
  return load(call.inputs[0], at) /
         std::pow(call.epsilon + call.alpha / cells * squares, call.beta);
}

double shuffle(Call call, const Index& at) {
  Index cell = at;
  const int64_t group_size = call.inputs[0].shape[call.axis] / call.groups;
  cell[call.axis] = at[call.axis] % call.groups * group_size + at[call.axis] / call.groups;
  return load(call.inputs[0], cell);
}

double concat(Call call, const Index& at) {
  Index cell = at;
  const DLTensor* input = call.inputs;
  for (; cell[call.axis] >= input->shape[call.axis]; ++input)
    cell[call.axis] -= input->shape[call.axis];
  return load(*input, cell);
}

double resampling(Call call, const Index& at) {
  Index cell = at;
  for (std::size_t d = 2; d < at.size(); ++d)
    cell[d] = (2 * at[d] + 1) * call.inputs[0].shape[d] / (2 * call.outputs[0].shape[d]);
  return load(call.inputs[0], cell);
}

double attention(Call call, const Index& at) {
  const std::size_t token = at.size() - 2;
  const int64_t position = call.first_position + at[token];
  Index key = at;
  if (token > 0) key[token - 1] /= call.inputs[0].shape[token - 1] / call.groups;
  std::vector<double> scores;
  for (key[token] = 0; key[token] < call.inputs[1].shape[token]; ++key[token]) {
    Index element = at;
    double score = 0;
    for (int64_t d = 0; d < shape(call.inputs[0]).back(); ++d) {
      element.back() = key.back() = d;
      score += call.scale * load(call.inputs[0], element) * load(call.inputs[1], key);
    }
    element.back() = key[token];
    if (call.input_count == 4) {
      const double mask = load(call.inputs[3], element);
      score += call.inputs[3].dtype.code != kDLInt ? mask : mask != 0 ? 0 : -HUGE_VAL;
    }
    const bool is_late = call.causal != 0 && key[token] > position;
    const bool is_far =
        call.sliding_window != 0 && std::abs(key[token] - position) >= call.sliding_window;
    scores.push_back(is_late || is_far ? -HUGE_VAL : score);
  }
  const double largest = std::ranges::max(scores);
  double total = 0;
  double sum = 0;
  key.back() = at.back();
  for (key[token] = 0; key[token] < std::ssize(scores); ++key[token]) {
    const double weight = std::exp(scores[key[token]] - largest);
    total += weight;
    sum += weight * load(call.inputs[2], key);
  }
  return sum / total;
}

double rope(Call call, const Index& at) {
  if (at.back() >= call.rotated) return load(call.inputs[0], at);
  const bool adjacent = std::string_view(call.function) == "adjacent";
  const int64_t apart = adjacent ? 1 : call.rotated / 2;
  const int64_t pair = adjacent ? at.back() / 2 : at.back() % apart;
  const bool is_first = at.back() / apart % 2 == 0;
  Index other = at;
  other.back() += is_first ? apart : -apart;
  Index row(at.begin(), at.end() - 1);
  if (call.input_count == 3) row.push_back(pair);
  row.erase(row.begin(), row.end() - call.inputs[1].ndim);
  const double given = load(call.inputs[1], row);
  const double angle = given * std::pow(call.base, -2.0 * pair / call.rotated);
  const double cosine = call.input_count == 3 ? given : std::cos(angle);
  const double sine = call.input_count == 3 ? load(call.inputs[2], row) : std::sin(angle);
  return load(call.inputs[0], at) * cosine +
         load(call.inputs[0], other) * (is_first ? -sine : sine);
}

/// Stores only at the end, which makes every operator work in place.
template <double (*element)(Call, const Index&)>
const char* each(const TensorcheckCall* call) {
  std::vector<double> values;
  for_each(shape(call->outputs[0]), [&](const Index& at) { values.push_back(element(*call, at)); });
  auto next = values.begin();
  for_each(shape(call->outputs[0]), [&](const Index& at) { store(call->outputs[0], at, *next++); });
  return nullptr;
}

/// Some of these take time quadratic in the size.
const char* decline_large(const TensorcheckCall* call) {
  const Index sizes = shape(call->inputs[0]);
  const int64_t count = std::reduce(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
  if (std::string_view(call->op) != "attention") return count > 2000 ? "large" : nullptr;
  return count * shape(call->inputs[2]).back() * shape(call->inputs[2]).rbegin()[1] > 4000000
             ? "large"
             : nullptr;
}

TensorcheckKernel kernel(const char* op, const char* functions, const char* dtypes,
                         const char* ranks, const char* layouts, const char* features,
                         const char* (*run)(const TensorcheckCall*)) {
  return {op, nullptr, functions, dtypes, ranks, layouts, features, decline_large, run, nullptr};
}

}  // namespace

const TensorcheckPlugin* tensorcheck_plugin() {
  const char* const windows = "optional_bias groups dilation any_padding";
  const char* const affine = "optional_scale optional_shift in_place";
  const char* const statistics = "given internal returned";
  static const std::vector<TensorcheckKernel> kernels{
      kernel("matmul", "", "f32 u8:s8:s32 s8:s8:s32:f32", "2 3 5", "strided",
             "optional_bias broadcast empty", each<matmul>),
      kernel("matmul", "", "f64", "", "padded transposed", "bias", each<matmul>),
      kernel("ip", "", "f32 f16 bf16:f32", "2 4", "row_major channels_last", "optional_bias",
             each<inner_product>),
      kernel("conv", "", "", "3 4 5", "strided", windows, each<conv>),
      kernel("conv", "", "", "", "channels_last", "", each<conv>),
      kernel("deconv", "", "", "3 4", "padded", windows, each<conv>),
      kernel("pool", "max average average_padded", "", "3 4 5", "channels_last padded", "",
             each<pool>),
      kernel("eltwise", "relu linear", "f32 s8", "", "strided", "parameters in_place",
             each<elementwise>),
      kernel("silu", "", "", "1", "", "", each<elementwise>),
      kernel("binary", "sub gt select", "f32 f32:s32:f32", "", "strided", "broadcast",
             each<elementwise>),
      kernel("prelu", "", "", "", "", "", each<elementwise>),
      kernel("reorder", "", "f32:s8 u8:f32 f64:f32 f32:bf16 bf16:f16", "", "strided", "empty",
             each<elementwise>),
      kernel("sum", "", "", "", "padded", "in_place", each<elementwise>),
      kernel("softmax", "softmax log_softmax", "f32 f16 bf16", "", "strided", "any_axis",
             each<softmax>),
      kernel("reduction", "sum norm_sum", "", "", "strided", "any_axis", each<reduction>),
      kernel("bnorm", statistics, "", "", "strided", affine, each<normalization>),
      kernel("lnorm", "given internal returned rms", "", "", "", affine, each<normalization>),
      kernel("gnorm", statistics, "", "", "channels_last", "scale shift", each<normalization>),
      kernel("lrn", "across within", "", "3 4 5", "strided", "", each<lrn>),
      kernel("shuffle", "", "f32 u8", "", "strided", "", each<shuffle>),
      kernel("concat", "", "", "", "strided", "", each<concat>),
      kernel("resampling", "nearest", "", "3 4 5", "", "", each<resampling>),
      kernel("attention", "", "f32 f32:f32:s8:f32 bf16", "2 3 4", "strided",
             "optional_causal optional_window optional_top_left optional_mask broadcast groups "
             "scale value_size",
             each<attention>),
      kernel("rope", "adjacent halves", "f32 f16:f32:f16", "2 3 4", "strided",
             "partial parameters optional_tables optional_per_batch in_place", each<rope>),
  };
  static const TensorcheckPlugin plugin{TENSORCHECK_PLUGIN_HEADER,
                                        .name = "naive",
                                        .version = "1",
                                        .kernels = kernels.data(),
                                        .kernel_count = kernels.size(),
                                        .contract = "finite_only"};
  return &plugin;
}
