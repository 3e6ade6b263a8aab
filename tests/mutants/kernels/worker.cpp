// Serves the variant of the plain kernels that the argument names.

#include "optimized/worker/serve.h"
#include "tests/mutants/kernels/kernels.h"

namespace tensorcheck::mutants {
namespace {

class PlainBackend : public Backend {
 public:
  explicit PlainBackend(const Variant& variant) : variant_(variant) {}

  /// Every variant says the same of itself, so that all meet the same cases. It promises IEEE 754.
  BackendInfo info() const override {
    using enum DType;
    return {.name = "plain",
            .isas = {{.dtypes = {f32, f16, bf16, s8, u8, s32}, .validated = true}},
            .scopes = for_every_family(
                {.breadth = Breadth::full, .features = {Feature::threads, Feature::compression}},
                {Family::attention, Family::rope})};
  }

  void for_each_kernel(const Problem& problem, Int threads,
                       const std::function<bool(const Kernel&)>& visit) override {
    const Primitive& primitive = problem.primitive();
    visit({variant_.label(), plain_placements(problem),
           [&](std::span<const Buffer> buffers, Workspace&) {
             execute({variant_, primitive, threads}, buffers);
           }});
  }

 private:
  Variant variant_;
};

}  // namespace
}  // namespace tensorcheck::mutants

int main(int argc, char** argv) {
  using namespace tensorcheck::mutants;
  for (const auto& variants : {correct_variants(), faulty_variants()}) {
    for (const Variant& variant : variants) {
      if (argc != 2 || variant.label() != argv[1]) continue;
      PlainBackend backend(variant);
      return tensorcheck::serve(backend);
    }
  }
  return 2;
}
