#include "properties/kernels/generators/constrained.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "optimized/size_rules.h"
#include "properties/engine/draw.h"
#include "properties/kernels/free_sizes.h"

namespace tensorcheck {
namespace {

/// A list has as many operands as `inputs` names.
void fit_list(const Scope& scope, Primitive& primitive) {
  const std::size_t count = DeclaredInputs(scope.inputs).list().size();
  if (count == 0 || (scope.family != Family::sum && scope.family != Family::concat)) return;
  primitive.operands.resize(count, TensorSpec(primitive.operands.back()));
  if (auto* const sum = std::get_if<WeightedSum>(&primitive.op)) sum->weights.resize(count, 1);
}

/// Size `which` should be `value`, and none may grow.
std::vector<Wish> lowering(std::vector<Wish> sizes, std::size_t which, Int value) {
  for (Wish& size : sizes) size.most = size.value;
  sizes[which].most -= 1;
  sizes[which].value = value;
  std::rotate(sizes.begin(), sizes.begin() + which, sizes.begin() + which + 1);
  return sizes;
}

/// With the largest size that can be smaller at about half.
std::optional<Primitive> about_halved(const Scope& scope, const Primitive& primitive) {
  const SizeRules rules(scope, primitive);
  std::vector<Wish> sizes = rules.sizes();
  std::ranges::stable_sort(sizes, std::greater(), &Wish::value);
  for (std::size_t i = 0; i < sizes.size() && sizes[i].value > 1; ++i) {
    if (auto smaller = rules.nearest(lowering(sizes, i, sizes[i].value / 2))) return smaller;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Primitive> with_allowed_sizes(const Scope& scope, Primitive primitive) {
  fit_list(scope, primitive);
  const SizeRules rules(scope, primitive);
  // Of two sizes that are tied together, the earlier has its way.
  std::vector<Wish> wishes;
  const std::vector<Wish> drawn = rules.sizes();
  const std::vector<Int> order = draw::permutation(std::ssize(drawn));
  std::ranges::transform(order, std::back_inserter(wishes), [&](Int i) { return drawn[i]; });
  std::optional<Primitive> fitted = rules.nearest(wishes);
  if (!fitted) return std::nullopt;

  // Most drawn sizes are small, and would all become the first multiple that is allowed.
  const std::vector<Wish> raised = SizeRules(scope, *fitted).sizes();
  for (std::size_t i = 0; i < wishes.size(); ++i) {
    const Int allowed = raised[order[i]].value;
    if (allowed > wishes[i].value && draw::percent(50))
      wishes[i].value = allowed * draw::between(2, 5);
  }
  if (auto varied = rules.nearest(wishes)) fitted = std::move(varied);

  // A few milliseconds, or some times what the smallest case takes.
  double most_cost = std::max(2 * cost_of(primitive), 0x1p22);
  for (Wish& wish : wishes) wish.value = 1;
  if (const auto least = rules.nearest(wishes))
    most_cost = std::max(most_cost, 8 * cost_of(*least));
  while (cost_of(*fitted) > most_cost) {
    std::optional<Primitive> smaller = about_halved(scope, *fitted);
    if (!smaller) break;
    fitted = std::move(smaller);
  }
  return fitted;
}

std::vector<Primitive> with_smaller_allowed_sizes(const Scope& scope, const Primitive& primitive) {
  const SizeRules rules(scope, primitive);
  const std::vector<Wish> sizes = rules.sizes();
  std::vector<Primitive> list;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    for (const Int value : smaller_sizes(sizes[i].value)) {
      std::optional<Primitive> smaller = rules.nearest(lowering(sizes, i, value));
      if (smaller && *smaller != primitive && std::ranges::count(list, *smaller) == 0)
        list.push_back(std::move(*smaller));
    }
  }
  return list;
}

}  // namespace tensorcheck
