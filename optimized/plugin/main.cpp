// The arguments are the plugin's file, and then the name and the symbol of each built-in subject.

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "optimized/plugin/backend.h"
#include "optimized/worker/channel.h"
#include "optimized/worker/result_file.h"
#include "optimized/worker/serve.h"

namespace tensorcheck {
namespace {

/// Loads its plugin at the first question. By then the worker ends with its parent, and reports why
/// it cannot start.
class LateBackend : public Backend {
 public:
  LateBackend(std::string file, std::vector<plugin::BuiltIn> built_in)
      : file_(std::move(file)), built_in_(std::move(built_in)) {}

  BackendInfo info() const override { return loaded().info(); }
  void for_each_kernel(const Problem& problem, Int threads,
                       const std::function<bool(const Kernel&)>& visit) override {
    loaded().for_each_kernel(problem, threads, visit);
  }

 private:
  Backend& loaded() const {
    if (!backend_) backend_ = plugin::load_backend(file_, built_in_);
    return *backend_;
  }

  std::string file_;
  std::vector<plugin::BuiltIn> built_in_;
  mutable std::unique_ptr<Backend> backend_;
};

}  // namespace
}  // namespace tensorcheck

int main(int argc, char** argv) {
  using tensorcheck::worker_socket;
  // What a kernel prints just before it crashes matters most.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  // A child that held the socket open would turn a crash into a hang.
  fcntl(worker_socket, F_SETFD, FD_CLOEXEC);
  fcntl(tensorcheck::worker_result_file, F_SETFD, FD_CLOEXEC);
  pthread_atfork(nullptr, nullptr, [] { close(worker_socket); });
  std::vector<tensorcheck::plugin::BuiltIn> built_in;
  for (int i = 2; i + 1 < argc; i += 2) built_in.push_back({argv[i], argv[i + 1]});
  tensorcheck::LateBackend backend(argc > 1 ? argv[1] : "", std::move(built_in));
  return tensorcheck::serve(backend);
}
