// Sizes are found by branch and prune: a range of one size is halved until interval arithmetic
// rules it out, or one value is left.

#include "reference/formula/constraints.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tensorcheck {
namespace {

constexpr Int steps_for_a_wish = 1 << 15;
/// Enough to try each value of one size on its own, twice over.
constexpr Int steps_for_a_proof = 8 * largest_named_size;

}  // namespace

/// For sizes that are tied together by conditions.
class Constraints::Search {
 public:
  struct Unknown {
    Int position;
    Wish wish;
  };

  Search(std::vector<notation::Span>& sizes, Int steps) : sizes_(sizes), steps_(steps) {}

  std::vector<Unknown> unknowns;
  std::vector<const Condition*> conditions;

  /// Settles the unknowns from this one on.
  bool settle(std::size_t first = 0) {
    if (first == unknowns.size()) return possible();
    const auto& [position, wish] = unknowns[first];
    const Int wanted = std::min(std::max(wish.value, wish.least), wish.most);
    std::optional<Int> up = scan(position, wanted, wish.most, true);
    std::optional<Int> down = up == wanted ? wanted : scan(position, wish.least, wanted, false);
    while (up || down) {
      const Int value = !down || (up && *up - wanted <= wanted - *down) ? *up : *down;
      set(position, value, value);
      if (settle(first + 1)) return true;
      if (up == value) up = scan(position, value + 1, wish.most, true);
      if (down == value) down = scan(position, wish.least, value - 1, false);
    }
    set(position, wish.least, wish.most);
    return false;
  }

 private:
  void set(Int position, Int low, Int high) {
    sizes_[position] = {static_cast<double>(low), static_cast<double>(high)};
  }
  bool possible() {
    return --steps_ > 0 && std::ranges::all_of(conditions, [&](const Condition* condition) {
      return condition->test.over(sizes_).may_hold();
    });
  }
  /// The first value from one end that the conditions do not rule out.
  std::optional<Int> scan(Int position, Int low, Int high, bool upward) {
    set(position, low, high);
    if (low > high || !possible()) return std::nullopt;
    if (low == high) return low;
    const Int middle = std::midpoint(low, high);
    const std::optional<Int> near =
        upward ? scan(position, low, middle, true) : scan(position, middle + 1, high, false);
    if (near) return near;
    return upward ? scan(position, middle + 1, high, true) : scan(position, low, middle, false);
  }

  std::vector<notation::Span>& sizes_;
  Int steps_;
};

std::string to_string(const NamedSizes& sizes, const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names)
    text += (text.empty() ? "" : ", ") + name + " = " + std::to_string(sizes.at(name));
  return text;
}

Constraints::Constraints(const std::string& where, std::vector<std::string> names,
                         const std::vector<notation::Expression>& implied)
    : names_(std::move(names)) {
  const auto add = [&](const notation::Expression& expression) {
    Condition condition{{expression, names_}, {}, expression.place};
    if (!condition.test.is_condition())
      expression.place.fail("this is no comparison, such as N % 8 == 0");
    std::vector<std::string> used;
    notation::add_names(expression, used);
    std::erase(used, "inf");
    for (const std::string& name : used)
      condition.sizes.push_back(std::ranges::find(names_, name) - names_.begin());
    conditions_.push_back(std::move(condition));
  };
  std::ranges::for_each(implied, add);
  std::ranges::for_each(notation::parse_expressions({"where", where}), add);
}

void Constraints::require_satisfiable() const {
  if (solve({}, std::ssize(conditions_), steps_for_a_proof)) return;
  Int count = 1;
  while (count < std::ssize(conditions_) && solve({}, count, steps_for_a_proof)) ++count;
  conditions_[count - 1].place.fail("no sizes from 1 to " + std::to_string(largest_named_size) +
                                    " were found that satisfy this" +
                                    (count > 1 ? " and what comes before it" : ""));
}

bool Constraints::concern(const std::string& name) const {
  const Int position = std::ranges::find(names_, name) - names_.begin();
  return std::ranges::any_of(conditions_, [&](const Condition& condition) {
    return std::ranges::count(condition.sizes, position) > 0;
  });
}

bool Constraints::hold(const NamedSizes& sizes) const {
  std::vector<notation::Span> spans(names_.size());
  for (std::size_t i = 0; i < spans.size(); ++i) {
    if (const auto size = sizes.find(names_[i]); size != sizes.end())
      spans[i].low = spans[i].high = static_cast<double>(size->second);
  }
  return std::ranges::all_of(conditions_, [&](const Condition& condition) {
    return condition.test.over(spans).may_hold();
  });
}

std::optional<NamedSizes> Constraints::nearest(std::vector<Wish> wishes) const {
  return solve(std::move(wishes), std::ssize(conditions_), steps_for_a_wish);
}

NamedSizes Constraints::smallest() const {
  return solve({}, std::ssize(conditions_), steps_for_a_proof).value();
}

std::optional<NamedSizes> Constraints::solve(std::vector<Wish> wishes, Int conditions,
                                             Int steps) const {
  for (const std::string& name : names_) {
    if (std::ranges::count(wishes, name, &Wish::name) == 0) wishes.push_back({name});
  }
  // Sizes that no condition ties together are searched apart, so that neither retries the other.
  std::vector<Int> group(names_.size());
  std::iota(group.begin(), group.end(), 0);
  const auto used = std::span(conditions_).first(conditions);
  for (const Condition& condition : used) {
    for (const Int size : condition.sizes)
      std::ranges::replace(group, Int{group[size]}, Int{group[condition.sizes[0]]});
  }
  std::vector<notation::Span> spans(names_.size());
  std::map<Int, Search> searches;
  const auto search_of = [&](Int key) -> Search& {
    return searches.try_emplace(key, spans, steps).first->second;
  };
  for (const Condition& condition : used)
    search_of(condition.sizes.empty() ? -1 : group[condition.sizes[0]])
        .conditions.push_back(&condition);
  for (const Wish& wish : wishes) {
    const Int position = std::ranges::find(names_, wish.name) - names_.begin();
    spans.at(position) = {static_cast<double>(wish.least), static_cast<double>(wish.most)};
    search_of(group[position]).unknowns.push_back({position, wish});
  }
  for (auto& [key, search] : searches) {
    if (!search.settle()) return std::nullopt;
  }
  NamedSizes sizes;
  for (std::size_t i = 0; i < names_.size(); ++i) sizes[names_[i]] = static_cast<Int>(spans[i].low);
  return sizes;
}

}  // namespace tensorcheck
