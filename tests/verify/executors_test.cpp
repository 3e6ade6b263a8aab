#include "reference/fast/programs/executors.h"

#include <gtest/gtest.h>

namespace tensorcheck {
namespace {

/// Has only unary functions, and adds 0.001 to its last element.
class SloppyBackend : public ReferenceExecutor {
 public:
  std::string name() const override { return "sloppy"; }
  std::vector<Tensor> execute(const Operator& op, const std::vector<const Tensor*>& operands,
                              const std::vector<TensorType>& results) override {
    if (kernel_if<Unary>(op) == nullptr) throw Unsupported("not unary");
    std::vector<Tensor> tensors = ReferenceExecutor::execute(op, operands, results);
    tensors[0].set(1, tensors[0].at(1) + 0.001);
    return tensors;
  }
};

const Tensor x({DType::f32, {2}}, {-1, 2});

TEST(FallbackExecutor, SaysWhatRanWhereAndWhy) {
  FallbackExecutor executor(std::make_unique<SloppyBackend>());
  executor.run(Unary{UnaryFunction::abs}, {&x}, DType::f32);
  EXPECT_EQ(executor.run(Reverse{0}, {&x}, DType::f32)[0].values(), (std::vector<double>{2, -1}));
  EXPECT_EQ(executor.summary(),
            "ran on sloppy: abs x1\nran on reference (not unary): reverse x1\n");
}

TEST(CheckedExecutor, NamesAWrongElement) {
  CheckedExecutor executor(std::make_unique<SloppyBackend>());
  executor.run(Unary{UnaryFunction::abs}, {&x}, DType::f32);
  EXPECT_EQ(executor.failures(),
            std::vector<std::string>{
                "call 1, abs to 2xf32: element 1 is 2.001, expected 2, bound exact"});
}

}  // namespace
}  // namespace tensorcheck
