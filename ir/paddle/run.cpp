#include "ir/paddle/run.h"

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <map>
#include <sstream>

#include "ir/import.h"
#include "ir/paddle/operators.h"
#include "ir/paddle/tracer.h"
#include "reference/tensor/limits.h"
#include "support/text.h"

namespace tensorcheck {
namespace {

// These dialects have no branches, so a program that passes a limit is one that recurses, or whose
// calls multiply.

constexpr auto dialects =
    std::to_array<std::string_view>({"infrt", "pd", "phi_dt", "phi_cpu", "dt", "ts", "external"});

using Values = std::vector<RuntimeValue>;

bool is_call(mlir::Operation* op) {
  return name_of(op) == "infrt.call" || name_of(op) == "func.call";
}
bool is_return(mlir::Operation* op) {
  return name_of(op) == "infrt.return" || name_of(op) == "func.return";
}
std::size_t context_operands(mlir::Operation* op) { return dialect_of(op) == "phi_cpu" ? 1 : 0; }

mlir::FunctionType type_of(mlir::Operation* function) {
  return mlir::cast<mlir::FunctionType>(
      mlir::cast<mlir::TypeAttr>(attribute(function, "function_type")).getValue());
}

void require_counts(mlir::Operation* op, std::size_t operands, std::size_t results) {
  if (op->getNumOperands() == operands && op->getNumResults() == results) return;
  throw InputError("takes " + std::to_string(operands) + " operands and gives " +
                   std::to_string(results) + " results, not " +
                   std::to_string(op->getNumOperands()) + " and " +
                   std::to_string(op->getNumResults()));
}

/// Runs each neutral operator as it is emitted.
class EagerEmitter : public Emitter {
 public:
  explicit EagerEmitter(Executor& executor) : executor_(executor) {}

  Handle add(Buffer buffer) {
    buffers_.push_back(std::move(buffer));
    return buffers_.size() - 1;
  }
  const Buffer& buffer(Handle tensor) const { return buffers_[tensor]; }

  Shape shape(Handle tensor) const override { return buffer(tensor)->shape(); }
  Handle constant(Tensor tensor) override {
    return add(std::make_shared<Tensor>(std::move(tensor)));
  }
  Handle emit(const Operator& op, const std::vector<Handle>& operands) override {
    std::vector<const Tensor*> tensors;
    tensors.reserve(operands.size());
    for (const Handle operand : operands) tensors.push_back(buffer(operand).get());
    return constant(std::move(executor_.run(op, tensors, DType::f32)[0]));
  }

 private:
  Executor& executor_;
  std::vector<Buffer> buffers_;
};

class Runner {
 public:
  Runner(mlir::Operation* root, Executor& executor, std::ostream& out)
      : executor_(&executor), out_(out) {
    list_functions(root);
  }
  /// Records the operators, and computes nothing.
  Runner(mlir::Operation* root, Tracer& tracer, std::ostream& out) : tracer_(&tracer), out_(out) {
    list_functions(root);
  }

  void trace(mlir::Operation* function, const std::vector<Shape>& shapes) {
    note_origin(function);
    Values arguments;
    for (const auto [type, shape] : llvm::zip(type_of(function).getInputs(), shapes)) {
      arguments.emplace_back(
          located(function, [&] { return tracer_->argument({to_declared(type).dtype, shape}); }));
    }
    for (const RuntimeValue& result : run_function(function, std::move(arguments), 0)) give(result);
  }

  void run_all() {
    for (mlir::Operation* function : in_order_) check_function(function);
    for (mlir::Operation* function : in_order_) {
      out_ << '@' << printable(*word_attribute(function, "sym_name")) << '\n';
      if (type_of(function).getNumInputs() == 0 && !function->getRegion(0).empty()) {
        run_function(function, {}, 0);
      }
    }
    out_ << '\n';
  }

 private:
  void list_functions(mlir::Operation* root) {
    for (mlir::Operation& op : root->getRegion(0).front()) {
      if (name_of(&op) != "func.func") fail_at(&op, "only functions may stand at the top level");
      in_order_.push_back(&op);
      by_name_[*word_attribute(&op, "sym_name")] = &op;
    }
  }

  mlir::Operation* callee_of(mlir::Operation* call) const {
    const std::string name = word_attribute(call, "callee").value_or("");
    const auto found = by_name_.find(name);
    if (found == by_name_.end() || found->second->getRegion(0).empty()) {
      throw InputError("no function @" + name + " is defined");
    }
    return found->second;
  }

  void check_function(mlir::Operation* function) const {
    mlir::Region& body = function->getRegion(0);
    if (body.empty()) return;
    if (!body.hasOneBlock()) fail_at(function, "a function must be a single block");
    for (mlir::Operation& op : body.front()) located(&op, [&] { check_operator(&op); });
    if (!is_return(&body.front().back()))
      fail_at(function, "the function must end in infrt.return");
  }

  void check_operator(mlir::Operation* op) const {
    if (is_return(op)) {
      if (op->getNextNode() != nullptr) throw InputError("must be last in its function");
      require_counts(op, type_of(op->getParentOp()).getNumResults(), 0);
    } else if (is_call(op)) {
      const mlir::FunctionType type = type_of(callee_of(op));
      require_counts(op, type.getNumInputs(), type.getNumResults());
    } else if (const PaddleOperator* computing = find_paddle_operator(name_of(op))) {
      // Only a batch_norm has several results, and it may leave out all but the first.
      const bool first_only = computing->results > 1 && op->getNumResults() == 1;
      require_counts(op, context_operands(op) + computing->operands,
                     first_only ? 1 : computing->results);
    } else if (const RuntimeOperator* runtime = find_runtime_operator(name_of(op))) {
      require_counts(op, runtime->operands, runtime->results);
    } else {
      throw InputError("unknown operator");
    }
  }

  Values run_function(mlir::Operation* function, Values arguments, int depth) {
    if (tracer_ != nullptr) check_function(function);
    mlir::Block& body = function->getRegion(0).front();
    llvm::DenseMap<mlir::Value, RuntimeValue> values;
    const auto bind = [&](mlir::ValueRange names, Values results) {
      for (auto [name, result] : llvm::zip(names, results)) values[name] = std::move(result);
    };
    bind(body.getArguments(), std::move(arguments));
    for (mlir::Operation* op = &body.front();; op = op->getNextNode()) {
      RuntimeCall call{op, {}, out_};
      for (const mlir::Value operand : op->getOperands()) call.operands.push_back(values[operand]);
      if (is_return(op)) return std::move(call.operands);
      bind(op->getResults(),
           is_call(op) ? run_call(call, depth) : located(op, [&] { return run_operator(call); }));
    }
  }

  Values run_call(const RuntimeCall& call, int depth) {
    if (depth >= limit(Limit::call_depth))
      throw LimitError(message_at(call.op, past_limit(Limit::call_depth)));
    if (++calls_ > limit(Limit::operations))
      throw LimitError(message_at(call.op, past_limit(Limit::operations)));
    return run_function(callee_of(call.op), call.operands, depth + 1);
  }

  void note_origin(mlir::Operation* op) {
    const auto place = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
    if (place) tracer_->graph().file = place.getFilename().str();
    tracer_->set_origin(
        {std::string(name_of(op)), place ? place.getLine() : 0, place ? place.getColumn() : 0});
  }

  void give(const RuntimeValue& value) {
    if (const auto* buffer = std::get_if<Buffer>(&value)) tracer_->give(*buffer);
    if (const auto* scalar = std::get_if<Tensor>(&value))
      tracer_->give(std::make_shared<Tensor>(*scalar));
  }

  Values trace_operator(const RuntimeCall& call) {
    note_origin(call.op);
    const std::string_view name = name_of(call.op);
    if (const PaddleOperator* const computing = find_paddle_operator(name)) {
      const std::vector<Buffer> operands = tensor_operands(call);
      const std::vector<Buffer> results = tracer_->apply(*computing, call.op, operands);
      if (computing->has_destination()) {
        store(*results[0], *operands.back());
        tracer_->copy(results[0], operands.back());
      }
      return {results.begin(), results.end()};
    }
    if (name.find(".print") != std::string_view::npos) {
      give(call.operands[0]);
      return {};
    }
    if (name.find(".fill") != std::string_view::npos) tracer_->forget(call.buffer(0));
    return {find_runtime_operator(name)->run(call)};
  }

  static std::vector<Buffer> tensor_operands(const RuntimeCall& call) {
    std::vector<Buffer> buffers;
    for (std::size_t i = context_operands(call.op); i < call.operands.size(); ++i) {
      const DType dtype = buffers.emplace_back(call.buffer(i))->dtype();
      if (dtype != DType::f32) throw ShapeError("computes on f32, not " + name(dtype));
    }
    return buffers;
  }

  Values run_operator(const RuntimeCall& call) {
    if (tracer_ != nullptr) return trace_operator(call);
    const PaddleOperator* const computing = find_paddle_operator(name_of(call.op));
    if (computing == nullptr) return {find_runtime_operator(name_of(call.op))->run(call)};

    EagerEmitter emitter(*executor_);
    std::vector<Emitter::Handle> operands;
    for (const Buffer& buffer : tensor_operands(call)) operands.push_back(emitter.add(buffer));
    Values results;
    for (const Emitter::Handle result : computing->translate(call.op, emitter, operands)) {
      results.emplace_back(emitter.buffer(result));
    }
    // Stored only now, since the destination may be an input too.
    if (computing->has_destination())
      store(*std::get<Buffer>(results[0]), *emitter.buffer(operands.back()));
    return results;
  }

  static void store(const Tensor& result, Tensor& destination) {
    if (result.shape() != destination.shape()) {
      throw ShapeError("the result has shape " + to_string(result.shape()) +
                       ", but its destination " + to_string(destination.shape()));
    }
    destination = result;
  }

  Executor* executor_ = nullptr;
  Tracer* tracer_ = nullptr;
  std::ostream& out_;
  std::vector<mlir::Operation*> in_order_;
  std::map<std::string, mlir::Operation*> by_name_;
  Int calls_ = 0;
};

}  // namespace

bool is_paddle(const Module& module) {
  return llvm::any_of(dialects, [&](std::string_view name) { return module.uses_dialect(name); });
}

bool is_paddle(mlir::Operation* root) {
  const auto stop_at_paddle = [](mlir::Operation* op) {
    return llvm::is_contained(dialects, dialect_of(op)) ? mlir::WalkResult::interrupt()
                                                        : mlir::WalkResult::advance();
  };
  return root->walk(stop_at_paddle).wasInterrupted();
}

Graph trace_paddle(mlir::Operation* function, const std::vector<Shape>& arguments) {
  Tracer tracer;
  std::ostringstream unused;
  Runner(function->getParentOp(), tracer, unused).trace(function, arguments);
  tracer.graph().numerics = Numerics{};
  return std::move(tracer.graph());
}

void run_paddle(const Module& module, Executor& executor, std::ostream& out) {
  Runner(module.root(), executor, out).run_all();
}

}  // namespace tensorcheck
