// What terms settle without the solver is what the solver would have said.

#include "tests/proofs/solved_values.h"

namespace tensorcheck::proofs {
namespace {

/// One formula on constants alone, and on variables too.
struct Twins {
  Term folded;
  Term mixed;
};

Term drawn_step(Int kind, Term a, Term b, Term c, Sign sign, int other_width) {
  const auto widened = [&](Term truth) { return resized(truth, a.width(), sign); };
  const Sign other = sign == Sign::plain ? Sign::with_sign : Sign::plain;
  switch (kind) {
    case 0: return ~a;
    case 1: return a & b;
    case 2: return a | b;
    case 3: return a ^ b;
    case 4: return a + b;
    case 5: return a - b;
    case 6: return a * b;
    case 7: return quotient(a, b, sign);
    case 8: return remainder(a, b, sign);
    case 9: return shift_left(a, b);
    case 10: return shift_right(a, b, sign);
    case 11: return widened(equal(a, b));
    case 12: return widened(less(a, b, sign));
    case 13: return choose(~resized(c, 1, sign), a, b);
    case 14: return resized(resized(a, other_width, sign), a.width(), sign);
    default: return resized(resized(a, other_width, sign), a.width(), other);
  }
}

TEST(Terms, FoldAndSimplifyAsZ3Computes) {
  Dice dice(1);
  Solver solver;
  for (int round = 0; round < 120; ++round) {
    Terms terms(1 << 20);
    Pins pins(terms);
    const int width = dice.among<int>({1, 2, 7, 8, 33, 64, 65, 128});
    std::vector<Twins> made;
    for (const WideInt value : {WideInt{dice.between(-1, 1)}, dice.edgy(width), dice.edgy(width)}) {
      const Term constant = terms.constant(value, width);
      made.push_back({constant, made.empty() ? constant : pins.variable(value, width)});
    }
    Term agree = terms.truth(true);
    for (int step = 0; step < 30; ++step) {
      const std::array operands{dice.among(made), dice.among(made), dice.among(made)};
      const Int kind = dice.between(0, 15);
      const Sign sign = dice.one_in(2) ? Sign::plain : Sign::with_sign;
      const auto other = static_cast<int>(dice.between(1, widest_term));
      const auto on = [&](auto part) {
        return drawn_step(kind, part(operands[0]), part(operands[1]), part(operands[2]), sign,
                          other);
      };
      const Twins next{on([](const Twins& x) { return x.folded; }),
                       on([](const Twins& x) { return x.mixed; })};
      const Term unsimplified = on([&](const Twins& x) {
        return pins.variable(static_cast<WideInt>(x.folded.constant().value()), width);
      });
      agree = agree & equal(next.mixed, next.folded) & equal(unsimplified, next.folded);
      EXPECT_GE(next.mixed.significant_bits(), next.folded.significant_bits()) << kind;
      made.push_back(next);
    }
    EXPECT_TRUE(pins.imply(agree, solver)) << "round " << round << ", width " << width;
  }
}

TEST(Terms, QuestionsAboutLikeElementsAreOne) {
  Terms terms(1 << 10);
  const std::array x{terms.variable(8), terms.variable(8), terms.variable(8), terms.variable(8)};
  const Question first(equal(x[0] - x[2], 3));
  const Question second(equal(x[1] - x[3], 3));
  EXPECT_TRUE(first.steps == second.steps);
  EXPECT_NE(first.variables, second.variables);
  EXPECT_FALSE(first.steps == Question(equal(x[1] * x[1], 3)).steps);
}

}  // namespace
}  // namespace tensorcheck::proofs
