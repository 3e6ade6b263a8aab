#include "optimized/worker/problem_json.h"

namespace tensorcheck {

template <class Io>
void fields(Io& io, WindowAxis& value) {
  io("stride", value.stride);
  io("dilation", value.dilation);
  io.unless_zero("pad_before", value.pad_before);
  io.unless_zero("pad_after", value.pad_after);
}

constexpr const char* json_tag(const Conv&) { return "conv"; }
template <class Io>
void fields(Io& io, Conv& value) {
  io("window", value.window);
  io("groups", value.groups);
  io.unless_zero("transposed", value.transposed);
}

constexpr const char* json_tag(const Pool&) { return "pool"; }
template <class Io>
void fields(Io& io, Pool& value) {
  io("kind", value.kind);
  io("kernel", value.kernel);
  io("window", value.window);
  io.unless_zero("ceil_mode", value.ceil_mode);
  io("adaptive", value.adaptive);
  io.unless_zero("nan_mode", value.nan_mode);
}

constexpr const char* json_tag(const MatMul&) { return "matmul"; }
template <class Io>
void fields(Io& io, MatMul& value) {
  io.unless_zero("transpose_a", value.transpose_a);
  io.unless_zero("transpose_b", value.transpose_b);
}

constexpr const char* json_tag(const InnerProduct&) { return "inner_product"; }
template <class Io>
void fields(Io&, InnerProduct&) {}

constexpr const char* json_tag(const Unary&) { return "unary"; }
template <class Io>
void fields(Io& io, Unary& value) {
  io("function", value.function);
  io.unless_zero("alpha", value.alpha);
  io.unless_zero("beta", value.beta);
  io.unless_zero("nan_mode", value.nan_mode);
}

constexpr const char* json_tag(const Binary&) { return "binary"; }
template <class Io>
void fields(Io& io, Binary& value) {
  io("function", value.function);
  io.unless_zero("nan_mode", value.nan_mode);
}

constexpr const char* json_tag(const Select&) { return "select"; }
template <class Io>
void fields(Io&, Select&) {}

constexpr const char* json_tag(const Cast&) { return "cast"; }
template <class Io>
void fields(Io&, Cast&) {}

constexpr const char* json_tag(const WeightedSum&) { return "weighted_sum"; }
template <class Io>
void fields(Io& io, WeightedSum& value) {
  io("weights", value.weights);
}

constexpr const char* json_tag(const Normalization&) { return "normalization"; }
template <class Io>
void fields(Io& io, Normalization& value) {
  io("kind", value.kind);
  io("statistics", value.statistics);
  io.unless_zero("scale", value.scale);
  io.unless_zero("shift", value.shift);
  io("epsilon", value.epsilon);
  io("groups", value.groups);
  io.unless_zero("rms", value.rms);
  io.unless_zero("fuses_relu", value.fuses_relu);
}

constexpr const char* json_tag(const Softmax&) { return "softmax"; }
template <class Io>
void fields(Io& io, Softmax& value) {
  io("axis", value.axis);
  io.unless_zero("logarithm", value.logarithm);
}

constexpr const char* json_tag(const Reduce&) { return "reduce"; }
template <class Io>
void fields(Io& io, Reduce& value) {
  io("kind", value.kind);
  io("axes", value.axes);
  io("p", value.p);
  io.unless_zero("epsilon", value.epsilon);
  io.unless_zero("nan_mode", value.nan_mode);
}

constexpr const char* json_tag(const Concat&) { return "concat"; }
template <class Io>
void fields(Io& io, Concat& value) {
  io("axis", value.axis);
}

constexpr const char* json_tag(const Resample&) { return "resample"; }
template <class Io>
void fields(Io& io, Resample& value) {
  io("interpolation", value.interpolation);
  io("sizes", value.sizes);
}

constexpr const char* json_tag(const SumPostOp&) { return "sum"; }
template <class Io>
void fields(Io& io, SumPostOp& value) {
  io("scale", value.scale);
  io.unless_zero("zero_point", value.zero_point);
}

constexpr const char* json_tag(const BinaryPostOp&) { return "binary"; }
template <class Io>
void fields(Io& io, BinaryPostOp& value) {
  io("function", value.function);
  io("dtype", value.dtype);
  io("mask", value.mask);
  io("layout", value.layout);
}

template <class Io>
void fields(Io& io, Block& value) {
  io("dimension", value.dimension);
  io("size", value.size);
}

template <class Io>
void fields(Io& io, Layout& value) {
  io.unless_zero("any", value.any);
  io("order", value.order);
  io("blocks", value.blocks);
  io("gaps", value.gaps);
}

template <class Io>
void fields(Io& io, Coefficients& value) {
  io("values", value.values);
  io.unless_zero("mask", value.mask);
}

template <class Io>
void fields(Io& io, TensorSpec& value) {
  io("dtype", value.dtype);
  io("shape", value.shape);
  io("layout", value.layout);
  io("scale", value.scale);
  io("zero_point", value.zero_point);
  io.unless_zero("runtime_dims", value.runtime_dims);
}

template <class Io>
void fields(Io& io, Problem& value) {
  io("op", value.op);
  io("pass", value.pass);
  io("operands", value.operands);
  io("results", value.results);
  io("post_ops", value.post_ops);
  io.unless_zero("in_place", value.in_place);
  io.unless_zero("from_result", value.from_result);
}

template <>
Json encode(const Problem& value) {
  return json_detail::encode_fields(value);
}

template <>
void decode(const Json& json, Problem& value, const std::string& path) {
  json_detail::decode_fields(json, value, path);
}

}  // namespace tensorcheck
