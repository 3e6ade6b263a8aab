#pragma once

#include <mpfr.h>

#include <utility>

#include "reference/tensor/dtype.h"

namespace tensorcheck {

/// A number of MPFR, with so many bits that its own roundings do not matter.
class Big {
 public:
  Big(double value = 0) {
    mpfr_init2(value_, bits);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  Big(const Big& other) : Big() { mpfr_set(value_, other.value_, MPFR_RNDN); }
  Big& operator=(const Big&) = delete;
  ~Big() { mpfr_clear(value_); }

  /// One of MPFR's functions of this number and `others`.
  template <class Function, class... Others>
  Big operator()(Function function, const Others&... others) const {
    Big result;
    function(result.value_, value_, Big(others).value_..., MPFR_RNDN);
    return result;
  }

  bool is_nan() const { return mpfr_nan_p(value_) != 0; }
  bool is_finite() const { return mpfr_number_p(value_) != 0; }

  /// Correctly rounded to a float type, with its subnormals and its overflow.
  double rounded(DType type = DType::f64) const {
    // The significand's bits and the largest exponent of IEEE 754, and of bfloat16.
    const auto [precision, max_exponent] = type == DType::f64   ? std::pair{53, 1023}
                                           : type == DType::f32 ? std::pair{24, 127}
                                           : type == DType::f16 ? std::pair{11, 15}
                                                                : std::pair{8, 127};
    mpfr_t narrow;
    mpfr_init2(narrow, precision);
    const int direction = mpfr_set(narrow, value_, MPFR_RNDN);
    const mpfr_exp_t least = mpfr_get_emin();
    const mpfr_exp_t most = mpfr_get_emax();
    // MPFR's significands lie in [1/2, 1), and its least exponent is that of a subnormal.
    mpfr_set_emin(3 - max_exponent - precision);
    mpfr_set_emax(max_exponent + 1);
    mpfr_subnormalize(narrow, mpfr_check_range(narrow, direction, MPFR_RNDN), MPFR_RNDN);
    const double result = mpfr_get_d(narrow, MPFR_RNDN);
    mpfr_set_emin(least);
    mpfr_set_emax(most);
    mpfr_clear(narrow);
    return result;
  }

  friend Big operator+(const Big& a, const Big& b) { return a(mpfr_add, b); }
  friend Big operator-(const Big& a, const Big& b) { return a(mpfr_sub, b); }
  friend Big operator*(const Big& a, const Big& b) { return a(mpfr_mul, b); }
  friend Big operator/(const Big& a, const Big& b) { return a(mpfr_div, b); }
  friend Big operator-(const Big& x) { return x(mpfr_neg); }
  friend bool operator==(const Big& a, const Big& b) { return mpfr_equal_p(a.value_, b.value_); }
  friend bool operator>(const Big& a, const Big& b) { return mpfr_greater_p(a.value_, b.value_); }

 private:
  static constexpr mpfr_prec_t bits = 448;

  mpfr_t value_;
};

}  // namespace tensorcheck
