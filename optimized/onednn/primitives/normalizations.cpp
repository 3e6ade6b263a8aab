// Batch, layer, group and local response normalization.

#include <fmt/core.h>

#include "optimized/onednn/primitives/primitive.h"
#include "support/text.h"

namespace tensorcheck::onednn {
namespace {

using namespace benchdnn;

void read_normalization(ProblemBuilder& in) {
  const Family driver = in.options.driver();
  in.direction("fwd_d", "bwd_d|bwd_dw");
  const std::string flags = in.options.take("flags");
  if (flags.find_first_not_of("gchsram") != std::string::npos)
    throw InputError("unknown flags '" + flags + "'");
  if (matches("*a*", flags)) throw Unsupported("the flag A");
  Normalization norm{.statistics = matches("*g*", flags)                ? Statistics::given
                                   : in.problem.pass != Pass::inference ? Statistics::returned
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
    norm.epsilon = sizes.real("eps", 0.0625);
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
  const std::string parameters =
      fmt::format("{}{}{}, {}", described ? "variance_md, " : "",
                  norm.kind == NormKind::group ? fmt::format("{}, ", norm.groups) : "",
                  float_text(norm.epsilon), flags);
  // A fused relu must mask by the statistics that the backward pass is given.
  const bool masks = call.problem.is_backward() && has_relu_flag(call.problem);
  return call.either_pass(
      name(norm.kind) + "_normalization",
      {call.kind(), call.in_out(),
       parameters + (masks ? " | normalization_flags::use_global_stats" : "")},
      {"prop_kind::" + name(call.problem.pass), call.gradients(), "src_md", parameters});
}

void read_lrn(ProblemBuilder& in) {
  const Descriptor sizes(in.text, "mb|ic|i[dhw]|ls|alpha|beta|k");
  const std::string kind = in.options.take("alg", "across");
  const std::optional<Neighbourhood> short_name = find_named<Neighbourhood>(kind);
  in.problem.op = LocalResponse{short_name ? *short_name : parse_algorithm<Neighbourhood>(kind),
                                sizes.get("ls", 5), sizes.real("alpha", 0x1p-13),
                                sizes.real("beta", 0.75), sizes.real("k", 1)};
  in.direction("fwd_d", "bwd_d");
  in.convert(in.source_shape(sizes), "any");
}

std::string write_lrn(LineWriter& out) {
  const auto& op = out.op<LocalResponse>();
  out.direction();
  out.option("dt", out.type(out.src));
  out.option("tag", out.tag(out.src));
  out.option("alg", name(op.neighbourhood));
  return fmt::format("{}_ls{}alpha{}beta{}k{}", out.source_sizes(), op.size, number(op.alpha),
                     number(op.beta), number(op.bias));
}

Words lrn_call(const CallWriter& call) {
  const auto& op = call.op<LocalResponse>();
  const std::string kind = call.algorithm(algorithm_name(op.neighbourhood));
  const std::string parameters = fmt::format("{}, {}, {}, {}", op.size, float_text(op.alpha),
                                             float_text(op.beta), float_text(op.bias));
  return call.either_pass("lrn", {call.kind(), kind, call.in_out(), parameters},
                          {kind, call.gradients(), "src_md", parameters});
}

}  // namespace

std::vector<PrimitiveKind> normalization_primitives() {
  return {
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
      {.family = Family::lrn,
       .read = read_lrn,
       .write = write_lrn,
       .restate_log = restate_one_type,
       .call = lrn_call},
  };
}

}  // namespace tensorcheck::onednn
