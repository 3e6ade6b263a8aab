#include "optimized/onednn/benchdnn/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "optimized/onednn/names.h"
#include "support/text.h"

namespace tensorcheck::benchdnn {
namespace {

/// These say how benchdnn runs and reports, never what is computed.
constexpr std::string_view harmless =
    "allow-enum-tags-only|attr-deterministic|attr-same-pd-check|attr-scratchpad|canonical|"
    "check-ref-impl|cold-cache|cpu-isa-hints|ctx-init|debug-check-ws|def-scales|execution-mode|"
    "fast-ref|fast-ref-gpu|fix-times-per-prb|max-ms-per-prb|mem-check|memory-kind|mode|"
    "mode-modifier|num-streams|perf-template|repeats-per-prb|start|stream-kind|summary|verbose";

constexpr std::string_view understood =
    "alg|alpha|attr-acc-mode|attr-fpmath|attr-oscale|attr-post-ops|attr-rounding-mode|"
    "attr-scales|attr-zero-points|axis|beta|bia-dt|bia_dt|"
    "bia_mask|cfg|ctx-exe|ddt|dir|dt|dtag|eps|flags|global-impl|global-skip-impl|impl|inplace|"
    "group|match|mb|p|runtime_[mnk]|runtime_mb|scales|sdt|skip-impl|ss_dt|stag|stat_tag|strides|"
    "tag|wtag";

/// Options that tensorcheck does not have, with the values at which they change nothing.
const std::map<std::string, std::string> neutral_values{{"attr", ""},
                                                        {"attr-dropout", "0"},
                                                        {"attr-precomputed-reductions", ""},
                                                        {"buffer-prefix", ""},
                                                        {"cross-engine", "none"},
                                                        {"encoding", "::"},
                                                        {"engine", "cpu|cpu:0"},
                                                        {"grouped", ""},
                                                        {"has-stats", "false|0"},
                                                        {"inplace", "false|0"},
                                                        {"ld_dst", ""},
                                                        {"ld_src", ""},
                                                        {"ld_wei", ""},
                                                        {"mb", "0"},
                                                        {"oflag", "none"},
                                                        {"runtime-dim-mask", "0"},
                                                        {"runtime_dim_mask", "0"},
                                                        {"runtime_dims_masks", "0|0:0"},
                                                        {"strides", ":|::"}};

Layout lettered_layout(const std::string& tag, Int rank) {
  Layout layout = Layout::from_tag(tag, rank);
  try {
    layout.place(Shape(rank, 1));
  } catch (const ShapeError&) {
    throw Unsupported("blocks of this size");
  }
  return layout;
}

}  // namespace

std::string lower(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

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
    const bool neutral = value.empty() || (neutral_values.contains(key) &&
                                           matches(neutral_values.at(key), lower(value)));
    if (!neutral && !matches(harmless, key)) throw Unsupported("the option --" + key);
  }
}

bool is_option(const std::string& key) {
  return matches(harmless, key) || matches(understood, key) || neutral_values.contains(key);
}

DType parse_dtype(const std::string& word) {
  if (matches("f8_*|f4_*|[su]2|tf32", word) && !find_named<DType>(word))
    throw Unsupported("the type " + word);
  return parse_named<DType>(word);
}

Layout parse_tag(const std::string& tag, Int rank) {
  if (tag == "undef") return {.any = true};
  const std::string letters = lower(tag);
  if (rank == 1 && matches("[aA]Bx*", tag)) return {};
  if (tag == "any" || letters.find('a') != std::string::npos) return lettered_layout(tag, rank);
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

Layout with_strides(const Layout& tagged, const std::string& strides, const Shape& shape) {
  if (tagged.blocks.empty()) return Layout::from_strides(parse_dims(strides), shape);
  if (tagged.place(shape).strides == parse_dims(strides)) return tagged;
  throw Unsupported("a blocked layout with gaps");
}

Layout merge_groups(const Layout& layout, Int groups, Int rank) {
  const std::vector<Int> order = layout.full_order(rank + 1);
  const auto on_groups_or_outputs = [](const Block& block) { return block.dimension < 2; };
  const bool adjacent = std::ranges::find(order, 1) - std::ranges::find(order, 0) == 1 &&
                        std::ranges::none_of(layout.blocks, on_groups_or_outputs) &&
                        (layout.gaps.empty() || layout.gaps[0] == 0);
  if (groups > 1 && !adjacent) throw Unsupported("this layout of grouped weights");
  return layout.without(0);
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
  if (name == "gelu") return {F::gelu_tanh};
  if (name == "logsigmoid") return {F::soft_relu, -1};
  if (matches("srelu|soft_relu|soft_relu_v2", name)) return {F::soft_relu, alpha == 0 ? 1 : alpha};
  // There hardswish has no parameters, and with zeros it would be zero everywhere.
  if (name == "hardswish" && alpha == 0 && beta == 0) return {F::hard_swish, 1.0F / 6, 0.5};
  for (const F function : every<F>()) {
    if (onednn::eltwise_name(function) != name) continue;
    const bool both = matches("clip*|hard*|linear|pow", name);
    return {function, both || matches("elu|relu|soft_relu|swish", name) ? alpha : 0,
            both ? beta : 0};
  }
  throw InputError("unknown algorithm '" + name + "'");
}

}  // namespace tensorcheck::benchdnn
