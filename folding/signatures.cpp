#include "folding/signatures.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <array>
#include <limits>

#include "ir/dialects.h"
#include "ir/import.h"
#include "ir/lowering.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

constexpr unsigned many = std::numeric_limits<unsigned>::max();

struct Arity {
  std::string_view operators;
  unsigned min_operands;
  unsigned max_operands;
  unsigned results = 1;
  unsigned regions = 0;
  bool pure = true;
};

// Where the operand counts differ, LLVM 21 turned attributes into operands.
constexpr auto signatures = std::to_array<Arity>({
    {"const const_shape", 0, 0},
    {"abs argmax bitwise_not cast ceil clamp clz cos dim erf exp floor identity log logical_not "
     "max_pool2d reciprocal reduce_all reduce_any reduce_max reduce_min reduce_prod reduce_product "
     "reduce_sum reverse rsqrt sigmoid sin tanh exp2_shape log2_ceil_shape log2_floor_shape",
     1, 1},
    {"add arithmetic_right_shift bitwise_and bitwise_or bitwise_xor div equal gather greater "
     "greater_equal int_div intdiv logical_and logical_left_shift logical_or logical_right_shift "
     "logical_xor maximum minimum pow sub table add_shape div_ceil_shape div_floor_shape max_shape "
     "min_shape mod_shape mul_shape sub_shape cast_from_block_scaled",
     2, 2},
    {"apply_scale fully_connected scatter select slice_shape", 3, 3},
    {"matmul_t_block_scaled", 4, 4},
    {"reshape tile transpose", 1, 2},
    {"avg_pool2d negate slice", 1, 3},
    {"resize", 1, 4},
    {"rescale", 1, 5},
    {"mul pad", 2, 3},
    {"matmul", 2, 4},
    {"conv2d conv3d depthwise_conv2d transpose_conv2d", 3, 5},
    {"concat", 1, many},
    {"concat_shape", 0, many},
    {"rfft2d cast_to_block_scaled", 1, 1, 2},
    {"fft2d", 2, 2, 2},
    {"cond_if", 1, many, many, 2},
    {"while_loop", 0, many, many, 2},
    {"yield", 0, many, 0},
    {"custom", 0, many, many, 0, false},
    {"variable", 0, 0, 0, 0, false},
    {"variable.read variable_read", 0, 0, 1, 0, false},
    {"variable.write variable_write", 1, 1, 0, 0, false},
});

const Arity* find_signature(mlir::Operation* op) {
  static const auto by_name = [] {
    llvm::StringMap<const Arity*> map;
    for (const Arity& signature : signatures) {
      for (const auto& name : split(signature.operators, ' ')) map["tosa." + name] = &signature;
    }
    return map;
  }();
  return by_name.lookup(name_of(op));
}

/// For an operator outside TOSA.
bool only_computes(mlir::Operation* op) {
  static const auto names = [] {
    llvm::StringSet<> set{"tensor.cast", "arith.constant", "stablehlo.return"};
    for (const DialectLowering& dialect : dialect_lowerings()) {
      for (const std::string_view name : dialect.operators()) {
        if (name != "custom_call") set.insert(std::string(dialect.name) + "." + std::string(name));
      }
    }
    return set;
  }();
  return names.contains(name_of(op)) || constant_elements(op);
}

void check_count(mlir::Operation* op, const char* what, unsigned count, unsigned low,
                 unsigned high) {
  if (low <= count && count <= high) return;
  const std::string range = low == high    ? std::to_string(low)
                            : high == many ? "at least " + std::to_string(low)
                                           : std::to_string(low) + " to " + std::to_string(high);
  fail_at(op, std::string("the number of ") + what + " must be " + range + ", not " +
                  std::to_string(count));
}

void check_tosa_signature(mlir::Operation* op) {
  const Arity* const signature = find_signature(op);
  if (signature == nullptr) fail_at(op, "unknown operator");
  check_count(op, "operands", op->getNumOperands(), signature->min_operands,
              signature->max_operands);
  if (signature->results != many) {
    check_count(op, "results", op->getNumResults(), signature->results, signature->results);
  }
  check_count(op, "regions", op->getNumRegions(), signature->regions, signature->regions);
  for (mlir::Region& region : op->getRegions()) {
    if (!region.hasOneBlock() || region.front().empty() ||
        name_of(&region.front().back()) != "tosa.yield") {
      fail_at(op, "each region must be one block that ends in tosa.yield");
    }
  }
}

/// MLIR takes any operation that it does not know for a possible terminator.
void check_function_end(mlir::Operation* function) {
  for (mlir::Block& block : function->getRegion(0)) {
    const std::string_view dialect = dialect_of(&block.back());
    if (dialect == "tosa" || find_lowering(dialect) != nullptr)
      fail_at(&block.back(), "a return must follow");
  }
}

/// What the spelling of an operator other than a constant says of its release.
std::optional<ConstantKey> key_shown_by(mlir::Operation* op) {
  const std::string_view name = name_of(op);
  const Arity* const signature = find_signature(op);
  if (signature == nullptr) return std::nullopt;
  const auto old_if = [](bool old) { return old ? ConstantKey::value : ConstantKey::values; };
  if (matches("tosa.int_div|tosa.div|tosa.reduce_prod|tosa.fully_connected|tosa.variable.*",
              std::string(name))) {
    return ConstantKey::value;
  }
  if (name == "tosa.intdiv" || name == "tosa.reduce_product" ||
      name.starts_with("tosa.variable_")) {
    return ConstantKey::values;
  }
  if (name == "tosa.clamp") return old_if(op->hasAttr("min_int"));
  if (name == "tosa.transpose") return old_if(op->getNumOperands() == 2);
  if (name == "tosa.pad")
    return old_if(op->getNumOperands() == 2 ||
                  !mlir::isa<mlir::OpaqueType>(op->getOperand(1).getType()));
  if (signature->min_operands != signature->max_operands && signature->max_operands != many) {
    return old_if(op->getNumOperands() == signature->min_operands);
  }
  return std::nullopt;
}

}  // namespace

void check_signatures(mlir::Operation* root, bool allow_unregistered) {
  root->walk([&](mlir::Operation* op) {
    const std::string_view dialect = dialect_of(op);
    if (dialect == "tosa") {
      check_tosa_signature(op);
    } else if (name_of(op) == "func.func") {
      check_function_end(op);
    } else if (!allow_unregistered && !is_known_dialect(dialect)) {
      fail_at(op, "unknown operator; --allow-unregistered-dialect passes it through");
    }
  });
}

bool is_pure(mlir::Operation* op) {
  const auto stop_at_effect = [](mlir::Operation* inner) {
    const Arity* const signature = find_signature(inner);
    const bool pure = signature != nullptr ? signature->pure : only_computes(inner);
    return pure ? mlir::WalkResult::advance() : mlir::WalkResult::interrupt();
  };
  return op->getNumResults() > 0 && !op->walk(stop_at_effect).wasInterrupted();
}

std::optional<ConstantKey> find_constant_key(mlir::Operation* root) {
  std::optional<ConstantKey> key;
  root->walk([&](mlir::Operation* op) {
    if (name_of(op).starts_with("tosa.const")) {
      key = attribute(op, "value") ? ConstantKey::value : ConstantKey::values;
      return mlir::WalkResult::interrupt();
    }
    if (!key) key = key_shown_by(op);
    return mlir::WalkResult::advance();
  });
  return key;
}

}  // namespace tensorcheck
