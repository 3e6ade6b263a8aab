#include "properties/kernels/value_plan.h"

#include <algorithm>
#include <cmath>

#include "properties/kernels/aimed_values.h"
#include "properties/kernels/stretch_plan.h"

namespace tensorcheck {
namespace {

/// The integers up to which `type` has them all.
double exact_limit(DType type) {
  return is_float(type) ? 1 / float_format(type).unit_roundoff
                        : static_cast<double>(max_integer(type));
}

bool is_unsigned(DType type) { return !is_float(type) && !is_signed_integer(type); }

bool needs_positive(const Unary& op) {
  return op.function == UnaryFunction::log || op.function == UnaryFunction::sqrt ||
         op.function == UnaryFunction::rsqrt ||
         (op.function == UnaryFunction::pow && op.beta != std::trunc(op.beta));
}

/// That of a unary operator, or of its gradient.
const Unary* function_of(const Operator* op) {
  if (const auto* gradient = std::get_if<UnaryGradient>(op)) return &gradient->function;
  return op == nullptr ? nullptr : kernel_if<Unary>(*op);
}

/// The ties of a small float type at zero, at one and at its limit, which `special_values` of a
/// wider type lacks.
std::vector<double> edges_of_conversion(DType type) {
  if (!is_float(type) || !is_storage_only(type)) return {};
  const double largest = float_format(type).max_finite;
  std::vector<double> edges;
  for (const double number : {0.0, ulp(0, type), 1.0, 1 + ulp(1, type), largest}) {
    const double tie = number + ulp(number, type) / 2;
    edges.insert(edges.end(), {number, tie, -tie});
  }
  return edges;
}

/// An f64 needs more random bits than a quick fill has.
bool is_slow_to_draw(const TensorType& type) {
  return type.dtype != DType::f64 && element_count(type.shape) > 1 << 14;
}

/// Plans the values of one argument, by what the graph does with it.
class Planner {
 public:
  Planner(const KernelGraph& graph, Int argument, ValueFamily family, std::uint64_t seed,
          const Numerics& numerics, bool full_int8)
      : graph_(graph),
        argument_(argument),
        dtype_(graph.arguments[argument].type.dtype),
        main_(*graph.main_node().op()),
        // What nothing computes with is planned like any further operand.
        use_(graph.use_of(argument).value_or(Use{&graph.main_node(), -1})),
        terms_(graph.terms(is_factor() ? *use_.node : graph.main_node())),
        family_(family),
        seed_(seed),
        numerics_(numerics),
        full_int8_(full_int8) {}

  /// `position` counts the arguments that are read.
  Fill fill(Int position) const {
    const std::uint64_t seed = mix(seed_, 100 + position) >> 32;
    if (is_factor() && graph_.multiplies_integers(*use_.node)) return integer_factor(seed);
    Fill fill = (is_factor() ? real_factor(seed) : other(seed)).fitted_to(dtype_);
    if (bit_width(numerics_.accumulates) < 32) suit_narrow_sums(fill);
    const std::vector<double> kinks = kinks_of_function();
    if (exact() && !kinks.empty()) return fill.mixed_with(kinks, 8);
    if (family_ != ValueFamily::special || is_variance() || is_softmax_result()) return fill;
    if (extremum_sign() != 0 && is_float(dtype_) && coin(10, 3)) {
      // As under a mask, some windows hold nothing but the value that never wins.
      return fill.mixed_with({masks()[0]}, 2);
    }
    std::vector<double> specials = special_values(dtype_, numerics_);
    if (is_rounded_to_integers()) {
      const std::vector<double> edges = edges_of_rounding(dtype_);
      specials.insert(specials.end(), edges.begin(), edges.end());
    }
    if (taken_by<Cast>() != nullptr && is_float(dtype_)) {
      const std::vector<double> edges =
          edges_of_conversion(graph_.arguments[graph_.main_output()].type.dtype);
      specials.insert(specials.end(), edges.begin(), edges.end());
    }
    for (Int copy = 0; copy < 4; ++copy)
      specials.insert(specials.end(), kinks.begin(), kinks.end());
    // So few that most results of a long sum rest on none, and the rest mostly on one.
    fill = fill.mixed_with(specials, normalizes() ? std::max<Int>(32, 2 * population())
                                                  : 1 + 4 * mixed_by_gradient() + terms_);
    const bool pooled = normalizes() || (!is_product(main_) && terms_ > 1);
    if (pooled ? use_.position == 0 : coin(14, 4))
      plan_stretches(fill, graph_, argument_, masks(), specials);
    if (is_float(dtype_) && numerics_.non_finite) fill.nans = kinds_of_nan();
    return fill;
  }

 private:
  bool exact() const { return family_ == ValueFamily::exact; }
  bool is_factor() const {
    return is_product(*use_.node->op()) && (use_.position == 0 || use_.position == 1);
  }
  /// The operator that has the argument at `position`, if that is an `Op`.
  template <class Op>
  const Op* taken_by(Int position = 0) const {
    return use_.position == position ? kernel_if<Op>(*use_.node->op()) : nullptr;
  }
  /// The function that is applied to the argument, or whose derivative is.
  const Unary* applied_function() const {
    const auto* gradient = std::get_if<UnaryGradient>(use_.node->op());
    return gradient != nullptr && use_.position == 1 ? &gradient->function : taken_by<Unary>();
  }
  bool is_rounded_to_integers() const {
    using enum UnaryFunction;
    const Unary* const op = taken_by<Unary>();
    const bool is_stored_as_integer = !is_float(graph_.arguments[graph_.main_output()].type.dtype);
    return is_float(dtype_) &&
           (op != nullptr ? op->function == round || op->function == floor || op->function == ceil
                          : taken_by<Cast>() != nullptr && is_stored_as_integer);
  }
  /// The operator for whose gradient the argument was saved, if that is an `Op`.
  template <class Op>
  const Op* saved_by() const {
    const auto* gradient = std::get_if<Gradient>(use_.node->op());
    return gradient != nullptr && use_.position > 0 ? std::get_if<Op>(&gradient->of) : nullptr;
  }
  bool is_softmax_result() const { return saved_by<Softmax>() != nullptr; }
  bool is_variance() const {
    if (const auto* norm = saved_by<Normalization>())
      return use_.position == 1 + norm->variance_operand();
    const auto* norm = taken_by<Normalization>(use_.position);
    return norm != nullptr && norm->statistics == Statistics::given &&
           use_.position == norm->variance_operand();
  }
  /// A choice that all tensors of the case share.
  bool coin(std::uint64_t which, std::uint64_t sides = 2) const {
    return mix(seed_, which) % sides == 0;
  }

  /// IEEE 754 (9.2.1) has pow(x, 0) = 1 for a quiet NaN alone, and the reference sees no payload.
  std::vector<NanKind> kinds_of_nan() const {
    const auto is_zeroth_power = [](const Node& node) {
      const Unary* const op = function_of(node.op());
      return op != nullptr && op->function == UnaryFunction::pow && op->beta == 0;
    };
    using enum NanKind;
    if (std::ranges::any_of(graph_.body.nodes, is_zeroth_power))
      return {quiet, all_bits, negative_quiet, negative_all_bits};
    return every<NanKind>();
  }

  bool normalizes() const {
    return kernel_if<Softmax>(main_) != nullptr || kernel_if<Normalization>(main_) != nullptr;
  }
  bool is_normalized() const {
    return taken_by<Softmax>() != nullptr || taken_by<Normalization>() != nullptr;
  }

  /// The elements of the argument that one result of a softmax or a normalization rests on.
  Int population() const {
    if (!is_normalized()) return 1;
    const Shape& shape = graph_.arguments[argument_].type.shape;
    const auto* norm = taken_by<Normalization>();
    const bool across_batch = norm != nullptr && norm->kind == NormKind::batch && rank(shape) > 2;
    return rows_of(graph_, argument_).length * (across_batch ? shape[0] : 1);
  }

  /// How many elements the main operator mixes, if it is a gradient.
  Int mixed_by_gradient() const {
    const auto* gradient = std::get_if<Gradient>(&main_);
    if (gradient == nullptr) return 0;
    const std::vector<Shape> operands = graph_.shapes_of(graph_.main_node().operands);
    return element_count(independence(*gradient, operands, gradient->shape).grain);
  }

  /// What models write where an element is not to count, the most usual first.
  std::vector<double> masks() const {
    const double sign = taken_by<Softmax>() != nullptr ? 1 : extremum_sign();
    if (sign == 0) return {0};
    if (!is_float(dtype_))
      return {static_cast<double>(sign > 0 ? min_integer(dtype_) : max_integer(dtype_))};
    const double largest = float_format(dtype_).max_finite;
    const double never = -sign * (numerics_.non_finite ? HUGE_VAL : largest);
    return {never, never, never, never, -sign * largest, -sign * 1e4};
  }

  /// 1 for the source of a maximum over many elements, -1 for that of a minimum, else 0.
  double extremum_sign() const {
    const auto* pool = taken_by<Pool>();
    const auto* reduce = taken_by<Reduce>();
    if (pool != nullptr) return pool->kind == PoolKind::max ? 1 : 0;
    if (reduce == nullptr) return 0;
    return reduce->kind == ReduceKind::max ? 1 : reduce->kind == ReduceKind::min ? -1 : 0;
  }

  /// Where the function of the argument may change its formula, and < differs from <=.
  std::vector<double> kinks_of_function() const {
    const Unary* const op = applied_function();
    if (op == nullptr || !is_float(dtype_) || needs_positive(*op)) return {};
    if (op->function != UnaryFunction::clip && op->function != UnaryFunction::clip_v2) return {0};
    std::vector<double> ends{op->alpha, op->beta};
    std::erase_if(ends, [&](double end) { return !std::isfinite(round_to(end, dtype_)); });
    return ends;
  }

  /// The smallest `exact_limit` of the tensors written.
  double output_limit() const {
    double limit = exact_limit(graph_.compute_type());
    for (const Argument& argument : graph_.arguments) {
      if (argument.written) limit = std::min(limit, exact_limit(argument.type.dtype));
    }
    return limit;
  }

  /// Factors from -a to a give K products whose sum has a deviation near a^2 sqrt(K) / 3. Three of
  /// those should fit the output, and the K magnitudes together must fit the accumulator.
  Fill small_factor(std::uint64_t seed, double largest) const {
    const double terms = static_cast<double>(std::max<Int>(terms_, 1));
    const double room =
        std::min(output_limit() / std::sqrt(terms), exact_limit(DType::f32) / 4 / terms);
    const double amplitude = std::clamp(std::floor(std::sqrt(room)), 1.0, largest);
    Fill fill = Fill::integers(seed, is_unsigned(dtype_) ? 0 : -amplitude, amplitude);
    // Each output channel has its own random mask, so that every term gets its turn.
    const auto* gradient = std::get_if<LayerGradient>(use_.node->op());
    const bool masked = use_.position == (gradient != nullptr && gradient->of_weights ? 0 : 1);
    if (masked && room < 1) fill.sparsity = static_cast<Int>(std::ceil(1 / (room * room)));
    return fill;
  }

  /// A narrow accumulator is exact for small integers, and else each term that is not zero costs
  /// it a rounding. So one operand of a long sum keeps few.
  void suit_narrow_sums(Fill& fill) const {
    const auto* reduce = taken_by<Reduce>();
    const auto* pool = taken_by<Pool>();
    const bool summed =
        is_factor() || taken_by<Normalization>() != nullptr ||
        (reduce != nullptr && reduce->kind != ReduceKind::product && extremum_sign() == 0) ||
        (pool != nullptr && extremum_sign() == 0);
    const Int terms = is_normalized() ? population() : terms_;
    const auto precise = static_cast<Int>(exact_limit(numerics_.accumulates));
    // The weights of a softmax are few when its scores lie far apart.
    if (taken_by<Softmax>() != nullptr && 64 * terms > precise)
      fill = Fill::reals(fill.seed, -8.0 * static_cast<double>(terms) / 32, 0);
    if (!summed || !is_float(dtype_)) return;
    if (exact() && 49 * terms > precise) fill = Fill::integers(fill.seed, -1, 1);
    if (is_factor() && use_.position != (coin(16) ? 0 : 1)) return;
    const Int kept = std::max<Int>(precise / (exact() && !is_normalized() ? 2
                                              : coin(17)                  ? 64
                                                                          : 512),
                                   1);
    if (terms > kept) fill.sparsity = (terms + kept - 1) / kept;
  }

  Fill real_factor(std::uint64_t seed) const {
    // Compressed weights have all their codes, as far as the sums stay exact where they should.
    if (!is_float(dtype_) && bit_width(dtype_) <= 8 &&
        (!exact() || (is_packed(dtype_) && output_limit() >= 0x1p24)))
      return Fill::integers(seed, min_integer(dtype_), max_integer(dtype_));
    if (exact() || !is_float(dtype_)) return small_factor(seed, 7);
    // Terms of one sign make rounding errors add up. They stay out of the real family, whose errors
    // are judged together.
    if (family_ == ValueFamily::special && coin(1)) return Fill::reals(seed, 0, 1);
    return Fill::reals(seed, -2, 2, coin(2, 3) ? 12 : 0);
  }

  /// Either the source or the weights give up one bit. With a signed source both do, and weights
  /// that may be halved are even.
  Fill integer_factor(std::uint64_t seed) const {
    const bool weights = use_.position == 1;
    const Int source = graph_.source_of(use_.node->operands[0]).value();
    const bool signed_source = !is_unsigned(graph_.arguments[source].type.dtype);
    Fill fill = Fill::integers(seed, std::max(static_cast<double>(min_integer(dtype_)), -128.0),
                               std::min(static_cast<double>(max_integer(dtype_)), 255.0));
    const Int other = graph_.source_of(use_.node->operands[1]).value();
    const bool narrow_source =
        !signed_source && graph_.arguments[other].type.dtype != DType::u8 && coin(3);
    // Full sums mostly saturate a narrow result. So in one of the inexact families, one factor
    // picks out a few elements of the other.
    const bool picks =
        output_limit() < 0x1p16 && coin(4) == (family_ == ValueFamily::real) && weights == coin(15);
    if (exact()) {
      fill = small_factor(seed, 7);
    } else if (picks) {
      fill = Fill::integers(seed, is_unsigned(dtype_) ? 0 : -1, 1);
      fill.sparsity = terms_ / 2;
    } else if (is_packed(dtype_)) {
      return fill;
    } else if (!full_int8_ && weights && !narrow_source) {
      fill = signed_source ? Fill::integers(seed, std::max(fill.low, -32.0), 31)
                           : Fill::integers(seed, std::max(fill.low, -64.0), 63);
    } else if (!full_int8_ && !weights && narrow_source) {
      fill.high = 127;
    } else if (!full_int8_ && signed_source) {
      fill = Fill::integers(seed, -64, 63);
    }
    if (weights && !full_int8_ && may_halve_weights(graph_, *use_.node)) fill.step = 2;
    // Only large terms of one sign take a sum past 2^24, where an f32 accumulator rounds.
    if (family_ == ValueFamily::real && terms_ > 512 && output_limit() >= 0x1p24)
      fill.low = std::floor(fill.high / 2);
    if (family_ != ValueFamily::special || picks) return fill;
    return fill.mixed_with({fill.low * fill.step, fill.high * fill.step}, 2);
  }

  Fill other(std::uint64_t seed) const {
    if (taken_by<Select>(2) != nullptr) return Fill::integers(seed, 0, 1);
    if (is_variance())
      return exact() ? Fill::integers(seed, 1, 16, 0.25) : Fill::reals(seed, 0x1p-6, 4, 6);
    if (is_softmax_result()) {
      const double end = saved_by<Softmax>()->logarithm ? -8 : 1;
      return exact()
                 ? Fill::integers(seed, std::min(8 * end, 0.0), std::max(8 * end, 0.0), 0.125)
                 : Fill::reals(seed, std::min(end, 0.0), std::max(end, 0.0), coin(9, 3) ? 12 : 0);
    }
    if (const auto* pool = saved_by<Pool>(); pool != nullptr && exact())
      return with_some_ties(seed, *pool);
    if (const auto* reduce = taken_by<Reduce>();
        reduce != nullptr && reduce->kind == ReduceKind::product)
      return near_one(seed);
    if (is_divisor() && (exact() || !is_float(dtype_))) {
      return Fill::integers(seed, 1, 1)
          .mixed_with(is_unsigned(dtype_) ? std::vector<double>{1, 2, 4}
                                          : std::vector<double>{1, 2, 4, -1, -2},
                      1);
    }
    const Unary* const function = function_of(&main_);
    const bool positive = applied_function() != nullptr && needs_positive(*applied_function());
    if (exact()) {
      const double amplitude =
          std::clamp(std::floor(output_limit() / std::sqrt(static_cast<double>(terms_ + 1))), 1.0,
                     function != nullptr ? 32.0 : 9.0);
      return Fill::integers(seed, positive ? 1 : -amplitude, amplitude,
                            function != nullptr ? 0.25 : 1);
    }
    if (!is_float(dtype_)) {
      const double most =
          std::min(static_cast<double>(max_integer(dtype_)), coin(5) ? 0x1p20 : 100);
      return Fill::integers(seed, positive ? 1 : -most - 1, most);
    }
    // Far from zero, a softmax without its maximum overflows and a one-pass variance cancels.
    if (is_normalized() && coin(6, 3))
      return coin(12) ? Fill::reals(seed, 100, 102) : Fill::reals(seed, -102, -100);
    // An extremum that starts from zero shows only where all elements lie on its other side.
    if (const double sign = extremum_sign(); sign != 0 && coin(13))
      return sign > 0 ? Fill::reals(seed, -8, -1) : Fill::reals(seed, 1, 8);
    const double reach = coin(7, 4) ? 100 : coin(8) ? 8 : 1;
    return Fill::reals(seed, positive ? 0 : -reach, reach, coin(9, 3) ? 12 : 0);
  }

  /// A gradient may go to any of several maxima, so most windows should have one. The greatest
  /// value comes once in a window on average, and so twice or more in about a quarter of them.
  Fill with_some_ties(std::uint64_t seed, const Pool& pool) const {
    const Shape& x = graph_.arguments[argument_].type.shape;
    const Int cells = pool.adaptive.empty() ? element_count(pool.kernel)
                                            : element_count(dims(x, 2, rank(x))) /
                                                  std::max<Int>(element_count(pool.adaptive), 1);
    const double limit = exact_limit(dtype_);
    return Fill::integers(seed, -limit, limit).mixed_with({limit}, std::max<Int>(cells, 2));
  }

  /// Factors whose product stays in range.
  Fill near_one(std::uint64_t seed) const {
    const Int rarity = 1 + terms_ / 4;
    if (!is_float(dtype_))
      return Fill::integers(seed, 1, 1)
          .mixed_with({2, 3, is_signed_integer(dtype_) ? -1.0 : 1.0}, rarity);
    return (exact() ? Fill::integers(seed, 1, 1) : Fill::reals(seed, 0.9, 1.1))
        .mixed_with({-1, 2, 0.5}, rarity);
  }

  bool is_divisor() const {
    const auto* binary = taken_by<Binary>(1);
    return binary != nullptr && binary->function == BinaryFunction::div;
  }

  const KernelGraph& graph_;
  Int argument_;
  DType dtype_;
  const Operator& main_;
  Use use_;
  Int terms_;
  ValueFamily family_;
  std::uint64_t seed_;
  Numerics numerics_;
  bool full_int8_;
};

}  // namespace

void plan_values(KernelCase& test, ValueFamily family, std::uint64_t seed, const Numerics& numerics,
                 bool full_int8) {
  const KernelGraph& graph = test.problem.graph();
  test.values = family;
  const bool aimed = graph.regroups || test.problem.formula() != nullptr;
  test.fills = aimed ? aimed_fills(graph, family, seed, numerics) : Fills();
  Int position = 0;
  for (Int i = 0; i < std::ssize(graph.arguments); ++i) {
    const Argument& argument = graph.arguments[i];
    if (!argument.read) continue;
    const Fill fill = aimed ? test.fills.at(argument.name)
                            : Planner(graph, i, family, seed, numerics, full_int8).fill(position++);
    test.fills[argument.name] = is_slow_to_draw(argument.type) ? fill.quickened() : fill;
  }
}

}  // namespace tensorcheck
