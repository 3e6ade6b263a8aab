// Cases for a user's kernel, which takes only what it declares.

#include "properties/kernels/generators/declared.h"

#include <algorithm>

namespace tensorcheck {
namespace {

using namespace draw;
using plugin::Arrangement;
using plugin::Feature;

/// Edits a drawn problem towards a scope. What cannot be edited, such as a rank, is drawn again.
class Fitting {
 public:
  Fitting(const plugin::Scope& scope, const Stratum& stratum, Problem& problem)
      : scope_(scope), stratum_(stratum), problem_(problem), function_(one_of(scope.functions)) {}

  void apply() {
    problem_ = {.op = problem_.op, .operands = problem_.operands};
    for (TensorSpec& operand : problem_.operands) operand = {.shape = operand.shape};
    std::visit([this](const auto& op) { fit(op); }, KernelOperator(problem_.op));
    problem_.derive_results();
    const plugin::Signature signature = one_of(scope_.signatures);
    const bool last = scope_.has(Arrangement::channels_last) &&
                      (!scope_.has(Arrangement::row_major) || percent(50));
    const bool plain = percent(35);
    for (const Argument& argument : problem_.arguments()) {
      TensorSpec& tensor = (argument.read ? problem_.operands : problem_.results)[argument.index];
      tensor.dtype = signature.of(problem_, argument);
      if (plugin::is_side_tensor(problem_, argument)) continue;
      const Arrangement base = last ? Arrangement::channels_last : Arrangement::row_major;
      tensor.layout = plain ? plugin::layout_of(base, rank(tensor.shape)) : layout(base, argument);
    }
    if (scope_.has(Feature::in_place)) Stratum::maybe_in_place(problem_);
  }

 private:
  Shape& shape(Int operand) const { return problem_.operands[operand].shape; }
  bool wants(Feature always, Feature optional) const {
    return scope_.has(optional) ? percent(50) : scope_.has(always);
  }
  template <class Op>
  Op declared() const {
    return std::get<Op>(plugin::operator_for(scope_.family, function_));
  }

  Layout layout(Arrangement base, const Argument& argument) const {
    const Int dimensions = rank(argument.type.shape);
    const bool strided = scope_.has(Arrangement::strided);
    Layout result = plugin::layout_of(
        base, dimensions, scope_.has(Arrangement::transposed) && argument.read && percent(40));
    if (strided && percent(60)) result.order = permutation(dimensions);
    const Int spaced = strided ? dimensions : scope_.has(Arrangement::padded) ? dimensions - 1 : 0;
    if (spaced > 0 && percent(45)) {
      result.gaps.assign(dimensions, 0);
      result.gaps[result.full_order(dimensions)[between(0, spaced - 1)]] =
          one_of<Int>({1, 3, 8, 16});
    }
    return result.normalized();
  }

  void set_bias(const Shape& bias) const {
    problem_.operands.resize(2);
    if (wants(Feature::bias, Feature::optional_bias)) problem_.operands.push_back({.shape = bias});
  }

  void fit_window(Window& window, const Shape& kernel) const {
    for (Int d = 0; d < rank(kernel); ++d) {
      WindowAxis& axis = window[d];
      if (!scope_.has(Feature::dilation)) axis.dilation = 1;
      if (scope_.has(Feature::any_padding)) continue;
      axis.pad_after = axis.pad_before = std::min(axis.pad_before, axis.extent(kernel[d]) - 1);
    }
  }

  void fit(Conv op) {
    fit_window(op.window, dims(shape(1), 2, rank(shape(1))));
    set_bias({shape(1)[0]});
    problem_.op = op;
  }
  void fit(Pool op) {
    op.kind = declared<Pool>().kind;
    fit_window(op.window, op.kernel);
    problem_.op = op;
  }
  void fit(const MatMul&) {
    problem_.derive_results();
    const Shape result = problem_.results[0].shape;
    const bool broadcasts = scope_.has(Feature::broadcast);
    for (const Int operand : {0, 1}) {
      if (!broadcasts) std::copy_n(result.begin(), rank(result) - 2, shape(operand).begin());
    }
    const Int columns = Int{1} << (rank(result) - 1);
    set_bias(masked(result, broadcasts && percent(40) ? Stratum::mask(rank(result)) : columns));
  }
  void fit(const InnerProduct&) { set_bias({shape(1)[0]}); }
  void fit(Unary op) {
    const UnaryFunction function = declared<Unary>().function;
    Stratum all_functions = stratum_;
    all_functions.general = true;
    while (op.function != function) op = all_functions.function();
    problem_.op = scope_.has(Feature::parameters) ? op : plugin::with_usual_parameters(op);
  }
  void fit(const Binary&) {
    problem_.op = plugin::operator_for(scope_.family, function_);
    if (scope_.family == Family::prelu) return;
    if (!scope_.has(Feature::broadcast)) shape(0) = shape(1) = broadcast_shape(shape(0), shape(1));
    problem_.operands.resize(2);
    if (function_ == "select") problem_.operands.push_back({.shape = shape(0)});
  }
  void fit(const Select&) { fit(Binary()); }
  void fit(const Softmax& op) {
    problem_.op = Softmax{scope_.has(Feature::any_axis) ? op.axis : rank(shape(0)) - 1,
                          declared<Softmax>().logarithm};
  }
  void fit(Normalization op) {
    op.statistics = declared<Normalization>().statistics;
    op.rms = declared<Normalization>().rms;
    op.scale = wants(Feature::scale, Feature::optional_scale);
    op.shift = wants(Feature::shift, Feature::optional_shift);
    const std::vector<Shape> shapes = op.operand_shapes(shape(0));
    problem_ = {op, op.statistics == Statistics::returned ? Pass::training : Pass::inference};
    for (const Shape& operand : shapes) problem_.operands.push_back({.shape = operand});
  }
  void fit(const Reduce& drawn) {
    Reduce op = declared<Reduce>();
    op.axes = scope_.has(Feature::any_axis) ? drawn.axes : Index{rank(shape(0)) - 1};
    if (is_norm(op.kind)) {
      op.p = drawn.p;
      op.epsilon = drawn.epsilon;
    }
    problem_.op = op;
  }
  void fit(const Resample& op) {
    problem_.op = Resample{declared<Resample>().interpolation, op.sizes};
  }
  void fit(const auto&) {}

  const plugin::Scope& scope_;
  const Stratum& stratum_;
  Problem& problem_;
  std::string function_;
};

}  // namespace

Problem draw_within(const plugin::Scope& scope, Stratum stratum,
                    Problem (*draw_family)(const Stratum&), std::optional<Growth> growth) {
  stratum.family = scope.family;
  stratum.dtypes = {stratum.dtype};
  // The rarest rank is drawn one time in thirteen, so only a fault of ours gets to the end.
  constexpr Int most_attempts = 10000;
  for (Int attempt = 0; attempt < most_attempts; ++attempt) {
    Problem problem = draw_family(stratum);
    try {
      Fitting(scope, stratum, problem).apply();
      problem.validate();
    } catch (const ShapeError&) {
      continue;  // With less padding, no window may fit.
    }
    if (growth && scope.objection(problem).empty()) enlarge(problem, *growth);
    if (scope.objection(problem).empty()) return problem;
  }
  throw Unsupported("no case of " + name(scope.family) + " could be drawn within the declaration");
}

}  // namespace tensorcheck
