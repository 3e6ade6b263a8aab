// The scf dialect. Within a structured operation, its points take their branches under masks.

#include <mlir/Dialect/SCF/IR/SCF.h>

#include <algorithm>
#include <array>

#include "ir/core/emitter.h"
#include "reference/tensor/limits.h"

namespace tensorcheck::core {
namespace {

using Arm = std::function<Results()>;

/// With more copies of a body, a loop in the graph is quicker.
constexpr Int most_copies = 256;

Results declared_like(GraphBuilder& builder, const Results& values) {
  Results copies;
  for (const ValueId value : values)
    copies.push_back(builder.declare(builder.graph().types[value]));
  return copies;
}

void require_same_types(GraphBuilder& builder, const Results& a, const Results& b) {
  const auto type_of = [&](ValueId value) { return builder.graph().types[value]; };
  if (!std::ranges::equal(a, b, {}, type_of, type_of))
    throw Unsupported("its shapes rest on what the program computes from its data");
}

/// What `arm` gives, which runs only on some inputs, and with a `mask` only at those points.
Results conditionally(const Emitter& emit, const Arm& arm, std::optional<ValueId> mask = {}) {
  Nesting inner = emit.nesting();
  inner.conditional = true;
  if (mask) {
    inner.active = inner.active ? emit.select(*inner.active, *mask, *inner.active) : *mask;
  }
  try {
    return emit.within(inner, arm);
  } catch (const ShapeError& error) {
    throw Unsupported(std::string("on some inputs, ") + error.what());
  }
}

Results branched(const Emitter& emit, ValueId condition, const Arm& if_true, const Arm& if_false) {
  GraphBuilder& builder = emit.builder;
  if (const std::optional<Int> taken = emit.known(condition))
    return *taken ? if_true() : if_false();
  emit.presume_defined(condition);
  if (emit.nesting().points) {
    Results results = conditionally(emit, if_true, condition);
    const Results others = conditionally(emit, if_false, emit.negation(condition));
    for (std::size_t k = 0; k < results.size(); ++k)
      results[k] = emit.select(condition, results[k], others[k]);
    return results;
  }
  Branch node{builder.region({}, [&] { return conditionally(emit, if_true); }),
              builder.region({}, [&] { return conditionally(emit, if_false); })};
  require_same_types(builder, node.if_true.results, node.if_false.results);
  Results results = declared_like(builder, node.if_true.results);
  builder.append(std::move(node), {condition}, results);
  return results;
}

/// While the first value of the state is true, `step` replaces all of it.
Results looped(const Emitter& emit, Results state,
               const std::function<Results(const Results&)>& step) {
  GraphBuilder& builder = emit.builder;
  const std::optional<Shape> points = emit.nesting().points;
  const auto spread = [&](Results values) {
    emit.presume_defined(values[0]);
    if (!points) return values;
    if (const auto active = emit.nesting().active)
      values[0] = emit.select(*active, values[0], *active);
    for (ValueId& value : values) value = emit.broadcast(value, *points);
    return values;
  };
  state = spread(std::move(state));
  const Results tested = declared_like(builder, state);
  const Results carried = declared_like(builder, state);
  const auto goes_on = [&]() -> Results {
    if (!points) return {tested[0]};
    const ValueId row = builder.reshape(tested[0], {element_count(*points)});
    return {builder.apply(Reduce{ReduceKind::max, {0}}, {row})};
  };
  const auto trip = [&] {
    const auto mask = points ? std::optional(carried[0]) : std::nullopt;
    Results next = conditionally(emit, [&] { return spread(step(carried)); }, mask);
    for (std::size_t k = 0; points && k < next.size(); ++k)
      next[k] = emit.select(carried[0], next[k], carried[k]);
    return next;
  };
  Loop node{builder.region(tested, goes_on), builder.region(carried, trip)};
  require_same_types(builder, node.body.results, state);
  Results results = declared_like(builder, state);
  builder.append(std::move(node), state, results);
  return results;
}

Results without_first(const Results& values, Int count = 1) {
  return dims(values, count, std::ssize(values));
}

/// Whether each trip must know its number: for a shape that may change, or to tell where it writes.
bool must_unroll(mlir::Operation* op) {
  if (name_of(op) == "scf.forall") return true;
  const auto is_dynamic = [](mlir::Type type) {
    const auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
    return shaped && !shaped.hasStaticShape();
  };
  return op
      ->walk([&](mlir::Operation* inner) {
        const bool found =
            name_of(op).starts_with("scf.") && llvm::any_of(inner->getResultTypes(), is_dynamic);
        return found ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

/// The half-open ranges of a nest of loops, outermost first.
struct Ranges {
  Results lower;
  Results upper;
  Results steps;
  int bits = index_bits;
  WordFunction less = WordFunction::lt_signed;
};

/// Runs `body` at each point, on its induction variables and then the values carried.
Results nest(const Emitter& emit, const Ranges& ranges, const Results& carried,
             const std::function<Results(const Results&)>& body, const Results& outer = {}) {
  using enum WordFunction;
  const std::size_t level = outer.size();
  if (level == ranges.steps.size()) return body(joined(outer, carried));
  const int bits = ranges.bits;
  const ValueId lower = ranges.lower[level];
  const ValueId step = ranges.steps[level];
  const ValueId zero = emit.builder.integer(word_type(bits), 0);
  emit.presume(emit.word(ranges.less, bits, {zero, step}), "its step is not positive");
  const ValueId span = emit.word(sub, bits, {ranges.upper[level], lower});
  const ValueId count = emit.select(emit.word(ranges.less, bits, {lower, ranges.upper[level]}),
                                    emit.word(ceil_div_unsigned, bits, {span, step}), zero);
  const auto trip = [&](ValueId number, const Results& values) {
    const ValueId narrow = emit.word({resize_unsigned, index_bits, bits}, {number});
    const ValueId variable = emit.word(add, bits, {lower, emit.word(mul, bits, {narrow, step})});
    return nest(emit, ranges, values, body, joined(outer, {variable}));
  };
  return repeated(emit, emit.word({resize_unsigned, bits, index_bits}, {count}), carried, trip);
}

Results if_else(const Emitter& emit) {
  return branched(
      emit, emit.operands[0], [&] { return emit.body(0, {}); },
      [&] { return emit.op->getRegion(1).empty() ? Results() : emit.body(1, {}); });
}

/// Region 0 is the default.
Results cases_from(const Emitter& emit, unsigned first) {
  const llvm::ArrayRef<Int> cases = mlir::cast<mlir::scf::IndexSwitchOp>(emit.op).getCases();
  if (first == cases.size()) return emit.body(0, {});
  if (first > static_cast<unsigned>(limit(Limit::nesting)))
    throw LimitError("its cases are " + past_limit(Limit::nesting));
  return branched(
      emit, emit.on_indices(WordFunction::eq, emit.operands[0], emit.index(cases[first])),
      [&] { return emit.body(first + 1, {}); }, [&] { return cases_from(emit, first + 1); });
}

Results index_switch(const Emitter& emit) { return cases_from(emit, 0); }

Results executed_region(const Emitter& emit) { return emit.body(0, {}); }

Results for_loop(const Emitter& emit) {
  auto op = mlir::cast<mlir::scf::ForOp>(emit.op);
  const Ranges range{{emit.operands[0]},
                     {emit.operands[1]},
                     {emit.operands[2]},
                     bits_of(op.getStep().getType()),
                     op.getUnsignedCmp() ? WordFunction::lt_unsigned : WordFunction::lt_signed};
  return nest(emit, range, without_first(emit.operands, 3),
              [&](const Results& arguments) { return emit.body(0, arguments); });
}

Results while_loop(const Emitter& emit) {
  const auto step = [&](const Results& state) {
    return emit.body(0, emit.body(1, without_first(state)));
  };
  Results state = emit.body(0, emit.operands);
  Nesting inner = emit.nesting();
  for (; emit.known(state[0]) == 1 && inner.copies < most_copies;
       inner.copies += emit.nesting().copies)
    state = emit.within(inner, [&] { return step(state); });
  return without_first(emit.known(state[0]) == 0 ? state : looped(emit, state, step));
}

/// Its threads run in order. An element that several of them write is unspecified.
Results for_all(const Emitter& emit) {
  GraphBuilder& builder = emit.builder;
  auto op = mlir::cast<mlir::scf::ForallOp>(emit.op);
  const Ranges ranges{emit.values(op.getMixedLowerBound()), emit.values(op.getMixedUpperBound()),
                      emit.values(op.getMixedStep())};
  const Results initial = emit.values(op.getOutputs());
  std::vector<Tensor> writes;  // To each element, counted up to two.
  for (const ValueId output : initial)
    writes.emplace_back(TensorType{DType::s8, builder.shape(output)});
  Results results = nest(emit, ranges, initial, [&](const Results& arguments) {
    emit.body(0, joined(dims(arguments, 0, op.getRank()), initial));
    Results outputs = without_first(arguments, op.getRank());
    for (mlir::Operation& insertion : op.getTerminator().getYieldingOps()) {
      const auto place = name_of(&insertion) == "tensor.parallel_insert_slice"
                             ? llvm::find(op.getRegionOutArgs(), insertion.getOperand(1))
                             : op.getRegionOutArgs().end();
      if (place == op.getRegionOutArgs().end()) throw Unsupported("it combines in an unknown way");
      const std::size_t k = place - op.getRegionOutArgs().begin();
      outputs[k] = with_slice(emit, &insertion, outputs[k]);
      for (const Int i : inserted_positions(emit, &insertion, writes[k].shape()))
        writes[k].set_integer(i, writes[k].integer_at(i) == 0 ? 1 : 2);
    }
    return outputs;
  });
  for (std::size_t k = 0; k < results.size(); ++k) {
    if (std::ranges::count(writes[k].bytes(), std::byte{2}) == 0) continue;
    const ValueId raced = emit.word(WordFunction::eq, 8,
                                    {builder.constant(writes[k]), builder.integer(DType::s8, 2)});
    results[k] = emit.select(
        raced, emit.unspecified({builder.dtype(results[k]), writes[k].shape()}), results[k]);
  }
  return results;
}

/// Whether it is one associative and commutative operator of its two arguments.
bool goes_in_any_order(mlir::Region& reduction) {
  mlir::Block& body = reduction.front();
  mlir::Operation& combiner = body.front();
  return body.getOperations().size() == 2 && combiner.hasTrait<mlir::OpTrait::IsCommutative>() &&
         combiner.getNumResults() == 1 && body.back().getOperand(0) == combiner.getResult(0) &&
         llvm::all_of(body.getArguments(),
                      [](mlir::Value argument) { return argument.hasOneUse(); });
}

Results parallel_loop(const Emitter& emit) {
  auto op = mlir::cast<mlir::scf::ParallelOp>(emit.op);
  const Ranges ranges{emit.values(op.getLowerBound()), emit.values(op.getUpperBound()),
                      emit.values(op.getStep())};
  const Int depth = op.getNumLoops();
  if (!llvm::all_of(op.getBody()->getTerminator()->getRegions(), goes_in_any_order))
    throw Unsupported("its result may rest on the order of its reduction");
  return nest(emit, ranges, emit.values(op.getInitVals()), [&](const Results& arguments) {
    Results totals = emit.body(0, dims(arguments, 0, depth));
    const std::size_t first = emit.builder.graph().body.nodes.size();
    for (unsigned k = 0; k < totals.size(); ++k) {
      totals[k] = emit.importer.import_region(op.getBody()->getTerminator(), k,
                                              {arguments[depth + k], totals[k]})[0];
    }
    // The order of its reductions is open.
    for (Node& node : std::span(emit.builder.graph().body.nodes).subspan(first)) {
      node.ieee = false;
      node.liberties |= may_reassociate;
    }
    return totals;
  });
}

constexpr auto scf_table = std::to_array<Rule>({
    {"scf.execute_region", executed_region, OperatorRole::control},
    {"scf.for", for_loop, OperatorRole::control},
    {"scf.forall", for_all, OperatorRole::control},
    {"scf.if", if_else, OperatorRole::control},
    {"scf.index_switch", index_switch, OperatorRole::control},
    {"scf.parallel", parallel_loop, OperatorRole::control},
    {"scf.while", while_loop, OperatorRole::control},
});

}  // namespace

std::span<const Rule> scf_rules() { return scf_table; }

Results repeated(const Emitter& emit, ValueId count, Results carried, const Trip& trip) {
  const std::optional<Int> trips = emit.known(count);
  if (trips && (*trips < 0 || *trips > limit(Limit::loop_trips)))
    throw LimitError("it is " + past_limit(Limit::loop_trips));
  Nesting inner = emit.nesting();
  if (trips && (*trips <= std::max<Int>(most_copies / inner.copies, 1) || must_unroll(emit.op))) {
    inner.copies = std::min(inner.copies * std::max<Int>(*trips, 1), most_copies);
    for (Int number = 0; number < *trips; ++number) {
      emit.check_length();
      carried = emit.within(inner, [&] { return trip(emit.index(number), carried); });
    }
    return carried;
  }
  const auto state_at = [&](ValueId number, const Results& values) {
    return joined({emit.on_indices(WordFunction::lt_unsigned, number, count), number}, values);
  };
  const auto step = [&](const Results& state) {
    return state_at(emit.on_indices(WordFunction::add, state[1], emit.index(1)),
                    trip(state[1], without_first(state, 2)));
  };
  return without_first(looped(emit, state_at(emit.index(0), carried), step), 2);
}

}  // namespace tensorcheck::core
