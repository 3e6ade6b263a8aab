#include "properties/kernels/features.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "optimized/worker/problem_json.h"
#include "properties/kernels/generators/families.h"
#include "properties/kernels/simpler_calls.h"
#include "support/short_hash.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

std::string layout_class(const Layout& layout, Int rank) {
  if (layout.any) return "any";
  if (!layout.blocks.empty()) return "blocked";
  if (layout.order.empty()) return "plain";
  return layout.order == Layout::channels_last(rank).order ? "channels_last" : "permuted";
}

void add_tensor(const std::string& who, const Argument& argument, FeatureWords& features) {
  const Int dimensions = rank(argument.type.shape);
  const std::string layout = layout_class(argument.layout, dimensions);
  features.add_value("type:" + who, name(argument.type.dtype));
  features.add_value("layout:" + who, layout);
  features.add_value("tag:" + who, argument.layout.tag(dimensions));
  features.add_if(!is_float(argument.type.dtype), "integer:" + who);
  features.add_if(argument.type.dtype == DType::bf16 || argument.type.dtype == DType::f16,
                  "half:" + who);
  features.add_if(is_packed(argument.type.dtype), "packed:" + who);
  features.add_if(layout == "blocked" || layout == "permuted", fmt::format("{}:{}", layout, who));
  features.add_if(!argument.layout.gaps.empty(), "gaps:" + who);
  features.add_if(std::ranges::count(argument.type.shape, 1) > 0, "unit_dimension=" + who);
  features.add_if(dimensions > 1 && argument.layout.full_order(dimensions)[0] != 0,
                  "first_not_outermost=" + who);
  const Shape padded = argument.layout.place(argument.type.shape).padded(argument.type.shape);
  features.add_if(padded != argument.type.shape, "padded_blocks=" + who);
}

/// Its values, and how it is run.
void add_circumstances(const KernelCase& test, FeatureWords& features) {
  features.add_if(test.execution.threads > 1, "threads>1");
  features.add_if(test.values != ValueFamily::exact, "inexact_values");
  features.add_if(test.output_elements() == 0, "empty");
  features.add("values=" + name(test.values));
  features.add("isa=" + test.execution.isa);
  features.add_value("threads", test.execution.threads);
  features.add_if(!test.earlier.empty(), "after_other_cases");
  features.add_if(test.execution.calls.size() > 1, "repeated");
  for (const PlannedCall& call : test.execution.calls)
    features.add_if(!call.addresses.are_aligned(), "placed");
}

/// No other graph has the same. Nothing tells which of its nodes or sizes a failure needs, so a
/// finding or a known fault must keep to all of them.
std::string digest_of_nodes(const KernelGraph& graph) {
  Json stored = encode(graph);
  stored.erase("in_place");
  for (Json& argument : stored["arguments"]) argument.erase("layout");
  return short_hash(stored.dump(-1, ' ', false, Json::error_handler_t::replace));
}

FeatureWords graph_features(const KernelGraph& graph) {
  FeatureWords features;
  features.add("graph:" + digest_of_nodes(graph));
  features.add_if(graph.in_place.has_value(), "in_place");
  for (const Argument& argument : graph.arguments) add_tensor(argument.name, argument, features);
  for (const Node& node : graph.body.nodes) {
    if (node.op() != nullptr) features.add("op:" + operator_name(*node.op()));
  }
  return features;
}

FeatureWords formula_features(const FormulaCall& call, const KernelGraph& graph) {
  FeatureWords features;
  features.add("formula:" + short_hash(call.formula.text() + "\n" + call.formula.inputs_text()));
  features.add_if(call.in_place, "in_place");
  for (const auto& [name, size] : call.sizes) features.add_size("size:" + name, size);
  for (const Argument& argument : graph.arguments) add_tensor(argument.name, argument, features);
  return features;
}

/// What every family has, and then its own.
class PrimitiveFeatures : public FeatureSet {
 public:
  explicit PrimitiveFeatures(const Primitive& spelled) : FeatureSet{{}, spelled} {
    add(primitive.is_backward() ? name(primitive.pass) : "forward");
    add_if(primitive.pass == Pass::training, "training");
    add_if(primitive.in_place, "in_place");
    add_if(primitive.from_result, "from_result");
    add_if(primitive.operands[0].runtime_dims != 0 || primitive.results[0].runtime_dims != 0,
           "runtime_dims");
    add_if(primitive.has_bias(), "bias");
    add_if(primitive.modes.float_math != FloatMath::strict, "float_math");
    add_if(primitive.modes.converts_integers, "converts_integers");
    add_if(primitive.modes.sums != SumType::strict, "relaxed_sums");
    add_if(primitive.modes.rounds_stochastically, "stochastic_rounding");
    add_value("rank", rank(source()));
    if (rank(result()) > 1) add_size("channels", result()[1]);
    if (rank(result()) > 0) add_size("last", result().back());
    if (rank(source()) > 2)
      add_value("plane:src", element_count(dims(source(), 2, rank(source()))));
    if (rank(result()) > 2)
      add_value("plane:dst", element_count(dims(result(), 2, rank(result()))));
    add_size("terms", primitive.terms());
    add_tensors();
    if (const auto own = generator_of(family_of(primitive)).add_features) own(*this);
    for (const PostOp& step : primitive.post_ops)
      std::visit([&](const auto& op) { add_post_op(op); }, step);
    add_if(primitive.post_ops.size() > 1, "post_ops>1");
  }

 private:
  void add_tensors() {
    for (const PrimitiveArgument& argument : primitive.arguments()) {
      const std::string who = argument.role == Role::post_op ? "post" : argument.name;
      add_tensor(who, argument, *this);
      if (argument.role == Role::operand) add_coefficients(who, primitive.operands[argument.index]);
      if (argument.role == Role::result) add_coefficients(who, primitive.results[argument.index]);
    }
    const Layout& written = primitive.results[0].layout;
    add_if(
        !written.any && rank(source()) == rank(result()) && written != primitive.operands[0].layout,
        "layouts=differ");
    add_if(primitive.results[0].dtype != primitive.operands[0].dtype, "types=differ");
  }

  void add_coefficients(const std::string& who, const TensorSpec& spec) {
    add_if(!spec.scale.empty(), "scale:" + who);
    add_if(spec.scale.mask != 0, "varying_scale:" + who);
    add_if(!spec.zero_point.empty(), "zero_point:" + who);
    add_if(spec.zero_point.mask != 0, "varying_zero_point:" + who);
    for (const auto& [kind, values] :
         {std::pair("scale:" + who, spec.scale), std::pair("zero_point:" + who, spec.zero_point)}) {
      add_if(element_count(values.groups) > 1, "grouped_" + kind);
      add_if(values.by_value, "by_value_" + kind);
      if (!values.dtype) continue;
      add("typed_" + kind);
      add_value("type_of_" + kind, name(*values.dtype));
    }
  }

  void add_post_op(const SumPostOp& sum) {
    add("post:sum");
    add_if(sum.zero_point != 0, "post:sum:zero_point");
    add_if(sum.scale != 1, "post:sum:scale");
    add_if(sum.dtype.has_value(), "post:sum:type");
    add_if(!std::holds_alternative<SumPostOp>(primitive.post_ops[0]), "post:sum:late");
  }
  void add_post_op(const Unary& op) {
    add_if(found.contains("post:eltwise=" + name(op.function)), "post:eltwise=repeated");
    add("post:eltwise");
    add_choice("post:eltwise", op.function);
  }
  void add_post_op(const BinaryPostOp& op) {
    const Shape shape = masked(result(), op.mask);
    add("post:binary");
    add_choice("post:binary", op.function);
    add_value("post:mask", op.mask);
    add_if(element_count(shape) > 1, "post:binary:tensor");
    add_if(element_count(masked(shape, ~Int{0b10})) > 1, "post:binary=beyond_channels");
    add_if(element_count(shape) > 1 && shape != result(), "post:binary=broadcast");
  }
};

/// Which kinds there are, on whichever tensor. A kernel that mistakes such a layout does so
/// whatever else the case has.
std::set<std::string> odd_layouts(const std::vector<std::string>& features) {
  std::set<std::string> kinds;
  for (const std::string& feature : features) {
    const std::string kind = feature.substr(0, feature.find(':'));
    if (kind == "gaps" || kind == "permuted") kinds.insert(kind);
  }
  return kinds;
}

/// What shrinking has not been able to take out.
std::vector<std::string> remnants(const std::vector<std::string>& features) {
  std::vector<std::string> patterns;
  for (const std::string& feature : features) {
    const std::vector<std::string> parts = split(feature, '=');
    if (parts.size() == 1) {
      patterns.push_back(feature);
    } else if (matches("channels|last|plane:*|ic|oc|m|n|k|terms|size:*", parts[0]) &&
               parts[1] != "1") {
      patterns.push_back("!" + parts[0] + "=1");
    }
  }
  for (const std::string& kind : odd_layouts(features)) patterns.push_back(kind + ":*");
  return patterns;
}

std::vector<std::string> remnants_and(std::string_view pattern,
                                      const std::vector<std::string>& features) {
  std::vector<std::string> patterns = remnants(features);
  std::ranges::copy_if(features, std::back_inserter(patterns),
                       [&](const std::string& feature) { return matches(pattern, feature); });
  return patterns;
}

std::string last_word(const std::string& text) { return text.substr(text.rfind(' ') + 1); }

}  // namespace

std::vector<std::string> features_of(const KernelCase& test) {
  const Problem& problem = test.problem;
  FeatureWords features =
      problem.is_primitive()         ? FeatureWords{PrimitiveFeatures(problem.primitive()).found}
      : problem.formula() != nullptr ? formula_features(*problem.formula(), problem.graph())
                                     : graph_features(problem.graph());
  add_circumstances(test, features);
  return {features.found.begin(), features.found.end()};
}

std::vector<std::string> telling_features(const std::vector<std::string>& features) {
  return remnants_and("type:*=*|alg=*", features);
}

std::vector<std::string> possible_triggers(const std::vector<std::string>& features) {
  return remnants_and("tail=*", features);
}

Finding facts_of(const KernelCase& test, const Failure& failure) {
  return {.verdict = failure.verdict,
          .ops = {test.problem.name()},
          .implementation = failure.implementation,
          .detail = failure.detail,
          .mismatch = failure.mismatch,
          .features = features_of(test)};
}

Cause kernel_cause(const Finding& failure) {
  Cause cause{join(failure.ops, " ") + " " + name(failure.verdict) + " on " +
              implementation_stem(failure.implementation)};
  if (failure.verdict != Verdict::wrong) {
    cause.kind += " " + last_word(failure.detail);
    return cause;
  }
  for (const std::string& kind : odd_layouts(failure.features)) cause.needs.push_back(kind + ":*");
  cause.traits = cause.needs;
  std::ranges::copy_if(failure.features, std::back_inserter(cause.traits),
                       [](const std::string& one) { return one.find('=') == std::string::npos; });
  std::ranges::sort(cause.traits);
  if (cause.needs.empty()) cause.needs = cause.traits;
  return cause;
}

Cause stored_cause(const Finding& finding) {
  return finding.shown.threads ? kernel_cause(finding) : program_cause(finding);
}

}  // namespace tensorcheck
