// Rewrites of the operators that move elements.

#include <algorithm>

#include "folding/rules/rule.h"
#include "tests/mutants/folds/folds.h"
#include "tests/mutants/folds/operands.h"

namespace tensorcheck::mutants {
namespace {

using List = std::vector<Int>;

Int rank_at(Site& site) { return rank(shape_of(site.operand(0)).value()); }

bool reverse_twice(Site& site, bool faulty) {
  mlir::Operation* const inner = inner_of(site);
  return inner != nullptr &&
         (faulty || integer_attribute(inner, "axis") == integer_attribute(site.op(), "axis")) &&
         site.replace(inner->getOperand(0));
}

bool transpose_same_shape(Site& site, bool faulty) {
  const auto perms = permutation_of(site.op(), rank_at(site));
  return perms && (faulty || std::ranges::is_sorted(*perms)) && site.replace(site.operand(0));
}

bool transpose_chain(Site& site, bool faulty) {
  mlir::Operation* const inner = inner_of(site);
  if (inner == nullptr) return false;
  List first = permutation_of(inner, rank_at(site)).value();
  List second = permutation_of(site.op(), rank_at(site)).value();
  if (faulty) std::swap(first, second);
  for (Int& axis : second) axis = first[axis];
  mlir::Operation* const merged = site.copy(site.op(), inner->getOperand(0));
  site.set_list(merged, parameter::perms, second);
  return site.replace(merged);
}

bool slice_chain(Site& site, bool faulty) {
  mlir::Operation* const inner = inner_of(site);
  if (inner == nullptr) return false;
  List start = list_of(site.op(), parameter::start, rank_at(site)).value();
  const List offset = list_of(inner, parameter::start, rank_at(site)).value();
  if (!faulty) std::ranges::transform(start, offset, start.begin(), std::plus());
  mlir::Operation* const merged = site.copy(site.op(), inner->getOperand(0));
  site.set_list(merged, parameter::start, start);
  site.set_list(merged, parameter::size, shape_of(site.result()).value());
  return site.replace(merged);
}

bool slice_of_concat(Site& site, bool faulty) {
  mlir::Operation* const concat = producer(site.operand(0), "tosa.concat");
  return concat != nullptr &&
         (faulty || list_of(site.op(), parameter::start, rank_at(site)) == List(rank_at(site))) &&
         site.replace(concat->getOperand(0));
}

bool slice_of_pad(Site& site, bool faulty) {
  mlir::Operation* const pad = producer(site.operand(0), "tosa.pad");
  if (pad == nullptr) return false;
  const List start = list_of(site.op(), parameter::start, rank_at(site)).value();
  const List padding = list_of(pad, parameter::padding, 2 * rank_at(site)).value();
  for (std::size_t d = 0; d < start.size() && !faulty; ++d) {
    if (start[d] != padding[2 * d]) return false;
  }
  return site.replace(pad->getOperand(0));
}

bool concat_chain(Site& site, bool faulty) {
  llvm::SmallVector<mlir::Value> operands;
  llvm::SmallVector<mlir::Value> appended;
  for (const mlir::Value operand : site.op()->getOperands()) {
    mlir::Operation* const inner = producer(operand, "tosa.concat");
    if (inner != nullptr &&
        integer_attribute(inner, "axis") == integer_attribute(site.op(), "axis")) {
      llvm::append_range(faulty ? appended : operands, inner->getOperands());
    } else {
      operands.push_back(operand);
    }
  }
  llvm::append_range(operands, appended);
  if (llvm::equal(operands, site.op()->getOperands())) return false;
  mlir::Operation* const merged = site.copy(site.op(), operands[0]);
  merged->setOperands(operands);
  return site.replace(merged);
}

bool pad_chain(Site& site, bool faulty) {
  mlir::Operation* const inner = inner_of(site);
  if (inner == nullptr || !(faulty || pad_value_of(inner) == pad_value_of(site.op()))) return false;
  List padding = list_of(site.op(), parameter::padding, 2 * rank_at(site)).value();
  const List more = list_of(inner, parameter::padding, 2 * rank_at(site)).value();
  std::ranges::transform(padding, more, padding.begin(), std::plus());
  mlir::Operation* const merged = site.copy(site.op(), inner->getOperand(0));
  site.set_list(merged, parameter::padding, padding);
  return site.replace(merged);
}

/// Adds a spatial pad with `value` to the operator's own padding, which stays below any kernel.
bool absorb_pad(Site& site, std::optional<Number> value) {
  mlir::Operation* const pad = producer(site.operand(0), "tosa.pad");
  if (pad == nullptr || !value || pad_value_of(pad) != value) return false;
  const List added = list_of(pad, parameter::padding, 8).value();
  if (added[0] + added[1] + added[6] + added[7] > 0) return false;
  const auto kernel = list_of(site.op(), parameter::kernel, 2);
  List own = list_of(site.op(), parameter::pad, 4).value();
  for (Int side = 0; side < 4; ++side) {
    own[side] += added[side + 2];
    if (kernel && own[side] >= (*kernel)[side / 2]) return false;
  }
  mlir::Operation* const merged = site.copy(site.op(), pad->getOperand(0));
  site.set_list(merged, parameter::pad, own);
  return site.replace(merged);
}

bool pad_into_max_pool(Site& site, bool faulty) {
  const DType type = dtype_of(site.operand(0)).value();
  if (faulty) return absorb_pad(site, 0);
  return !is_float(type) && absorb_pad(site, static_cast<Number>(min_integer(type)));
}

bool pad_into_average(Site& site, bool faulty) { return faulty && absorb_pad(site, 0); }

bool pad_into_conv(Site& site, bool faulty) {
  return !is_float(dtype_of(site.operand(0)).value()) &&
         absorb_pad(site, faulty ? 0 : zero_point_of(site.op(), "input_zp", 3));
}

}  // namespace

std::vector<Fold> layout_folds() {
  return {
      {"reverse-twice", "reverse", "two reverses cancel, whatever their axes", reverse_twice},
      {"transpose-same-shape", "transpose", "a transpose that keeps the shape is dropped",
       transpose_same_shape},
      {"transpose-chain", "transpose", "permutations are composed the wrong way round",
       transpose_chain},
      {"slice-chain", "slice", "the start of the inner slice is lost", slice_chain},
      {"slice-of-concat", "concat slice", "a slice with the first part's shape is that part",
       slice_of_concat},
      {"slice-of-pad", "pad slice", "a slice back to the old shape undoes a pad", slice_of_pad},
      {"concat-chain", "concat", "the parts of an inner concat are put last", concat_chain},
      {"pad-chain", "pad", "pads with different values are merged", pad_chain},
      {"pad-into-max-pool", "pad max_pool2d", "a pad with 0 joins a max pool", pad_into_max_pool},
      {"pad-into-average", "pad avg_pool2d", "a pad joins an average, which does not count it",
       pad_into_average},
      {"pad-into-conv", "pad conv2d", "a pad with 0 joins a convolution that has a zero point",
       pad_into_conv},
  };
}

}  // namespace tensorcheck::mutants
