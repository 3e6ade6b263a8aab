#pragma once

#include "reference/fast/product.h"

namespace tensorcheck::fast {

/// Whether `output` holds exactly the sums of a bare `product` of small integers, by Freivalds'
/// test. False says nothing: the test may not apply, or the output may have been rounded.
///
/// Each row gets a weight r, uniform over 2^32 values and new on each call. For each column, the
/// weighted sum of the outputs must equal the sum over the terms of (the weighted sum of the dense
/// factor) times the gathered one, modulo 2^64. Suppose that one output is off by e, whatever the
/// others are. Then 0 < |e| <= 2^25, so two values of its r differ in r e by less than 2^57 and not
/// by 0, and at most one of them balances the column. A miss has a probability of at most 2^-32.
bool projection_confirms(const Product& product, const Tensor& output);

}  // namespace tensorcheck::fast
