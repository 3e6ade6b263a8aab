// Pooling, softmax and reductions.

#include <fmt/core.h>

#include "optimized/onednn/primitives/primitive.h"
#include "support/text.h"

namespace tensorcheck::onednn {
namespace {

using namespace benchdnn;

void read_pool(ProblemBuilder& in) {
  const Descriptor sizes(in.text, "mb|ic|[ioksdp][dhw]");
  const std::string kind = in.options.take("alg", "max");
  in.problem.op = Pool{kind == "avg_np"  ? PoolKind::average
                       : kind == "avg_p" ? PoolKind::average_padded
                                         : parse_algorithm<PoolKind>(kind),
                       sizes.spatial('k'), sizes.window(false)};
  in.direction("fwd_d", "bwd_d");
  const Words type = in.types(2);
  in.add_operand(type[0], in.source_shape(sizes), in.options.take("tag", "abx"));
  in.add_result(type[1], "any");
}

std::string write_pool(LineWriter& out) {
  const auto& pool = out.op<Pool>();
  const Pool plain = with_plain_window(pool, out.src.shape);
  out.direction();
  out.option("dt", out.type(out.src) + ":" + out.type(out.dst));
  out.option("tag", out.tag(out.src));
  out.option("alg", algorithm_name(plain.kind));
  return fmt::format("mb{}ic{}{}", out.src.shape[0], out.src.shape[1],
                     out.window_sizes(plain.window, plain.kernel));
}

void complete_pool(const LogTranslation&, Primitive& problem) {
  guess_trailing_padding(std::get<Pool>(problem.op).window);
}

Words pool_call(const CallWriter& call) {
  const auto& pool = call.op<Pool>();
  const Pool plain = with_plain_window(pool, call.problem.operands[0].shape);
  const auto [strides, dilations, before, after] = lists_of(plain.window);
  const std::string kind = call.algorithm(algorithm_name(plain.kind));
  const std::string window = join({dims_text(strides), dims_text(plain.kernel),
                                   dims_text(dilations), dims_text(before), dims_text(after)},
                                  ", ");
  return call.either_pass(call.version_2 ? "pooling_v2" : "pooling",
                          {call.kind(), kind, "src_md, dst_md", window},
                          {kind, "src_md", call.dy(), window});
}

void read_softmax(ProblemBuilder& in) {
  const std::string kind = in.options.take("alg", "softmax");
  if (kind.ends_with("inf_as_zero")) throw Unsupported("the algorithm " + kind);
  if (!matches("softmax|softmax_accurate|logsoftmax|softmax_log", kind))
    throw InputError("unknown algorithm '" + kind + "'");
  in.problem.op = Softmax{parse_integer(in.options.take("axis", "1")), matches("*log*", kind)};
  in.direction("fwd_d", "bwd_d");
  in.convert(in.batched_shape(), "any");
}

std::string write_softmax(LineWriter& out) {
  const auto& op = out.op<Softmax>();
  out.direction();
  out.types_and_tags(1, 1);
  out.option("alg", op.logarithm ? "logsoftmax" : "softmax");
  out.option("axis", std::to_string(op.axis));
  return out.dims_of(out.src);
}

void restate_softmax(LogTranslation& log) {
  restate_types(log);
  if (log.call.primitive == "logsoftmax") log.options["alg"] = "logsoftmax";
}

Words softmax_call(const CallWriter& call) {
  const auto& op = call.op<Softmax>();
  const std::string kind = call.algorithm(algorithm_name(op));
  const std::string axis = std::to_string(op.axis);
  return call.either_pass(call.version_2 ? "softmax_v2" : "softmax",
                          {call.kind(), kind, "src_md, dst_md", axis},
                          {kind, "src_md", call.dy(), call.dy(), axis});
}

void read_reduction(ProblemBuilder& in) {
  const std::vector<Shape> list = in.shapes(2, 2);
  require(rank(list[0]) == rank(list[1]), "the two shapes must have one rank");
  Reduce op{.kind = parse_algorithm<ReduceKind>(in.options.take("alg", "sum")),
            .p = static_cast<float>(parse_real(in.options.take("p", "1"))),
            .epsilon = static_cast<float>(parse_real(in.options.take("eps", "0")))};
  for (Int d = 0; d < rank(list[0]); ++d) {
    require(list[1][d] == 1 || list[1][d] == list[0][d],
            "each size of the result must be 1 or that of the source");
    if (list[1][d] != list[0][d]) op.axes.push_back(d);
  }
  in.problem.op = op;
  in.convert(list[0], "any");
}

std::string write_reduction(LineWriter& out) {
  const auto& op = out.op<Reduce>();
  out.types_and_tags(1, 1);
  out.option("alg", without_prefix(algorithm_name(op.kind)));
  if (is_norm(op.kind)) {
    out.option("p", number(op.p));
    out.option("eps", number(op.epsilon));
  }
  return out.dims_of(out.src) + ":" + out.dims_of(out.dst);
}

void restate_reduction(LogTranslation& log) {
  restate_types(log);
  // Every reduction prints these, and a plain one may print anything.
  if (!matches("*norm*", log.options["alg"])) {
    log.options["p"] = "2";
    log.options["eps"] = "0";
  }
  log.descriptor = join(log.size_words(), ":");
}

Words reduction_call(const CallWriter& call) {
  const auto& op = call.op<Reduce>();
  return call.define("reduction", {call.algorithm(algorithm_name(op.kind)), "src_md, dst_md",
                                   float_text(op.p), float_text(op.epsilon)});
}

}  // namespace

std::vector<PrimitiveKind> reduction_primitives() {
  return {
      {.family = Family::pool,
       .read = read_pool,
       .write = write_pool,
       .logged_as = "pooling|pooling_v2",
       .restate_log = restate_both_ends,
       .complete_from_log = complete_pool,
       .call = pool_call},
      {.family = Family::softmax,
       .read = read_softmax,
       .write = write_softmax,
       .logged_as = "softmax_v2|logsoftmax",
       .restate_log = restate_softmax,
       .call = softmax_call},
      {.family = Family::reduction,
       .read = read_reduction,
       .write = write_reduction,
       .restate_log = restate_reduction,
       .call = reduction_call},
  };
}

}  // namespace tensorcheck::onednn
