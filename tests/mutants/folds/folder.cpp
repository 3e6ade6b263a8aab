// An optimizer from standard input to standard output. It applies the faulty form of the fold that
// the argument names, or with "sound" the sound form of every fold.

#include <mlir/IR/PatternMatch.h>

#include <iostream>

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

void apply(const Fold& fold, bool faulty, const Module& module) {
  std::vector<std::string> roots = split(fold.operators, ' ');
  if (!fold.starts_from_each) roots = {roots.back()};
  for (std::string& root : roots) root.insert(0, "tosa.");
  const PassSettings settings;
  mlir::IRRewriter rewriter(module.root()->getContext());
  module.root()->walk([&](mlir::Operation* op) {
    if (!llvm::is_contained(roots, name_of(op)) || !has_static_shapes(op)) return;
    rewriter.setInsertionPoint(op);
    Site site(op, rewriter, settings);
    fold.apply(site, faulty);
  });
}

}  // namespace
}  // namespace tensorcheck::mutants

int main(int argc, char** argv) try {
  using namespace tensorcheck;
  if (argc != 2) throw InputError("expected the name of a fold, or 'sound'");
  const std::string_view wanted = argv[1];
  const Module module(read_source("-"));
  bool known = false;
  for (const mutants::Fold& fold : mutants::all_folds()) {
    if (wanted != "sound" && wanted != fold.name) continue;
    mutants::apply(fold, wanted == fold.name, module);
    known = true;
  }
  if (!known) throw InputError("there is no such fold");
  std::cout << module.print() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
