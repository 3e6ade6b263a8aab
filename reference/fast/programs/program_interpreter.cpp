#include "reference/fast/programs/program_interpreter.h"

#include "reference/interpreter/interpreter_members.h"

namespace tensorcheck {

template class Interpreter<StoredBounds, BoundSemantics>;

}  // namespace tensorcheck
