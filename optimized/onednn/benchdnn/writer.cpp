#include <fmt/format.h>

#include <algorithm>

#include "optimized/onednn/benchdnn/benchdnn.h"
#include "optimized/onednn/names.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {
namespace {

using onednn::Description;

std::string number(double value) { return number_text(value, DType::f32); }
std::string without_prefix(const std::string& algorithm) {
  return algorithm.substr(algorithm.find('_') + 1);
}

/// benchdnn spells a dimension "d", "h" or "w" by its place from the end.
char axis_letter(Int axis, Int axes) {
  if (axes > 3) throw Unsupported("more than three spatial axes");
  return "dhw"[3 - axes + axis];
}

class Writer {
 public:
  explicit Writer(const Problem& problem)
      : problem_(problem),
        tensors_(onednn::describe(problem)),
        src_(tensors_[0]),
        dst_(tensors_[problem.operands.size()]) {}

  std::string line(const std::string& implementation) {
    words_ = {"--" + name(problem_.family())};
    if (!implementation.empty()) option("impl", implementation);
    if (std::ranges::any_of(tensors_,
                            [](const Description& tensor) { return !tensor.layout.order.empty(); }))
      option("allow-enum-tags-only", "0");
    const std::string descriptor =
        std::visit([&](const auto& op) { return write(op); }, problem_.op);
    if (problem_.in_place) option("inplace", "true");
    write_coefficients("attr-scales", &TensorSpec::scale);
    write_coefficients("attr-zero-points", &TensorSpec::zero_point);
    write_post_ops();
    return join(words_, " ") + " " + descriptor;
  }

 private:
  void option(const std::string& key, const std::string& value) {
    words_.push_back(shell_quote("--" + key + "=" + value));
  }

  static std::string type(const Description& tensor) { return name(tensor.dtype); }
  static std::string tag(const Description& tensor) {
    return tensor.layout.tag(rank(tensor.shape));
  }
  static std::string dims_of(const Description& tensor) { return to_string(tensor.shape); }

  /// `text` of each of the first `count` tensors.
  std::string each(std::string (*text)(const Description&), std::size_t count) const {
    std::vector<std::string> parts;
    for (const Description& tensor : std::span(tensors_).first(count))
      parts.push_back(text(tensor));
    return join(parts, ":");
  }

  void direction() {
    const bool biased = problem_.has_bias();
    option("dir", problem_.pass == Pass::backward_data      ? "BWD_D"
                  : problem_.pass == Pass::backward_weights ? (biased ? "BWD_WB" : "BWD_W")
                  : onednn::is_training(problem_)           ? "FWD_D"
                                                            : "FWD_I");
  }

  /// A tensor with gaps has strides in place of a tag.
  void layouts(const std::vector<std::pair<const char*, const Description*>>& tensors) {
    const bool takes_strides =
        problem_.family() != Family::deconv && problem_.family() != Family::ip;
    std::vector<std::string> strides;
    for (const auto& [key, tensor] : tensors) {
      const bool dense = tensor->layout.gaps.empty() || !takes_strides;
      if (dense && key != nullptr) option(key, tag(*tensor));
      strides.push_back(dense ? "" : to_string(tensor->layout.place(tensor->shape).strides));
    }
    if (!join(strides, "").empty()) option("strides", join(strides, ":"));
  }

  void product() {
    option("dt", each(type, 2) + ":" + type(dst_));
    if (problem_.has_bias()) option("bia-dt", type(tensors_[2]));
    layouts({{"stag", &src_}, {"wtag", &tensors_[1]}, {"dtag", &dst_}});
  }

  void types_and_tags(std::size_t types, std::size_t tags) {
    option("sdt", each(type, types));
    option("ddt", type(dst_));
    option("stag", each(tag, tags));
    option("dtag", tag(dst_));
  }

  std::string sizes(char kind, const Shape& shape) const {
    std::string text;
    for (Int d = 2; d < rank(shape); ++d)
      text += fmt::format("{}{}{}", kind, axis_letter(d - 2, rank(shape) - 2), shape[d]);
    return text;
  }
  std::string source_sizes() const {
    return fmt::format("mb{}ic{}{}", src_.shape[0], src_.shape[1], sizes('i', src_.shape));
  }

  std::string window_sizes(const Window& window, const Shape& kernel) const {
    std::string text;
    for (Int d = 0; d < rank(kernel); ++d) {
      text +=
          fmt::format("_i{0}{1}o{0}{2}k{0}{3}s{0}{4}d{0}{5}p{0}{6}", axis_letter(d, rank(kernel)),
                      src_.shape[d + 2], dst_.shape[d + 2], kernel[d], window[d].stride,
                      window[d].dilation - 1, window[d].pad_before);
    }
    return text;
  }

  std::string write(const Conv& conv) {
    direction();
    product();
    const Shape& weights = problem_.operands[1].shape;
    return fmt::format("{}mb{}_ic{}oc{}{}", conv.groups > 1 ? fmt::format("g{}", conv.groups) : "",
                       src_.shape[0], src_.shape[1], dst_.shape[1],
                       window_sizes(conv.window, dims(weights, 2, rank(weights))));
  }

  std::string write(const InnerProduct&) {
    direction();
    product();
    return fmt::format("{}oc{}", source_sizes(), dst_.shape[1]);
  }

  std::string write(const MatMul&) {
    product();
    if (problem_.has_bias()) {
      Int mask = 0;
      for (Int d = 0; d < rank(dst_.shape); ++d)
        mask |= tensors_[2].shape[d] != 1 ? Int{1} << d : 0;
      option("bia_mask", std::to_string(mask));
    }
    if (src_.runtime_dims != 0 || tensors_[1].runtime_dims != 0)
      option("runtime_dims_masks",
             fmt::format("{}:{}", src_.runtime_dims, tensors_[1].runtime_dims));
    return each(dims_of, 2);
  }

  std::string write(const Pool& pool) {
    const Pool plain = onednn::with_plain_window(pool, src_.shape);
    direction();
    option("dt", type(src_) + ":" + type(dst_));
    option("tag", tag(src_));
    option("alg", onednn::algorithm_name(plain.kind));
    return fmt::format("mb{}ic{}{}", src_.shape[0], src_.shape[1],
                       window_sizes(plain.window, plain.kernel));
  }

  std::string write(const Unary& op) {
    direction();
    option("dt", type(src_));
    option("tag", tag(src_));
    option("alg",
           without_prefix(onednn::algorithm_name(op)) + (problem_.from_result ? "_dst" : ""));
    option("alpha", number(op.alpha));
    option("beta", number(op.beta));
    return dims_of(src_);
  }

  std::string write(const Binary& op) {
    if (op.function != BinaryFunction::prelu)
      return binary(without_prefix(onednn::algorithm_name(op.function)));
    option("sdt", each(type, 2));
    option("stag", each(tag, 2));
    return each(dims_of, 2);
  }
  std::string write(const Select&) { return binary("select"); }

  std::string binary(const std::string& algorithm) {
    option("alg", algorithm);
    types_and_tags(2, 2);
    layouts({{nullptr, &src_}, {nullptr, &tensors_[1]}, {nullptr, &dst_}});
    return each(dims_of, 2);
  }

  std::string write(const Cast&) {
    option("sdt", type(src_));
    option("ddt", type(dst_));
    layouts({{"stag", &src_}, {"dtag", &dst_}});
    if (src_.runtime_dims != 0) option("runtime-dim-mask", std::to_string(src_.runtime_dims));
    return dims_of(src_);
  }

  std::string write(const WeightedSum& sum) {
    types_and_tags(sum.weights.size(), sum.weights.size());
    std::vector<std::string> weights;
    weights.reserve(sum.weights.size());
    for (const double weight : sum.weights) weights.push_back(number(weight));
    option("scales", join(weights, ":"));
    return dims_of(src_);
  }

  std::string write(const Concat& concat) {
    types_and_tags(1, problem_.operands.size());
    option("axis", std::to_string(concat.axis));
    return each(dims_of, problem_.operands.size());
  }

  std::string write(const Softmax& op) {
    direction();
    types_and_tags(1, 1);
    option("alg", op.logarithm ? "logsoftmax" : "softmax");
    option("axis", std::to_string(op.axis));
    return dims_of(src_);
  }

  std::string write(const Normalization& norm) {
    const bool batch = norm.kind == NormKind::batch;
    direction();
    option("dt", batch ? type(src_) : type(src_) + ":" + type(dst_));
    option("tag", batch ? tag(src_) : tag(src_) + ":" + tag(dst_));
    option("flags", std::string(norm.statistics == Statistics::given ? "G" : "") +
                        (norm.scale ? "C" : "") + (norm.shift ? "H" : "") +
                        (onednn::has_relu_flag(problem_) ? "R" : "") + (norm.rms ? "M" : ""));
    if (batch) layouts({{nullptr, &src_}, {nullptr, &dst_}});
    if (norm.kind != NormKind::layer) {
      return fmt::format("{}{}eps{}", batch ? "" : fmt::format("g{}", norm.groups), source_sizes(),
                         number(norm.epsilon));
    }
    option("eps", number(norm.epsilon));
    return dims_of(src_);
  }

  std::string write(const Reduce& op) {
    types_and_tags(1, 1);
    option("alg", without_prefix(onednn::algorithm_name(op.kind)));
    if (is_norm(op.kind)) {
      option("p", number(op.p));
      option("eps", number(op.epsilon));
    }
    return dims_of(src_) + ":" + dims_of(dst_);
  }

  std::string write(const Resample& op) {
    option("dir", "FWD_I");
    option("sdt", type(src_));
    option("ddt", type(dst_));
    option("tag", tag(src_));
    option("alg", name(op.interpolation));
    return source_sizes() + sizes('o', dst_.shape);
  }

  void write_coefficients(const char* key, Coefficients TensorSpec::* member) {
    const Family family = problem_.family();
    std::vector<std::string> entries;
    const auto add = [&](const std::string& tensor, const Coefficients& values) {
      if (values.empty()) return;
      const std::string policy = values.mask == 0        ? "common:" + number(values.values[0])
                                 : problem_.is_product() ? "per_oc"
                                                         : std::to_string(values.mask);
      entries.push_back(tensor + ":" + policy);
    };
    for (std::size_t i = 0; i < problem_.operands.size(); ++i) {
      add(family == Family::concat ? fmt::format("msrc{}", i)
          : i == 0                 ? "src"
          : problem_.is_product()  ? "wei"
                                   : "src1",
          problem_.operands[i].*member);
    }
    add("dst", problem_.results[0].*member);
    if (!entries.empty()) option(key, join(entries, "+"));
  }

  void write_post_ops() {
    if (onednn::has_relu_flag(problem_)) return;
    std::vector<std::string> entries;
    entries.reserve(problem_.post_ops.size());
    for (const PostOp& step : problem_.post_ops) {
      entries.push_back(std::visit(
          Overloaded{[](const SumPostOp& sum) {
                       return fmt::format("sum:{}:{}", number(sum.scale), sum.zero_point);
                     },
                     [](const Unary& op) {
                       return fmt::format("{}:{}:{}", without_prefix(onednn::algorithm_name(op)),
                                          number(op.alpha), number(op.beta));
                     },
                     [&](const BinaryPostOp& op) {
                       return fmt::format("{}:{}:{}:{}", name(op.function), name(op.dtype), op.mask,
                                          op.layout.tag(rank(dst_.shape)));
                     }},
          step));
    }
    if (!entries.empty()) option("attr-post-ops", join(entries, "+"));
  }

  const Problem& problem_;
  std::vector<Description> tensors_;
  const Description& src_;
  const Description& dst_;
  std::vector<std::string> words_;
};

Window window_of(const Problem& problem) {
  if (const auto* conv = std::get_if<Conv>(&problem.op)) return conv->window;
  const auto* pool = std::get_if<Pool>(&problem.op);
  return pool != nullptr ? pool->window : Window();
}

bool states_exactly(const std::string& line, const Problem& problem) {
  const std::vector<Entry> entries = read(line, "", std::nullopt);
  if (entries.size() != 1 || !entries[0].problem ||
      window_of(*entries[0].problem) != window_of(problem))
    return false;
  const std::vector<Description> wanted = onednn::describe(problem);
  return std::ranges::equal(
      onednn::describe(*entries[0].problem), wanted,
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

Line line_for(const Problem& problem, const std::string& implementation) {
  try {
    const std::string arguments = Writer(problem).line(implementation);
    return {arguments, states_exactly(arguments, problem)};
  } catch (const Unsupported&) {
    return {};
  }
}

}  // namespace tensorcheck::benchdnn
