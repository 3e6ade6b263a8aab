#include "properties/kernels/near.h"

#include <gmock/gmock.h>

#include <set>

#include "optimized/onednn/contract.h"
#include "tests/kernels/scratch.h"

namespace tensorcheck {
namespace {

using testing::HasSubstr;

class Near : public InScratch {
 protected:
  NearGenerator around(const std::vector<std::string>& files) {
    return {backend, {.near = files}, {}, result};
  }

  BackendInfo backend{.isas = onednn::isas_up_to("avx512_core"), .scopes = onednn::scopes(true, 3)};
  Result result;
};

TEST_F(Near, StaysCloseToALayerAndReachesItsEdges) {
  const NearGenerator generator =
      around({write("layer", "--conv mb50ic256ih14oc256kh3ph1n\"res4\"")});
  std::set<Int> channels;
  std::set<Int> paddings;
  std::set<Int> threads;
  std::set<std::string> layouts;
  std::set<ValueFamily> values;
  for (Int i = 0; i < 300; ++i) {
    const KernelCase test = generator.draw(1, i);
    ASSERT_EQ(case_to_json(test), case_to_json(generator.draw(1, i)));
    ASSERT_LT(test.work(), 1 << 29);
    ASSERT_THAT(test.origin, HasSubstr("layer:1 (res4)"));
    ASSERT_NEAR(test.problem.primitive().operands[1].shape[2], 3, 1);
    channels.insert(test.problem.primitive().operands[0].shape[1]);
    paddings.insert(std::get<Conv>(test.problem.primitive().op).window[1].pad_after);
    threads.insert(test.execution.threads);
    layouts.insert(test.problem.primitive().operands[0].layout.tag(4));
    values.insert(test.values);
  }
  EXPECT_THAT(channels, testing::IsSupersetOf({255, 256, 257}));
  EXPECT_THAT(paddings, testing::ElementsAre(0, 1, 2));
  EXPECT_THAT(layouts, testing::IsSupersetOf({"any", "abcd", "acdb", "aBcd16b"}));
  EXPECT_GT(threads.size(), 3);
  EXPECT_EQ(values.size(), 3);
  EXPECT_NE(generator.draw(1, 4).problem, generator.draw(2, 4).problem);
}

TEST_F(Near, ChangesTheSizesOfEveryOperatorAndKeepsThemValid) {
  const KernelGenerator source(backend, {}, {});
  std::set<Family> changed;
  for (Int i = 0; i < 140; ++i) {
    const KernelCase centre = source.draw(5, i);
    const NearGenerator generator = around({write("case.json", case_to_json(centre))});
    for (Int k = 0; k < 7; ++k) {
      const Primitive problem = generator.draw(i, k).problem.primitive();
      ASSERT_NO_THROW(problem.validate());
      ASSERT_EQ(family_of(problem), family_of(centre.problem.primitive()));
      ASSERT_EQ(problem.post_ops, centre.problem.primitive().post_ops);
      if (element_count(problem.results[0].shape) >
          element_count(centre.problem.primitive().results[0].shape))
        changed.insert(family_of(problem));
    }
  }
  EXPECT_EQ(changed.size(), backend.scopes.size());
}

TEST_F(Near, IsAnOptionOfFuzz) {
  write("a", "--softmax 4x30\n");
  write("b", "--matmul 5x6:6x7 --rnn l1t1mb1sic1\n");
  const Ran ran =
      run("tensorcheck fuzz --near a --near b --backend eigen --cases 20 --jobs 1 --json -");
  EXPECT_EQ(ran.status, 0) << ran.output;
  EXPECT_THAT(ran.output,
              testing::AllOf(HasSubstr("\"passed\": 20"), HasSubstr("softmax"), HasSubstr("matmul"),
                             HasSubstr("the driver --rnn"), testing::Not(HasSubstr("conv"))));
  const Ran missing = run("tensorcheck fuzz --near c --backend eigen");
  EXPECT_EQ(missing.status, 2);
  EXPECT_THAT(missing.output, HasSubstr("c: cannot open"));
}

}  // namespace
}  // namespace tensorcheck
