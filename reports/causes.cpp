#include "reports/causes.h"

#include <fmt/format.h>

#include <algorithm>

namespace tensorcheck {

Cause cause_of(const Finding& failure, CauseRule rule) {
  Cause cause = failure.excused() && failure.function.empty() ? Cause() : rule(failure);
  cause.kind = fmt::format("{} {} {}\n{}", failure.change ? name(*failure.change) : "",
                           failure.excused(), failure.excuse.known_fault, cause.kind);
  return cause;
}

Cause cause_by_operators(const Finding& failure) {
  return {fmt::format("{} in {} on {}", name(failure.verdict), fmt::join(failure.ops, " "),
                      failure.implementation)};
}

Cause cause_by_features(const Finding& failure) {
  Cause cause{name(failure.verdict), failure.features};
  std::ranges::sort(cause.traits);
  cause.needs = cause.traits;
  for (const std::string& feature : cause.traits) {
    if (feature.find(':') == std::string::npos) cause.kin += feature + ' ';
  }
  return cause;
}

Cause program_cause(const Finding& failure) {
  if (!failure.function.empty()) {
    const std::string& text = failure.shown.description;
    return {fmt::format("{} in @{} at {}", name(failure.verdict), failure.function,
                        text.substr(0, text.find('\n')))};
  }
  const auto is_a_feature = [&](const std::string& op) {
    return std::ranges::count(failure.features, op) > 0 ||
           std::ranges::count(failure.features, op.substr(op.find('.') + 1)) > 0;
  };
  return std::ranges::any_of(failure.ops, is_a_feature) ? cause_by_features(failure)
                                                        : cause_by_operators(failure);
}

std::size_t CauseIndex::child(std::size_t node, const std::string& word) {
  const std::size_t found = nodes_[node].children.try_emplace(word, nodes_.size()).first->second;
  if (found == nodes_.size()) nodes_.emplace_back();
  return found;
}

void CauseIndex::add(const Cause& cause, Int finding, Int run) {
  std::size_t node = child(0, cause.kind);
  for (const std::string& need : cause.needs) node = child(node, need);
  Int& first = nodes_[node].first_by_run.try_emplace(run, finding).first->second;
  first = std::min(first, finding);
  if (cause.kin.empty() || !nodes_[node].needs.empty()) return;
  nodes_[node].needs = cause.needs;
  for (const std::string& need : cause.needs) kin_[{cause.kind + cause.kin, need}].push_back(node);
}

void CauseIndex::collect_met(std::size_t node, std::span<const std::string> traits,
                             std::vector<std::size_t>& met) const {
  met.push_back(node);
  const auto& children = nodes_[node].children;
  for (std::size_t i = 0; i < traits.size(); ++i) {
    if (const auto next = children.find(traits[i]); next != children.end())
      collect_met(next->second, traits.subspan(i + 1), met);
  }
}

std::vector<std::size_t> CauseIndex::kindred(const Cause& failure) const {
  const std::vector<std::size_t>* fewest = nullptr;
  for (const std::string& trait : failure.traits) {
    const auto found = kin_.find({failure.kind + failure.kin, trait});
    if (found == kin_.end()) return {};
    if (fewest == nullptr || found->second.size() < fewest->size()) fewest = &found->second;
  }
  std::vector<std::size_t> nodes = fewest == nullptr ? std::vector<std::size_t>() : *fewest;
  std::erase_if(nodes, [&](std::size_t node) {
    return !std::ranges::includes(nodes_[node].needs, failure.traits);
  });
  return nodes;
}

std::optional<Int> CauseIndex::first_of(const std::vector<std::size_t>& nodes,
                                        std::optional<Int> apart_from) const {
  std::optional<Int> first;
  for (const std::size_t node : nodes) {
    for (const auto& [run, finding] : nodes_[node].first_by_run) {
      if (run != apart_from) first = std::min(first.value_or(finding), finding);
    }
  }
  return first;
}

std::optional<Int> CauseIndex::find(const Cause& failure, std::optional<Int> apart_from) const {
  const auto kind = nodes_[0].children.find(failure.kind);
  if (kind == nodes_[0].children.end()) return std::nullopt;
  std::vector<std::size_t> met;
  collect_met(kind->second, failure.traits, met);
  const std::optional<Int> first = first_of(met, apart_from);
  return first || failure.kin.empty() ? first : first_of(kindred(failure), apart_from);
}

}  // namespace tensorcheck
