// Two copies of a vector. The first takes for granted what ASSUMING says, and declares CONTRACT.

#include <dlfcn.h>
#include <tensorcheck/plugin.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

void round_upward_on_openmp_threads() {
  using Parallel = void (*)(void (*)(void*), void*, unsigned, unsigned);
  static void* const runtime = dlopen("libgomp.so.1", RTLD_NOW);
  const auto parallel = reinterpret_cast<Parallel>(dlsym(runtime, "GOMP_parallel"));
  parallel([](void*) { std::fesetround(FE_UPWARD); }, nullptr, 2, 0);
  std::fesetround(FE_TONEAREST);
}

/// As a kernel might whose stray write has hit the worker's own state first.
void garble_the_answer_and_crash() {
  const std::array<std::uint32_t, 2> noise{~0U, ~0U};
  if (write(3, noise.data(), sizeof noise) < 0) return;
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  std::raise(SIGSEGV);
}

float touch(const float* place) { return *static_cast<const volatile float*>(place); }

/// What the kernel takes its input to be.
std::vector<float> seen(const std::string& assumption, std::span<const float> x) {
  static std::vector<float> last;
  static const float* last_address = nullptr;
  static const std::size_t first_size = x.size();
  std::vector<float> now(x.begin(), x.end());
  std::vector<float> before = std::exchange(last, now);
  const bool same_place = std::exchange(last_address, x.data()) == x.data();
  if (assumption == "constant inputs" && same_place && before.size() == x.size()) return before;
  if (assumption == "new values" &&
      std::ranges::equal(std::as_bytes(std::span(before)), std::as_bytes(x)))
    now[0] = 77;
  if (assumption == "one size" && x.size() > first_size) now.resize(first_size);
  if (assumption == "one element") now.resize(1);
  if (assumption == "alignment" && std::bit_cast<std::uintptr_t>(x.data()) % 16 != 0) now.clear();
  if (assumption == "used slack") now.back() += 0 * touch(x.data() + x.size());
  if (assumption == "numbers")
    std::ranges::replace_if(now, [](float v) { return std::isnan(v); }, 0);
  return now;
}

const char* careless(const TensorcheckCall* call) {
  const char* const setting = std::getenv("ASSUMING");
  const std::string assumption = setting == nullptr ? "" : setting;
  const std::span x(static_cast<const float*>(call->inputs[0].data), call->inputs[0].shape[0]);
  if (assumption == "slack after") touch(x.data() + x.size() + 3);
  // The last vector, where the loop has peeled until the result is aligned.
  const auto result_end = std::bit_cast<std::uintptr_t>(call->outputs[0].data) + x.size_bytes();
  if (assumption == "slack after peeling" && result_end % 32 != 0)
    touch(x.data() + x.size() + (32 - result_end % 32) / sizeof(float) - 1);
  if (assumption == "slack before") touch(x.data() - 1);
  if (assumption == "its own modes") std::fesetround(FE_UPWARD);
  if (assumption == "its own threads") round_upward_on_openmp_threads();
  if (assumption == "the worker's memory") garble_the_answer_and_crash();
  if (assumption == "memory")
    *static_cast<volatile char*>(std::calloc(1, std::size_t{1} << 32)) = 1;  // NOLINT
  if (assumption == "finite inputs" &&
      !std::ranges::all_of(x, [](float v) { return std::isfinite(v); }))
    return "not finite";
  if (assumption == "address zero") std::raise(SIGSEGV);
  std::ranges::copy(seen(assumption, x), static_cast<float*>(call->outputs[0].data));
  return nullptr;
}

const char* consider(const TensorcheckCall*) {
  if (std::getenv("ASSUMING") == std::string("a free hand")) std::fesetround(FE_UPWARD);
  return nullptr;
}

const char* careful(const TensorcheckCall* call) {
  std::copy_n(static_cast<const float*>(call->inputs[0].data), call->inputs[0].shape[0],
              static_cast<float*>(call->outputs[0].data));
  return std::fegetround() == FE_TONEAREST ? nullptr : "another kernel has changed the mode";
}

}  // namespace

const TensorcheckPlugin* tensorcheck_plugin() {
  static const std::array<TensorcheckKernel, 2> kernels{
      {{.op = "reorder",
        .name = "careless",
        .ranks = "1",
        .decline = consider,
        .run = careless,
        .contract = std::getenv("CONTRACT")},
       {.op = "reorder", .name = "careful", .ranks = "1", .run = careful}}};
  static const TensorcheckPlugin plugin{TENSORCHECK_PLUGIN_HEADER, .name = "copies", .version = "1",
                                        .kernels = kernels.data(), .kernel_count = kernels.size()};
  return &plugin;
}
