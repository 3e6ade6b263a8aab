#include "optimized/worker/problem_json.h"

namespace tensorcheck {

constexpr const char* json_tag(const SumPostOp&) { return "sum"; }
template <class Io>
void fields(Io& io, SumPostOp& value) {
  io("scale", value.scale);
  io.unless_zero("zero_point", value.zero_point);
  io.unless_zero("dtype", value.dtype);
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
void fields(Io& io, TensorSpec& value) {
  io("dtype", value.dtype);
  io("shape", value.shape);
  io("layout", value.layout);
  io("scale", value.scale);
  io("zero_point", value.zero_point);
  io.unless_zero("runtime_dims", value.runtime_dims);
}

template <class Io>
void fields(Io& io, Modes& value) {
  io.unless_zero("float_math", value.float_math);
  io.unless_zero("converts_integers", value.converts_integers);
  io.unless_zero("sums", value.sums);
  io.unless_zero("rounds_stochastically", value.rounds_stochastically);
}

template <class Io>
void fields(Io& io, Primitive& value) {
  io("op", value.op);
  io("pass", value.pass);
  io("operands", value.operands);
  io("results", value.results);
  io("post_ops", value.post_ops);
  io.unless_zero("in_place", value.in_place);
  io.unless_zero("from_result", value.from_result);
  io("modes", value.modes);
}

namespace {

struct StoredFormula {
  std::string text;
  std::string inputs;
  FormulaCall call;
};

template <class Io>
void fields(Io& io, StoredFormula& stored) {
  io("formula", stored.text);
  io("inputs", stored.inputs);
  io("where", stored.call.where);
  io("sizes", stored.call.sizes);
  io("layouts", stored.call.layouts);
  io.unless_zero("in_place", stored.call.in_place);
  io("op", stored.call.op);
}

}  // namespace

template <>
Json encode(const Problem& value) {
  if (const FormulaCall* const call = value.formula())
    return encode(StoredFormula{call->formula.text(), call->formula.inputs_text(), *call});
  return value.is_primitive() ? encode(value.primitive()) : encode(value.graph());
}

template <>
void decode(const Json& json, Problem& value, const std::string& path) {
  if (json.contains("formula")) {
    StoredFormula stored;
    decode(json, stored, path);
    stored.call.formula = Formula(stored.text, stored.inputs);
    value = Problem(std::move(stored.call));
    return;
  }
  const auto as = [&](auto statement) {
    decode(json, statement, path);
    return Problem(std::move(statement));
  };
  value = json.contains("nodes") ? as(KernelGraph()) : as(Primitive());
}

}  // namespace tensorcheck
