// A copy of a vector that misbehaves as the environment says: LOADING while the library is loaded,
// RUNNING on three elements or more, and DECLARING in what it declares.

#include <tensorcheck/plugin.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>

namespace {

std::string setting(const char* variable) {
  const char* const value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

void hang() {
  while (true) pause();
}

void misbehave(const std::string& how) {
  if (how == "print and crash") std::puts("my last words");
  if (how.ends_with("crash") && how.starts_with("fork") && fork() == 0) hang();
  if (how.ends_with("crash")) std::raise(SIGSEGV);
  if (how == "hang") hang();
  if (how == "stop") std::raise(SIGSTOP);
  if (how == "exit") std::exit(0);
  if (how == "throw") throw std::logic_error("thrown \xFF text");
  if (how == "throw a number") throw 7;  // NOLINT(bugprone-std-exception-baseclass)
  if (how == "close") closefrom(0);
  if (how == "close output") close(STDOUT_FILENO);
  if (how == "fork") fork();
  if (how == "print") std::puts("a debug print");
  for (int line = 0; how == "flood" ? line < 4000 : how == "flood for ever";
       line += line < 4000 ? 1 : 0) {
    std::puts("{\"noise\": \"on standard output, and rather a lot of it\"}");
    std::fputs("and on standard error\n", stderr);
  }
}

[[maybe_unused]] const bool loaded = (misbehave(setting("LOADING")), true);

const char* copy(const TensorcheckCall* call) {
  const std::size_t bytes = call->inputs[0].shape[0] * sizeof(float);
  const std::string how = bytes < 3 * sizeof(float) ? "" : setting("RUNNING");
  misbehave(how);
  auto* const scratch = static_cast<char*>(call->scratch(call, bytes));
  std::memcpy(scratch, call->inputs[0].data, bytes);
  std::memcpy(call->outputs[0].data, scratch, bytes);
  if (how == "overrun scratch") scratch[bytes] = 0;
  if (how == "change input") *static_cast<float*>(call->inputs[0].data) = 1e30F;
  return how == "fail" ? "no luck" : nullptr;
}

const char* chop(const TensorcheckCall* call) {
  for (int64_t i = 0; i < call->inputs[0].shape[0]; ++i) {
    static_cast<uint16_t*>(call->outputs[0].data)[i] =
        static_cast<const uint32_t*>(call->inputs[0].data)[i] >> 16;
  }
  return nullptr;
}

const char* decline_odd(const TensorcheckCall* call) {
  return call->inputs[0].shape[0] % 2 == 1 ? "odd \xFF\nlength" : nullptr;
}

const char* do_nothing(const TensorcheckCall*) { return nullptr; }

}  // namespace

const TensorcheckPlugin* tensorcheck_plugin() {
  static std::array<TensorcheckKernel, 2> kernels{
      {{.op = "reorder", .name = "copy", .ranks = "1", .run = copy},
       {.op = "reorder", .name = "idle", .ranks = "1", .run = do_nothing}}};
  static TensorcheckPlugin plugin{TENSORCHECK_PLUGIN_HEADER, .name = "unruly", .version = "2",
                                  .kernels = kernels.data(), .kernel_count = 1};
  TensorcheckKernel& kernel = kernels[0];
  const std::string how = setting("DECLARING");
  if (how == "two") plugin.kernel_count = 2;
  if (how == "bf16") kernel = {.op = "reorder", .dtypes = "f32:bf16", .ranks = "1", .run = chop};
  if (how == "choosy") kernel.decline = decline_odd;
  if (how == "version") plugin.interface_version = 99;
  if (how == "size") plugin.struct_size = 8;
  if (how == "kernel size") plugin.kernel_size -= sizeof(char*);
  if (how == "released") plugin.interface_version = 1;
  if (how == "nameless") plugin.name = nullptr;
  if (how == "impostor") plugin.name = "onednn";
  if (how == "empty") plugin.kernel_count = 0;
  if (how == "contract") plugin.contract = "finite_only fast";
  if (how == "alignment") plugin.contract = "alignment=48";
  if (how == "over_read") kernel.contract = "over_read=lots";
  if (how == "bf16") plugin.contract = std::getenv("CONTRACT");
  if (how == "op") kernel.op = "fft";
  if (how == "functions") kernel.op = "eltwise";
  if (how == "dtypes") kernel.dtypes = "f32:f8";
  if (how == "ranks") kernel.ranks = "9";
  if (how == "features") kernel.features = "bias";
  if (how == "run") kernel.run = nullptr;
  if (how == "throw") misbehave(how);
  return how == "null" ? nullptr : &plugin;
}
