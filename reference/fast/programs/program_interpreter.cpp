#include "reference/fast/programs/program_interpreter.h"

#include "reference/fast/programs/vector_kernels.h"
#include "reference/interpreter/interpreter_members.h"

namespace tensorcheck {

void allow(const Slack& slack, StoredBounds& bounds) {
  if (bounds.packed() == nullptr || !is_float(bounds.type().dtype))
    return allow(slack, editable(bounds));
  bounds = StoredBounds(fast::widened(*bounds.packed(), slack.absolute, slack.relative));
}

template class Interpreter<StoredBounds, BoundSemantics>;

}  // namespace tensorcheck
