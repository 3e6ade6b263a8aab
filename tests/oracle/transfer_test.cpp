// Large tensors take another way to the worker and back than small ones, and share their pages.

#include <gtest/gtest.h>
#include <sys/resource.h>

#include "optimized/registry.h"
#include "optimized/worker/guarded_memory.h"
#include "properties/kernels/checker.h"
#include "properties/kernels/value_plan.h"
#include "tests/kernels/primitives.h"

namespace tensorcheck {
namespace {

KernelCase copy_of(const Shape& shape) {
  KernelCase test{.problem = with_results({.op = Cast{}, .operands = {{DType::f32, shape}}})};
  plan_values(test, ValueFamily::real, 1);
  return test;
}

TEST(Transfer, ElementsDrawnInPartsLandWhereTheLayoutPutsThem) {
  const Fill fill = Fill::integers(1, -100, 100);
  for (const Shape& shape : {Shape{2, 37, 21, 19}, Shape{48, 64, 3, 3}, Shape{1, 1, 130, 130}}) {
    for (const char* tag :
         {"abcd", "acdb", "dcba", "aBcd8b", "ABcd8b8a", "aBcd16b", "ABcd16b16a", "ABcd4b16a4b"}) {
      for (const DType dtype : {DType::s8, DType::bf16, DType::f32, DType::f64}) {
        const Placement placement = Layout::from_tag(tag, 4).place(shape);
        Tensor memory(TensorType{dtype, {placement.extent(shape)}});
        Tensor expected = memory;
        const Tensor elements = materialize(fill, {dtype, shape});
        Int i = 0;
        for (const Int offset : placement.offsets(shape)) expected.set(offset, elements.at(i++));

        const Buffer buffer{memory.bytes().data(), elements.type(), placement};
        buffer.scatter([&](Int first, Tensor& part) { materialize(fill, first, part); });
        EXPECT_TRUE(memory == expected) << to_string(elements.type()) << " " << tag;
        EXPECT_TRUE(buffer.gather() == elements) << to_string(elements.type()) << " " << tag;
      }
    }
  }
}

TEST(Transfer, CasesOfAnySizeFollowOneAnotherInOneWorker) {
  Checker checker(find_backend("eigen"), Seconds(60));
  for (const Int rows : {40, 1, 300, 20, 100})
    EXPECT_EQ(checker.check(copy_of({rows, 1000})).status, Status::passed) << rows;
}

TEST(Transfer, EigenResamplesOneLongAxisIntoAnother) {
  KernelCase test{.problem = with_results({.op = Resample{Interpolation::nearest, {1 << 18, 1}},
                                           .operands = {{DType::f32, {1, 1, 1, 1 << 18}}}})};
  plan_values(test, ValueFamily::exact, 1);
  EXPECT_EQ(Checker(find_backend("eigen"), Seconds(60)).check(test).status, Status::passed);
}

TEST(Transfer, ALimitOnFileSizesDoesNotLimitTensors) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1000, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const Outcome outcome = Checker(find_backend("eigen"), Seconds(60)).check(copy_of({40, 1000}));
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(outcome.status, Status::passed);
}

TEST(GuardedMemory, ThePagesOfALargerBufferBecomeTheGuardOfASmallerOne) {
  constexpr std::size_t large = 1 << 22;
  constexpr std::size_t small = 1 << 17;
  GuardedMemory memory;
  std::byte* const first = memory.allocate("first", large, 1);
  memory.release();
  EXPECT_EQ(memory.allocate("second", small, 1) + small, first + large);
  EXPECT_EQ(*memory.describe_fault(first), "read or wrote before the start of second");
  EXPECT_DEATH(*static_cast<volatile std::byte*>(first) = std::byte{0}, "");
}

}  // namespace
}  // namespace tensorcheck
