#include "properties/verify/agreement.h"

#include <gtest/gtest.h>

namespace tensorcheck {
namespace {

TEST(Agreement, AMismatchMapsItsWrongElements) {
  const BoundTensor source(TensorType{DType::f32, {2, 3}});
  BoundTensor rewritten = source;
  for (const Int i : {2, 5}) {
    Bound& element = rewritten.elements[i];
    element.value = element.low = element.high = 1;
  }
  const Mismatch mismatch =
      mismatch_of("result", source, rewritten, agreement(source, rewritten, false));
  EXPECT_EQ(mismatch.index, (Index{0, 2}));
  EXPECT_EQ(mismatch.map.grid, (std::vector<Int>{0, 0, 1, 0, 0, 1}));
}

}  // namespace
}  // namespace tensorcheck
