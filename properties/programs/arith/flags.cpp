#include <algorithm>

#include "properties/engine/draw.h"
#include "properties/programs/arith/operators.h"

namespace tensorcheck::programs::arith {

void draw_flags(Builder& builder, Step& step, const Key& key) {
  using draw::between;
  using draw::percent;
  // Rewrites merge the flags of the operations that they join.
  for (const Int operand : step.operands) {
    const Int flags = builder.program().steps[operand].number(key);
    if (flags == 0 || !percent(65)) continue;
    step.parameters[key] = {flags};
    return;
  }
  // A body runs on many elements, and one broken promise spoils a whole sum. Fast-math flags
  // matter most where they let a constant operand go.
  const bool has_constant = builder.program().steps[step.operands.back()].is_constant();
  const bool often = key != key::fastmath || (has_constant && step.operands.size() > 1);
  if (!percent(builder.program().is_region ? 6 : often ? 40 : 20)) return;
  const Int count = std::ranges::count(key.words, ' ') + 1;
  const Int all = (Int{1} << count) - 1;
  step.parameters[key] = {percent(55)   ? Int{1} << between(0, count - 1)
                          : percent(40) ? all
                                        : between(1, all)};
}

std::string flags_text(const Statement& s) {
  std::string text;
  for (const Key& key : {key::exact, key::rounding}) {
    if (s.step.number(key) != 0) text += " " + s.words(key);
  }
  for (const Key& key : {key::overflow, key::fastmath}) {
    if (s.step.number(key) != 0) text += " " + std::string(key.name) + "<" + s.words(key) + ">";
  }
  return text;
}

}  // namespace tensorcheck::programs::arith
