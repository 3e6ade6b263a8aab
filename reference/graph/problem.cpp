#include "reference/graph/problem.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

std::string operand_name(const Problem& problem, Int i) {
  if (problem.is_product()) return std::array{"src", "weights", "bias"}.at(i);
  if (const auto* norm = std::get_if<Normalization>(&problem.op); norm != nullptr && i > 0) {
    if (i >= norm->mean_operand()) return i == norm->variance_operand() ? "variance" : "mean";
    return norm->scale && i == 1 ? "scale" : "shift";
  }
  return i == 0 ? "src" : "src" + std::to_string(i);
}

std::vector<Shape> derived_shapes(const Problem& problem) {
  std::vector<Shape> shapes;
  for (const TensorSpec& operand : problem.operands) {
    allocatable_count(operand.shape);
    shapes.push_back(operand.shape);
  }
  return std::visit([&](const auto& op) { return result_shapes(op, shapes); }, problem.op);
}

void validate_mask(Int mask, const Shape& result) {
  require(mask >= 0 && mask < Int{1} << rank(result),
          "a mask names a dimension that the result lacks");
}

void validate_coefficients(const Problem& problem, const TensorSpec& tensor, bool before_operator) {
  const Shape& result = problem.results[0].shape;
  validate_mask(tensor.runtime_dims, tensor.shape);
  for (const Coefficients* coefficients : {&tensor.scale, &tensor.zero_point}) {
    if (coefficients->empty()) continue;
    require(!problem.is_backward(), "a backward pass has no scales or zero points");
    validate_mask(coefficients->mask, result);
    for (const double value : coefficients->values) {
      require(std::isfinite(value), "a scale or zero point must be finite");
    }
  }
  for (const double value : tensor.zero_point.values) {
    require(value == round_to(value, DType::s32), "a zero point must be a 32-bit integer");
  }
  if (!before_operator || tensor.shape == result) return;
  require(tensor.zero_point.mask == 0 && (problem.scales_result() || tensor.scale.mask == 0),
          "an operand whose shape is not the result's takes one zero point and one scale");
}

void validate_pass(const Problem& problem) {
  const bool is_function = std::holds_alternative<Unary>(problem.op);
  const bool has_weights = problem.is_product() && !std::holds_alternative<MatMul>(problem.op);
  require(problem.pass != Pass::backward_weights || has_weights,
          "the operator has no weights to learn");
  require(
      problem.pass != Pass::backward_data || (has_weights && !problem.has_bias()) || is_function,
      "a backward data pass needs conv, deconv or ip without bias, or eltwise");
  require(!problem.is_backward() || problem.post_ops.empty(), "a backward pass has no post-ops");
  require(!problem.from_result || is_function, "only eltwise can work from its result");
}

}  // namespace

Tensor Coefficients::tensor(const Shape& result, DType dtype) const {
  Tensor all(TensorType{dtype, masked(result, mask)});
  for (Int i = 0; i < all.size(); ++i) all.set(i, values[i % values.size()]);
  return all;
}

bool Problem::is_product() const {
  return std::holds_alternative<Conv>(op) || std::holds_alternative<MatMul>(op) ||
         std::holds_alternative<InnerProduct>(op);
}

bool Problem::scales_result() const {
  return is_product() || std::holds_alternative<Softmax>(op) ||
         std::holds_alternative<Normalization>(op);
}

bool Problem::has_sum_post_op() const {
  return std::ranges::any_of(
      post_ops, [](const PostOp& step) { return std::holds_alternative<SumPostOp>(step); });
}

bool Problem::is_integer_product() const {
  return is_product() && !is_float(operands[0].dtype) && !is_float(operands[1].dtype);
}

DType Problem::compute_type() const {
  const auto is_double = [](const TensorSpec& spec) { return spec.dtype == DType::f64; };
  return std::ranges::any_of(operands, is_double) || is_double(results[0]) ? DType::f64
                                                                           : DType::f32;
}

Int Problem::terms() const {
  const Shape& x = operands[0].shape;
  const Int outputs = std::max<Int>(element_count(results[0].shape), 1);
  if (const auto* matmul = std::get_if<MatMul>(&op))
    return x[rank(x) - (matmul->transpose_a ? 2 : 1)];
  if (const auto* pool = std::get_if<Pool>(&op); pool != nullptr && pool->adaptive.empty()) {
    return element_count(pool->kernel);
  }
  if (!is_product()) return std::max<Int>(element_count(x) / outputs, 1);
  const Shape& w = operands[1].shape;
  if (pass == Pass::backward_weights) return outputs / std::max<Int>(w[0], 1);
  return element_count(w) / std::max<Int>(pass == Pass::backward_data ? x[1] : w[0], 1);
}

std::vector<Argument> Problem::arguments() const {
  std::vector<Argument> list;
  const bool backward_function = is_backward() && !is_product();
  for (Int i = 0; i < std::ssize(operands); ++i) {
    const bool written =
        is_product() && pass == (i == 0 ? Pass::backward_data : Pass::backward_weights);
    list.push_back({Role::operand, i, operand_name(*this, i), operands[i].type(),
                    operands[i].layout, !written, written});
  }
  for (Int i = 0; i < std::ssize(results); ++i) {
    const char* const name = i == 0 ? "dst" : i + 1 == std::ssize(results) ? "variance" : "mean";
    list.push_back({Role::result, i, name, results[i].type(), results[i].layout,
                    is_backward() || (i == 0 && has_sum_post_op()), !is_backward()});
  }
  if (backward_function) {
    list.push_back(
        {Role::gradient, 0, "diff_src", results[0].type(), results[0].layout, false, true});
  }
  for (Int i = 0; i < std::ssize(post_ops); ++i) {
    if (const auto* binary = std::get_if<BinaryPostOp>(&post_ops[i])) {
      list.push_back({Role::post_op,
                      i,
                      "post" + std::to_string(i),
                      {binary->dtype, masked(results[0].shape, binary->mask)},
                      binary->layout,
                      true,
                      false});
    }
  }
  return list;
}

std::pair<Int, Int> Problem::shared_arguments() const {
  return is_backward() ? std::pair<Int, Int>{1, 2} : std::pair<Int, Int>{0, operands.size()};
}

void Problem::derive_results() {
  const std::vector<Shape> shapes = derived_shapes(*this);
  results.resize(shapes.size());
  for (std::size_t i = 0; i < shapes.size(); ++i) results[i].shape = shapes[i];
}

void Problem::validate() const {
  const std::vector<Shape> shapes = derived_shapes(*this);
  require(results.size() == shapes.size(), "the operator has another number of results");
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    allocatable_count(shapes[i]);
    if (results[i].shape != shapes[i]) {
      throw ShapeError("result " + to_string(results[i].shape) + " should be " +
                       to_string(shapes[i]));
    }
  }
  validate_pass(*this);
  for (const TensorSpec& operand : operands) validate_coefficients(*this, operand, true);
  for (const TensorSpec& result : results) validate_coefficients(*this, result, false);
  for (const PostOp& step : post_ops) {
    if (const auto* binary = std::get_if<BinaryPostOp>(&step))
      validate_mask(binary->mask, shapes[0]);
  }
  const std::vector<Argument> list = arguments();
  double bytes = 0;
  for (const Argument& argument : list) {
    const Shape& shape = argument.type.shape;
    bytes += static_cast<double>(argument.layout.place(shape).extent(shape) *
                                 byte_size(argument.type.dtype));
  }
  // A call has its tensors in the parent, in the worker and in the guarded buffers.
  if (3 * bytes > static_cast<double>(limit(Limit::memory)))
    throw LimitError("three copies of the tensors are " + past_limit(Limit::memory));
  if (!in_place) return;
  require(!is_product() && !has_sum_post_op(), "the operator cannot work in place");
  const auto [input, output] = shared_arguments();
  require(list[input].type == list[output].type && list[input].layout == list[output].layout &&
              !list[input].layout.any,
          "working in place needs one type, shape and layout for the input and the output");
}

}  // namespace tensorcheck
