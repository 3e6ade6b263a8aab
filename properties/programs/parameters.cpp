#include "properties/programs/parameters.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace tensorcheck::programs {
namespace {

std::string index_text(const AffineIndex& index) {
  std::vector<std::string> terms;
  for (Int d = 0; d < std::ssize(index.factors); ++d) {
    const Int factor = index.factors[d];
    if (factor != 0)
      terms.push_back(factor == 1 ? fmt::format("d{}", d) : fmt::format("d{} * {}", d, factor));
  }
  if (index.offset != 0 || terms.empty()) terms.push_back(std::to_string(index.offset));
  std::string text = join(terms, " + ");
  if (index.divisor != 1) text = fmt::format("({}) floordiv {}", text, index.divisor);
  return index.modulus == 0 ? text : fmt::format("({}) mod {}", text, index.modulus);
}

}  // namespace

std::vector<std::string> Key::words_for(Int entry) const {
  const std::vector<std::string> all = split(words, ' ');
  std::vector<std::string> chosen;
  for (Int i = 0; i < std::ssize(all); ++i) {
    if (kind == Kind::flags ? has_bit(entry, i) : entry == i) chosen.push_back(all[i]);
  }
  return chosen;
}

AffineMap picking(Int dimensions, const List& picked) {
  AffineMap map{dimensions};
  for (const Int d : picked) map.results.emplace_back(AffineIndex{List(dimensions)}).factors[d] = 1;
  return map;
}

Int plain_dimension(const AffineIndex& index) {
  const Int count = std::ssize(index.factors);
  const Int d = std::ranges::find(index.factors, 1) - index.factors.begin();
  return d < count && index == picking(count, {d}).results[0] ? d : -1;
}

AffineMap without_dimension(AffineMap map, Int d) {
  std::erase_if(map.results, [&](const AffineIndex& index) { return plain_dimension(index) == d; });
  for (AffineIndex& index : map.results) index.factors.erase(index.factors.begin() + d);
  --map.dimensions;
  return map;
}

std::vector<AffineMap> simpler_maps(const AffineMap& map) {
  std::vector<AffineMap> simpler{map};
  std::ranges::sort(simpler[0].results, std::greater(), &AffineIndex::factors);
  for (std::size_t r = 0; r < map.results.size(); ++r) {
    const auto variant = [&]() -> AffineIndex& { return simpler.emplace_back(map).results[r]; };
    variant().offset = 0;
    variant().divisor = 1;
    variant().modulus = 0;
    if (plain_dimension(map.results[r]) >= 0) continue;
    for (Int d = 0; d < map.dimensions; ++d) {
      if (map.results[r].factors[d] == 0) continue;
      for (const Int factor : {0, 1}) variant().factors[d] = factor;
    }
  }
  std::erase(simpler, map);
  return simpler;
}

std::vector<std::string_view> traits_of(const AffineMap& map) {
  List picked;
  for (const AffineIndex& index : map.results) picked.push_back(plain_dimension(index));
  if (std::ranges::count(picked, -1) > 0) return {"computed-index"};
  std::vector<std::string_view> traits;
  if (!std::ranges::is_sorted(picked)) traits.emplace_back("permuted");
  if (std::ssize(picked) < map.dimensions) traits.emplace_back("projected");
  return traits;
}

std::string map_text(const AffineMap& map) {
  std::vector<std::string> dimensions(map.dimensions);
  for (Int d = 0; d < map.dimensions; ++d) dimensions[d] = fmt::format("d{}", d);
  std::vector<std::string> results(map.results.size());
  std::ranges::transform(map.results, results.begin(), index_text);
  return fmt::format("affine_map<({}) -> ({})>", join(dimensions, ", "), join(results, ", "));
}

}  // namespace tensorcheck::programs
