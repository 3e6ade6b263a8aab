#include "properties/kernels/value_plan.h"

#include <algorithm>
#include <cmath>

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

/// An f64 needs more random bits than a quick fill has.
bool is_slow_to_draw(const TensorType& type) {
  return type.dtype != DType::f64 && element_count(type.shape) > 1 << 14;
}

class Planner {
 public:
  Planner(const Problem& problem, ValueFamily family, std::uint64_t seed, const Numerics& numerics,
          bool full_int8)
      : problem_(problem),
        family_(family),
        seed_(seed),
        numerics_(numerics),
        full_int8_(full_int8) {}

  Fill fill(const Argument& argument, Int position) const {
    const std::uint64_t seed = mix(seed_, 100 + position) >> 32;
    const DType dtype = argument.type.dtype;
    const bool factor = problem_.is_product() && argument.role != Role::post_op &&
                        argument.name != "bias" &&
                        (argument.role == Role::operand || problem_.is_backward());
    if (factor && problem_.is_integer_product()) return integer_factor(argument, seed);
    Fill fill = factor ? real_factor(argument, seed) : other(argument, seed);
    if (!is_float(dtype) && fill.distribution == Distribution::integers) {
      fill.step = 1;
      fill.low = std::max(fill.low, static_cast<double>(min_integer(dtype)));
    }
    const std::vector<double> kinks = kinks_at(argument);
    if (exact() && !kinks.empty()) return fill.mixed_with(kinks, 8);
    if (family_ != ValueFamily::special || argument.name == "variance") return fill;
    if (extremum_sign(argument) != 0 && is_float(dtype) && coin(10, 3)) {
      // As under a mask, some windows hold nothing but the value that never wins.
      return fill.mixed_with({masks_for(argument)[0]}, 2);
    }
    std::vector<double> specials = special_values(dtype, numerics_);
    for (Int copy = 0; copy < 4; ++copy)
      specials.insert(specials.end(), kinks.begin(), kinks.end());
    // So few that most results of a long sum rest on none, and the rest mostly on one.
    fill = fill.mixed_with(specials, normalizes() ? std::max<Int>(32, 2 * population(argument))
                                                  : 1 + problem_.terms());
    const bool pooled = normalizes() || (!problem_.is_product() && problem_.terms() > 1);
    if (pooled ? argument.name == "src" : coin(14, 4))
      plan_stretches(fill, problem_, argument, masks_for(argument), specials);
    if (is_float(dtype) && numerics_.non_finite) fill.nans = kinds_of_nan();
    return fill;
  }

 private:
  bool exact() const { return family_ == ValueFamily::exact; }
  /// A choice that all tensors of the case share.
  bool coin(std::uint64_t which, std::uint64_t sides = 2) const {
    return mix(seed_, which) % sides == 0;
  }

  /// IEEE 754 (9.2.1) has pow(x, 0) = 1 for a quiet NaN alone, and the reference sees no payload.
  std::vector<NanKind> kinds_of_nan() const {
    const auto is_zeroth_power = [](const auto& step) {
      const auto* op = std::get_if<Unary>(&step);
      return op != nullptr && op->function == UnaryFunction::pow && op->beta == 0;
    };
    using enum NanKind;
    if (is_zeroth_power(problem_.op) || std::ranges::any_of(problem_.post_ops, is_zeroth_power))
      return {quiet, all_bits, negative_quiet, negative_all_bits};
    return every<NanKind>();
  }

  bool normalizes() const {
    return std::holds_alternative<Softmax>(problem_.op) ||
           std::holds_alternative<Normalization>(problem_.op);
  }

  /// The elements of `argument` that one result of a softmax or a normalization rests on.
  Int population(const Argument& argument) const {
    const Shape& shape = argument.type.shape;
    if (argument.name != "src") return 1;
    const bool across_batch = family_of(problem_) == Family::bnorm && rank(shape) > 2;
    return rows_of(problem_, argument).length * (across_batch ? shape[0] : 1);
  }

  /// What models write where an element is not to count, the most usual first.
  std::vector<double> masks_for(const Argument& argument) const {
    const DType dtype = argument.type.dtype;
    const double sign = std::holds_alternative<Softmax>(problem_.op) && argument.name == "src"
                            ? 1
                            : extremum_sign(argument);
    if (sign == 0) return {0};
    if (!is_float(dtype))
      return {static_cast<double>(sign > 0 ? min_integer(dtype) : max_integer(dtype))};
    const double largest = float_format(dtype).max_finite;
    const double never = -sign * (numerics_.non_finite ? HUGE_VAL : largest);
    return {never, never, never, never, -sign * largest, -sign * 1e4};
  }

  /// 1 for the source of a maximum over many elements, -1 for that of a minimum, else 0.
  double extremum_sign(const Argument& argument) const {
    const auto* pool = std::get_if<Pool>(&problem_.op);
    const auto* reduce = std::get_if<Reduce>(&problem_.op);
    if (argument.name != "src") return 0;
    if (pool != nullptr) return pool->kind == PoolKind::max ? 1 : 0;
    if (reduce == nullptr) return 0;
    return reduce->kind == ReduceKind::max ? 1 : reduce->kind == ReduceKind::min ? -1 : 0;
  }

  /// Where the function of `argument` may change its formula, and < differs from <=.
  std::vector<double> kinks_at(const Argument& argument) const {
    const auto* op = std::get_if<Unary>(&problem_.op);
    if (op == nullptr || argument.name != "src" || !is_float(argument.type.dtype) ||
        needs_positive(*op))
      return {};
    if (op->function != UnaryFunction::clip && op->function != UnaryFunction::clip_v2) return {0};
    std::vector<double> ends{op->alpha, op->beta};
    std::erase_if(ends,
                  [&](double end) { return !std::isfinite(round_to(end, argument.type.dtype)); });
    return ends;
  }

  /// The smallest `exact_limit` of the tensors written.
  double output_limit() const {
    double limit = exact_limit(problem_.compute_type());
    for (const Argument& argument : problem_.arguments()) {
      if (argument.written) limit = std::min(limit, exact_limit(argument.type.dtype));
    }
    return limit;
  }

  /// Factors from -a to a give K products whose sum has a deviation near a^2 sqrt(K) / 3. Three of
  /// those should fit the output, and the K magnitudes together must fit the accumulator.
  Fill small_factor(const Argument& argument, std::uint64_t seed, double largest) const {
    const double terms = static_cast<double>(std::max<Int>(problem_.terms(), 1));
    const double room =
        std::min(output_limit() / std::sqrt(terms), exact_limit(DType::f32) / 4 / terms);
    const double amplitude = std::clamp(std::floor(std::sqrt(room)), 1.0, largest);
    Fill fill = Fill::integers(seed, is_unsigned(argument.type.dtype) ? 0 : -amplitude, amplitude);
    // Each output channel has its own random mask, so that every term gets its turn.
    const bool masked =
        argument.name == (problem_.pass == Pass::backward_weights ? "dst" : "weights");
    if (masked && room < 1) fill.sparsity = static_cast<Int>(std::ceil(1 / (room * room)));
    return fill;
  }

  Fill real_factor(const Argument& argument, std::uint64_t seed) const {
    if (exact() || !is_float(argument.type.dtype)) return small_factor(argument, seed, 7);
    // Terms of one sign make rounding errors add up. They stay out of the real family, whose errors
    // are judged together.
    if (family_ == ValueFamily::special && coin(1)) return Fill::reals(seed, 0, 1);
    return Fill::reals(seed, -2, 2, coin(2, 3) ? 12 : 0);
  }

  /// Either the source or the weights give up one bit. With a signed source both do, and weights
  /// that may be halved are even.
  Fill integer_factor(const Argument& argument, std::uint64_t seed) const {
    const DType dtype = argument.type.dtype;
    const bool weights = argument.index == 1;
    const bool signed_source = problem_.operands[0].dtype != DType::u8;
    Fill fill = Fill::integers(seed, std::max(static_cast<double>(min_integer(dtype)), -128.0),
                               std::min(static_cast<double>(max_integer(dtype)), 255.0));
    const bool narrow_source = !signed_source && coin(3);
    // Full sums mostly saturate a narrow result. So in one of the inexact families, one factor
    // picks out a few elements of the other.
    const bool picks =
        output_limit() < 0x1p16 && coin(4) == (family_ == ValueFamily::real) && weights == coin(15);
    if (exact()) {
      fill = small_factor(argument, seed, 7);
    } else if (picks) {
      fill = Fill::integers(seed, is_unsigned(dtype) ? 0 : -1, 1);
      fill.sparsity = problem_.terms() / 2;
    } else if (!full_int8_ && weights && !narrow_source) {
      fill = signed_source ? Fill::integers(seed, std::max(fill.low, -32.0), 31)
                           : Fill::integers(seed, std::max(fill.low, -64.0), 63);
    } else if (!full_int8_ && !weights && narrow_source) {
      fill.high = 127;
    } else if (!full_int8_ && signed_source) {
      fill = Fill::integers(seed, -64, 63);
    }
    if (weights && !full_int8_ && may_halve_weights(problem_)) fill.step = 2;
    // Only large terms of one sign take a sum past 2^24, where an f32 accumulator rounds.
    if (family_ == ValueFamily::real && problem_.terms() > 512 && output_limit() >= 0x1p24)
      fill.low = std::floor(fill.high / 2);
    if (family_ != ValueFamily::special || picks) return fill;
    return fill.mixed_with({fill.low * fill.step, fill.high * fill.step}, 2);
  }

  Fill other(const Argument& argument, std::uint64_t seed) const {
    const DType dtype = argument.type.dtype;
    if (std::holds_alternative<Select>(problem_.op) && argument.name == "src2")
      return Fill::integers(seed, 0, 1);
    if (argument.name == "variance")
      return exact() ? Fill::integers(seed, 1, 16, 0.25) : Fill::reals(seed, 0x1p-6, 4, 6);
    const auto* reduce = std::get_if<Reduce>(&problem_.op);
    if (reduce != nullptr && reduce->kind == ReduceKind::product && argument.name == "src")
      return near_one(dtype, seed);
    if (is_divisor(argument) && (exact() || !is_float(dtype))) {
      return Fill::integers(seed, 1, 1)
          .mixed_with(is_unsigned(dtype) ? std::vector<double>{1, 2, 4}
                                         : std::vector<double>{1, 2, 4, -1, -2},
                      1);
    }
    const auto* function = std::get_if<Unary>(&problem_.op);
    const bool positive =
        function != nullptr && argument.name == "src" && needs_positive(*function);
    if (exact()) {
      const double amplitude = std::clamp(
          std::floor(output_limit() / std::sqrt(static_cast<double>(problem_.terms() + 1))), 1.0,
          function != nullptr ? 32.0 : 9.0);
      return Fill::integers(seed, positive ? 1 : -amplitude, amplitude,
                            function != nullptr ? 0.25 : 1);
    }
    if (!is_float(dtype)) {
      const double most = std::min(static_cast<double>(max_integer(dtype)), coin(5) ? 0x1p20 : 100);
      return Fill::integers(seed, positive ? 1 : -most - 1, most);
    }
    // Far from zero, a softmax without its maximum overflows and a one-pass variance cancels.
    if (problem_.scales_result() && !problem_.is_product() && argument.name == "src" && coin(6, 3))
      return coin(12) ? Fill::reals(seed, 100, 102) : Fill::reals(seed, -102, -100);
    // An extremum that starts from zero shows only where all elements lie on its other side.
    if (const double sign = extremum_sign(argument); sign != 0 && coin(13))
      return sign > 0 ? Fill::reals(seed, -8, -1) : Fill::reals(seed, 1, 8);
    const double reach = coin(7, 4) ? 100 : coin(8) ? 8 : 1;
    return Fill::reals(seed, positive ? 0 : -reach, reach, coin(9, 3) ? 12 : 0);
  }

  /// Factors whose product stays in range.
  Fill near_one(DType dtype, std::uint64_t seed) const {
    const Int rarity = 1 + problem_.terms() / 4;
    if (!is_float(dtype))
      return Fill::integers(seed, 1, 1)
          .mixed_with({2, 3, is_signed_integer(dtype) ? -1.0 : 1.0}, rarity);
    return (exact() ? Fill::integers(seed, 1, 1) : Fill::reals(seed, 0.9, 1.1))
        .mixed_with({-1, 2, 0.5}, rarity);
  }

  bool is_divisor(const Argument& argument) const {
    if (argument.role == Role::post_op)
      return std::get<BinaryPostOp>(problem_.post_ops[argument.index]).function ==
             BinaryFunction::div;
    const auto* binary = std::get_if<Binary>(&problem_.op);
    return binary != nullptr && binary->function == BinaryFunction::div && argument.name == "src1";
  }

  const Problem& problem_;
  ValueFamily family_;
  std::uint64_t seed_;
  Numerics numerics_;
  bool full_int8_;
};

}  // namespace

void plan_values(KernelCase& test, ValueFamily family, std::uint64_t seed, const Numerics& numerics,
                 bool full_int8) {
  const Planner planner(test.problem, family, seed, numerics, full_int8);
  test.values = family;
  test.fills.clear();
  Int position = 0;
  for (const Argument& argument : test.problem.arguments()) {
    if (!argument.read) continue;
    const Fill fill = planner.fill(argument, position++);
    test.fills[argument.name] = is_slow_to_draw(argument.type) ? fill.quickened() : fill;
  }
}

}  // namespace tensorcheck
