#pragma once

#include "reference/fast/product.h"

namespace tensorcheck::fast {

/// Whether the real bounds of some elements of `output`, new ones on each call, show that the
/// bounds say something, and with `together` that the errors are not too large together. False
/// says nothing.
///
/// They are too large when over half of the elements that are judged together have an unusual
/// error. At most 3 of 48 such elements that are drawn independently then have one with a
/// probability below (1 + 48 + 1128 + 17296) / 2^48 < 2^-33.
bool passes_spot_check(const Call& call, const Product& product, const Tensor& output,
                       bool together);

}  // namespace tensorcheck::fast
