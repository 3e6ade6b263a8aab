// A logged call is restated in benchdnn's terms, which share its descriptors and attributes. The
// layouts come last, since a log states more of them than benchdnn's drivers take.

#include "optimized/onednn/log/problem.h"

#include <fmt/core.h>

#include <algorithm>

#include "optimized/onednn/benchdnn/options.h"
#include "optimized/onednn/primitives/primitive.h"
#include "support/text.h"

namespace tensorcheck::onednn {
namespace {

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

void add_propagation(LogTranslation& log) {
  static const std::map<std::string, std::string> directions{{"forward_training", "fwd_d"},
                                                             {"forward_inference", "fwd_i"},
                                                             {"forward_scoring", "fwd_i"},
                                                             {"backward_data", "bwd_d"},
                                                             {"backward_weights", "bwd_w"},
                                                             {"backward", "bwd_dw"},
                                                             {"undef", ""}};
  if (!directions.contains(log.call.propagation))
    throw InputError("unknown propagation kind '" + log.call.propagation + "'");
  log.options["dir"] = directions.at(log.call.propagation);
}

void add_pairs(LogTranslation& log, const Words& pairs, bool dashes) {
  for (const std::string& pair : pairs) {
    if (pair.empty()) continue;
    const std::size_t colon = pair.find(':');
    std::string key = pair.substr(0, colon);
    if (const auto mode = key.find("_mode"); mode != std::string::npos) key.resize(mode);
    if (dashes) std::ranges::replace(key, '_', '-');
    log.options[key] = colon == std::string::npos ? "true" : pair.substr(colon + 1);
  }
}

/// 2.x has no parameters for hardswish, and prints whatever the caller passed.
void mend_hard_swish(Unary* op) {
  if (op != nullptr && op->function == UnaryFunction::hard_swish) *op = with_usual_parameters(*op);
}

}  // namespace

const LoggedTensor* LogTranslation::find(std::string_view names, std::size_t index) const {
  const auto found = std::ranges::find_if(tensors, [&](const LoggedTensor& tensor) {
    return matches(names, tensor.name) && index-- == 0;
  });
  return found == tensors.end() ? nullptr : &*found;
}

const LoggedTensor& LogTranslation::get(std::string_view names, std::size_t index) const {
  if (const LoggedTensor* tensor = find(names, index)) return *tensor;
  throw InputError(fmt::format("a memory descriptor for {} is missing", split(names, '|')[0]));
}

const LoggedTensor& LogTranslation::result() const {
  // Operators that keep the type and the layout print one descriptor for both ends.
  if (find("data") == nullptr) return get("dst|diff_dst");
  return find("diff") != nullptr ? get("diff") : source();
}

Words LogTranslation::size_words() const {
  if (call.sizes.find('*') != std::string::npos)
    throw Unsupported("sizes that the log leaves open");
  if (call.sizes.find('n') != std::string::npos &&
      family_of_primitive(call.primitive) != Family::matmul)
    throw InputError("cannot read the descriptor '" + call.sizes.substr(0, 60) + "'");
  Words parts = split(call.sizes, ' ');
  std::erase(parts, "");
  if (parts.empty()) throw InputError("the descriptor is missing");
  return parts;
}

void restate_types(LogTranslation& log) {
  Words types;
  for (const LoggedTensor& tensor : log.tensors) {
    if (matches("src|data", tensor.name)) types.push_back(tensor.type);
  }
  log.options["sdt"] = join(types, ":");
  log.options["ddt"] = log.result().type;
}

void restate_one_type(LogTranslation& log) { log.options["dt"] = log.source().type; }

void restate_both_ends(LogTranslation& log) {
  log.options["dt"] = log.source().type + ":" + log.result().type;
}

void complete_sources(const LogTranslation& log, Primitive& problem) {
  for (std::size_t i = 1; i < problem.operands.size(); ++i)
    log.source(i).apply_to(problem.operands[i]);
}

void guess_trailing_padding(Window& window) {
  for (WindowAxis& axis : window) {
    const Int least = axis.pad_after;
    for (const Int padding : {Int{0}, axis.pad_before}) {
      if (padding >= least && padding < least + axis.stride) axis.pad_after = padding;
    }
  }
}

std::optional<Family> family_of_primitive(const std::string& primitive) {
  for (const Family family : every<Family>()) {
    if (!has_primitive(family)) continue;
    const char* const others = primitive_of(family).logged_as;
    if (primitive == name(family) || (others != nullptr && matches(others, primitive)))
      return family;
  }
  return std::nullopt;
}

Primitive problem_of(const LoggedCall& call) {
  const std::optional<Family> family = family_of_primitive(call.primitive);
  if (!family) throw Unsupported("the primitive " + call.primitive.substr(0, 40));
  const PrimitiveKind& primitive = primitive_of(*family);
  LogTranslation log{call, parse_logged_tensors(call.tensors)};
  add_propagation(log);
  add_pairs(log, split(call.auxiliary, ' '), false);
  const std::string& field = call.attributes;
  add_pairs(log, field.starts_with("attr-") ? split(field, ' ') : early_attributes(field), true);
  const LoggedTensor& source = log.source();
  const LoggedTensor& result = log.result();
  primitive.restate_log(log);

  Primitive problem = benchdnn::parse_problem(
      log.descriptor.empty() ? log.size_words()[0] : log.descriptor, {*family, log.options});
  result.apply_to(problem.results[0]);
  source.apply_to(problem.operands[0]);
  // Where the library chose the layout of such a gradient, it took that of the forward source.
  if (problem.is_backward() && !problem.is_product())
    problem.operands[0].layout = source.layout(problem.operands[0].shape);
  primitive.complete_from_log(log, problem);
  if (call.before_3) {
    mend_hard_swish(std::get_if<Unary>(&problem.op));
    for (PostOp& step : problem.post_ops) mend_hard_swish(std::get_if<Unary>(&step));
  }
  problem.validate();
  return problem;
}

}  // namespace tensorcheck::onednn
