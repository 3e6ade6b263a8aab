#pragma once

#include <gtest/gtest.h>

#include <random>

#include "properties/proofs/integers.h"
#include "properties/proofs/solver.h"

namespace tensorcheck::proofs {

/// Variables with known values, so that Z3 evaluates a formula that folding would otherwise.
class Pins {
 public:
  explicit Pins(Terms& terms) : terms_(&terms), hold_(terms.truth(true)) {}

  Term variable(WideInt value, int width) {
    const Term fresh = terms_->variable(width);
    hold_ = hold_ & equal(fresh, value);
    return fresh;
  }
  bool imply(Term truth, Solver& solver) const {
    return solver.solve(Question(hold_ & ~truth), 100'000'000).answer == Answer::never;
  }

 private:
  Terms* terms_;
  Term hold_;
};

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  Int between(Int least, Int most) {
    return least + static_cast<Int>(engine_() % (most - least + 1));
  }
  bool one_in(Int times) { return between(1, times) == 1; }
  template <class T>
  T among(const std::vector<T>& choices) {
    return choices[between(0, std::ssize(choices) - 1)];
  }
  /// Mostly small, or next to a power of two, or to the width.
  WideInt edgy(int width) {
    const WideInt nudge = between(-2, 2);
    switch (between(0, 5)) {
      case 0: return nudge;
      case 1: return between(0, width + 1);
      case 2: return static_cast<WideInt>((Bits{1} << (width - 1)) + nudge);
      case 3: return static_cast<WideInt>((Bits{1} << between(0, width - 1)) + nudge);
      case 4: return static_cast<WideInt>(nudge - (Bits{1} << between(0, width - 1)));
      default: {
        const Bits high = engine_();
        return static_cast<WideInt>(high << 64 | engine_());
      }
    }
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace tensorcheck::proofs
