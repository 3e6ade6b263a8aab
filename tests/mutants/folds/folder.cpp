// An optimizer from standard input to standard output.
//
//   mutant-folder FOLD                  the faulty form of one fold of TOSA
//   mutant-folder sound                 the sound form of every such fold
//   mutant-folder PRECONDITION --PASS   a pass that overlooks this precondition

#include <mlir/IR/PatternMatch.h>

#include <iostream>

#include "folding/command_line.h"
#include "folding/rules/rule.h"
#include "support/text.h"
#include "tests/mutants/folds/folds.h"

namespace tensorcheck::mutants {
namespace {

/// Dynamic sizes would give each fold further ways to be wrong than the one that it is about.
bool has_static_shapes(mlir::Operation* op) {
  const auto is_static = [](mlir::Value value) {
    return !mlir::isa<mlir::TensorType>(value.getType()) || tensor_type_of(value);
  };
  return llvm::all_of(op->getOperands(), is_static) && llvm::all_of(op->getResults(), is_static);
}

template <class Rewrite>
void at_each_operation(const Module& module, Rewrite rewrite) {
  const PassSettings settings;
  mlir::IRRewriter rewriter(module.root()->getContext());
  module.root()->walk([&](mlir::Operation* op) {
    rewriter.setInsertionPoint(op);
    Site site(op, rewriter, settings);
    rewrite(site);
  });
}

void apply_folds(const Module& module, std::string_view wanted) {
  bool known = false;
  for (const Fold& fold : all_folds()) {
    if (wanted != "sound" && wanted != fold.name) continue;
    known = true;
    std::vector<std::string> roots = split(fold.operators, ' ');
    if (!fold.starts_from_each) roots = {roots.back()};
    for (std::string& root : roots) root.insert(0, "tosa.");
    at_each_operation(module, [&](Site& site) {
      if (llvm::is_contained(roots, name_of(site.op())) && has_static_shapes(site.op()))
        fold.apply(site, wanted == fold.name);
    });
  }
  if (!known) throw InputError("there is no such fold");
}

void apply_pass(Module& module, std::string_view precondition, const OptimizeOptions& options) {
  for (const Oversight& oversight : all_oversights()) {
    if (oversight.precondition != precondition || oversight.pass != options.passes.at(0).kind)
      continue;
    at_each_operation(module, [&](Site& site) {
      if (matches(oversight.operators, std::string(name_of(site.op())))) oversight.apply(site);
    });
    RuleCounts fired;
    return optimize(module, options, fired);
  }
  throw InputError("the pass has no such precondition");
}

}  // namespace
}  // namespace tensorcheck::mutants

int main(int argc, char** argv) try {
  using namespace tensorcheck;
  if (argc != 2 && argc != 3) throw InputError("expected a fold, or a precondition and a pass");
  Module module(read_source("-"));
  if (argc == 2) {
    mutants::apply_folds(module, argv[1]);
  } else {
    mutants::apply_pass(module, argv[1], parse_opt_command({argv[2]}).options);
  }
  std::cout << module.print() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
