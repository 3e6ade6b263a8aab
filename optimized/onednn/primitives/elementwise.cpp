// Functions of one or two tensors, reorders and sums.

#include "optimized/onednn/primitives/primitive.h"
#include "support/text.h"

namespace tensorcheck::onednn {
namespace {

using namespace benchdnn;

void read_eltwise(ProblemBuilder& in) {
  in.problem.op =
      parse_eltwise(in.options.take("alg", "relu"), parse_real(in.options.take("alpha", "0")),
                    parse_real(in.options.take("beta", "0")), in.problem.from_result);
  in.direction("fwd_d", "bwd_d");
  const std::string type = in.options.take("dt", "f32");
  const std::string tag = in.options.take("tag", "abx");
  in.add_operand(type, in.batched_shape(), tag);
  in.add_result(type, tag);
}

std::string write_eltwise(LineWriter& out) {
  const auto& op = out.op<Unary>();
  out.direction();
  out.option("dt", out.type(out.src));
  out.option("tag", out.tag(out.src));
  out.option("alg", without_prefix(algorithm_name(op)) + (out.problem.from_result ? "_dst" : ""));
  out.option("alpha", number(op.alpha));
  out.option("beta", number(op.beta));
  return out.dims_of(out.src);
}

Words eltwise_call(const CallWriter& call) {
  const auto& op = call.op<Unary>();
  const std::string function = call.algorithm(algorithm_name(op, call.problem.from_result));
  const std::string parameters = float_text(op.alpha) + ", " + float_text(op.beta);
  const bool same_ends = call.problem.is_backward() && !call.version_2;
  return call.either_pass(
      "eltwise", {call.kind(), function, same_ends ? "src_md, src_md" : call.in_out(), parameters},
      {function, call.version_2 ? "" : "diff_src_md", "dst_md, src_md", parameters});
}

void read_binary(ProblemBuilder& in) {
  const bool prelu = in.options.driver() == Family::prelu;
  const std::string function = prelu ? "prelu" : split(in.options.take("alg", "add"), '_').back();
  const std::vector<Shape> list = in.shapes(2, function == "select" ? 3 : 2);
  const Words type = in.options.take_each("sdt", "f32", 2);
  const Words tag = in.options.take_each("stag", "abx:any", 2);
  for (const int i : {0, 1}) in.add_operand(type[i], list[i], tag[i]);
  if (function == "select") {
    in.problem.op = Select();
    in.add_operand("s8", list.size() == 3 ? list[2] : list[0], tag[0]);
  } else {
    in.problem.op = Binary{parse_named<BinaryFunction>(function)};
  }
  if (prelu) in.direction("fwd_d", "bwd_d|bwd_dw");
  // It has only the one backward pass.
  if (in.problem.is_backward()) in.problem.pass = Pass::backward;
  in.add_result(prelu ? type[0] : in.options.take("ddt", "f32"), in.options.take("dtag", "any"));
  in.take_strides(2);
  if (function == "select") in.problem.operands[2].layout = in.problem.operands[0].layout;
}

std::string write_binary(LineWriter& out) {
  const auto* const op = std::get_if<Binary>(&out.problem.op);
  out.option("alg", op == nullptr ? "select" : without_prefix(algorithm_name(op->function)));
  out.types_and_tags(2, 2);
  out.layouts({{nullptr, &out.src}, {nullptr, &out.tensors[1]}, {nullptr, &out.dst}});
  return out.each(LineWriter::dims_of, 2);
}

void restate_binary(LogTranslation& log) {
  log.options["sdt"] = log.source().type + ":" + log.source(1).type;
  log.options["ddt"] = log.result().type;
}

void complete_binary(const LogTranslation& log, Primitive& problem) {
  std::vector<TensorSpec>& operands = problem.operands;
  // Not every release prints the condition of a select.
  if (operands.size() < 3 || log.find("src", 2) != nullptr) return complete_sources(log, problem);
  log.source(1).apply_to(operands[1]);
  operands[2].layout = operands[0].layout;
}

Words binary_call(const CallWriter& call) {
  if (const auto* op = std::get_if<Binary>(&call.problem.op))
    return call.define("binary",
                       {call.algorithm(algorithm_name(op->function)), "src_md, src1_md, dst_md"});
  return call.define("binary",
                     {call.algorithm("binary_select"), "src_md, src1_md, src2_md, dst_md"});
}

std::string write_prelu(LineWriter& out) {
  if (out.problem.is_backward()) out.direction();
  out.option("sdt", out.each(LineWriter::type, 2));
  out.option("stag", out.each(LineWriter::tag, 2));
  return out.each(LineWriter::dims_of, 2);
}

void restate_prelu(LogTranslation& log) {
  log.options["sdt"] = log.source().type + ":" + log.weights().type;
}

void complete_prelu(const LogTranslation& log, Primitive& problem) {
  log.weights().apply_to(problem.operands[1]);
}

Words prelu_call(const CallWriter& call) {
  return call.either_pass(
      "prelu", {call.kind(), "src_md, src1_md", call.version_2 ? "" : "dst_md"},
      {"src_md, src1_md, diff_src_md, diff_src1_md", call.version_2 ? "" : call.dy()});
}

void read_reorder(ProblemBuilder& in) {
  in.problem.op = Cast();
  in.convert(in.shapes(1, 1)[0], "abx");
  in.take_strides(1);
  const Int late =
      parse_integer(in.options.take("runtime-dim-mask", in.options.take("runtime_dim_mask", "0")));
  TensorSpec& source = in.problem.operands[0];
  source.runtime_dims = in.problem.results[0].runtime_dims =
      late & ((Int{1} << rank(source.shape)) - 1);
}

std::string write_reorder(LineWriter& out) {
  out.option("sdt", out.type(out.src));
  out.option("ddt", out.type(out.dst));
  out.layouts({{"stag", &out.src}, {"dtag", &out.dst}});
  if (out.src.runtime_dims != 0)
    out.option("runtime-dim-mask", std::to_string(out.src.runtime_dims));
  return out.dims_of(out.src);
}

Words reorder_call(const CallWriter&) {
  return {"reorder::primitive_desc pd(cpu, src_md, cpu, dst_md, attr);"};
}

void read_sum(ProblemBuilder& in) {
  const Shape shape = in.shapes(1, 1)[0];
  const Words type = split(in.options.take("sdt", "f32:f32"), ':');
  const Words tag = in.options.take_each("stag", "abx", type.size());
  for (std::size_t i = 0; i < type.size(); ++i) in.add_operand(type[i], shape, tag[i]);
  WeightedSum op;
  for (const std::string& weight : in.options.take_each("scales", "1", type.size()))
    op.weights.push_back(static_cast<float>(parse_real(weight)));
  in.problem.op = op;
  in.add_result(in.options.take("ddt", "f32"), in.options.take("dtag", "any"));
}

std::string write_sum(LineWriter& out) {
  const auto& sum = out.op<WeightedSum>();
  out.types_and_tags(sum.weights.size(), sum.weights.size());
  std::vector<std::string> weights;
  weights.reserve(sum.weights.size());
  for (const double weight : sum.weights) weights.push_back(number(weight));
  out.option("scales", join(weights, ":"));
  return out.dims_of(out.src);
}

Words sum_call(const CallWriter& call) {
  const auto& sum = call.op<WeightedSum>();
  return call.joining("sum", floats_text(sum.weights));
}

}  // namespace

std::vector<PrimitiveKind> elementwise_primitives() {
  return {
      {.family = Family::eltwise,
       .read = read_eltwise,
       .write = write_eltwise,
       .restate_log = restate_one_type,
       .call = eltwise_call},
      {.family = Family::binary,
       .read = read_binary,
       .write = write_binary,
       .restate_log = restate_binary,
       .complete_from_log = complete_binary,
       .call = binary_call},
      {.family = Family::prelu,
       .read = read_binary,
       .write = write_prelu,
       .restate_log = restate_prelu,
       .complete_from_log = complete_prelu,
       .call = prelu_call},
      {.family = Family::reorder,
       .read = read_reorder,
       .write = write_reorder,
       .call = reorder_call},
      {.family = Family::sum, .read = read_sum, .write = write_sum, .call = sum_call},
  };
}

}  // namespace tensorcheck::onednn
