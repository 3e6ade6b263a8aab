#include "optimized/ggml/backend.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "optimized/ggml/routine.h"

namespace tensorcheck::ggml {
namespace {

/// Nothing for a problem that it does not take.
std::optional<std::vector<Placement>> placements_for(const Routine& routine,
                                                     const Problem& problem) {
  if (const auto* stated = std::get_if<FormulaScope>(&routine.scope)) {
    const bool holds =
        problem.formula() != nullptr && stated->objection(*problem.formula()).empty();
    if (holds && (!routine.takes || routine.takes(problem))) return plain_placements(problem);
  } else if (const Scope& listed = std::get<Scope>(routine.scope);
             problem.is_primitive() && listed.family == family_of(problem.primitive()) &&
             listed.objection(problem.primitive()).empty()) {
    return listed.placements(problem.primitive());
  }
  return std::nullopt;
}

class GgmlBackend : public Backend {
 public:
  explicit GgmlBackend(const std::vector<std::string>& files) : library_(files) {
    for (const auto list : {product_routines, quantized_routines, attention_routines, row_routines})
      std::ranges::move(list(library_), std::back_inserter(routines_));
  }

  BackendInfo info() const override {
    BackendInfo info{
        .name = "ggml",
        .version = library_.version(),
        .isas = {{.dtypes = {DType::f32, DType::f16, DType::bf16}, .validated = true}}};
    for (const Routine& routine : routines_) {
      if (routine.takes) continue;
      if (const auto* stated = std::get_if<FormulaScope>(&routine.scope)) {
        info.formulas.emplace_back(*stated).implementation = routine.name;
      } else {
        info.scopes.push_back(std::get<Scope>(routine.scope));
      }
    }
    return info;
  }

  void for_each_kernel(const Problem& problem, Int threads,
                       const std::function<bool(const Kernel&)>& visit) override {
    for (const Routine& routine : routines_) {
      const std::optional<std::vector<Placement>> placements = placements_for(routine, problem);
      if (!placements) continue;
      const auto prepare = [&](std::span<const Buffer> buffers, Workspace& workspace) {
        const auto graph = std::make_shared<Computation>(library_, workspace);
        routine.build({*graph, problem, buffers});
        graph->plan(threads);
        return [graph] { graph->run(); };
      };
      const auto run = [&](std::span<const Buffer> buffers, Workspace& workspace) {
        prepare(buffers, workspace)();
      };
      const Numerics numerics =
          std::visit([](const auto& scope) { return scope.contract.numerics; }, routine.scope);
      if (!visit({routine.name, *placements, run, prepare, {}, numerics})) return;
    }
  }

 private:
  Library library_;
  std::vector<Routine> routines_;
};

}  // namespace

Scope listed_scope(Family family, std::vector<TypeSignature> signatures, std::vector<Int> ranks,
                   std::vector<Feature> features, const Numerics& numerics) {
  features.push_back(Feature::threads);
  return {.family = family,
          .features = std::move(features),
          .functions = {""},
          .signatures = std::move(signatures),
          .ranks = std::move(ranks),
          .layouts = {Arrangement::row_major, Arrangement::padded},
          .interface = "the ggml backend",
          .contract = {numerics}};
}

FormulaScope formula_scope(Family family, const std::string& formula, const std::string& inputs,
                           const Numerics& numerics) {
  FormulaScope scope = FormulaScope::of(Formula(formula, inputs), "");
  scope.family = family;
  scope.features = {Feature::threads};
  scope.contract.numerics = numerics;
  return scope;
}

std::unique_ptr<Backend> load_backend(const std::vector<std::string>& files) {
  return std::make_unique<GgmlBackend>(files);
}

}  // namespace tensorcheck::ggml
