#include "reports/counts.h"

namespace tensorcheck {

void Counts::add(Status status) {
  switch (status) {
    case Status::passed: ++passed; break;
    case Status::failed: ++failed; break;
    case Status::unsupported: ++unsupported; break;
    case Status::undetermined: ++undetermined; break;
  }
}

Counts& Counts::operator+=(const Counts& other) {
  passed += other.passed;
  failed += other.failed;
  unsupported += other.unsupported;
  undetermined += other.undetermined;
  return *this;
}

}  // namespace tensorcheck
