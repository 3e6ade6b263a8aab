#pragma once

// Formulas over bit vectors. Equal ones are one term and constants fold, so most rewrites are
// settled before a solver starts, and a loop of fixed trips unrolls by itself.

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <unordered_map>
#include <vector>

#include "reference/tensor/dtype.h"
#include "reference/tensor/shape.h"

namespace tensorcheck::proofs {

__extension__ using Bits = unsigned __int128;
inline constexpr int widest_term = 128;

/// The encoding has no formula for something.
class NotEncoded : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The formulas have used up the work that they were allowed.
class TooLarge : public std::runtime_error {
 public:
  TooLarge() : std::runtime_error("the program is too large for a proof") {}
};

/// Each means what SMT-LIB's theory of bit vectors says. A truth value is one bit.
// clang-format off
enum class Connective : std::uint8_t {
  constant, variable,
  invert, zero_extend, sign_extend, truncate,
  both, either, differ, add, multiply, equal,  // These commute.
  subtract, unsigned_quotient, signed_quotient, unsigned_remainder, signed_remainder,
  shift_left, unsigned_shift_right, signed_shift_right, unsigned_less, signed_less,
  choose,
};
// clang-format on

constexpr int arity(Connective connective) {
  using enum Connective;
  return connective <= variable ? 0 : connective <= truncate ? 1 : connective < choose ? 2 : 3;
}

using TermId = std::int32_t;

/// One connective, on earlier steps.
struct Step {
  Connective connective = Connective::constant;
  int width = 1;
  std::array<TermId, 3> operands{};
  Bits value = 0;  ///< Of a constant; the number of a variable.

  auto operator<=>(const Step&) const = default;
};

class Terms;

/// A formula. Its `Terms` must outlive it.
struct Term {
  Terms* terms = nullptr;
  TermId id = 0;

  int width() const;
  /// So many bits hold it as a signed number, whatever the variables are.
  int significant_bits() const;
  std::optional<Bits> constant() const;
  bool is_zero() const { return constant() == Bits{0}; }
  /// The low bits of `value`, in the width of this term.
  Term like(WideInt value) const;
};

/// Makes terms and owns them. Its methods throw TooLarge.
class Terms {
 public:
  explicit Terms(Int most_work) : work_left_(most_work) {}
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;

  Term constant(WideInt value, int width);
  Term truth(bool value) { return constant(value ? 1 : 0, 1); }
  Term variable(int width);
  /// Throws NotEncoded for a width past `widest_term`.
  Term make(Connective connective, int width, std::array<TermId, 3> operands);

  const Step& operator[](TermId id) const { return steps_[id]; }
  int significant_bits(TermId id) const { return significant_[id]; }
  Int size() const { return std::ssize(steps_); }
  void spend(double work);

 private:
  struct Hash {
    std::size_t operator()(const Step& step) const;
  };

  Term interned(const Step& step);
  std::optional<Term> simplified(const Step& step);
  std::optional<Term> simplified_pair(const Step& step);
  int significant_bits_of(const Step& step) const;

  std::vector<Step> steps_;
  std::vector<int> significant_;
  std::unordered_map<Step, TermId, Hash> ids_;
  Int work_left_;
};

enum class Sign : bool { plain, with_sign };

/// `bits`, of which `width` count, as a number.
WideInt number_of(Bits bits, int width, Sign sign);

// The operands of each have one width, but for the condition of `choose`.

Term operator~(Term a);
Term operator&(Term a, Term b);
Term operator|(Term a, Term b);
Term operator^(Term a, Term b);
Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
inline Term& operator|=(Term& a, Term b) { return a = a | b; }
Term quotient(Term a, Term b, Sign sign);
Term remainder(Term a, Term b, Sign sign);
Term shift_left(Term a, Term count);
Term shift_right(Term a, Term count, Sign sign);
Term equal(Term a, Term b);
Term less(Term a, Term b, Sign sign);
Term choose(Term condition, Term if_true, Term if_false);
/// Extended, or cut to its low bits.
Term resized(Term a, int width, Sign sign);

/// The truth values of which `a` is the disjunction, in the order in which they were made.
std::vector<TermId> alternatives(Term a);

}  // namespace tensorcheck::proofs
