#include "properties/verify/altered_numbers.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <vector>

namespace tensorcheck {
namespace {

using Numbers = std::vector<long double>;

/// The usual rounds get through a shorter one.
constexpr Int least_elements = 16;

/// A constant's counterpart is sought among those of its size that stand so near to it in order.
constexpr Int reach = 2;

/// By their sizes. NaN has no place among ordered numbers, so an infinity stands in for it.
std::map<Int, std::vector<Numbers>> own_constants(const ComparedGraph& side) {
  std::map<Int, std::vector<Numbers>> constants;
  for (const Node& node : side.graph->body.nodes) {
    const auto* constant = std::get_if<Constant>(&node.action);
    if (constant == nullptr || side.shared[node.results[0]]) continue;
    const Tensor& tensor = *constant->tensor;
    if (tensor.size() < least_elements) continue;
    Numbers& numbers = constants[tensor.size()].emplace_back(tensor.size());
    for (Int i = 0; i < tensor.size(); ++i) {
      numbers[i] =
          is_float(tensor.dtype()) ? tensor.at(i) : static_cast<long double>(tensor.integer_at(i));
      if (std::isnan(numbers[i])) numbers[i] = HUGE_VALL;
    }
  }
  return constants;
}

/// Place by place, or if that is most of them, as after a transposition, in any order.
Numbers differing(Numbers own, Numbers other) {
  Numbers numbers;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i] != other[i]) numbers.push_back(own[i]);
  }
  if (2 * numbers.size() <= own.size()) return numbers;
  std::ranges::sort(own);
  std::ranges::sort(other);
  numbers.clear();
  std::ranges::set_difference(own, other, std::back_inserter(numbers));
  return numbers;
}

}  // namespace

AlteredNumbers altered_numbers(const ComparedGraph& side, const ComparedGraph& other) {
  std::map<Int, std::vector<Numbers>> theirs = own_constants(other);
  AlteredNumbers altered;
  for (const auto& [size, constants] : own_constants(side)) {
    const std::vector<Numbers>& candidates = theirs[size];
    for (Int i = 0; i < std::ssize(constants); ++i) {
      Numbers fewest = constants[i];
      for (Int k = std::max<Int>(i - reach, 0); k <= i + reach && k < std::ssize(candidates); ++k) {
        Numbers numbers = differing(constants[i], candidates[k]);
        if (numbers.size() < fewest.size()) fewest = std::move(numbers);
      }
      if (4 * std::ssize(fewest) > size) continue;
      const std::set<long double> numbers(fewest.begin(), fewest.end());
      altered.elements +=
          std::ranges::count_if(constants[i], [&](long double x) { return numbers.contains(x); });
      altered.numbers.insert(numbers.begin(), numbers.end());
    }
  }
  return altered;
}

}  // namespace tensorcheck
