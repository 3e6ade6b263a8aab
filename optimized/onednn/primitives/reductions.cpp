// Pooling, softmax, the normalizations and reductions.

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
  in.direction("fwd_d");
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

void restate_both_ends(LogTranslation& log) {
  log.options["dt"] = log.source().type + ":" + log.result().type;
}

void complete_pool(const LogTranslation&, Primitive& problem) {
  guess_trailing_padding(std::get<Pool>(problem.op).window);
}

Words pool_call(const CallWriter& call) {
  const auto& pool = call.op<Pool>();
  const Pool plain = with_plain_window(pool, call.problem.operands[0].shape);
  const auto [strides, dilations, before, after] = lists_of(plain.window);
  return call.define(call.version_2 ? "pooling_v2_forward" : "pooling_forward",
                     {call.kind(), call.algorithm(algorithm_name(plain.kind)), "src_md, dst_md",
                      dims_text(strides), dims_text(plain.kernel), dims_text(dilations),
                      dims_text(before), dims_text(after)});
}

void read_softmax(ProblemBuilder& in) {
  const std::string kind = in.options.take("alg", "softmax");
  if (kind.ends_with("inf_as_zero")) throw Unsupported("the algorithm " + kind);
  if (!matches("softmax|softmax_accurate|logsoftmax|softmax_log", kind))
    throw InputError("unknown algorithm '" + kind + "'");
  in.problem.op = Softmax{parse_integer(in.options.take("axis", "1")), matches("*log*", kind)};
  in.direction("fwd_d");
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
  return call.define(
      call.version_2 ? "softmax_v2_forward" : "softmax_forward",
      {call.kind(), call.algorithm(algorithm_name(op)), "src_md, dst_md", std::to_string(op.axis)});
}

void read_normalization(ProblemBuilder& in) {
  const Family driver = in.options.driver();
  in.direction("fwd_d");
  const std::string flags = in.options.take("flags");
  if (flags.find_first_not_of("gchsram") != std::string::npos)
    throw InputError("unknown flags '" + flags + "'");
  if (matches("*a*", flags)) throw Unsupported("the flag A");
  Normalization norm{.statistics = matches("*g*", flags)               ? Statistics::given
                                   : in.problem.pass == Pass::training ? Statistics::returned
                                                                       : Statistics::internal,
                     .scale = matches("*[cs]*", flags),
                     .shift = matches("*[hs]*", flags),
                     .rms = matches("*m*", flags),
                     .fuses_relu = matches("*r*", flags)};
  if (norm.fuses_relu) in.problem.post_ops.emplace_back(Unary());
  Shape shape;
  if (driver == Family::lnorm) {
    norm.kind = NormKind::layer;
    norm.epsilon = static_cast<float>(parse_real(in.options.take("eps", "0.0625")));
    shape = in.shapes(1, 1)[0];
  } else {
    const Descriptor sizes(in.text,
                           driver == Family::gnorm ? "g|mb|ic|i[dhw]|eps" : "mb|ic|i[dhw]|eps");
    norm.kind = driver == Family::gnorm ? NormKind::group : NormKind::batch;
    norm.epsilon = sizes.epsilon();
    norm.groups = sizes.get("g", 1);
    shape = in.source_shape(sizes);
  }
  require(rank(shape) >= 2, "a normalization needs an input of rank 2 or more");
  in.problem.op = norm;
  const Words type = in.types(2);
  const Words tag = split(in.options.take("tag", "abx") + ":any", ':');
  const std::string parameter_type = in.options.take("ss_dt", "f32");
  if (parameter_type != "f32" && (norm.scale || norm.shift))
    throw Unsupported("a scale or shift that is not f32");
  const std::string statistics_tag = in.options.take("stat_tag", "any");
  const Layout statistics = matches("any|undef", statistics_tag)
                                ? Layout()
                                : parse_tag(statistics_tag, rank(norm.statistics_shape(shape)));
  for (const Shape& operand : norm.operand_shapes(shape)) {
    const Int i = std::ssize(in.problem.operands);
    in.add_operand(i == 0 ? type[0] : "f32", operand, i == 0 ? tag[0] : "abx");
    if (i >= norm.mean_operand()) in.problem.operands[i].layout = statistics;
  }
  in.add_result(type[1], tag[1]);
  for (TensorSpec& result : std::span(in.problem.results).subspan(1)) result.layout = statistics;
  in.take_strides(1);
}

std::string write_normalization(LineWriter& out) {
  const auto& norm = out.op<Normalization>();
  const bool batch = norm.kind == NormKind::batch;
  out.direction();
  out.option("dt", batch ? out.type(out.src) : out.type(out.src) + ":" + out.type(out.dst));
  out.option("tag", batch ? out.tag(out.src) : out.tag(out.src) + ":" + out.tag(out.dst));
  out.option("flags", std::string(norm.statistics == Statistics::given ? "G" : "") +
                          (norm.scale ? "C" : "") + (norm.shift ? "H" : "") +
                          (has_relu_flag(out.problem) ? "R" : "") + (norm.rms ? "M" : ""));
  if (batch) out.layouts({{nullptr, &out.src}, {nullptr, &out.dst}});
  if (norm.kind != NormKind::layer) {
    return fmt::format("{}{}eps{}", batch ? "" : fmt::format("g{}", norm.groups),
                       out.source_sizes(), number(norm.epsilon));
  }
  out.option("eps", number(norm.epsilon));
  return out.dims_of(out.src);
}

void restate_layer_normalization(LogTranslation& log) {
  restate_both_ends(log);
  if (const LoggedTensor* scale = log.find("scale|shift")) log.options["ss_dt"] = scale->type;
}

void complete_normalization(const LogTranslation& log, Primitive& problem) {
  auto& norm = std::get<Normalization>(problem.op);
  // Logs leave it out, and this is what PyTorch's and most other models' layers have.
  norm.epsilon = 1e-5F;
  const LoggedTensor* const statistics = log.find("stats");
  if (statistics == nullptr || norm.statistics == Statistics::internal) return;
  const Layout layout = statistics->layout(norm.statistics_shape(problem.operands[0].shape));
  for (TensorSpec& operand : std::span(problem.operands).subspan(norm.mean_operand()))
    operand.layout = layout;
  for (TensorSpec& written : std::span(problem.results).subspan(1)) written.layout = layout;
}

Words normalization_call(const CallWriter& call) {
  const auto& norm = call.op<Normalization>();
  std::string flags = norm.statistics == Statistics::given ? "normalization_flags::use_global_stats"
                                                           : "normalization_flags::none";
  if (norm.scale) flags += " | normalization_flags::use_scale";
  if (norm.shift) flags += " | normalization_flags::use_shift";
  if (norm.rms) flags += " | normalization_flags::rms_norm";
  if (has_relu_flag(call.problem)) flags += " | normalization_flags::fuse_norm_relu";
  const bool described = norm.kind == NormKind::layer && norm.statistics != Statistics::internal;
  return call.define(name(norm.kind) + "_normalization_forward",
                     {call.kind(), call.in_out(), described ? "variance_md" : "",
                      norm.kind == NormKind::group ? std::to_string(norm.groups) : "",
                      float_text(norm.epsilon), flags});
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
      {.family = Family::bnorm,
       .read = read_normalization,
       .write = write_normalization,
       .logged_as = "batch_normalization",
       .restate_log = restate_both_ends,
       .complete_from_log = complete_normalization,
       .call = normalization_call},
      {.family = Family::lnorm,
       .read = read_normalization,
       .write = write_normalization,
       .logged_as = "layer_normalization|layer_normalization_v2",
       .restate_log = restate_layer_normalization,
       .complete_from_log = complete_normalization,
       .call = normalization_call},
      {.family = Family::gnorm,
       .read = read_normalization,
       .write = write_normalization,
       .logged_as = "group_normalization",
       .restate_log = restate_both_ends,
       .complete_from_log = complete_normalization,
       .call = normalization_call},
      {.family = Family::reduction,
       .read = read_reduction,
       .write = write_reduction,
       .restate_log = restate_reduction,
       .call = reduction_call},
  };
}

}  // namespace tensorcheck::onednn
