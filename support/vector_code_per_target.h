// vector_code.h includes this once for each target.

#include <hwy/highway.h>

namespace tensorcheck::HWY_NAMESPACE {

template <class Call>
HWY_ATTR HWY_FLATTEN auto inline_whole(const Call& call) {
  return call();
}

}  // namespace tensorcheck::HWY_NAMESPACE
