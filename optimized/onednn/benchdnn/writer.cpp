#include "optimized/onednn/benchdnn/writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "optimized/onednn/benchdnn/benchdnn.h"
#include "optimized/onednn/benchdnn/options.h"
#include "optimized/onednn/primitives/primitive.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {
namespace {

using onednn::Description;

/// benchdnn spells a dimension "d", "h" or "w" by its place from the end.
char axis_letter(Int axis, Int axes) {
  if (axes > 3) throw Unsupported("more than three spatial axes");
  return "dhw"[3 - axes + axis];
}

std::string policy_of(const Coefficients& values, const Primitive& problem) {
  if (values.mask == 0)
    return (values.by_value ? "host_scalar:" : "common:") + number(values.values[0]);
  const Int last = Int{1} << (rank(problem.results[0].shape) - 1);
  const bool matmul = family_of(problem) == Family::matmul;
  if (problem.is_product() && values.mask == (matmul ? last : 0b10)) return "per_oc";
  if (matmul && values.mask == last + last / 2) return "per_ocic";
  if (values.mask == 2 * last - 1) return "per_tensor";
  if (!matmul && values.mask <= 0b11)
    return std::array{"per_dim_0", "per_dim_1", "per_dim_01"}.at(values.mask - 1);
  return std::to_string(values.mask);
}

void write_modes(LineWriter& out) {
  const Modes& modes = out.problem.modes;
  if (modes.float_math != FloatMath::strict || modes.converts_integers)
    out.option("attr-fpmath", name(modes.float_math) + (modes.converts_integers ? ":true" : ""));
  if (modes.sums != SumType::strict) out.option("attr-acc-mode", name(modes.sums));
  if (modes.rounds_stochastically)
    out.option("attr-rounding-mode", lower(onednn::rounded_slot(out.problem).name) + ":stochastic");
}

void write_coefficients(LineWriter& out, const char* key, Coefficients TensorSpec::* member) {
  const Family family = family_of(out.problem);
  std::vector<std::string> entries;
  const auto add = [&](const std::string& tensor, const Coefficients& values) {
    if (values.empty()) return;
    std::string entry = tensor + ":" + policy_of(values, out.problem);
    const bool grouped = rank(values.groups) > 1;
    const DType usual = member == &TensorSpec::scale ? DType::f32 : DType::s32;
    if (values.dtype || grouped) entry += ":" + name(values.dtype.value_or(usual));
    entries.push_back(grouped ? entry + ":" + to_string(values.groups) : entry);
  };
  for (std::size_t i = 0; i < out.problem.operands.size(); ++i) {
    add(family == Family::concat   ? fmt::format("msrc{}", i)
        : i == 0                   ? "src"
        : out.problem.is_product() ? "wei"
                                   : "src1",
        out.problem.operands[i].*member);
  }
  add("dst", out.problem.results[0].*member);
  if (!entries.empty()) out.option(key, join(entries, "+"));
}

/// benchdnn takes no numbers here.
std::string prelu_policy(Int mask, const Shape& result) {
  static const std::map<Int, std::string> policies{{0, "common"},        {0b1, "per_dim_0"},
                                                   {0b10, "per_oc"},     {0b11, "per_dim_01"},
                                                   {0b100, "per_dim_2"}, {0b1000, "per_dim_3"}};
  if (masked(result, mask) == result) return "per_tensor";
  if (!policies.contains(mask)) throw Unsupported("slopes along these dimensions");
  return policies.at(mask);
}

void write_post_ops(LineWriter& out) {
  if (has_relu_flag(out.problem)) return;
  std::vector<std::string> entries;
  entries.reserve(out.problem.post_ops.size());
  for (const PostOp& step : out.problem.post_ops) {
    entries.push_back(std::visit(
        Overloaded{[](const SumPostOp& sum) {
                     return fmt::format("sum:{}:{}{}", number(sum.scale), sum.zero_point,
                                        sum.dtype ? ":" + name(*sum.dtype) : "");
                   },
                   [](const Unary& op) {
                     return fmt::format("{}:{}:{}", without_prefix(onednn::algorithm_name(op)),
                                        number(op.alpha), number(op.beta));
                   },
                   [&](const BinaryPostOp& op) {
                     if (op.function == BinaryFunction::prelu)
                       return "prelu:" + prelu_policy(op.mask, out.dst.shape);
                     return fmt::format("{}:{}:{}:{}", name(op.function), name(op.dtype), op.mask,
                                        op.layout.tag(rank(out.dst.shape)));
                   }},
        step));
  }
  if (!entries.empty()) out.option("attr-post-ops", join(entries, "+"));
}

std::string arguments_for(const Primitive& problem, const std::string& implementation) {
  LineWriter out(problem);
  out.words = {"--" + name(family_of(problem))};
  if (!implementation.empty()) out.option("impl", implementation);
  if (std::ranges::any_of(out.tensors,
                          [](const Description& tensor) { return !tensor.layout.order.empty(); }))
    out.option("allow-enum-tags-only", "0");
  const std::string descriptor = onednn::primitive_of(family_of(problem)).write(out);
  if (problem.in_place) out.option("inplace", "true");
  write_coefficients(out, "attr-scales", &TensorSpec::scale);
  write_coefficients(out, "attr-zero-points", &TensorSpec::zero_point);
  write_post_ops(out);
  write_modes(out);
  return join(out.words, " ") + " " + descriptor;
}

Window window_of(const Primitive& problem) {
  if (const auto* conv = std::get_if<Conv>(&problem.op)) return conv->window;
  const auto* pool = std::get_if<Pool>(&problem.op);
  return pool != nullptr ? pool->window : Window();
}

bool states_exactly(const std::string& line, const Primitive& problem) {
  const std::vector<ProblemEntry> entries = read(line, "", std::nullopt);
  if (entries.size() != 1 || !entries[0].problem ||
      window_of(entries[0].problem->primitive()) != window_of(problem))
    return false;
  const std::vector<Description> wanted = onednn::describe(problem);
  return std::ranges::equal(
      onednn::describe(entries[0].problem->primitive()), wanted,
      [&](const Description& stated, const Description& tensor) {
        const auto placed = [](const Description& one) { return one.layout.place(one.shape); };
        // Left to the library, a result takes the layout of the source.
        if (stated.layout.any && !tensor.layout.any)
          return tensor.layout == wanted[0].layout && tensor.layout.gaps.empty();
        return stated.dtype == tensor.dtype &&
               (tensor.layout.any || placed(stated) == placed(tensor));
      });
}

}  // namespace

std::string number(double value) { return number_text(value, DType::f32); }
std::string without_prefix(const std::string& algorithm) {
  return algorithm.substr(algorithm.find('_') + 1);
}

std::string spatial_sizes(char kind, const Shape& shape) {
  std::string text;
  for (Int d = 2; d < rank(shape); ++d)
    text += fmt::format("{}{}{}", kind, axis_letter(d - 2, rank(shape) - 2), shape[d]);
  return text;
}

LineWriter::LineWriter(const Primitive& written)
    : problem(written),
      tensors(onednn::describe(written)),
      src(tensors[0]),
      dst(tensors[written.operands.size()]) {}

std::string LineWriter::each(std::string (*text)(const Description&), std::size_t count) const {
  std::vector<std::string> parts;
  for (const Description& tensor : std::span(tensors).first(count)) parts.push_back(text(tensor));
  return join(parts, ":");
}

void LineWriter::option(const std::string& key, const std::string& value) {
  words.push_back(shell_quote("--" + key + "=" + value));
}

void LineWriter::direction() {
  const bool biased = problem.has_bias();
  option("dir", problem.pass == Pass::backward_data      ? "BWD_D"
                : problem.pass == Pass::backward         ? "BWD_DW"
                : problem.pass == Pass::backward_weights ? (biased ? "BWD_WB" : "BWD_W")
                : onednn::is_training(problem)           ? "FWD_D"
                                                         : "FWD_I");
}

void LineWriter::layouts(const std::vector<std::pair<const char*, const Description*>>& keyed) {
  const bool takes_strides =
      family_of(problem) != Family::deconv && family_of(problem) != Family::ip;
  std::vector<std::string> strides;
  for (const auto& [key, tensor] : keyed) {
    const bool dense = tensor->layout.gaps.empty() || !takes_strides;
    if (dense && key != nullptr) option(key, tag(*tensor));
    strides.push_back(dense ? "" : to_string(tensor->layout.place(tensor->shape).strides));
  }
  if (!join(strides, "").empty()) option("strides", join(strides, ":"));
}

void LineWriter::types_and_tags(std::size_t types, std::size_t tags) {
  option("sdt", each(type, types));
  option("ddt", type(dst));
  option("stag", each(tag, tags));
  option("dtag", tag(dst));
}

std::string LineWriter::source_sizes() const {
  return fmt::format("mb{}ic{}{}", src.shape[0], src.shape[1], spatial_sizes('i', src.shape));
}

std::string LineWriter::window_sizes(const Window& window, const Shape& kernel) const {
  std::string text;
  for (Int d = 0; d < rank(kernel); ++d) {
    text += fmt::format("_i{0}{1}o{0}{2}k{0}{3}s{0}{4}d{0}{5}p{0}{6}", axis_letter(d, rank(kernel)),
                        src.shape[d + 2], dst.shape[d + 2], kernel[d], window[d].stride,
                        window[d].dilation - 1, window[d].pad_before);
  }
  return text;
}

ProblemLine line_for(const Primitive& problem, const std::string& implementation) {
  if (!onednn::has_primitive(family_of(problem))) return {};
  try {
    const std::string arguments = arguments_for(problem, implementation);
    return {arguments, states_exactly(arguments, problem)};
  } catch (const Unsupported&) {
    return {};
  }
}

}  // namespace tensorcheck::benchdnn
