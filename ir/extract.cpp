#include "ir/extract.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/Operation.h>

#include <algorithm>
#include <utility>

namespace tensorcheck {

void FunctionExtractor::Taken::put_back() const {
  mlir::Block& body = module->getRegion(0).front();
  body.getOperations().insert(follower != nullptr ? follower->getIterator() : body.end(), function);
}

FunctionExtractor::FunctionExtractor(Module module) : module_(std::move(module)) {
  const std::vector<Function> functions = functions_of(module_);
  std::vector<Calls> calls = calls_among(functions);
  for (std::size_t i = 0; i < functions.size(); ++i) {
    mlir::Operation* const op = functions[i].op_;
    taken_.push_back({op, op->getParentOp(), nullptr, std::move(calls[i].callees)});
  }
  for (Taken& one : llvm::reverse(taken_)) {
    one.follower = one.function->getNextNode();
    one.function->remove();
  }
}

FunctionExtractor::~FunctionExtractor() { std::ranges::for_each(taken_, &Taken::put_back); }

std::string FunctionExtractor::text_with_only(std::size_t position) const {
  llvm::SetVector<std::size_t> reached;
  reached.insert(position);
  for (std::size_t i = 0; i < reached.size(); ++i) reached.insert_range(taken_[reached[i]].callees);
  auto needed = reached.takeVector();
  std::ranges::sort(needed);
  for (const std::size_t one : needed) taken_[one].put_back();
  std::string text = module_.print();
  for (const std::size_t one : needed) taken_[one].function->remove();
  return text;
}

}  // namespace tensorcheck
