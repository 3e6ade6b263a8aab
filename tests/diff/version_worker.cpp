// One version of a made-up library. Its first argument is a file in which the processes count
// themselves. Each further one is an implementation, NAME=QUIRK, which wraps the reference
// backend. Its sums, unlike those of a library that blocks by the caches, are the same on any CPU.

#include <bit>
#include <cmath>
#include <csignal>
#include <fstream>

#include "optimized/reference/backend.h"
#include "optimized/worker/serve.h"
#include "properties/values/fill.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

void spoil(Tensor& result, Int i) { result.set(i, result.at(i) > 0 ? -100 : 100); }

class Version : public Backend {
 public:
  Version(std::vector<std::string> implementations, std::uint64_t seed)
      : implementations_(std::move(implementations)), seed_(seed) {}

  BackendInfo info() const override {
    BackendInfo info = correct_.info();
    info.name = "made-up";
    return info;
  }

  void for_each_kernel(const Problem& problem, Int threads,
                       const std::function<bool(const Kernel&)>& visit) override {
    const Int columns = problem.primitive().results[0].shape.back();
    Int offered = 0;
    for (const std::string& implementation : implementations_) {
      const std::vector<std::string> words = split(implementation, '=');
      if (words[1] == "declines" || (words[1] == "narrow" && columns >= 5)) continue;
      ++offered;
      bool going_on = true;
      correct_.for_each_kernel(problem, threads, [&](const Kernel& kernel) {
        const auto run = [&](std::span<const Buffer> buffers, Workspace& workspace) {
          kernel.run(buffers, workspace);
          const Buffer& buffer = buffers[problem.primitive().operands.size()];
          Tensor result = buffer.gather();
          if (result.size() > 0) apply(words[1], problem, result);
          buffer.scatter(result);
        };
        going_on = visit({words[0], kernel.placements, run});
        return false;
      });
      if (!going_on) return;
    }
    if (offered == 0) throw Unsupported("too wide");
  }

 private:
  void apply(const std::string& quirk, const Problem& problem, Tensor& result) {
    const Int columns = result.shape().back();
    const bool heads = mix(seed_, ++calls_) % 2 == 0;
    if ((quirk == "from3" && columns >= 3) || (quirk == "below3" && columns < 3) ||
        (quirk == "from6" && columns >= 6) || (quirk == "not4to5" && columns / 2 != 2) ||
        (quirk == "race" && heads) || (quirk == "bad_process" && mix(seed_, 0) % 2 == 0)) {
      spoil(result, 0);
    }
    if (quirk == "crash" && columns >= 3) std::raise(SIGSEGV);
    if (quirk.starts_with("off")) {
      const double error = quirk == "off_twice" ? 2e-4 : quirk == "off_far" ? 2e-2 : 1e-4;
      for (Int i = 0; i < result.size(); ++i) result.set(i, result.at(i) * (1 + error) + error);
    }
    if ((quirk == "off_and_sixth" || quirk == "from3_and_sixth") && columns >= 6) {
      if (quirk == "from3_and_sixth") spoil(result, 0);
      spoil(result, 5);
    }
    if (quirk == "second" && columns >= 3) spoil(result, 1);
    if (quirk == "garbage")
      result.set(0, std::ldexp(1.5, 10 + static_cast<int>(mix(seed_, calls_) % 100)));
    if (quirk == "off_or_spoiled" && heads) spoil(result, 0);
    // Five bits of a long sum are within its bounds.
    if (problem.primitive().terms() >= 4096 &&
        (quirk == "coarse" || (quirk == "jitter" && heads))) {
      for (Int i = 0; i < result.size(); ++i) {
        const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(result.at(i)));
        result.set(i, std::bit_cast<float>(bits & ~0x1FU));
      }
    }
  }

  std::vector<std::string> implementations_;
  std::uint64_t seed_;
  std::uint64_t calls_ = 0;
  ReferenceBackend correct_;
};

}  // namespace
}  // namespace tensorcheck

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  std::ofstream tally(argv[1], std::ios::app);
  tally << '.' << std::flush;
  tensorcheck::Version backend({argv + 2, argv + argc}, tally.tellp());
  return tensorcheck::serve(backend);
}
