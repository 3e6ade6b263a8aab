#include "ir/extract.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/Operation.h>
#include <mlir/IR/SymbolTable.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ir/operation.h"

namespace tensorcheck {
namespace {

using Declarations = std::multimap<llvm::StringRef, mlir::Operation*>;

void for_each_named_symbol(mlir::Operation* owner,
                           llvm::function_ref<void(llvm::StringRef)> visit) {
  owner->walk([&](mlir::Operation* op) {
    op->getAttrDictionary().walk(
        [&](mlir::SymbolRefAttr symbol) { visit(symbol.getLeafReference().getValue()); });
  });
}

/// The functions without a body that only other functions name. A few stay where they are, since
/// the digest of a program by which a known fault is told covers them.
Declarations separable_declarations(mlir::Operation* root) {
  constexpr std::size_t most_that_stay = 64;
  Declarations declarations;
  std::vector<mlir::Operation*> others;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (name_of(op) == "builtin.module") return mlir::WalkResult::advance();
    if (name_of(op) != "func.func") {
      others.push_back(op);
    } else if (op->getRegion(0).empty()) {
      declarations.emplace(mlir::SymbolTable::getSymbolName(op).getValue(), op);
    }
    return mlir::WalkResult::skip();
  });
  if (declarations.size() <= most_that_stay) return {};
  for (mlir::Operation* other : others)
    for_each_named_symbol(other, [&](llvm::StringRef name) { declarations.erase(name); });
  return declarations;
}

}  // namespace

void FunctionExtractor::Taken::put_back() const {
  mlir::Block& body = module->getRegion(0).front();
  body.getOperations().insert(follower != nullptr ? follower->getIterator() : body.end(), function);
}

FunctionExtractor::FunctionExtractor(Module module) : module_(std::move(module)) {
  const std::vector<Function> functions = functions_of(module_);
  const std::vector<Calls> calls = calls_among(functions);
  llvm::DenseMap<mlir::Operation*, std::size_t> positions;
  for (const Function& function : functions) positions[function.op_] = 0;
  const Declarations declarations = separable_declarations(module_.root());
  for (const auto& [name, declaration] : declarations) positions[declaration] = 0;
  module_.root()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (!positions.contains(op)) return;
    positions[op] = taken_.size();
    taken_.push_back({op, op->getParentOp()});
  });

  for (std::size_t i = 0; i < functions.size(); ++i) {
    Taken& one = taken_[functions_.emplace_back(positions[functions[i].op_])];
    for (const std::size_t callee : calls[i].callees)
      one.callees.push_back(positions[functions[callee].op_]);
    if (declarations.empty()) continue;
    for_each_named_symbol(one.function, [&](llvm::StringRef name) {
      for (const auto& named : llvm::make_range(declarations.equal_range(name)))
        one.callees.push_back(positions[named.second]);
    });
  }
  for (Taken& one : llvm::reverse(taken_)) {
    one.follower = one.function->getNextNode();
    one.function->remove();
  }
}

FunctionExtractor::~FunctionExtractor() { std::ranges::for_each(taken_, &Taken::put_back); }

std::string FunctionExtractor::text_with_only(std::size_t position) const {
  llvm::SetVector<std::size_t> reached;
  reached.insert(functions_[position]);
  for (std::size_t i = 0; i < reached.size(); ++i) reached.insert_range(taken_[reached[i]].callees);
  auto needed = reached.takeVector();
  std::ranges::sort(needed);
  for (const std::size_t one : needed) taken_[one].put_back();
  std::string text = module_.print();
  for (const std::size_t one : needed) taken_[one].function->remove();
  return text;
}

}  // namespace tensorcheck
