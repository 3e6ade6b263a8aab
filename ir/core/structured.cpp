// linalg.generic, and the named operators, whose parsers write their maps and bodies out. A body is
// imported once, with a tensor for each scalar, so it runs on the kernels of whole tensors.

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Linalg/IR/LinalgInterfaces.h>

#include <algorithm>

#include "ir/constants.h"
#include "ir/core/fast_math.h"
#include "ir/core/iteration_space.h"

namespace tensorcheck::core {
namespace {

/// An output that each point updates by one associative operator, which may go in any order.
struct Reduction {
  Reduce reduce;
  mlir::Operation* combiner = nullptr;
  mlir::Value term;
  mlir::Operation* product = nullptr;  ///< Of a sum's term, if nothing else reads it.
};

bool may_overflow(mlir::Operation* op) {
  auto flags = mlir::dyn_cast<mlir::arith::ArithIntegerOverflowFlagsInterface>(op);
  return !flags || (!flags.hasNoSignedWrap() && !flags.hasNoUnsignedWrap());
}

std::optional<Reduce> reduce_by(mlir::Operation* combiner) {
  using enum ReduceKind;
  static const std::map<std::string_view, Reduce> of_numbers{
      {"arith.addf", {sum}},
      {"arith.addi", {sum}},
      {"arith.mulf", {product}},
      {"arith.muli", {product}},
      {"arith.maximumf", {max}},
      {"arith.maxsi", {max}},
      {"arith.minimumf", {min}},
      {"arith.minsi", {min}},
      {"arith.maxnumf", {.kind = max, .nan_mode = NanMode::ignore}},
      {"arith.minnumf", {.kind = min, .nan_mode = NanMode::ignore}}};
  static const std::map<std::string_view, Reduce> of_truths{{"arith.andi", {min}},
                                                            {"arith.ori", {max}}};
  const auto& table = combiner->getResult(0).getType().isInteger(1) ? of_truths : of_numbers;
  const auto found = table.find(name_of(combiner));
  if (found == table.end() || !may_overflow(combiner) ||
      small_float_of(combiner->getResult(0).getType()))
    return std::nullopt;
  return found->second;
}

std::optional<Reduction> reduction_of(mlir::BlockArgument total, mlir::Value yielded) {
  mlir::Operation* const combiner = yielded.getDefiningOp();
  if (!total.hasOneUse() || !yielded.hasOneUse() || *total.user_begin() != combiner)
    return std::nullopt;
  const std::optional<Reduce> reduce = reduce_by(combiner);
  if (!reduce) return std::nullopt;
  Reduction found{*reduce, combiner,
                  combiner->getOperand(combiner->getOperand(0) == total ? 1 : 0)};
  mlir::Operation* const producer = found.term.getDefiningOp();
  if (reduce->kind == ReduceKind::sum && found.term.hasOneUse() &&
      mlir::isa_and_present<mlir::arith::MulFOp, mlir::arith::MulIOp>(producer) &&
      producer->getBlock() == combiner->getBlock() && may_overflow(producer) &&
      assumption_of(producer) == assumption_of(combiner))
    found.product = producer;
  return found;
}

class LoopNest {
 public:
  LoopNest(const Emitter& emit, mlir::linalg::LinalgOp op)
      : emit_(&emit),
        block_(op.getBlock()),
        maps_(op.getIndexingMapsArray()),
        inputs_(op.getNumDpsInputs()),
        extents_(loop_extents(maps_, emit.builder.graph().shapes_of(emit.operands))) {}

  Results lower() {
    Results outputs = dims(emit_->operands, inputs_, std::ssize(emit_->operands));
    if (element_count(extents_) == 0) return outputs;
    for (std::size_t k = 0; k < maps_.size(); ++k)
      elements_.push_back(at_points(*emit_, emit_->operands[k], maps_[k], extents_));
    std::vector<std::optional<Reduction>> reductions(outputs.size());
    bool in_any_order = true;
    for (unsigned k = 0; k < outputs.size(); ++k) {
      if (mlir::getUnusedDimsBitVector(maps_[inputs_ + k]).none()) continue;
      if (inputs_ + k < block_->getNumArguments())
        reductions[k] = reduction_of(block_->getArgument(inputs_ + k), yield()->getOperand(k));
      in_any_order = in_any_order &&
                     (reductions[k] || extents_of_output(maps_[inputs_ + k], extents_) == extents_);
    }
    const Results values = in_any_order ? at_once(reductions) : in_order();
    for (std::size_t k = 0; k < outputs.size(); ++k)
      outputs[k] = written(*emit_, values[k], outputs[k], maps_[inputs_ + k], extents_);
    return outputs;
  }

 private:
  mlir::Operation* yield() const { return block_->getTerminator(); }

  Nesting nesting_at(const Shape& points) const {
    Nesting inner = emit_->nesting();
    inner.points = points;
    for (Int loop = 0; loop < rank(points); ++loop)
      inner.loop_indices.push_back(emit_->coordinates(points, loop));
    return inner;
  }

  Results at_once(const std::vector<std::optional<Reduction>>& reductions) const {
    Importer& importer = emit_->importer;
    std::set<mlir::Operation*> apart{yield()};
    for (const std::optional<Reduction>& one : reductions) {
      if (one) apart.insert({one->combiner, one->product});
    }
    return emit_->within(nesting_at(extents_), [&] {
      for (const mlir::BlockArgument argument : block_->getArguments())
        importer.define(argument, elements_[argument.getArgNumber()]);
      for (mlir::Operation& op : *block_) {
        if (!apart.contains(&op)) importer.import_bound(&op);
      }
      importer.note_origin(emit_->op);
      Results values;
      for (unsigned k = 0; k < reductions.size(); ++k) {
        values.push_back(reductions[k] ? reduced(*reductions[k], inputs_ + k)
                                       : emit_->value(yield()->getOperand(k)));
      }
      return values;
    });
  }

  /// The initial value is one of the terms, since it is rounded with them.
  ValueId reduced(const Reduction& reduction, std::size_t operand) const {
    const Emitter& emit = *emit_;
    GraphBuilder& builder = emit.builder;
    const Shape own = extents_of_output(maps_[operand], extents_);
    const ValueId initial = assumed(emit, reduction.combiner, elements_[operand]);
    const auto term = [&](mlir::Value value) {
      return assumed(emit, reduction.combiner, emit.value(value));
    };
    std::vector<Int> kept;
    std::vector<Int> combined;
    for (Int loop = 0; loop < rank(own); ++loop)
      (own[loop] == extents_[loop] ? kept : combined).push_back(loop);
    ValueId total = 0;
    if (mlir::Operation* const product = reduction.product) {
      total = contracted({term(product->getOperand(0)), term(product->getOperand(1)), initial},
                         kept, combined);
    } else {
      Reduce reduce = reduction.reduce;
      reduce.axes = {1};
      const ValueId terms =
          emit.joined_along({grouped(emit, initial, own, {kept, {}}),
                             grouped(emit, term(reduction.term), extents_, {kept, combined})},
                            1);
      total = builder.apply(reduce, {terms});
    }
    builder.last_node().liberties =
        liberties_of(reduction.combiner) | liberties_of(reduction.product);
    if (is_float(builder.dtype(total)) && reduction.reduce.kind <= ReduceKind::product)
      builder.last_node().liberties |= may_reassociate | may_contract;
    total = assumed(emit, reduction.combiner, total);
    if (const int bits = to_declared(reduction.term.getType()).narrow_bits; bits > 0)
      total = emit.word(WordFunction::resize_signed, bits, {total});
    return ungrouped(emit, total, kept, extents_);
  }

  /// A batch of matrix products of two factors, with a bias. Puts `kept` in the result's order.
  ValueId contracted(const Results& operands, std::vector<Int>& kept,
                     const std::vector<Int>& combined) const {
    const Emitter& emit = *emit_;
    Shape left = with_rank(emit.builder.shape(operands[0]), rank(extents_));
    Shape right = with_rank(emit.builder.shape(operands[1]), rank(extents_));
    Shape own = extents_;
    std::vector<Int> batch;
    std::vector<Int> rows;
    std::vector<Int> columns;
    for (const Int loop : kept) {
      if (right[loop] == 1) left[loop] = extents_[loop];
      (right[loop] == 1 ? rows : left[loop] == 1 ? columns : batch).push_back(loop);
    }
    for (const Int loop : combined) left[loop] = right[loop] = std::exchange(own[loop], 1);
    kept = joined(joined(batch, rows), columns);
    return emit.builder.apply(MatMul{},
                              {grouped(emit, operands[0], left, {batch, rows, combined}),
                               grouped(emit, operands[1], right, {batch, combined, columns}),
                               grouped(emit, operands[2], own, {batch, rows, columns})});
  }

  /// Any other body sees the points of its reduction one after the other, as its loops would.
  Results in_order() const {
    const Emitter& emit = *emit_;
    const Shape own = extents_of_output(maps_.back(), extents_);
    for (std::size_t k = inputs_; k < maps_.size(); ++k) {
      if (extents_of_output(maps_[k], extents_) != own)
        throw Unsupported("its outputs reduce along different loops, and not by plain operators");
    }
    const auto trip = [&](ValueId number, const Results& totals) {
      Nesting inner = emit.nesting();
      Results arguments = dims(elements_, 0, inputs_);
      // Within a loop of the graph, each point has its own copy of the number.
      number =
          emit.known(number) ? number : emit.gathered(number, Results(own.size(), emit.index(0)));
      for (Int loop = rank(own); loop-- > 0;) {
        if (own[loop] == extents_[loop]) continue;
        const ValueId extent = emit.index(extents_[loop]);
        inner.loop_indices[loop] = emit.on_indices(WordFunction::rem_unsigned, number, extent);
        number = emit.on_indices(WordFunction::div_unsigned, number, extent);
        for (ValueId& x : arguments) x = cut(x, loop, inner.loop_indices[loop]);
      }
      arguments = dims(joined(arguments, totals), 0, block_->getNumArguments());
      return emit.within(inner, [&] { return emit.body(0, arguments); });
    };
    return emit.within(nesting_at(own), [&] {
      return repeated(emit, emit.index(element_count(extents_) / element_count(own)),
                      dims(elements_, inputs_, std::ssize(elements_)), trip);
    });
  }

  ValueId cut(ValueId x, Int loop, ValueId index) const {
    GraphBuilder& builder = emit_->builder;
    if (with_rank(builder.shape(x), rank(extents_))[loop] == 1) return x;
    if (const std::optional<Int> at = emit_->known(index)) return emit_->strided(x, loop, *at, 1);
    return builder.apply(Take{loop}, {x, builder.reshape(index, Shape(extents_.size(), 1))});
  }

  const Emitter* emit_;
  mlir::Block* block_;
  llvm::SmallVector<mlir::AffineMap> maps_;
  Int inputs_;
  Shape extents_;
  Results elements_;  ///< Of each operand, at the points.
};

}  // namespace

std::optional<Results> lower_structured(const Emitter& emit) {
  const auto op = mlir::dyn_cast<mlir::linalg::LinalgOp>(emit.op);
  if (!op) return std::nullopt;
  const auto is_vector = llvm::IsaPred<mlir::VectorType>;
  if (emit.results.empty() || llvm::any_of(emit.op->getOperandTypes(), is_vector))
    throw Unsupported("it does not work on tensors");
  return LoopNest(emit, op).lower();
}

}  // namespace tensorcheck::core
