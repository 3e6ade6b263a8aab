// Concatenation, shuffling and resampling.

#include <fmt/core.h>

#include <algorithm>

#include "optimized/onednn/primitives/primitive.h"
#include "support/text.h"

namespace tensorcheck::onednn {
namespace {

using namespace benchdnn;

void read_concat(ProblemBuilder& in) {
  const std::vector<Shape> list = in.shapes(1, in.text.size());
  const Words type = in.options.take_each("sdt", "f32", list.size());
  const Words tag = in.options.take_each("stag", "abx", list.size());
  for (std::size_t i = 0; i < list.size(); ++i) in.add_operand(type[i], list[i], tag[i]);
  in.problem.op = Concat{parse_integer(in.options.take("axis", "1"))};
  in.add_result(in.options.take("ddt", "f32"), in.options.take("dtag", "any"));
}

std::string write_concat(LineWriter& out) {
  const auto& concat = out.op<Concat>();
  out.types_and_tags(1, out.problem.operands.size());
  out.option("axis", std::to_string(concat.axis));
  return out.each(LineWriter::dims_of, out.problem.operands.size());
}

Words concat_call(const CallWriter& call) {
  const auto& concat = call.op<Concat>();
  return call.joining("concat", std::to_string(concat.axis));
}

void read_shuffle(ProblemBuilder& in) {
  const Shape shape = in.shapes(1, 1)[0];
  const Int axis = parse_integer(in.options.take("axis", "1"));
  const Int group_size = parse_integer(in.options.take("group", "1"));
  require(axis >= 0 && axis < rank(shape), "the axis is out of range");
  require(group_size > 0 && shape[axis] % group_size == 0, "--group must divide the axis");
  in.problem.op = Shuffle{axis, std::max<Int>(shape[axis] / group_size, 1)};
  in.direction("fwd_d", "bwd_d");
  in.convert(shape, "any");
}

std::string write_shuffle(LineWriter& out) {
  const auto& op = out.op<Shuffle>();
  out.option("dir", out.problem.is_backward() ? "BWD_D" : "FWD_D");
  out.option("dt", out.type(out.src));
  out.option("tag", out.tag(out.src));
  out.option("axis", std::to_string(op.axis));
  out.option("group", std::to_string(op.group_size(out.src.shape)));
  return out.dims_of(out.src);
}

Words shuffle_call(const CallWriter& call) {
  const auto& op = call.op<Shuffle>();
  const std::string parameters =
      fmt::format("{}, {}", op.axis, op.group_size(call.problem.operands[0].shape));
  return call.either_pass("shuffle", {call.kind(), call.in_out(), parameters},
                          {call.gradients(), parameters});
}

void read_resampling(ProblemBuilder& in) {
  const Descriptor sizes(in.text, "mb|ic|[io][dhw]");
  in.problem.op = Resample{parse_algorithm<Interpolation>(in.options.take("alg", "nearest")),
                           sizes.spatial('o')};
  in.direction("fwd_d", "bwd_d");
  in.convert(in.source_shape(sizes), "any");
}

std::string write_resampling(LineWriter& out) {
  const auto& op = out.op<Resample>();
  out.direction();
  out.option("sdt", out.type(out.src));
  out.option("ddt", out.type(out.dst));
  out.option("tag", out.tag(out.src));
  out.option("alg", name(op.interpolation));
  return out.source_sizes() + spatial_sizes('o', out.dst.shape);
}

void restate_resampling(LogTranslation& log) {
  restate_types(log);
  const Words parts = log.size_words();
  if (parts.size() != 2) return;
  const Shape from = parse_dims(parts[0]);
  const Shape to = parse_dims(parts[1]);
  require(rank(from) == rank(to) && rank(from) >= 3 && rank(from) <= 5,
          "resampling needs two shapes of one rank, from 3 to 5");
  log.descriptor = fmt::format("mb{}ic{}", from[0], from[1]);
  for (Int d = 2; d < rank(from); ++d)
    log.descriptor += fmt::format("i{0}{1}o{0}{2}", "dhw"[3 - rank(from) + d], from[d], to[d]);
}

Words resampling_call(const CallWriter& call) {
  const auto& op = call.op<Resample>();
  const std::string kind = call.algorithm(algorithm_name(op.interpolation));
  return call.either_pass("resampling", {call.kind(), kind, "src_md, dst_md"},
                          {kind, "src_md", call.dy()});
}

}  // namespace

std::vector<PrimitiveKind> movement_primitives() {
  return {
      {.family = Family::concat, .read = read_concat, .write = write_concat, .call = concat_call},
      {.family = Family::shuffle,
       .read = read_shuffle,
       .write = write_shuffle,
       .restate_log = restate_one_type,
       .call = shuffle_call},
      {.family = Family::resampling,
       .read = read_resampling,
       .write = write_resampling,
       .restate_log = restate_resampling,
       .call = resampling_call},
  };
}

}  // namespace tensorcheck::onednn
