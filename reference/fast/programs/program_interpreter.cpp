#include "reference/fast/programs/program_interpreter.h"

#include "reference/fast/programs/vector_kernels.h"
#include "reference/interpreter/interpreter_members.h"

namespace tensorcheck {
namespace {

/// Whether `visit` holds for a copy of each few elements, in order.
template <class Visit>
bool each_part(const fast::PackedBounds& packed, Visit visit) {
  fast::StretchReader reader(packed);
  BoundTensor part;
  part.type.dtype = packed.type.dtype;
  for (Int first = 0; first < packed.size(); first += fast::elements_at_once) {
    part.elements.resize(std::min(fast::elements_at_once, packed.size() - first));
    const fast::Stretch stretch = reader.read(first, part.size());
    for (Int i = 0; i < part.size(); ++i) part[i] = stretch[i];
    if (!visit(part)) return false;
  }
  return true;
}

}  // namespace

void allow(const Slack& slack, StoredBounds& bounds) {
  if (bounds.packed() == nullptr || !is_float(bounds.type().dtype))
    return allow(slack, editable(bounds));
  bounds = StoredBounds(fast::widened(*bounds.packed(), slack.absolute, slack.relative));
}

bool has_single_values(const StoredBounds& bounds) {
  if (bounds.plain() != nullptr) return has_single_values(*bounds.plain());
  // Planes also have ends for what is unpredictable, or lies outside this view.
  return bounds.packed()->stretch().low == nullptr ||
         each_part(*bounds.packed(), [](BoundTensor& part) { return has_single_values(part); });
}

void settle(Determinacy determinacy, StoredBounds& bounds) {
  if (bounds.packed() == nullptr) return settle(determinacy, editable(bounds));
  const fast::PackedBounds& packed = *bounds.packed();
  if (determinacy == Determinacy::rounding) {
    bounds = StoredBounds(fast::settled(packed, packed.type.dtype));
    return;
  }
  const auto planes = std::make_shared<fast::Planes>(packed.size());
  const fast::Scratch scratch(fast::elements_at_once);
  each_part(packed, [&](BoundTensor& part) {
    settle(determinacy, part);
    for (Int i = 0; i < part.size(); ++i) scratch.set(i, part[i]);
    planes->append(scratch.stretch(), part.size());
    return true;
  });
  bounds = StoredBounds(fast::PackedBounds{packed.type, planes});
}

template class Interpreter<StoredBounds, BoundSemantics>;

}  // namespace tensorcheck
