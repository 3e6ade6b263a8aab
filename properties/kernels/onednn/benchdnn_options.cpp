#include "properties/kernels/onednn/benchdnn_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "optimized/onednn/names.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {
namespace {

/// These say how benchdnn runs and reports, never what is computed.
constexpr std::string_view harmless =
    "allow-enum-tags-only|attr-deterministic|attr-scratchpad|canonical|check-ref-impl|cold-cache|"
    "cpu-isa-hints|"
    "ctx-exe|ctx-init|debug-check-ws|fast-ref*|fix-times-per-prb|global-impl|global-skip-impl|max-"
    "ms-per-prb|"
    "mem-check|memory-kind|mode|mode-modifier|num-streams|perf-template|repeats-per-prb|skip-impl|"
    "start|"
    "stream-kind|summary|verbose";

constexpr std::string_view understood =
    "alg|alpha|attr-post-ops|attr-scales|attr-zero-points|axis|beta|bia-dt|bia_dt|bia_mask|cfg|ddt|"
    "dir|dt|dtag|eps|"
    "flags|impl|inplace|match|mb|p|scales|sdt|ss_dt|stag|stat_tag|strides|tag|wtag";

/// Options that tensorcheck does not have, with the values at which they change nothing.
const std::map<std::string, std::string> neutral_values{{"attr-acc-mode", "strict"},
                                                        {"attr-dropout", "0"},
                                                        {"attr-fpmath", "strict|strict:false"},
                                                        {"attr-oscale", ""},
                                                        {"attr-precomputed-reductions", ""},
                                                        {"attr-rounding-mode", ""},
                                                        {"cross-engine", "none"},
                                                        {"def-scales", "*"},
                                                        {"encoding", ""},
                                                        {"engine", "cpu|cpu:0"},
                                                        {"grouped", ""},
                                                        {"oflag", ""},
                                                        {"runtime-dim-mask", "0"},
                                                        {"runtime_dim_mask", "0"},
                                                        {"runtime_dims_masks", "0|0:0"}};

std::string lower(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

Int parse_mask(const std::string& policy, Int rank, Int channel_mask) {
  const std::map<std::string, Int> masks{{"common", 0},     {"per_oc", channel_mask},
                                         {"per_dim_0", 1},  {"per_dim_1", 2},
                                         {"per_dim_01", 3}, {"per_dim_2", 4},
                                         {"per_dim_3", 8},  {"per_tensor", (Int{1} << rank) - 1}};
  if (matches("per_ocic|host_scalar|mx|dynamic_fp|per_dim_023|per_dim_23|per_dim_03", policy))
    throw Unsupported("the policy " + policy);
  return (masks.contains(policy) ? masks.at(policy) : parse_integer(policy)) &
         ((Int{1} << rank) - 1);
}

TensorSpec& tensor_named(const std::string& name, Problem& problem) {
  if (name == "dst") return problem.results[0];
  const std::map<std::string, Int> operands{{"src", 0}, {"src0", 0}, {"src1", 1}, {"wei", 1}};
  if (name.starts_with("attr_post_op")) throw Unsupported("scales of a post-op");
  const Int index = name.starts_with("msrc")  ? parse_integer(name.substr(4))
                    : operands.contains(name) ? operands.at(name)
                                              : -1;
  if (index < 0 || index >= std::ssize(problem.operands))
    throw InputError("the problem has no tensor '" + name + "'");
  return problem.operands[index];
}

void take_coefficients(Options& options, Problem& problem, bool zero_points) {
  const std::string text = options.take(zero_points ? "attr-zero-points" : "attr-scales");
  if (text.empty()) return;
  const Int dimensions = rank(problem.results[0].shape);
  const Int channels = problem.family() == Family::matmul ? Int{1} << (dimensions - 1) : 0b10;
  for (std::string entry : split(text, '+')) {
    std::erase(entry, '*');  // benchdnn 2 marks run-time values so.
    const std::vector<std::string> parts = split(entry, ':');
    if (parts.size() < 2)
      throw InputError("'" + entry + "' is not of the form TENSOR:POLICY[:VALUE]");
    Int mask = parse_mask(parts[1], dimensions, channels);
    if (parts[0] == "wei" && mask != 0 && problem.family() != Family::matmul) mask = channels;
    if (problem.family() == Family::matmul && parts[1] == "per_dim_1") mask = channels;
    Coefficients values{
        zero_points ? std::vector<double>{1, -2, 3} : std::vector<double>{0.5, 2, 0.25, 1, 4},
        mask};
    if (mask == 0) values.values.resize(1);
    for (const std::string& part : std::span(parts).subspan(2)) {
      if (part == (zero_points ? "s32" : "f32")) continue;
      if (matches("[a-z]*|*x*", part))
        throw Unsupported("scales or zero points with a type or groups");
      const double value = static_cast<float>(parse_real(part));
      if (mask == 0) values.values = {value};
    }
    TensorSpec& tensor = tensor_named(parts[0], problem);
    if (mask != 0 && &tensor != problem.results.data() &&
        tensor.shape != problem.results[0].shape && (zero_points || !problem.scales_result())) {
      throw Unsupported("an operand's zero points or scales that vary");
    }
    (zero_points ? tensor.zero_point : tensor.scale) = values;
  }
}

PostOp parse_post_op(const std::string& entry, const Problem& problem) {
  const std::vector<std::string> parts = split(entry, ':');
  const std::string kind = lower(parts[0]);
  const auto part = [&](std::size_t i, const char* fallback) {
    return i < parts.size() ? parts[i] : fallback;
  };
  const Int dimensions = rank(problem.results[0].shape);
  if (matches("dw*|prelu|select*", kind)) throw Unsupported("the post-op " + kind);
  if (kind == "sum") {
    if (parts.size() > 3 && parse_dtype(parts[3]) != problem.results[0].dtype)
      throw Unsupported("a sum post-op of another type");
    return SumPostOp{static_cast<float>(parse_real(part(1, "1"))), parse_integer(part(2, "0"))};
  }
  if (const auto function = find_named<BinaryFunction>(kind);
      function && *function <= BinaryFunction::ne) {
    if (parts.size() > 4) throw Unsupported("a post-op tensor with strides");
    const Int channels = problem.family() == Family::lnorm ? Int{1} << (dimensions - 1) : 0b10;
    return BinaryPostOp{*function, parse_dtype(lower(part(1, ""))),
                        parse_mask(lower(part(2, "common")), dimensions, channels),
                        parse_tag(part(3, "any"), dimensions)};
  }
  if (parse_real(part(3, "1")) != 1) throw Unsupported("a scaled eltwise post-op");
  bool from_result = false;
  return parse_eltwise(kind, parse_real(part(1, "0")), parse_real(part(2, "0")), from_result);
}

}  // namespace

std::string Options::take(const std::string& key, const std::string& fallback) {
  const auto entry = values_.extract(key);
  if (!entry || entry.mapped().empty()) return fallback;
  return key.ends_with("tag") || key == "attr-post-ops" ? entry.mapped() : lower(entry.mapped());
}

std::vector<std::string> Options::take_each(const std::string& key, const std::string& fallback,
                                            std::size_t count) {
  std::vector<std::string> words = split(take(key, fallback), ':');
  if (words.size() == 1) words.resize(count, words[0]);
  if (words.size() != count) throw InputError(fmt::format("--{} needs 1 or {} values", key, count));
  return words;
}

void Options::finish() {
  for (const auto& [key, value] : values_) {
    const bool neutral = value.empty() ||
                         (neutral_values.contains(key) && matches(neutral_values.at(key), value)) ||
                         (key == "strides" && value.find_first_not_of(':') == std::string::npos) ||
                         (key == "inplace" && matches("false|0", value));
    if (!neutral && !matches(harmless, key)) throw Unsupported("the option --" + key);
  }
}

bool is_option(const std::string& key) {
  return matches(harmless, key) || matches(understood, key) || neutral_values.contains(key);
}

DType parse_dtype(const std::string& word) {
  if (matches("f8_*|f4_*|e8m0|s4|u4|tf32", word)) throw Unsupported("the type " + word);
  return parse_named<DType>(word);
}

Layout parse_tag(const std::string& tag, Int rank) {
  if (tag == "undef") return {.any = true};
  const std::string letters = lower(tag);
  if (tag == "any" || letters.find('a') != std::string::npos) return Layout::from_tag(tag, rank);
  // A name lists its dimensions by role. Their order among the roles gives their numbers.
  std::string roles = letters.find('o') != std::string::npos   ? "goidhw"
                      : letters.find('l') != std::string::npos ? "ldnc"
                                                               : "tncdhw";
  std::erase_if(roles, [&](char role) { return letters.find(role) == std::string::npos; });
  std::string numbered = tag;
  for (std::size_t i = 0; i < tag.size(); ++i) {
    const auto position = roles.find(letters[i]);
    if (position != std::string::npos)
      numbered[i] = static_cast<char>((tag[i] == letters[i] ? 'a' : 'A') + position);
  }
  try {
    return Layout::from_tag(numbered, rank);
  } catch (const ShapeError&) {
    throw ShapeError(fmt::format("'{}' is not a layout of rank {}", tag, rank));
  }
}

Shape parse_dims(const std::string& text) {
  Shape shape;
  for (const std::string& size : split(text, 'x')) shape.push_back(parse_integer(size));
  return shape;
}

Unary parse_eltwise(std::string name, double alpha, double beta, bool& from_result) {
  using F = UnaryFunction;
  if (name.starts_with("eltwise_")) name.erase(0, name.find('_') + 1);
  for (const std::string_view suffix : {"_use_dst_for_bwd", "_dst"}) {
    if (!name.ends_with(suffix)) continue;
    name.resize(name.size() - suffix.size());
    from_result = true;
  }
  alpha = static_cast<float>(alpha);
  beta = static_cast<float>(beta);
  // The names of benchdnn 2.
  if (name == "brelu" || name == "bounded_relu") return {F::clip, 0, alpha};
  if (name == "logsigmoid") return {F::soft_relu, -1};
  if (name == "srelu") return {F::soft_relu, alpha == 0 ? 1 : alpha};
  for (const F function : every<F>()) {
    if (onednn::eltwise_name(function) != name) continue;
    const bool both = matches("clip*|hard*|linear|pow", name);
    return {function, both || matches("elu|relu|soft_relu|swish", name) ? alpha : 0,
            both ? beta : 0};
  }
  throw InputError("unknown algorithm '" + name + "'");
}

void take_attributes(Options& options, Problem& problem) {
  take_coefficients(options, problem, false);
  take_coefficients(options, problem, true);
  std::string steps = options.take("attr-post-ops");
  // benchdnn 2 quotes the list and separates it by semicolons.
  std::erase(steps, '\'');
  std::ranges::replace(steps, ';', '+');
  if (steps.empty()) return;
  for (const std::string& entry : split(steps, '+'))
    problem.post_ops.push_back(parse_post_op(entry, problem));
}

}  // namespace tensorcheck::benchdnn
