#pragma once

// For each family a generator, and for each operator the ways to make it smaller.

#include "properties/kernels/generators/stratum.h"
#include "properties/kernels/generators/variants.h"

namespace tensorcheck {

Problem draw_conv(const Stratum& stratum);  ///< And deconv.
Problem draw_pool(const Stratum& stratum);
Problem draw_matmul(const Stratum& stratum);
Problem draw_inner_product(const Stratum& stratum);
Problem draw_eltwise(const Stratum& stratum);
Problem draw_binary(const Stratum& stratum);
Problem draw_prelu(const Stratum& stratum);
Problem draw_reorder(const Stratum& stratum);
Problem draw_sum(const Stratum& stratum);
Problem draw_softmax(const Stratum& stratum);
Problem draw_normalization(const Stratum& stratum);  ///< All three kinds.
Problem draw_reduction(const Stratum& stratum);
Problem draw_concat(const Stratum& stratum);
Problem draw_resampling(const Stratum& stratum);

/// The pass, types, layouts and fused steps of a layer with these operand shapes.
Problem draw_product(const Stratum& stratum, const KernelOperator& op, const Shape& x,
                     const Shape& w, const Shape& bias);

void simplify(const Conv& op, Variants& variants);
void simplify(const Pool& op, Variants& variants);
void simplify(const MatMul& op, Variants& variants);
void simplify(const InnerProduct& op, Variants& variants);
void simplify(const Unary& op, Variants& variants);
void simplify(const Binary& op, Variants& variants);
void simplify(const Select& op, Variants& variants);
void simplify(const Cast& op, Variants& variants);
void simplify(const WeightedSum& op, Variants& variants);
void simplify(const Softmax& op, Variants& variants);
void simplify(const Normalization& op, Variants& variants);
void simplify(const Reduce& op, Variants& variants);
void simplify(const Concat& op, Variants& variants);
void simplify(const Resample& op, Variants& variants);

}  // namespace tensorcheck
