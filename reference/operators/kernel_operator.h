#pragma once

#include <variant>

#include "reference/operators/concat.h"
#include "reference/operators/conv.h"
#include "reference/operators/elementwise.h"
#include "reference/operators/local_response.h"
#include "reference/operators/matmul.h"
#include "reference/operators/normalization.h"
#include "reference/operators/pool.h"
#include "reference/operators/reduce.h"
#include "reference/operators/resample.h"
#include "reference/operators/shuffle.h"

namespace tensorcheck {

/// The operators that kernel libraries offer by themselves. Graphs have these and more.
using KernelOperator =
    std::variant<Conv, Pool, MatMul, InnerProduct, Unary, Binary, Select, Cast, WeightedSum,
                 Normalization, Softmax, Reduce, Concat, Resample, LocalResponse, Shuffle>;

/// The variant that has the alternatives of another, and `Others`.
template <class Variant, class... Others>
struct JoinedWith;
template <class... Kernels, class... Others>
struct JoinedWith<std::variant<Kernels...>, Others...> {
  using Type = std::variant<Kernels..., Others...>;
};

/// What stored files call an operator. It never changes.
template <class Op>
constexpr auto json_tag(const Op& /*op*/) -> decltype(+Op::tag) {
  return Op::tag;
}

/// Builds a visitor from one lambda for each alternative.
template <class... Lambdas>
struct Overloaded : Lambdas... {
  using Lambdas::operator()...;
};
template <class... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

}  // namespace tensorcheck
