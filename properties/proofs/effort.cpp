#include "properties/proofs/effort.h"

#include <algorithm>
#include <bit>

namespace tensorcheck::proofs {
namespace {

/// About how many one-bit adders or multiplexers a step becomes.
Int cells_in(const Step& step, const std::vector<Step>& steps) {
  using enum Connective;
  if (arity(step.connective) < 2) return 0;
  const Step& last = steps[step.operands[1]];
  const Int width = last.width;
  const bool by_constant = last.connective == constant;
  switch (step.connective) {
    case multiply: return width * width / (by_constant ? 4 : 2);
    case unsigned_quotient:
    case signed_quotient:
    case unsigned_remainder:
    case signed_remainder: return width * width;
    case shift_left:
    case unsigned_shift_right:
    case signed_shift_right:
      return by_constant ? 0 : width * static_cast<Int>(std::bit_width<std::uint64_t>(width));
    default: return width;
  }
}

}  // namespace

bool may_be_flattened(const Question& question) {
  constexpr int most_degree = 64;
  constexpr int most_depth = 1024;
  std::vector<int> degrees;
  std::vector<int> depths;
  for (const Step& step : question.steps) {
    int degree = step.connective == Connective::variable ? 1 : 0;
    int depth = 0;
    for (int k = 0; k < arity(step.connective); ++k) {
      const int own = degrees[step.operands[k]];
      degree = step.connective == Connective::multiply ? degree + own : std::max(degree, own);
      depth = std::max(depth, depths[step.operands[k]] + 1);
    }
    if (degree > most_degree || depth > most_depth) return false;
    degrees.push_back(degree);
    depths.push_back(depth);
  }
  return true;
}

bool may_be_searched(const Question& question, Int limit) {
  // A 64-bit product with its test of overflow always is. Within 8,000,000 steps, circuits of
  // 60,000 cells have taken 5 seconds, and one of 250,000 over five minutes.
  constexpr Int always = 12'000;
  constexpr Int steps_for_each_cell = 200;
  Int cells = 0;
  for (const Step& step : question.steps) cells += cells_in(step, question.steps);
  return cells <= always + limit / steps_for_each_cell;
}

}  // namespace tensorcheck::proofs
