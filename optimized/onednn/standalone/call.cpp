#include "optimized/onednn/standalone/call.h"

#include <fmt/format.h>

#include <cmath>

#include "optimized/onednn/names.h"
#include "support/text.h"

namespace tensorcheck::onednn {
namespace {

using Words = std::vector<std::string>;

std::string algorithm(const std::string& name) { return "algorithm::" + name; }

class Call {
 public:
  Call(const Problem& problem, int major_version)
      : problem_(problem),
        version_2_(major_version == 2),
        kind_(is_training(problem) ? "prop_kind::forward_training"
                                   : "prop_kind::forward_inference"),
        bias_(problem.has_bias() ? "bias_md" : "memory::desc()") {}

  Words operator()(const Conv& conv) const {
    const std::string stem = conv.transposed ? "deconvolution" : "convolution";
    const auto [strides, dilations, before, after] = lists_of(conv.window);
    return product(
        stem, algorithm(stem + "_direct"),
        join({dims_text(strides), dims_text(dilations), dims_text(before), dims_text(after)},
             ", "));
  }
  Words operator()(const InnerProduct&) const { return product("inner_product", "", ""); }
  Words operator()(const MatMul&) const {
    return define("matmul", {"src_md, weights_md", bias_, "dst_md"});
  }

  Words operator()(const Pool& pool) const {
    const Pool plain = with_plain_window(pool, problem_.operands[0].shape);
    const auto [strides, dilations, before, after] = lists_of(plain.window);
    return define(
        version_2_ ? "pooling_v2_forward" : "pooling_forward",
        {kind_, algorithm(algorithm_name(plain.kind)), "src_md, dst_md", dims_text(strides),
         dims_text(plain.kernel), dims_text(dilations), dims_text(before), dims_text(after)});
  }

  Words operator()(const Unary& op) const {
    const std::string function = algorithm(algorithm_name(op, problem_.from_result));
    const std::string parameters = float_text(op.alpha) + ", " + float_text(op.beta);
    if (!problem_.is_backward())
      return define("eltwise_forward", {kind_, function, in_out(), parameters});
    return with_hint("eltwise_forward",
                     {kind_, function, "src_md", version_2_ ? "" : "src_md", parameters},
                     "eltwise_backward",
                     {function, version_2_ ? "" : "diff_src_md", "dst_md, src_md", parameters});
  }

  Words operator()(const Binary& op) const {
    if (op.function == BinaryFunction::prelu)
      return define("prelu_forward", {kind_, "src_md, src1_md", version_2_ ? "" : "dst_md"});
    return define("binary", {algorithm(algorithm_name(op.function)), "src_md, src1_md, dst_md"});
  }
  Words operator()(const Select&) const {
    return define("binary", {algorithm("binary_select"), "src_md, src1_md, src2_md, dst_md"});
  }
  Words operator()(const Cast&) const {
    return {"reorder::primitive_desc pd(cpu, src_md, cpu, dst_md, attr);"};
  }
  Words operator()(const WeightedSum& sum) const {
    return joining("sum", floats_text(sum.weights));
  }
  Words operator()(const Concat& concat) const {
    return joining("concat", std::to_string(concat.axis));
  }

  Words operator()(const Normalization& norm) const {
    std::string flags = norm.statistics == Statistics::given
                            ? "normalization_flags::use_global_stats"
                            : "normalization_flags::none";
    if (norm.scale) flags += " | normalization_flags::use_scale";
    if (norm.shift) flags += " | normalization_flags::use_shift";
    if (norm.rms) flags += " | normalization_flags::rms_norm";
    if (has_relu_flag(problem_)) flags += " | normalization_flags::fuse_norm_relu";
    const bool described = norm.kind == NormKind::layer && norm.statistics != Statistics::internal;
    return define(name(norm.kind) + "_normalization_forward",
                  {kind_, in_out(), described ? "variance_md" : "",
                   norm.kind == NormKind::group ? std::to_string(norm.groups) : "",
                   float_text(norm.epsilon), flags});
  }

  Words operator()(const Softmax& op) const {
    return define(
        version_2_ ? "softmax_v2_forward" : "softmax_forward",
        {kind_, algorithm(algorithm_name(op)), "src_md, dst_md", std::to_string(op.axis)});
  }
  Words operator()(const Reduce& op) const {
    return define("reduction", {algorithm(algorithm_name(op.kind)), "src_md, dst_md",
                                float_text(op.p), float_text(op.epsilon)});
  }
  Words operator()(const Resample& op) const {
    return define("resampling_forward",
                  {kind_, algorithm(algorithm_name(op.interpolation)), "src_md, dst_md"});
  }

 private:
  std::string in_out() const { return version_2_ ? "src_md" : "src_md, dst_md"; }

  /// Empty `arguments` are left out. `hint` is the text that follows them.
  Words define(const std::string& primitive, Words arguments, const std::string& variable = "pd",
               const std::string& hint = "") const {
    std::erase(arguments, "");
    const std::string list = join(arguments, ", ");
    if (!version_2_)
      return {
          fmt::format("{}::primitive_desc {}(cpu, {}{}, attr);", primitive, variable, list, hint)};
    return {fmt::format("const {}::desc {}_operation({});", primitive, variable, list),
            fmt::format("{0}::primitive_desc {1}({1}_operation, attr, cpu{2});", primitive,
                        variable, hint)};
  }

  Words with_hint(const std::string& forward, const Words& forward_arguments,
                  const std::string& backward, const Words& arguments) const {
    Words statements = define(forward, forward_arguments, "forward");
    for (const std::string& statement : define(backward, arguments, "pd", ", forward"))
      statements.push_back(statement);
    return statements;
  }

  Words product(const std::string& stem, const std::string& first,
                const std::string& window) const {
    const Words forward{kind_, first, "src_md, weights_md", bias_, "dst_md", window};
    if (!problem_.is_backward()) return define(stem + "_forward", forward);
    return with_hint(stem + "_forward", forward, stem + "_" + name(problem_.pass),
                     {first, "src_md, weights_md",
                      problem_.pass == Pass::backward_weights ? bias_ : "", "dst_md", window});
  }

  Words joining(const std::string& primitive, const std::string& parameter) const {
    Words sources;
    for (const Argument& argument : problem_.arguments()) {
      if (argument.role == Role::operand) sources.push_back(argument.name + "_md");
    }
    const std::string list =
        fmt::format("dst_md, {}, std::vector<memory::desc>{{{}}}", parameter, join(sources, ", "));
    return {fmt::format("{}::primitive_desc pd({}, attr);", primitive,
                        version_2_ ? list + ", cpu" : "cpu, " + list)};
  }

  const Problem& problem_;
  bool version_2_;
  std::string kind_;
  std::string bias_;
};

}  // namespace

std::vector<std::string> descriptor_statements(const Problem& problem, int major_version) {
  return std::visit(Call(problem, major_version), problem.op);
}

std::string dims_text(const Shape& shape) {
  return fmt::format("dims{{{}}}", fmt::join(shape, ", "));
}

std::string float_text(double value) {
  const std::string number = number_text(value, DType::f32);
  if (!std::isfinite(static_cast<float>(value)))
    return "float(" + (number == "nan" ? "NAN" : number) + ")";
  return number + (number.find_first_of(".e") == std::string::npos ? ".f" : "f");
}

std::string floats_text(const std::vector<double>& values) {
  Words words;
  for (const double value : values) words.push_back(float_text(value));
  return "std::vector<float>{" + join(words, ", ") + "}";
}

}  // namespace tensorcheck::onednn
