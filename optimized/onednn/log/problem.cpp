// A logged call is restated in benchdnn's terms, which share its descriptors and attributes. The
// layouts come last, since a log states more of them than benchdnn's drivers take.

#include "optimized/onednn/log/problem.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "optimized/onednn/benchdnn/options.h"
#include "optimized/onednn/log/tensor.h"
#include "support/text.h"

namespace tensorcheck::onednn {
namespace {

using Words = std::vector<std::string>;

/// Logs leave it out, and this is what PyTorch's and most other models' layers have.
constexpr double usual_epsilon = 1e-5F;

/// Up to 2.2: "oscale:0:0.5;post_ops:'sum;eltwise_relu;';", with '_' between the tensors of a list.
Words early_attributes(const std::string& field) {
  Words entries(1);
  bool quoted = false;
  for (const char c : field) {
    if (c == '\'') {
      quoted = !quoted;
    } else if (c == ';' && !quoted) {
      entries.emplace_back();
    } else {
      entries.back() += c == '_' && quoted && !entries.back().starts_with("post_ops") ? '+' : c;
    }
  }
  for (std::string& entry : entries) {
    // Both sources of a binary operator are called "src".
    if (const auto second = entry.find("+src:"); second != std::string::npos)
      entry.insert(second + 4, "1");
    if (!entry.empty()) entry.insert(0, "attr-");
  }
  return entries;
}

/// A log has only the leading padding. Of the trailing ones that give the same result, a model
/// most likely has the leading one again, or else none.
void guess_trailing_padding(Problem& problem) {
  auto* const conv = std::get_if<Conv>(&problem.op);
  auto* const pool = std::get_if<Pool>(&problem.op);
  if (pool == nullptr && (conv == nullptr || conv->transposed)) return;
  for (WindowAxis& axis : pool != nullptr ? pool->window : conv->window) {
    const Int least = axis.pad_after;
    for (const Int padding : {Int{0}, axis.pad_before}) {
      if (padding >= least && padding < least + axis.stride) axis.pad_after = padding;
    }
  }
}

class Translator {
 public:
  Translator(const LoggedCall& call, Family family)
      : call_(call), family_(family), tensors_(parse_logged_tensors(call.tensors)) {}

  Problem problem() {
    add_propagation();
    add_auxiliary();
    add_attributes();
    add_types();
    Problem problem = benchdnn::parse_problem(descriptor(), {family_, options_});
    set_layouts(problem);
    guess_trailing_padding(problem);
    if (auto* const norm = std::get_if<Normalization>(&problem.op)) norm->epsilon = usual_epsilon;
    // 2.x has no parameters for hardswish, and prints whatever the caller passed.
    const auto mend = [&](Unary* op) {
      if (op != nullptr && op->function == UnaryFunction::hard_swish && call_.before_3)
        *op = {op->function, 1.0F / 6, 0.5};
    };
    mend(std::get_if<Unary>(&problem.op));
    for (PostOp& step : problem.post_ops) mend(std::get_if<Unary>(&step));
    problem.validate();
    return problem;
  }

 private:
  /// The `index`-th tensor with one of these names, or null.
  const LoggedTensor* find(std::string_view names, std::size_t index = 0) const {
    const auto found = std::ranges::find_if(tensors_, [&](const LoggedTensor& tensor) {
      return matches(names, tensor.name) && index-- == 0;
    });
    return found == tensors_.end() ? nullptr : &*found;
  }

  const LoggedTensor& get(std::string_view names, std::size_t index = 0) const {
    if (const LoggedTensor* tensor = find(names, index)) return *tensor;
    throw InputError(fmt::format("a memory descriptor for {} is missing", split(names, '|')[0]));
  }

  const LoggedTensor& source(std::size_t index = 0) const {
    return get("src|data|diff_src", index);
  }
  const LoggedTensor& weights() const { return get("wei|diff_wei"); }
  const LoggedTensor* bias() const { return find("bia|diff_bia"); }
  /// Operators that keep the type and the layout print one descriptor for both ends.
  const LoggedTensor& result() const {
    if (find("data") == nullptr) return get("dst|diff_dst");
    return find("diff") != nullptr ? get("diff") : source();
  }

  void add_propagation() {
    static const std::map<std::string, std::string> directions{{"forward_training", "fwd_d"},
                                                               {"forward_inference", "fwd_i"},
                                                               {"forward_scoring", "fwd_i"},
                                                               {"backward_data", "bwd_d"},
                                                               {"backward_weights", "bwd_w"},
                                                               {"backward", "bwd_dw"},
                                                               {"undef", ""}};
    if (!directions.contains(call_.propagation))
      throw InputError("unknown propagation kind '" + call_.propagation + "'");
    options_["dir"] = directions.at(call_.propagation);
  }

  void add_pairs(const Words& pairs, bool dashes) {
    for (const std::string& pair : pairs) {
      if (pair.empty()) continue;
      const std::size_t colon = pair.find(':');
      std::string key = pair.substr(0, colon);
      if (const auto mode = key.find("_mode"); mode != std::string::npos) key.resize(mode);
      if (dashes) std::ranges::replace(key, '_', '-');
      options_[key] = colon == std::string::npos ? "true" : pair.substr(colon + 1);
    }
  }

  void add_auxiliary() {
    add_pairs(split(call_.auxiliary, ' '), false);
    if (call_.primitive == "logsoftmax") options_["alg"] = "logsoftmax";
    // Every reduction prints these, and a plain one may print anything.
    if (family_ == Family::reduction && !matches("*norm*", options_["alg"])) {
      options_["p"] = "2";
      options_["eps"] = "0";
    }
  }

  void add_attributes() {
    const std::string& field = call_.attributes;
    add_pairs(field.starts_with("attr-") ? split(field, ' ') : early_attributes(field), true);
  }

  void add_types() {
    const std::string& in = source().type;
    const std::string& out = result().type;
    switch (family_) {
      case Family::conv:
      case Family::deconv:
      case Family::ip:
      case Family::matmul:
        options_["dt"] = join({in, weights().type, out}, ":");
        if (bias() == nullptr) return;
        options_["bia-dt"] = bias()->type;
        options_["bia_mask"] = bias()->bias_mask;
        return;
      case Family::eltwise: options_["dt"] = in; return;
      case Family::lnorm:
        if (const LoggedTensor* scale = find("scale|shift")) options_["ss_dt"] = scale->type;
        [[fallthrough]];
      case Family::pool:
      case Family::bnorm:
      case Family::gnorm: options_["dt"] = in + ":" + out; return;
      case Family::prelu: options_["sdt"] = in + ":" + weights().type; return;
      default: break;
    }
    Words types;
    for (const LoggedTensor& tensor : tensors_) {
      if (matches("src|data", tensor.name)) types.push_back(tensor.type);
    }
    if (family_ == Family::binary) types = {in, source(1).type};
    options_["sdt"] = join(types, ":");
    options_["ddt"] = out;
  }

  /// Up to 2.3 a blank comes before the result's sizes, and some operators print bare ones.
  std::string descriptor() const {
    if (call_.sizes.find('*') != std::string::npos)
      throw Unsupported("sizes that the log leaves open");
    if (call_.sizes.find('n') != std::string::npos && family_ != Family::matmul)
      throw InputError("cannot read the descriptor '" + call_.sizes.substr(0, 60) + "'");
    Words parts = split(call_.sizes, ' ');
    std::erase(parts, "");
    if (parts.empty()) throw InputError("the descriptor is missing");
    if (family_ == Family::reduction) return join(parts, ":");
    if (family_ != Family::resampling || parts.size() != 2) return parts[0];
    const Shape from = benchdnn::parse_dims(parts[0]);
    const Shape to = benchdnn::parse_dims(parts[1]);
    require(rank(from) == rank(to) && rank(from) >= 3 && rank(from) <= 5,
            "resampling needs two shapes of one rank, from 3 to 5");
    std::string text = fmt::format("mb{}ic{}", from[0], from[1]);
    for (Int d = 2; d < rank(from); ++d)
      text += fmt::format("i{0}{1}o{0}{2}", "dhw"[3 - rank(from) + d], from[d], to[d]);
    return text;
  }

  void set_layouts(Problem& problem) const {
    const auto set = [](TensorSpec& spec, const LoggedTensor& tensor) {
      spec.dtype = benchdnn::parse_dtype(tensor.type);
      spec.layout = tensor.requested_layout(spec.shape);
    };
    set(problem.results[0], result());
    std::vector<TensorSpec>& operands = problem.operands;
    set(operands[0], source());
    if (problem.is_product()) {
      const auto* conv = std::get_if<Conv>(&problem.op);
      const bool grouped = conv != nullptr && call_.sizes.starts_with('g');
      operands[1].layout = weights().weights_layout(
          operands[1].shape, grouped ? std::optional(conv->groups) : std::nullopt);
      if (problem.has_bias()) operands[2].layout = bias()->layout(operands[2].shape);
    } else if (family_ == Family::prelu) {
      set(operands[1], weights());
    } else if (const auto* norm = std::get_if<Normalization>(&problem.op)) {
      const LoggedTensor* const statistics = find("stats");
      if (statistics == nullptr || norm->statistics == Statistics::internal) return;
      const Layout layout = statistics->layout(norm->statistics_shape(operands[0].shape));
      for (TensorSpec& operand : std::span(operands).subspan(norm->mean_operand()))
        operand.layout = layout;
      for (TensorSpec& written : std::span(problem.results).subspan(1)) written.layout = layout;
    } else {
      for (std::size_t i = 1; i < operands.size(); ++i) {
        // Not every release prints the condition of a select.
        const bool implied = family_ == Family::binary && i == 2 && find("src", i) == nullptr;
        if (implied)
          operands[i].layout = operands[0].layout;
        else
          set(operands[i], source(i));
      }
    }
  }

  const LoggedCall& call_;
  Family family_;
  std::vector<LoggedTensor> tensors_;
  std::map<std::string, std::string> options_;
};

}  // namespace

std::optional<Family> family_of_primitive(const std::string& primitive) {
  static const std::map<std::string, Family> renamed{{"convolution", Family::conv},
                                                     {"deconvolution", Family::deconv},
                                                     {"pooling", Family::pool},
                                                     {"pooling_v2", Family::pool},
                                                     {"inner_product", Family::ip},
                                                     {"softmax_v2", Family::softmax},
                                                     {"logsoftmax", Family::softmax},
                                                     {"batch_normalization", Family::bnorm},
                                                     {"layer_normalization", Family::lnorm},
                                                     {"layer_normalization_v2", Family::lnorm},
                                                     {"group_normalization", Family::gnorm}};
  return renamed.contains(primitive) ? renamed.at(primitive) : find_named<Family>(primitive);
}

Problem problem_of(const LoggedCall& call) {
  const std::optional<Family> family = family_of_primitive(call.primitive);
  if (!family) throw Unsupported("the primitive " + call.primitive.substr(0, 40));
  return Translator(call, *family).problem();
}

}  // namespace tensorcheck::onednn
