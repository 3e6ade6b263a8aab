// Convolutions, inner products and matrix products.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "optimized/onednn/primitives/primitive.h"
#include "support/text.h"

namespace tensorcheck::onednn {
namespace {

using namespace benchdnn;

/// `grouped` weights have one more dimension in their tag.
void read_product(ProblemBuilder& in, const Shape& x, const Shape& w, const Shape& bias,
                  bool biased, std::optional<Int> grouped = {}) {
  const Words type = in.types(3);
  in.add_operand(type[0], x, in.options.take("stag", "any"));
  const std::string weights_tag = in.options.take("wtag", "any");
  // Releases differ in whether the weights of "g1" have a dimension for the group.
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  if (grouped == 1 && lower(weights_tag).find_first_of("gx") == std::string::npos &&
      std::ranges::find_if_not(weights_tag, is_letter) - weights_tag.begin() == rank(w))
    grouped.reset();
  in.add_operand(type[1], w, grouped ? "any" : weights_tag);
  if (grouped)
    in.problem.operands[1].layout =
        merge_groups(parse_tag(weights_tag, rank(w) + 1), *grouped, rank(w));
  const std::string bias_type = in.options.take("bia-dt", in.options.take("bia_dt", "undef"));
  if ((biased || bias_type != "undef") && in.problem.pass != Pass::backward_data)
    in.add_operand(bias_type == "undef" ? (type[1] == "f64" ? "f64" : "f32") : bias_type, bias,
                   "abx");
  in.add_result(type[2], in.options.take("dtag", "any"));
  in.take_strides(2);
}

void write_product(LineWriter& out) {
  out.option("dt", out.each(LineWriter::type, 2) + ":" + out.type(out.dst));
  if (out.problem.has_bias()) out.option("bia-dt", out.type(out.tensors[2]));
  out.layouts({{"stag", &out.src}, {"wtag", &out.tensors[1]}, {"dtag", &out.dst}});
}

void restate_product(LogTranslation& log) {
  log.options["dt"] = join({log.source().type, log.weights().type, log.result().type}, ":");
  if (log.bias() == nullptr) return;
  log.options["bia-dt"] = log.bias()->type;
  log.options["bia_mask"] = log.bias()->bias_mask;
}

void complete_product(const LogTranslation& log, Primitive& problem) {
  auto* const conv = std::get_if<Conv>(&problem.op);
  const bool grouped = conv != nullptr && log.call.sizes.starts_with('g');
  std::vector<TensorSpec>& operands = problem.operands;
  operands[1].layout = log.weights().weights_layout(
      operands[1].shape, grouped ? std::optional(conv->groups) : std::nullopt);
  if (problem.has_bias()) operands[2].layout = log.get("bia|diff_bia").layout(operands[2].shape);
  if (conv != nullptr && !conv->transposed) guess_trailing_padding(conv->window);
}

Words product_call(const CallWriter& call, const std::string& stem, const std::string& first,
                   const std::string& window) {
  const Words forward{call.kind(), first, "src_md, weights_md", call.bias(), "dst_md", window};
  if (!call.problem.is_backward()) return call.define(stem + "_forward", forward);
  return call.with_hint(
      stem + "_forward", forward, stem + "_" + name(call.problem.pass),
      {first, "src_md, weights_md", call.problem.pass == Pass::backward_weights ? call.bias() : "",
       "dst_md", window});
}

void read_conv(ProblemBuilder& in) {
  const Descriptor sizes(in.text, "g|mb|ic|oc|[ioksdp][dhw]");
  const bool transposed = in.options.driver() == Family::deconv;
  const Int groups = sizes.get("g", 1);
  require(groups > 0 && sizes.get("ic") % groups == 0, "the groups must divide the channels");
  in.problem.op = Conv{sizes.window(transposed), groups, transposed};
  // Of those that "auto" may pick, the direct algorithm is the one that every CPU has.
  const std::string algorithm = in.options.take("alg", "direct");
  if (matches("*wino|*winograd", algorithm)) throw Unsupported("Winograd convolution");
  if (!matches("*direct|*auto", algorithm))
    throw InputError("unknown algorithm '" + algorithm + "'");
  read_product(in, in.source_shape(sizes),
               joined({sizes.get("oc"), sizes.get("ic") / groups}, sizes.spatial('k')),
               {sizes.get("oc")}, in.direction("fwd_b", "bwd_d|bwd_w|bwd_wb"),
               sizes.has("g") ? std::optional(groups) : std::nullopt);
}

std::string write_conv(LineWriter& out) {
  const auto& conv = out.op<Conv>();
  out.direction();
  write_product(out);
  const Shape& weights = out.problem.operands[1].shape;
  return fmt::format("{}mb{}_ic{}oc{}{}", conv.groups > 1 ? fmt::format("g{}", conv.groups) : "",
                     out.src.shape[0], out.src.shape[1], out.dst.shape[1],
                     out.window_sizes(conv.window, dims(weights, 2, rank(weights))));
}

Words conv_call(const CallWriter& call) {
  const auto& conv = call.op<Conv>();
  const std::string stem = conv.transposed ? "deconvolution" : "convolution";
  const auto [strides, dilations, before, after] = lists_of(conv.window);
  return product_call(
      call, stem, call.algorithm(stem + "_direct"),
      join({dims_text(strides), dims_text(dilations), dims_text(before), dims_text(after)}, ", "));
}

void read_inner_product(ProblemBuilder& in) {
  const Descriptor sizes(in.text, "mb|ic|oc|i[dhw]");
  in.problem.op = InnerProduct();
  read_product(in, in.source_shape(sizes),
               joined({sizes.get("oc"), sizes.get("ic")}, sizes.spatial('i')), {sizes.get("oc")},
               in.direction("fwd_b", "bwd_d|bwd_w|bwd_wb"));
}

std::string write_inner_product(LineWriter& out) {
  out.direction();
  write_product(out);
  return fmt::format("{}oc{}", out.source_sizes(), out.dst.shape[1]);
}

Words inner_product_call(const CallWriter& call) {
  return product_call(call, "inner_product", "", "");
}

std::vector<Shape> matmul_shapes(const ProblemBuilder& in) {
  if (!has_matmul_keys(in.text)) return in.shapes(2, 3);
  const Descriptor sizes(in.text, "mb|[mnk]");
  const Shape batch = sizes.has("mb") ? Shape{sizes.get("mb")} : Shape();
  return {joined(batch, {sizes.get("m"), sizes.get("k")}),
          joined(batch, {sizes.get("k"), sizes.get("n")})};
}

void read_matmul(ProblemBuilder& in) {
  const std::vector<Shape> list = matmul_shapes(in);
  in.problem.op = MatMul();
  const Shape result = result_shapes(MatMul(), std::span(list).first(2))[0];
  require(list.size() == 2 || list[2] == result, "the third shape is not that of the product");
  const Int bias_mask = parse_integer(in.options.take("bia_mask", "2"));
  read_product(in, list[0], list[1], masked(result, bias_mask), false);

  const Words masks = split(in.options.take("runtime_dims_masks", "0") + ":0", ':');
  const Int columns = Int{1} << (rank(result) - 1);
  const Int rows = columns / 2;
  const auto stated = [&](std::size_t i) {
    return masks[i].empty() ? 0 : parse_integer(masks[i]) & (2 * columns - 1);
  };
  // Early 2.x has a switch for each size.
  const auto late = [&](const char* key, Int mask) {
    return matches("true|1", in.options.take(key)) ? mask : 0;
  };
  const bool late_k = late("runtime_k", 1) != 0;
  const Int late_batch = late("runtime_mb", rows - 1);
  const Int a = stated(0) | late_batch | late("runtime_m", rows) | (late_k ? columns : 0);
  const Int b = stated(1) | late_batch | late("runtime_n", columns) | (late_k ? rows : 0);
  in.problem.operands[0].runtime_dims = a;
  in.problem.operands[1].runtime_dims = b;
  in.problem.results[0].runtime_dims = (a & ~columns) | (b & ~rows);
  if (in.problem.has_bias())
    in.problem.operands[2].runtime_dims = in.problem.results[0].runtime_dims & bias_mask;
}

std::string write_matmul(LineWriter& out) {
  write_product(out);
  if (out.problem.has_bias()) {
    Int mask = 0;
    for (Int d = 0; d < rank(out.dst.shape); ++d)
      mask |= out.tensors[2].shape[d] != 1 ? Int{1} << d : 0;
    out.option("bia_mask", std::to_string(mask));
  }
  if (out.src.runtime_dims != 0 || out.tensors[1].runtime_dims != 0)
    out.option("runtime_dims_masks",
               fmt::format("{}:{}", out.src.runtime_dims, out.tensors[1].runtime_dims));
  return out.each(LineWriter::dims_of, 2);
}

Words matmul_call(const CallWriter& call) {
  return call.define("matmul", {"src_md, weights_md", call.bias(), "dst_md"});
}

}  // namespace

std::vector<PrimitiveKind> product_primitives() {
  return {
      {.family = Family::conv,
       .read = read_conv,
       .write = write_conv,
       .logged_as = "convolution",
       .restate_log = restate_product,
       .complete_from_log = complete_product,
       .call = conv_call},
      {.family = Family::deconv,
       .read = read_conv,
       .write = write_conv,
       .logged_as = "deconvolution",
       .restate_log = restate_product,
       .complete_from_log = complete_product,
       .call = conv_call},
      {.family = Family::ip,
       .read = read_inner_product,
       .write = write_inner_product,
       .logged_as = "inner_product",
       .restate_log = restate_product,
       .complete_from_log = complete_product,
       .call = inner_product_call},
      {.family = Family::matmul,
       .read = read_matmul,
       .write = write_matmul,
       .restate_log = restate_product,
       .complete_from_log = complete_product,
       .call = matmul_call},
  };
}

}  // namespace tensorcheck::onednn
