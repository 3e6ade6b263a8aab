#pragma once

#include <variant>

#include "reference/vocabulary/concat.h"
#include "reference/vocabulary/conv.h"
#include "reference/vocabulary/elementwise.h"
#include "reference/vocabulary/matmul.h"
#include "reference/vocabulary/normalization.h"
#include "reference/vocabulary/pool.h"
#include "reference/vocabulary/reduce.h"
#include "reference/vocabulary/resample.h"

namespace tensorcheck {

/// The operators that a backend can be asked to run. Graphs have these and more.
using KernelOperator = std::variant<Conv, Pool, MatMul, InnerProduct, Unary, Binary, Select, Cast,
                                    WeightedSum, Normalization, Softmax, Reduce, Concat, Resample>;

/// Builds a visitor from one lambda for each alternative.
template <class... Lambdas>
struct Overloaded : Lambdas... {
  using Lambdas::operator()...;
};
template <class... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

}  // namespace tensorcheck
