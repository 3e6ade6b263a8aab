// Large tensors take another way to the worker and back than small ones, and share their pages.

#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "optimized/registry.h"
#include "optimized/worker/guarded_call.h"
#include "optimized/worker/guarded_memory.h"
#include "optimized/worker/remote_memory.h"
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
    for (const char* tag : {"abcd", "acdb", "dcba", "aBcd8b", "ABcd8b8a", "aBcd16b", "ABcd16b16a",
                            "ABcd4b16a4b", "acbd", "abcD16d"}) {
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

TEST(Transfer, FourBitElementsShareBytesInMemoryOrder) {
  const Tensor elements({DType::s4, {3, 3}}, {1, -2, 3, -4, 5, -6, 7, -8, 0});
  const auto packed = [&](const Layout& layout) {
    std::vector<std::uint8_t> bytes(6, 0xBB);
    const Buffer buffer{reinterpret_cast<std::byte*>(bytes.data()), elements.type(),
                        layout.place(elements.shape())};
    buffer.scatter(elements);
    EXPECT_TRUE(buffer.gather() == elements);
    return bytes;
  };
  using Bytes = std::vector<std::uint8_t>;
  EXPECT_EQ(packed({}), (Bytes{0xE1, 0xC3, 0xA5, 0x87, 0xB0, 0xBB}));
  EXPECT_EQ(packed({.order = {1, 0}}), (Bytes{0xC1, 0xE7, 0x85, 0xA3, 0xB0, 0xBB}));
  EXPECT_EQ(packed({.gaps = {1, 0}}), (Bytes{0xE1, 0xB3, 0x5C, 0xBA, 0x87, 0xB0}));
}

TEST(GuardedCalls, HalfAByteIsGuardedUnlessItEndsTheBuffer) {
  // Rows of 3 with a stride of 5 take 7.5 bytes.
  Primitive primitive = with_results({.op = Cast{}, .operands = {{DType::u4, {3, 3}}}});
  primitive.results[0].dtype = DType::u4;
  primitive.results[0].layout = {.gaps = {2, 0}};
  const Problem problem = primitive;
  const std::vector<Input> inputs{Fill::integers(1, 0, 15).quickened(), Tensor()};
  const auto damage_of_flipping = [&](Int argument, Int byte, std::byte bits) {
    const Kernel kernel{.placements = plain_placements(problem),
                        .run = [&](std::span<const Buffer> buffers, Workspace&) {
                          EXPECT_TRUE(buffers[0].gather() ==
                                      materialize(std::get<Fill>(inputs[0]), buffers[0].type));
                          buffers[1].scatter(buffers[0].gather());
                          buffers[argument].data[byte] ^= bits;
                        }};
    GuardedMemory memory;
    GuardedCalls calls(kernel, problem, inputs, memory);
    calls.call({});
    return calls.damage();
  };
  EXPECT_EQ(damage_of_flipping(1, 1, std::byte{0x0F}), "");
  EXPECT_EQ(damage_of_flipping(1, 1, std::byte{0xF0}), "wrote between the strides of dst");
  EXPECT_EQ(damage_of_flipping(1, 7, std::byte{0xF0}), "");
  EXPECT_NE(damage_of_flipping(1, 8, std::byte{0x01}), "");
  EXPECT_EQ(damage_of_flipping(0, 4, std::byte{0x01}), "changed its input src");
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

/// Inputs that the worker asks for, in its own layout and in another, and calls that repeat.
bool passes_large_copies() {
  Checker checker(find_backend("eigen"), Seconds(60));
  return std::ranges::all_of(
      std::array{Layout(), Layout{.order = {1, 0}}}, [&](const Layout& layout) {
        KernelCase test{.problem = with_results(
                            {.op = Cast{}, .operands = {{DType::f32, {300, 1000}, layout}}}),
                        .fills = {{"src", Fill::reals(1, -1, 1)}}};
        test.execution.calls = {{{Flush::end}},
                                {{Flush::end}, {{"src", Fill::literal({2})}}},
                                {{Flush::end}},
                                {{Flush::start}}};
        return checker.check(test).status == Status::passed;
      });
}

TEST(Transfer, TheParentCopiesLargeTensors) { EXPECT_TRUE(passes_large_copies()); }

/// As a sandbox does, for the rest of this process.
bool give_up_remote_copies() {
  std::array<sock_filter, 5> filter{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                     BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_readv, 1, 0),
                                     BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_writev, 0, 1),
                                     BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
                                     BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)}};
  const sock_fprog program{filter.size(), filter.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

TEST(Transfer, TheSocketDoesWhereTheParentMayNot) {
  EXPECT_EXIT(_exit(give_up_remote_copies() && passes_large_copies() ? 0 : 1),
              testing::ExitedWithCode(0), "");
}

TEST(RemoteMemory, SeesOneChangedByteAnywhereAndOnlyItsOwnProcess) {
  const std::vector<std::byte> expected((5 << 20) + 3, std::byte{1});
  std::vector<std::byte> bytes(expected.size());
  const RemoteBytes place = RemoteBytes::of(bytes);
  const RemoteMemory memory(getpid());
  EXPECT_FALSE(memory.write(expected, {place.process + 1, place.start}));
  EXPECT_FALSE(memory.read({place.process, nullptr}, bytes));
  if (!memory.write(expected, place)) GTEST_SKIP() << "this system forbids such copies";
  EXPECT_TRUE(memory.holds(place, expected));
  for (const std::size_t i : std::array<std::size_t, 4>{0, 1 << 17, 1 << 22, bytes.size() - 1}) {
    bytes[i] = std::byte{2};
    EXPECT_FALSE(memory.holds(place, expected)) << i;
    bytes[i] = std::byte{1};
  }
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
