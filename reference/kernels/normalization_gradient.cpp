#include <vector>

#include "reference/bounds/elementary.h"
#include "reference/kernels/gradients.h"

namespace tensorcheck {
namespace {

/// What the gradients of a normalization are made of.
class NormalizationTerms {
 public:
  NormalizationTerms(const Normalization& norm, const BackwardPass& pass)
      : norm_(norm), pass_(pass) {
    const Shape& x = pass.saved().shape();
    channels_ = broadcast_offsets(masked(x, Int{1} << norm.channel_axis(x)), x);
  }

  Int channel(Int i) const { return channels_[i]; }
  AnyOrder inverse_deviation(Int population) const {
    const Real variance = pass_.real(pass_.saved(norm_.variance_operand())[population]);
    return AnyOrder(1 / sqrt(norm_.epsilon + variance));
  }
  AnyOrder centred(Int i, Int population) const {
    const Real x = pass_.real(pass_.saved()[i]);
    return AnyOrder(norm_.rms ? x : x - x.with(pass_.saved(norm_.mean_operand())[population]));
  }
  AnyOrder scaled_dy(Int i) const {
    return norm_.scale ? pass_.dy(i) * pass_.factor(pass_.saved(1)[channel(i)]) : pass_.dy(i);
  }

 private:
  const Normalization& norm_;
  const BackwardPass& pass_;
  std::vector<Int> channels_;
};

/// With g = dy * scale, d = x - mean and r the inverse deviation,
///
///   dx = r g - r mean(g) - r^3 d mean(g d).
///
/// The second term comes from the mean and the third from the variance, if those depend on x.
void source_gradient(const Normalization& norm, const BackwardPass& pass, BoundTensor& dx) {
  const NormalizationTerms terms(norm, pass);
  const auto lists = populations(norm, dx.shape());
  for (Int s = 0; s < std::ssize(lists); ++s) {
    const AnyOrder r = terms.inverse_deviation(s);
    if (norm.statistics == Statistics::given) {
      for (const Int i : lists[s]) dx[i] = (r * terms.scaled_dy(i)).bound();
      continue;
    }
    AnyOrderSum plain = pass.sum();
    AnyOrderSum weighted = pass.sum();
    for (const Int i : lists[s]) {
      const AnyOrder g = terms.scaled_dy(i);
      plain.add(g);
      weighted.add(g * terms.centred(i, s));
    }
    const AnyOrder share = r * pass.one_over(std::ssize(lists[s]));
    const AnyOrder through_mean = -plain.total() * share;
    const AnyOrder through_variance = -weighted.total() * share * r * r;
    for (const Int i : lists[s]) {
      AnyOrderSum sum = pass.sum();
      sum.add(r * terms.scaled_dy(i)).add(terms.centred(i, s) * through_variance);
      if (!norm.rms) sum.add(through_mean);
      dx[i] = sum.total().bound();
    }
  }
}

/// That of a scale is the sum of dy r d over its channel, and that of a shift the sum of dy.
void parameter_gradient(const Normalization& norm, const BackwardPass& pass, BoundTensor& dx) {
  const NormalizationTerms terms(norm, pass);
  const bool of_scale = norm.scale && pass.operand == 1;
  const auto lists = populations(norm, pass.saved().shape());
  std::vector<AnyOrderSum> sums(dx.size(), pass.sum());
  for (Int s = 0; s < std::ssize(lists); ++s) {
    const AnyOrder r = terms.inverse_deviation(s);
    for (const Int i : lists[s])
      sums[terms.channel(i)].add(of_scale ? pass.dy(i) * terms.centred(i, s) * r : pass.dy(i));
  }
  for (Int c = 0; c < dx.size(); ++c) dx[c] = sums[c].total().bound();
}

}  // namespace

void differentiate(const Normalization& norm, const BackwardPass& pass, BoundTensor& dx) {
  pass.operand == 0 ? source_gradient(norm, pass, dx) : parameter_gradient(norm, pass, dx);
}

/// From the result y: dx = y dy - y sum(y dy), or for the logarithm dx = dy - exp(y) sum(dy).
void differentiate(const Softmax& op, const BackwardPass& pass, BoundTensor& dx) {
  const BoundTensor& y = pass.saved();
  const auto own = [&](Int i) {
    return op.logarithm ? pass.dy(i) : pass.dy(i) * pass.factor(y[i]);
  };
  for (const auto& row : slices(y.shape(), masked(y.shape(), ~(Int{1} << op.axis)))) {
    AnyOrderSum sum = pass.sum();
    for (const Int i : row) sum.add(own(i));
    const AnyOrder total = sum.total();
    for (const Int i : row) {
      const AnyOrder probability(op.logarithm ? exp(pass.real(y[i])) : pass.real(y[i]));
      dx[i] = pass.sum().add(own(i)).add(-probability * total).total().bound();
    }
  }
}

}  // namespace tensorcheck
