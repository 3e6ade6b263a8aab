// Paddle's tensors are buffers that other operators may fill. So a tensor counts as a constant only
// if nothing writes to it, and an operand is read later than before only if nothing writes between.

#include <mlir/IR/Builders.h>

#include <cmath>

#include "folding/rules/rule.h"
#include "ir/paddle/operators.h"
#include "ir/paddle/runtime.h"
#include "ir/paddle/windows.h"

namespace tensorcheck {
namespace {

constexpr std::string_view from_splat = "phi_dt.create_inited_dense_tensor.cpu.f32";
constexpr std::string_view from_list = "phi_dt.create_host_inited_dense_tensor.f32";

bool only_reads(mlir::Operation* op) {
  return effects_of(op) == SideEffects::reads || name_of(op).ends_with(".print_tensor");
}

bool only_reads_between(mlir::Operation* first, mlir::Operation* last) {
  return first->getBlock() == last->getBlock() &&
         std::all_of(first->getIterator(), last->getIterator(),
                     [](auto& op) { return only_reads(&op); });
}

/// Whether `op` has the operands that Paddle's table gives it, and a result.
bool is_complete(mlir::Operation* op) {
  const auto* const entry = op != nullptr ? paddle::find_computing_operator(name_of(op)) : nullptr;
  return entry != nullptr && op->getNumOperands() == entry->operands && op->getNumResults() > 0;
}

mlir::Operation* creator_of(mlir::Value value) {
  mlir::Operation* const op =
      producer(value, from_splat) ? value.getDefiningOp() : producer(value, from_list);
  return op != nullptr && op->getNumOperands() == 1 ? op : nullptr;
}

/// Nothing unless `value` is a constant.
std::optional<Tensor> constant_of(mlir::Value value) {
  mlir::Operation* const op = creator_of(value);
  if (op == nullptr || !llvm::all_of(value.getUsers(), only_reads) ||
      element_count(integers_attribute(op, "dims").value_or(Shape())) > max_folded_elements) {
    return std::nullopt;
  }
  return paddle::initial_tensor(op);
}

/// A constant with the context and the other attributes of the constant `model`.
mlir::Value create_like(Site& site, mlir::Value model, const Tensor& tensor, mlir::Type type) {
  mlir::Operation* const original = model.getDefiningOp();
  mlir::Builder builder(original->getContext());
  const bool splat = tensor.size() > 0 && is_splat(tensor);
  mlir::Operation* const op =
      site.create(splat ? from_splat : from_list, original->getOperands(), type);
  op->setAttrs(original->getAttrDictionary());
  op->removeAttr(splat ? "values" : "value");
  op->setAttr("dims", builder.getI64ArrayAttr(tensor.shape()));
  if (splat) {
    op->setAttr("value", builder.getF32FloatAttr(static_cast<float>(tensor.at(0))));
  } else {
    const std::vector<double> values = tensor.values();
    op->setAttr("values",
                builder.getF32ArrayAttr(std::vector<float>(values.begin(), values.end())));
  }
  return op->getResult(0);
}

/// The shape that a type or a constant states, where sizes may be dynamic.
std::optional<Shape> stated_shape(mlir::Value value) {
  mlir::Operation* const creator = creator_of(value);
  return creator != nullptr ? integers_attribute(creator, "dims") : shape_of(value);
}

/// Most of Paddle's types carry no shape, so the rank comes from the operators before.
std::optional<Int> rank_of(mlir::Value value, int steps_left = 12) {
  if (const auto shape = stated_shape(value)) return rank(*shape);
  mlir::Operation* const op = value.getDefiningOp();
  if (steps_left == 0 || !is_complete(op) || dialect_of(op) != "pd" || value != op->getResult(0))
    return std::nullopt;
  const std::string_view name = name_of(op);
  if (name == "pd.conv2d" || name == "pd.pool2d") return 4;
  if (name == "pd.FC")
    return std::clamp<Int>(integer_attribute(op, "in_num_col_dims").value_or(1), 0,
                           usual_max_rank) +
           1;
  const std::optional<Int> first = rank_of(op->getOperand(0), steps_left - 1);
  if (!first) return std::nullopt;
  if (name == "pd.flatten_contiguous_range") {
    const auto axis = [&](const char* key) {
      const Int given = std::clamp(integer_attribute(op, key).value_or(1), -*first, *first);
      return given < 0 ? given + *first : given;
    };
    return *first - (axis("stop_axis") - axis("start_axis"));
  }
  if (op->getNumOperands() != 2) return first;
  const std::optional<Int> second = rank_of(op->getOperand(1), steps_left - 1);
  if (!second || (name == "pd.matmul_v2" && std::min(*first, *second) < 2)) return std::nullopt;
  return std::max(*first, *second);
}

bool fold_operator(Site& site) {
  mlir::Operation* const op = site.op();
  if (!is_complete(op) ||
      !llvm::all_of(op->getResults().drop_front(), std::mem_fn(&mlir::Value::use_empty)))
    return false;
  if (!llvm::all_of(op->getOperands(), creator_of)) return false;
  Int stored = 0;
  const auto results = folded_results(op, [&](mlir::Value operand) {
    std::optional<Tensor> tensor = constant_of(operand);
    if (tensor) stored += producer(operand, from_splat) ? 1 : tensor->size();
    return tensor;
  });
  if (!results) return false;
  const Tensor& result = results->at(0);
  if (result.size() == 0 || (!is_splat(result) && result.size() - stored > site.pass().max_growth))
    return false;
  site.result().replaceAllUsesWith(
      create_like(site, site.operand(0), result, site.result().getType()));
  return true;
}

bool has_nhwc_layout(mlir::Operation* op, const char* key) {
  return paddle::choice(op, key, "NCHW AnyLayout NHWC") == "NHWC";
}

/// With a = scale / sqrt(variance + epsilon), the filter takes a, and bias - mean * a is added.
bool fuse_batch_norm(Site& site) {
  mlir::Operation* const norm = site.op();
  mlir::Operation* const conv =
      is_complete(norm) ? producer(site.operand(0), "pd.conv2d") : nullptr;
  if (!is_complete(conv) || !conv->hasOneUse() || !only_reads_between(conv, norm) ||
      !llvm::all_of(norm->getResults().drop_front(), std::mem_fn(&mlir::Value::use_empty))) {
    return false;
  }
  const bool channels_last = has_nhwc_layout(conv, "data_format");
  std::optional<Tensor> filter = constant_of(conv->getOperand(1));
  if (!filter || rank(filter->shape()) != 4 || filter->size() == 0 ||
      channels_last != has_nhwc_layout(norm, "data_layout")) {
    return false;
  }
  const Int channels = filter->shape()[0];
  std::vector<std::optional<Tensor>> parameters;
  for (const mlir::Value operand : norm->getOperands().drop_front()) {
    const auto& each = parameters.emplace_back(constant_of(operand));
    if (!each || each->shape() != Shape{channels}) return false;
  }
  const double epsilon = real_attribute(norm, "epsilon").value_or(1e-5F);
  const Int per_channel = filter->size() / channels;
  Tensor bias({DType::f32, {channels}});
  for (Int c = 0; c < channels; ++c) {
    const double factor = parameters[0]->at(c) / std::sqrt(parameters[3]->at(c) + epsilon);
    bias.set(c, parameters[1]->at(c) - parameters[2]->at(c) * factor);
    if (!std::isfinite(bias.at(c))) return false;
    for (Int i = c * per_channel; i < (c + 1) * per_channel; ++i) {
      filter->set(i, filter->at(i) * factor);
      if (!std::isfinite(filter->at(i))) return false;
    }
  }
  const mlir::Value scaled =
      create_like(site, conv->getOperand(1), *filter, conv->getOperand(1).getType());
  const mlir::Value shift = create_like(site, site.operand(2), bias, site.operand(2).getType());
  mlir::Operation* const fused = site.copy(conv, conv->getOperand(0));
  fused->setOperand(1, scaled);
  mlir::Operation* const sum =
      site.create("pd.elementwise_add", {fused->getResult(0), shift}, site.result().getType());
  mlir::Builder builder(sum->getContext());
  sum->setAttr("axis", builder.getSI32IntegerAttr(channels_last ? 3 : 1));
  site.result().replaceAllUsesWith(sum->getResult(0));
  return true;
}

bool fuse_fully_connected(Site& site) {
  mlir::Operation* const product =
      is_complete(site.op()) ? producer(site.operand(0), "pd.matmul_v2") : nullptr;
  if (!is_complete(product) || !product->hasOneUse() || !only_reads_between(product, site.op()))
    return false;
  const std::optional<Int> axes = rank_of(product->getOperand(0));
  const std::optional<Shape> weights = stated_shape(product->getOperand(1));
  if (axes.value_or(0) < 2 || !weights || rank(*weights) != 2 || weights->back() == dynamic ||
      stated_shape(site.operand(1)) != Shape{weights->back()}) {
    return false;
  }
  const bool transposes =
      bool_attribute(product, "trans_x") == true || bool_attribute(product, "trans_y") == true;
  const Int axis = integer_attribute(site.op(), "axis").value_or(-1);
  if (transposes || (axis != -1 && axis != *axes - 1)) return false;
  mlir::Operation* const fused =
      site.create("pd.FC", {product->getOperand(0), product->getOperand(1), site.operand(1)},
                  site.result().getType());
  mlir::Builder builder(fused->getContext());
  fused->setAttr("in_num_col_dims",
                 builder.getI32IntegerAttr(static_cast<std::int32_t>(*axes - 1)));
  return site.replace(fused);
}

}  // namespace

std::vector<Rule> paddle_rules() {
  return {
      {{"pd-constant-operator", PassKind::fold_constants, Exactness::bounded,
        "evaluates a pd operator on initialized tensors that nothing writes to, within max-growth"},
       operators_of("pd", {OperatorRole::computation}),
       fold_operator},
      {{"batch-norm-into-conv", PassKind::pd_op_fuse, Exactness::reassociated,
        "scales the constant filter of a conv2d whose only user is a batch_norm of the same layout "
        "with constant parameters, and adds a bias"},
       "batch_norm",
       fuse_batch_norm},
      {{"fully-connected", PassKind::pd_op_fuse, Exactness::reassociated,
        "makes pd.FC of a matmul_v2 by a matrix, without transposes, whose only user adds a vector "
        "along the last axis"},
       "elementwise_add",
       fuse_fully_connected},
  };
}

}  // namespace tensorcheck
