#pragma once

#include <functional>

#include "reference/fast/inner/polynomial.h"

namespace tensorcheck::fast {

/// The second factor of a product, which may be too large to hold. It gives the `opened` matrices
/// of some terms and some columns, as a box of its last two dimensions.
using FactorBlocks = std::function<InnerValue(const Box& block)>;

/// As `matrix_product` of the reference, without transposes. `a` has been `opened`.
InnerValue matrix_product(const InnerValue& a, const FactorBlocks& b, const Shape& shape,
                          const Arithmetic& arithmetic);

}  // namespace tensorcheck::fast
