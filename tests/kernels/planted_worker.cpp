// The Eigen backend with one fault planted in it, which the argument names.

#include <unistd.h>

#include <bit>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

#include "optimized/eigen/backend.h"
#include "optimized/worker/serve.h"

namespace tensorcheck {
namespace {

struct Call {
  const Problem& problem;
  Int threads;
  const Buffer& source;
  const Buffer& result;
  Workspace& workspace;

  Int channels() const { return rank(result.type.shape) > 1 ? result.type.shape[1] : 0; }
  std::size_t element_bytes() const { return byte_size(result.type.dtype); }

  template <class Edit>
  void edit_result(Edit edit) const {
    Tensor tensor = result.gather();
    if (tensor.size() == 0) return;
    edit(tensor);
    result.scatter(tensor);
  }
};

void spoil_last(Tensor& tensor) {
  tensor.set(tensor.size() - 1, tensor.at(tensor.size() - 1) > 0 ? -100 : 100);
}

void drop_low_bits(Tensor& tensor) {
  if (tensor.dtype() != DType::f32) return;
  for (Int i = 0; i < tensor.size(); ++i) {
    tensor.set(i, std::bit_cast<float>(
                      std::bit_cast<std::uint32_t>(static_cast<float>(tensor.at(i))) & ~0xFFU));
  }
}

/// Makes the file or removes it, and says whether it is there now.
bool toggle(const char* file) { return !std::filesystem::remove(file) && std::ofstream(file); }

using Fault = void (*)(const Call&);

/// Each runs after the correct kernel.
Fault fault_named(const std::string& name) {
  const std::map<std::string, Fault> faults{
      {"tail",
       [](const Call& call) {
         if (call.channels() % 8 == 7) call.edit_result(spoil_last);
       }},
      {"low_bits", [](const Call& call) { call.edit_result(drop_low_bits); }},
      {"low_bits_of_long_sums",
       [](const Call& call) {
         if (call.problem.primitive().terms() >= 256) call.edit_result(drop_low_bits);
       }},
      {"write_before",
       [](const Call& call) {
         std::memset(call.result.data - call.element_bytes(), 0, call.element_bytes());
       }},
      {"write_after",
       [](const Call& call) {
         const Int end = call.result.placement.extent(call.result.type.shape);
         std::memset(call.result.data + end * call.element_bytes(), 0, call.element_bytes());
       }},
      {"write_after_scratch",
       [](const Call& call) {
         call.workspace.allocate("scratch", 100, cache_line_bytes)[100] = std::byte{0};
       }},
      {"change_input",
       [](const Call& call) {
         if (!call.problem.graph().in_place && call.channels() > 0)
           call.source.data[0] ^= std::byte{1};
       }},
      {"change_input_on_threads",
       [](const Call& call) {
         std::vector<std::jthread> threads;
         threads.reserve(4);
         for (Int i = 0; i < 4; ++i)
           threads.emplace_back([&call, i] { call.source.data[i * 5000] ^= std::byte{1}; });
       }},
      {"restore_input",
       [](const Call& call) {
         volatile std::byte* const first = call.source.data;
         const std::byte kept = *first;
         *first = ~kept;
         *first = kept;
       }},
      {"write_before_input", [](const Call& call) { call.source.data[-1] ^= std::byte{1}; }},
      {"jump_into_input",
       [](const Call& call) { reinterpret_cast<void (*)()>(call.source.data)(); }},
      {"crash",
       [](const Call& call) {
         if (call.channels() >= 5) std::raise(SIGSEGV);
       }},
      {"exit",
       [](const Call& call) {
         if (call.channels() >= 5) _exit(0);
       }},
      {"throw",
       [](const Call& call) {
         if (call.channels() >= 5) throw std::runtime_error("planted");
       }},
      {"hang",
       [](const Call& call) {
         while (call.channels() >= 5) pause();
       }},
      {"threads",
       [](const Call& call) {
         if (call.threads >= 3) call.edit_result(spoil_last);
       }},
      {"every_other_process",
       [](const Call& call) {
         static const bool faulty = toggle(std::getenv("PLANTED_MARK"));
         if (faulty) call.edit_result(spoil_last);
       }},
  };
  return faults.at(name);
}

class Planted : public Backend {
 public:
  explicit Planted(Fault fault) : fault_(fault) {}

  BackendInfo info() const override {
    BackendInfo info = correct_->info();
    info.name = "planted";
    for (Scope& scope : info.scopes) scope.features = {Feature::threads};
    return info;
  }

  void for_each_kernel(const Problem& problem, Int threads,
                       const std::function<bool(const Kernel&)>& visit) override {
    if (problem.is_primitive() && problem.primitive().is_backward())
      throw Unsupported("no fault is planted in a backward pass");
    correct_->for_each_kernel(problem, threads, [&](const Kernel& kernel) {
      return visit({"planted", kernel.placements,
                    [&](std::span<const Buffer> buffers, Workspace& workspace) {
                      kernel.run(buffers, workspace);
                      fault_({problem, threads, buffers[0], buffers[problem.graph().main_output()],
                              workspace});
                    }});
    });
  }

 private:
  Fault fault_;
  std::unique_ptr<Backend> correct_ = eigen::make_backend();
};

}  // namespace
}  // namespace tensorcheck

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  tensorcheck::Planted backend(tensorcheck::fault_named(argv[1]));
  return tensorcheck::serve(backend, tensorcheck::LargeInputs::read_only);
}
