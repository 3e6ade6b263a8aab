#include "properties/verify/agreement.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <tuple>

#include "tests/oracle/on_vector_target.h"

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

TEST(Agreement, IsTheSameForPackedBounds) {
  const double nan = std::nan("");
  const std::array kinds{Bound::exactly(1),
                         Bound{.value = 1, .low = 0.75, .high = 1.5},
                         Bound{.value = 1.25, .low = -3, .high = infinity},
                         Bound{.value = 4, .low = 1, .high = 4, .nan = true},
                         Bound::anything(9),
                         Bound::exactly(nan),
                         Bound::exactly(-0.0),
                         Bound::exactly(infinity)};
  const auto members = [](const Agreement& a) {
    return std::tuple(a.wrong, a.is_wrong, a.judged, a.newly_unpredictable, a.blur, a.gap);
  };
  for (std::size_t n = 0; n < 11 * kinds.size() * kinds.size(); ++n) {
    BoundTensor source(Tensor({DType::f32, {11}}, std::vector(11, 0.5)));
    BoundTensor rewritten = source;
    source[n % 11] = kinds[n / 11 % kinds.size()];
    rewritten[n % 11] = kinds[n / 11 / kinds.size()];
    for (const std::int64_t target : vector_targets()) {
      const OnVectorTarget on(target);
      for (const bool finite : {false, true}) {
        ASSERT_EQ(members(agreement(StoredBounds(fast::packed(source)),
                                    StoredBounds(fast::packed(rewritten)), finite)),
                  members(agreement(source, rewritten, finite)))
            << n;
      }
    }
  }
}

}  // namespace
}  // namespace tensorcheck
