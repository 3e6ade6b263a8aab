#include "reports/counts.h"

namespace tensorcheck {

void Counts::add(Status status, bool is_proved) {
  if (is_proved && status == Status::passed) ++proved;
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
  proved += other.proved;
  return *this;
}

}  // namespace tensorcheck
