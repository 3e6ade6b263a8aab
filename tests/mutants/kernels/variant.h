#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reference/tensor/names.h"
#include "tests/mutants/kernels/faults.h"

namespace tensorcheck::mutants {

enum class Order {
  forward,
  reversed,
  pairwise,
  blocked,  ///< Eight lanes, within blocks of 64 terms.
};
constexpr const char* spellings(Order) { return "forward reversed pairwise blocked"; }

/// One way to build the plain kernels. Without a fault it is correct.
struct Variant {
  Order order = Order::forward;
  bool fma = false;
  std::optional<std::size_t> fault;

  bool has(FaultName name) const { return fault == name.row; }
  std::string label() const {
    return fault ? std::string(kernel_faults.at(*fault).name) : name(order) + (fma ? "-fma" : "");
  }
};

inline std::vector<Variant> correct_variants() {
  std::vector<Variant> variants;
  for (const Order order : every<Order>()) {
    for (const bool fma : {false, true}) variants.push_back({order, fma});
  }
  return variants;
}

inline std::vector<Variant> faulty_variants() {
  std::vector<Variant> variants(kernel_faults.size());
  for (std::size_t row = 0; row < variants.size(); ++row) variants[row].fault = row;
  return variants;
}

}  // namespace tensorcheck::mutants
