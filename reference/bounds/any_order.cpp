#include "reference/bounds/any_order.h"

#include <algorithm>
#include <cmath>

namespace tensorcheck {

AnyOrder::AnyOrder(const Real& factor)
    : real_(factor),
      reach_(std::max(factor.bound().magnitude(), 1.0)),
      mass_(factor.bound().magnitude()) {}

Bound AnyOrder::bound() const {
  // The half leaves room for the roundings on the way.
  const bool fits = reach_ <= real_.arithmetic().format().max_finite / 2;
  return fits ? real_.bound() : hull(real_.bound(), Bound::anything());
}

AnyOrder AnyOrder::operator-() const {
  AnyOrder negated = *this;
  negated.real_ = -real_;
  return negated;
}

AnyOrder AnyOrder::operator*(const AnyOrder& other) const {
  const Arithmetic& arithmetic = real_.arithmetic();
  const double reach = reach_ * other.reach_;
  const double mass = mass_ * other.mass_;
  const Int spared = spared_ + other.spared_;
  Bound product = (real_ * other.real_).bound();
  // Another order rounds each term at its own size, and also where the last step of this one was
  // exact. But if a product of plain factors is exact, so is each part of it, which has no more
  // bits.
  if (!product.definite() || spared > 0)
    product = widened(product, arithmetic.gamma(2 + spared) * mass);
  // A partial product is the whole over at most `reach`. Where it may underflow, the other factors
  // enlarge what it loses by no more than that.
  const double min_normal = arithmetic.format().min_normal;
  const bool stays_normal =
      product.definite() && (product.value == 0 || std::abs(product.value) >= min_normal * reach);
  if (!stays_normal && std::isfinite(reach)) {
    const bool flushes = arithmetic.numerics().subnormals != Subnormals::kept;
    product = widened(product, reach * (flushes ? min_normal : ulp(0, arithmetic.type())));
  }
  AnyOrder result(real_.with(product));
  result.reach_ = reach;
  result.mass_ = mass;
  return result;
}

AnyOrderSum& AnyOrderSum::add(const AnyOrder& term) {
  sum_.add(term.real_.bound(), arithmetic_->type());
  reach_ += term.reach_;
  mass_ += term.mass_;
  return *this;
}

AnyOrder AnyOrderSum::total() const {
  AnyOrder result(Real(sum_.total(), *arithmetic_));
  result.reach_ = std::max(reach_, 1.0);
  result.mass_ = mass_;
  result.spared_ = result.real_.bound().definite() ? sum_.scale().terms : 0;
  return result;
}

}  // namespace tensorcheck
