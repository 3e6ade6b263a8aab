// A body that is one sum, product or extremum becomes a `Reduce`, whose bound covers every order.
// Any other body runs on whole tensors, once for each level of a binary tree.

#include <llvm/ADT/DenseMap.h>

#include <map>

#include "ir/import.h"
#include "ir/stablehlo/lowering.h"

namespace tensorcheck::stablehlo {
namespace {

class Reduction {
 public:
  explicit Reduction(const OperationSite& site)
      : builder_(&site.builder), importer_(&site.importer), body_(&body_of(site)) {
    const std::size_t count = site.results.size();
    for (std::size_t i = 0; i < count; ++i) {
      site.require_rank(count + i, 0);
      require(site.shape(i) == site.shape(), "the inputs must have one shape");
      require(site.dtype(i) == site.dtype(count + i),
              "an initial value must have its input's type");
      const mlir::Type type = body_->getArgument(i).getType();
      const DeclaredType declared = to_declared(type);
      require(declared.shape == Shape() && body_->getArgument(count + i).getType() == type &&
                  body_->back().getOperand(i).getType() == type,
              "the body must take two scalars for each input, and give one of their type");
      inputs.push_back(builder_->cast(site.operands[i], declared.dtype));
      initial.push_back(builder_->cast(site.operands[count + i], declared.dtype));
    }
  }

  /// Combines the initial values and `inputs` along `axes`, which leave the shape.
  Results along(Axes axes) const {
    const Shape shape = builder_->shape(inputs[0]);
    const Axes kept = other_axes(axes, rank(shape));
    std::ranges::sort(axes);
    const Shape result = sizes_at(shape, kept);
    const Int length = element_count(sizes_at(shape, axes));
    Results first = mapped(initial, [&](ValueId x) { return broadcast(*builder_, x, {}, result); });
    if (length == 0) return first;
    Results total = inputs;
    if (const std::optional<ReduceKind> kind = simple_kind(); kind && !axes.empty()) {
      total[0] = builder_->apply(Reduce{*kind, axes}, inputs);
    } else {
      total = rows_combined(mapped(inputs, [&](ValueId x) {
        return builder_->reshape(transposed(*builder_, x, joined(kept, axes)),
                                 {element_count(result), length});
      }));
    }
    return combined(first, mapped(total, [&](ValueId x) { return builder_->reshape(x, result); }));
  }

  Results inputs;
  Results initial;

 private:
  static mlir::Block& body_of(const OperationSite& site) {
    const std::size_t count = std::max<std::size_t>(site.results.size(), 1);
    site.require_counts(2 * count, 2 * count, count);
    if (site.op->getNumRegions() != 1 || !site.op->getRegion(0).hasOneBlock()) {
      throw InputError("it takes one region of one block");
    }
    mlir::Block& body = site.op->getRegion(0).front();
    if (body.empty() || name_of(&body.back()) != "stablehlo.return") {
      throw InputError("its body must end in stablehlo.return");
    }
    require(body.getNumArguments() == 2 * count && body.back().getNumOperands() == count,
            "the body must take two values for each input, and give one");
    return body;
  }

  template <class Function>
  static Results mapped(Results values, Function function) {
    for (ValueId& value : values) value = function(value);
    return values;
  }

  std::optional<ReduceKind> simple_kind() const {
    using enum ReduceKind;
    using Kinds = std::map<std::string_view, ReduceKind>;
    static const Kinds on_numbers{{"stablehlo.add", sum},
                                  {"stablehlo.multiply", product},
                                  {"stablehlo.maximum", max},
                                  {"stablehlo.minimum", min}};
    static const Kinds on_booleans{{"stablehlo.or", max}, {"stablehlo.and", min}};
    mlir::Operation& op = body_->front();
    const auto is_argument = [&](mlir::Value value) {
      return llvm::is_contained(body_->getArguments(), value);
    };
    if (inputs.size() != 1 || body_->back().getOperand(0).getDefiningOp() != &op ||
        op.getNumOperands() != 2 || op.getOperand(0) == op.getOperand(1) ||
        !llvm::all_of(op.getOperands(), is_argument)) {
      return std::nullopt;
    }
    const Kinds& kinds = builder_->dtype(inputs[0]) == DType::boolean ? on_booleans : on_numbers;
    const auto found = kinds.find(name_of(&op));
    return found == kinds.end() ? std::nullopt : std::optional(found->second);
  }

  /// Combines neighbours until one column is left, which keeps their order.
  Results rows_combined(Results matrices) const {
    const Int rows = builder_->shape(matrices[0])[0];
    for (Int length = builder_->shape(matrices[0])[1]; length > 1; length -= length / 2) {
      const Int pairs = length / 2;
      const auto side = [&](Int which) {
        return mapped(matrices, [&](ValueId x) {
          const ValueId even = builder_->apply(Slice{{0, 0}, {rows, 2 * pairs}}, {x});
          const ValueId paired = builder_->reshape(even, {rows, pairs, 2});
          return builder_->reshape(
              builder_->apply(Slice{{0, 0, which}, {rows, pairs, 1}}, {paired}), {rows, pairs});
        });
      };
      const Results left = side(0);
      Results next = combined(left, side(1));
      for (std::size_t i = 0; length % 2 == 1 && i < next.size(); ++i) {
        const ValueId last = builder_->apply(Slice{{0, length - 1}, {rows, 1}}, {matrices[i]});
        next[i] = builder_->apply(Concat{1}, {next[i], last});
      }
      matrices = std::move(next);
    }
    return matrices;
  }

  /// The body, on each index of tensors of one shape.
  Results combined(const Results& left, const Results& right) const {
    const Shape shape = builder_->shape(left[0]);
    llvm::DenseMap<mlir::Value, ValueId> values;
    const Results arguments = joined(left, right);
    for (const auto [name, value] : llvm::zip(body_->getArguments(), arguments))
      values[name] = value;
    const auto operands_of = [&](mlir::Operation& op) {
      Results operands;
      for (const mlir::Value operand : op.getOperands()) {
        if (!values.contains(operand))
          values[operand] = broadcast(*builder_, scalar_constant(operand), {}, shape);
        operands.push_back(values[operand]);
      }
      return operands;
    };
    for (mlir::Operation& op : llvm::drop_end(*body_)) {
      if (constant_elements(&op)) continue;
      located(&op, [&] {
        if (dialect_of(&op) != "stablehlo" || !has_role(&op, OperatorRole::elementwise) ||
            op.getNumResults() != 1) {
          throw Unsupported("the body of a reduction may hold only elementwise operators");
        }
        const DType dtype = to_declared(op.getResult(0).getType()).dtype;
        const ValueId result = lower_operator(
            {&op, name_of(&op), *builder_, *importer_, operands_of(op), {{dtype, shape}}})[0];
        require(builder_->dtype(result) == dtype, "the result is declared with another type");
        values[op.getResult(0)] = result;
      });
    }
    return operands_of(body_->back());
  }

  ValueId scalar_constant(mlir::Value value) const {
    mlir::Operation* const producer = value.getDefiningOp();
    const auto elements = mlir::dyn_cast_if_present<mlir::ElementsAttr>(
        producer != nullptr ? constant_elements(producer) : mlir::Attribute());
    if (!elements || elements.getShapedType().getRank() != 0) {
      throw Unsupported("the body of a reduction may use only its arguments and scalar constants");
    }
    return builder_->constant(to_tensor(elements));
  }

  GraphBuilder* builder_;
  Importer* importer_;
  mlir::Block* body_;
};

}  // namespace

Results lower_reduce(const OperationSite& site) {
  return Reduction(site).along(site.list("dimensions"));
}

Results lower_reduce_window(const OperationSite& site) {
  GraphBuilder& builder = site.builder;
  Reduction reduction(site);
  const Int axes = rank(site.shape());
  const Shape kernel = site.list("window_dimensions", {}, axes);
  const Axes strides = list_or(site, "window_strides", axes, 1);
  const Axes dilations = list_or(site, "window_dilations", axes, 1);
  const Axes padding = list_or(site, "padding", 2 * axes, 0);
  Axes gaps = list_or(site, "base_dilations", axes, 1);
  Axes low;
  Axes high;
  for (Int d = 0; d < axes; ++d) {
    require(kernel[d] > 0, "a window's size must be positive");
    low.push_back(padding[2 * d]);
    high.push_back(padding[2 * d + 1]);
    --gaps[d];
  }
  // Each dimension splits into its windows and, unless there is only one, their cells.
  Axes cells;
  for (auto [x, initial] : llvm::zip(reduction.inputs, reduction.initial)) {
    x = padded(builder, x, initial, low, high, gaps);
    Shape split;
    cells.clear();
    for (Int d = 0; d < axes; ++d) {
      const WindowAxis window{strides[d], dilations[d]};
      split.push_back(window_count(window, builder.shape(x)[d], kernel[d]));
      x = windows_along(builder, x, d, window, split.back(), kernel[d]);
      if (kernel[d] == 1) continue;
      cells.push_back(rank(split));
      split.push_back(kernel[d]);
    }
    x = builder.reshape(x, split);
  }
  return reduction.along(cells);
}

}  // namespace tensorcheck::stablehlo
