#include "properties/programs/dynamic_sizes.h"

#include <algorithm>

#include "properties/engine/draw.h"

namespace tensorcheck::programs {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

bool has_easy_sizes(const Program& program) {
  Program uniform = program;
  Int hidden = 0;
  for (Step& step : uniform.steps) {
    for (Int d = 0; d < rank(step.type.shape) && step.is_argument(); ++d) {
      if (!has_bit(step.hidden, d)) continue;
      step.type.shape[d] = 2;
      ++hidden;
    }
  }
  const auto same_text = [](const Step& a, const Step& b) {
    return a.parameters == b.parameters && type_text(a) == type_text(b);
  };
  return hidden <= 1 ||
         (infer(uniform) && std::ranges::equal(uniform.steps, program.steps, same_text));
}

void hide_dimension(Program& program) {
  Program changed = program;
  std::vector<Step>& steps = changed.steps;
  const auto first = std::ranges::find_if(steps, &Step::is_argument);
  const bool of_arguments = first != steps.end() && percent(85);
  if (first == steps.end() && percent(70)) return;
  const Step& chosen = of_arguments ? *first : steps[one_of(changed.results)];
  if (chosen.type.shape.empty()) return;
  const Int d = between(0, rank(chosen.type.shape) - 1);
  Int others = 1;
  for (Step& step : steps) {
    const bool alike = of_arguments && step.is_argument() &&
                       rank(step.type.shape) == rank(chosen.type.shape) &&
                       step.type.shape[d] == chosen.type.shape[d];
    if (&step == &chosen || (alike && others-- > 0)) step.hidden |= 1 << d;
  }
  adopt_if_sizes_are_easy(program, std::move(changed));
}

/// In no order, since one that is hidden may rule out the others.
void hide_in_any_argument(Program& program) {
  constexpr Int least_rank_of_weights = 3;
  for (const Int value : draw::permutation(std::ssize(program.steps))) {
    const Step step = program.steps[value];
    const Int axes = rank(step.type.shape);
    if (!step.is_leaf() || (step.is_constant() && (axes < least_rank_of_weights || percent(50))))
      continue;
    for (const Int d : draw::permutation(axes)) {
      if (percent(50)) continue;
      Program changed = program;
      changed.steps[value].values.clear();
      changed.steps[value].hidden |= 1 << d;
      adopt_if_sizes_are_easy(program, std::move(changed));
    }
  }
}

void hide_rank_of_argument(Program& program) {
  Program changed = program;
  Step& step = changed.steps[between(0, std::ssize(changed.steps) - 1)];
  (step.is_argument() ? step : changed.steps[0]).unranked = true;
  adopt_if_sizes_are_easy(program, std::move(changed));
}

void hide_results(Program& program, bool ranks) {
  for (Int value = 0; value < std::ssize(program.steps); ++value) {
    if (program.steps[value].op == nullptr || percent(20)) continue;
    Program changed = program;
    changed.steps[value].hidden = -1;
    changed.steps[value].unranked = ranks;
    adopt_if_sizes_are_easy(program, std::move(changed));
  }
}

}  // namespace

bool adopt_if_sizes_are_easy(Program& program, Program changed) {
  if (!infer(changed) || !has_easy_sizes(changed)) return false;
  program = std::move(changed);
  return true;
}

void hide_dimensions(Program& program) {
  for (bool more = true; more; more = percent(30)) hide_dimension(program);
}

void hide_shapes(Program& program) {
  const Int kind = between(0, 99);
  if (kind < 35) {
    hide_dimensions(program);
  } else if (kind < 80) {
    hide_in_any_argument(program);
  } else if (kind < 86) {
    hide_rank_of_argument(program);
  }
  if (kind >= 80 || percent(20)) hide_results(program, percent(35));
}

}  // namespace tensorcheck::programs
