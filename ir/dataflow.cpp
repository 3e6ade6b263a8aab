#include "ir/dataflow.h"

#include "ir/dialect.h"
#include "ir/import.h"

namespace tensorcheck {
namespace {

class Walk {
 public:
  Walk(DataflowHasher::Detail detail, std::unordered_map<const void*, std::uint64_t>& known,
       const DataflowHasher::Visitor& visit)
      : in_outline_(detail == DataflowHasher::Detail::outline), known_(&known), visit_(&visit) {}

  /// What the operations without results do, in order: terminators, and writes to variables.
  std::uint64_t region(mlir::Region& region) {
    ++depth_;
    std::uint64_t effects = 0;
    for (mlir::Block& block : region) {
      for (const mlir::BlockArgument argument : block.getArguments()) {
        values_[argument] =
            llvm::hash_combine(depth_, argument.getArgNumber(), type(argument.getType()));
      }
      for (mlir::Operation& op : block) {
        std::uint64_t hash = operation(op);
        const DialectOperator* const listed = find_operator(name_of(&op));
        if (listed != nullptr && listed->effects == SideEffects::any)
          hash = llvm::hash_combine(hash, effects);
        if (*visit_ && (op.getNumResults() == 0 || !op.use_empty())) (*visit_)(name_of(&op), hash);
        if (op.getNumResults() == 0) effects = llvm::hash_combine(effects, hash);
        for (const mlir::OpResult result : op.getResults()) {
          values_[result] =
              llvm::hash_combine(hash, result.getResultNumber(), type(result.getType()));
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

  std::uint64_t type(mlir::Type value) {
    if (!in_outline_) return printed(value);
    const auto ranked = mlir::dyn_cast<mlir::RankedTensorType>(value);
    return ranked ? std::uint64_t{llvm::hash_value(ranked.getShape())} : 0;
  }

  /// An operation of an open dialect may have an attribute in either of two places.
  std::uint64_t attributes(mlir::Operation& op) {
    mlir::NamedAttrList all(op.getAttrDictionary());
    if (!op.isRegistered()) {
      if (const auto own =
              mlir::dyn_cast_if_present<mlir::DictionaryAttr>(op.getPropertiesAsAttribute()))
        all.append(own.getValue());
    }
    std::uint64_t sum = 0;
    for (const mlir::NamedAttribute entry : all) {
      if (!entry.getName().strref().starts_with("tensorcheck."))
        sum += llvm::hash_combine(entry.getName().strref(), content(entry.getValue()));
    }
    return sum;
  }

  std::uint64_t content(mlir::Attribute value) {
    const auto dense = mlir::dyn_cast<mlir::DenseIntOrFPElementsAttr>(value);
    if (!dense) return printed(value);
    return llvm::hash_combine(printed(dense.getType()), llvm::hash_value(dense.getRawData()));
  }

  std::uint64_t operation(mlir::Operation& op) {
    if (const mlir::Attribute elements = constant_elements(&op))
      return in_outline_ ? 0 : content(elements);
    std::uint64_t hash = llvm::hash_value(op.getName().getStringRef());
    if (!in_outline_) hash = llvm::hash_combine(hash, attributes(op));
    for (const mlir::Value operand : op.getOperands())
      hash = llvm::hash_combine(hash, values_.lookup(operand));
    for (mlir::Region& inner : op.getRegions()) hash = llvm::hash_combine(hash, region(inner));
    return hash;
  }

  bool in_outline_;
  std::unordered_map<const void*, std::uint64_t>* known_;
  const DataflowHasher::Visitor* visit_;
  llvm::DenseMap<mlir::Value, std::uint64_t> values_;
  int depth_ = 0;
};

}  // namespace

std::uint64_t DataflowHasher::hash(const Function& function, const Visitor& visit) {
  return Walk(detail_, known_, visit).region(function.op_->getRegion(0));
}

}  // namespace tensorcheck
