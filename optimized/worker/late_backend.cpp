#include "optimized/worker/late_backend.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>

#include "optimized/worker/channel.h"
#include "optimized/worker/serve.h"

namespace tensorcheck {
namespace {

class LateBackend : public Backend {
 public:
  explicit LateBackend(const BackendLoader& load) : load_(load) {}

  BackendInfo info() const override { return loaded().info(); }
  void for_each_kernel(const Problem& problem, Int threads,
                       const std::function<bool(const Kernel&)>& visit) override {
    loaded().for_each_kernel(problem, threads, visit);
  }
  std::string objection_of(const std::function<bool(const std::string&)>& chosen,
                           const Problem& problem, Int threads) override {
    return loaded().objection_of(chosen, problem, threads);
  }

 private:
  Backend& loaded() const {
    if (!backend_) backend_ = load_();
    return *backend_;
  }

  const BackendLoader& load_;
  mutable std::unique_ptr<Backend> backend_;
};

}  // namespace

int load_and_serve(const BackendLoader& load) {
  // What a kernel prints just before it crashes matters most.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  // A child that held the socket open would turn a crash into a hang.
  fcntl(worker_socket, F_SETFD, FD_CLOEXEC);
  pthread_atfork(nullptr, nullptr, [] { close(worker_socket); });
  LateBackend backend(load);
  return serve(backend);
}

}  // namespace tensorcheck
