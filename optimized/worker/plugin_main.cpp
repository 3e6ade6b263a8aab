#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <string>
#include <utility>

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
  explicit LateBackend(std::string file) : file_(std::move(file)) {}

  BackendInfo info() const override { return loaded().info(); }
  void for_each_kernel(const Problem& problem, Int threads,
                       const std::function<bool(const Kernel&)>& visit) override {
    loaded().for_each_kernel(problem, threads, visit);
  }

 private:
  Backend& loaded() const {
    if (!backend_) backend_ = plugin::load_backend(file_);
    return *backend_;
  }

  std::string file_;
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
  tensorcheck::LateBackend backend(argc == 2 ? argv[1] : "");
  return tensorcheck::serve(backend);
}
