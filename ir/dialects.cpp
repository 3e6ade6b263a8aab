#include <array>
#include <unordered_map>

#include "ir/dialect.h"

namespace tensorcheck {

// Each is defined in its dialect's directory.
Dialect tosa_dialect();
Dialect core_dialect();
Dialect tf_dialect();
Dialect tfl_dialect();
Dialect stablehlo_dialect();
Dialect paddle_dialect();

namespace {

struct Listing {
  const Dialect* dialect;
  const DialectOperator* op;  ///< Null for a prefix.
};

const Listing* find_listing(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, Listing> map;
    for (const Dialect& dialect : dialects()) {
      for (const std::string_view prefix : dialect.prefixes) map[prefix] = {&dialect, nullptr};
      for (const DialectOperator& op : dialect.operators) map[op.name] = {&dialect, &op};
    }
    return map;
  }();
  auto found = by_name.find(name);
  if (found == by_name.end()) found = by_name.find(name.substr(0, name.find('.')));
  return found == by_name.end() ? nullptr : &found->second;
}

}  // namespace

std::span<const Dialect> dialects() {
  static const std::array all{tosa_dialect(), core_dialect(),      tf_dialect(),
                              tfl_dialect(),  stablehlo_dialect(), paddle_dialect()};
  return all;
}

const Dialect* find_dialect(std::string_view name) {
  const Listing* const listing = find_listing(name);
  return listing != nullptr ? listing->dialect : nullptr;
}

const DialectOperator* find_operator(std::string_view name) {
  const Listing* const listing = find_listing(name);
  return listing != nullptr ? listing->op : nullptr;
}

bool has_role(mlir::Operation* op, OperatorRole role) {
  const DialectOperator* const listed = find_operator(name_of(op));
  return listed != nullptr && listed->role == role;
}

}  // namespace tensorcheck
