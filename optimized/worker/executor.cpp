#include "optimized/worker/executor.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "optimized/registry.h"
#include "optimized/worker/worker.h"

namespace tensorcheck {
namespace {

constexpr std::chrono::minutes operator_timeout{10};

class BackendExecutor : public Executor {
 public:
  explicit BackendExecutor(const std::string& backend)
      : backend_(backend), worker_(find_backend(backend), "") {
    worker_.info();
  }

  std::string name() const override { return backend_; }

  std::vector<Tensor> execute(const Operator& op, const std::vector<const Tensor*>& operands,
                              const std::vector<TensorType>& results) override {
    const auto* kernel = std::get_if<KernelOperator>(&op);
    if (kernel == nullptr) throw Unsupported("no such kernel");
    Primitive primitive{
        .op = std::visit([](const auto& own) { return PrimitiveOperator(own); }, *kernel)};
    std::vector<Tensor> inputs;
    for (const Tensor* operand : operands) {
      primitive.operands.push_back(spec_of(operand->type()));
      inputs.push_back(*operand);
    }
    for (const TensorType& type : results) primitive.results.push_back(spec_of(type));
    inputs.resize(operands.size() + results.size());

    const Execution execution{.threads = std::max(std::thread::hardware_concurrency(), 1U),
                              .implementation = "first"};
    std::vector<Tensor> outputs;
    worker_.run(primitive, execution, inputs, operator_timeout, [&](const Run& run) {
      if (run.verdict) {
        throw BackendFailure(fmt::format("{} in {} of {} on {}: {}",
                                         tensorcheck::name(*run.verdict), run.implementation,
                                         operator_name(op), backend_, run.detail));
      }
      outputs.assign(run.outputs[0].begin() + std::ssize(operands), run.outputs[0].end());
    });
    return outputs;
  }

 private:
  /// A kernel library takes integers through f32 and saturates, which a program does not ask for.
  static TensorSpec spec_of(const TensorType& type) {
    if (!is_float(type.dtype)) throw Unsupported("integer or boolean tensors");
    return {type.dtype, type.shape};
  }

  std::string backend_;
  Worker worker_;
};

}  // namespace

std::unique_ptr<Executor> make_backend_executor(const std::string& backend) {
  return std::make_unique<BackendExecutor>(backend);
}

}  // namespace tensorcheck
