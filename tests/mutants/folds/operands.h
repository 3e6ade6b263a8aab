#pragma once

#include "folding/rules/rule.h"

namespace tensorcheck::mutants {

inline DType type_of(mlir::Value value) { return dtype_of(value).value(); }
/// The operation that gives the first operand, if it has the name of the site's own.
inline mlir::Operation* inner_of(Site& site) {
  return producer(site.operand(0), name_of(site.op()));
}

}  // namespace tensorcheck::mutants
