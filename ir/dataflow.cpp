#include "ir/dataflow.h"

#include "ir/import.h"

namespace tensorcheck {
namespace {

class Walk {
 public:
  Walk(std::unordered_map<const void*, std::uint64_t>& known, const DataflowHasher::Visitor& visit)
      : known_(&known), visit_(&visit) {}

  /// What the operations without results do, in order: terminators, and writes to variables.
  std::uint64_t region(mlir::Region& region) {
    ++depth_;
    std::uint64_t effects = 0;
    for (mlir::Block& block : region) {
      for (const mlir::BlockArgument argument : block.getArguments()) {
        values_[argument] =
            llvm::hash_combine(depth_, argument.getArgNumber(), printed(argument.getType()));
      }
      for (mlir::Operation& op : block) {
        std::uint64_t hash = operation(op);
        if (name_of(&op).starts_with("tosa.variable")) hash = llvm::hash_combine(hash, effects);
        if (*visit_ && (op.getNumResults() == 0 || !op.use_empty())) (*visit_)(name_of(&op), hash);
        if (op.getNumResults() == 0) effects = llvm::hash_combine(effects, hash);
        for (const mlir::OpResult result : op.getResults()) {
          values_[result] =
              llvm::hash_combine(hash, result.getResultNumber(), printed(result.getType()));
        }
      }
    }
    --depth_;
    return effects;
  }

 private:
  template <class Uniqued>
  std::uint64_t printed(Uniqued entity) {
    const auto [entry, fresh] = known_->try_emplace(entity.getAsOpaquePointer());
    if (fresh) {
      std::string text;
      llvm::raw_string_ostream(text) << entity;
      entry->second = llvm::hash_value(text);
    }
    return entry->second;
  }

  std::uint64_t content(mlir::Attribute value) {
    const auto dense = mlir::dyn_cast<mlir::DenseIntOrFPElementsAttr>(value);
    if (!dense) return printed(value);
    return llvm::hash_combine(printed(dense.getType()), llvm::hash_value(dense.getRawData()));
  }

  std::uint64_t operation(mlir::Operation& op) {
    if (const mlir::Attribute elements = constant_elements(&op)) return content(elements);
    std::uint64_t hash = llvm::hash_value(op.getName().getStringRef());
    for (const mlir::NamedAttribute entry : op.getAttrs()) {
      if (entry.getName().strref().starts_with("tensorcheck.")) continue;
      hash = llvm::hash_combine(hash, entry.getName().strref(), content(entry.getValue()));
    }
    for (const mlir::Value operand : op.getOperands())
      hash = llvm::hash_combine(hash, values_.lookup(operand));
    for (mlir::Region& inner : op.getRegions()) hash = llvm::hash_combine(hash, region(inner));
    return hash;
  }

  std::unordered_map<const void*, std::uint64_t>* known_;
  const DataflowHasher::Visitor* visit_;
  llvm::DenseMap<mlir::Value, std::uint64_t> values_;
  int depth_ = 0;
};

}  // namespace

std::uint64_t DataflowHasher::hash(const Function& function, const Visitor& visit) {
  return Walk(known_, visit).region(function.op_->getRegion(0));
}

}  // namespace tensorcheck
