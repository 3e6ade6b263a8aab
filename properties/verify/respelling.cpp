#include "properties/verify/respelling.h"

#include "ir/dataflow.h"
#include "properties/verify/inputs.h"
#include "properties/verify/value_numbering.h"

namespace tensorcheck {

bool is_respelled(const Function& before, const Function& after) {
  DataflowHasher outline(DataflowHasher::Detail::outline);
  if (outline.hash(before) != outline.hash(after)) return false;
  try {
    const Graph source = draw_instances(before, before.signature(), 0, 1)[0];
    return is_same_computation(source, after.import_like(source));
  } catch (const InputError&) {
    return false;
  } catch (const Unsupported&) {
    return false;
  }
}

bool is_changed(const Function& before, const Function& after) {
  DataflowHasher hasher;
  return hasher.hash(before) != hasher.hash(after) && !is_respelled(before, after);
}

}  // namespace tensorcheck
