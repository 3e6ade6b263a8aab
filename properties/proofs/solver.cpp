#include "properties/proofs/solver.h"

#include <z3.h>

#include <algorithm>
#include <array>
#include <limits>
#include <new>
#include <string_view>

#include "properties/proofs/effort.h"

namespace tensorcheck::proofs {
namespace {

/// The steps of a question in Z3, where a single bit is a Boolean. The terms live as long as their
/// context does.
class Translation {
 public:
  Translation(Z3_context z3, const Question& question) : z3_(z3), steps_(&question.steps) {
    for (const Step& step : question.steps) {
      // Z3 gives null where it has run out of memory.
      if (terms_.emplace_back(translated(step)) == nullptr) throw std::bad_alloc();
    }
  }

  Z3_ast root() const { return terms_.back(); }
  Z3_ast vector_at(TermId position) const {
    if ((*steps_)[position].width > 1) return terms_[position];
    Z3_ast one = numeral(1, 1);
    return Z3_mk_ite(z3_, terms_[position], one, numeral(0, 1));
  }

 private:
  Z3_ast numeral(Bits value, int width) const {
    std::array<bool, widest_term> bits{};
    for (int k = 0; k < width; ++k) bits[k] = (value >> k & 1) != 0;
    return Z3_mk_bv_numeral(z3_, width, bits.data());
  }

  Z3_ast translated(const Step& step) const {
    using enum Connective;
    const bool is_truth = step.width == 1;
    const auto own = [&](int k) { return terms_[step.operands[k]]; };
    switch (step.connective) {
      case variable:
        return Z3_mk_const(z3_, Z3_mk_int_symbol(z3_, static_cast<int>(step.value)),
                           is_truth ? Z3_mk_bool_sort(z3_) : Z3_mk_bv_sort(z3_, step.width));
      case constant:
        if (!is_truth) return numeral(step.value, step.width);
        return step.value != 0 ? Z3_mk_true(z3_) : Z3_mk_false(z3_);
      case choose: return Z3_mk_ite(z3_, own(0), own(1), own(2));
      case equal: return Z3_mk_eq(z3_, own(0), own(1));
      case invert: return is_truth ? Z3_mk_not(z3_, own(0)) : Z3_mk_bvnot(z3_, own(0));
      default: break;
    }
    if (is_truth && arity(step.connective) == 2) {
      const std::array pair{own(0), own(1)};
      if (step.connective == both) return Z3_mk_and(z3_, 2, pair.data());
      if (step.connective == either) return Z3_mk_or(z3_, 2, pair.data());
      if (step.connective == differ) return Z3_mk_xor(z3_, pair[0], pair[1]);
    }
    Z3_ast result = on_vectors(step);
    return is_truth && step.connective < unsigned_less ? Z3_mk_eq(z3_, result, numeral(1, 1))
                                                       : result;
  }

  Z3_ast on_vectors(const Step& step) const {
    using enum Connective;
    Z3_ast a = vector_at(step.operands[0]);
    Z3_ast b = arity(step.connective) == 2 ? vector_at(step.operands[1]) : nullptr;
    const int added = step.width - (*steps_)[step.operands[0]].width;
    switch (step.connective) {
      case zero_extend: return Z3_mk_zero_ext(z3_, added, a);
      case sign_extend: return Z3_mk_sign_ext(z3_, added, a);
      case truncate: return Z3_mk_extract(z3_, step.width - 1, 0, a);
      case both: return Z3_mk_bvand(z3_, a, b);
      case either: return Z3_mk_bvor(z3_, a, b);
      case differ: return Z3_mk_bvxor(z3_, a, b);
      case add: return Z3_mk_bvadd(z3_, a, b);
      case multiply: return Z3_mk_bvmul(z3_, a, b);
      case subtract: return Z3_mk_bvsub(z3_, a, b);
      case unsigned_quotient: return Z3_mk_bvudiv(z3_, a, b);
      case signed_quotient: return Z3_mk_bvsdiv(z3_, a, b);
      case unsigned_remainder: return Z3_mk_bvurem(z3_, a, b);
      case signed_remainder: return Z3_mk_bvsrem(z3_, a, b);
      case shift_left: return Z3_mk_bvshl(z3_, a, b);
      case unsigned_shift_right: return Z3_mk_bvlshr(z3_, a, b);
      case signed_shift_right: return Z3_mk_bvashr(z3_, a, b);
      case unsigned_less: return Z3_mk_bvult(z3_, a, b);
      case signed_less: return Z3_mk_bvslt(z3_, a, b);
      default: throw std::logic_error("a connective without a translation");
    }
  }

  Z3_context z3_;
  const std::vector<Step>* steps_;
  std::vector<Z3_ast> terms_;
};

}  // namespace

/// Owns whatever is made in it. Terms need no counts of references there, but other objects do.
class Solver::Context {
 public:
  Context() {
    Z3_config config = Z3_mk_config();
    z3_ = Z3_mk_context(config);
    Z3_del_config(config);
    if (z3_ == nullptr) throw std::bad_alloc();
    // The default handler ends the process. Without one, a call that fails gives no answer.
    Z3_set_error_handler(z3_, nullptr);
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() { Z3_del_context(z3_); }

  Solution solve(const Question& question, Int limit) {
    const Translation translation(z3_, question);
    const Tactic tactic = tactic_for(question, limit);
    const auto solver =
        held(Z3_mk_solver_from_tactic(z3_, tactic.get()), Z3_solver_inc_ref, Z3_solver_dec_ref);
    const auto settings = held(Z3_mk_params(z3_), Z3_params_inc_ref, Z3_params_dec_ref);
    // 0 would mean no limit.
    Z3_params_set_uint(z3_, settings.get(), Z3_mk_string_symbol(z3_, "rlimit"),
                       std::clamp<Int>(limit, 1, std::numeric_limits<unsigned>::max()));
    // Signals are the campaign's to handle.
    Z3_params_set_bool(z3_, settings.get(), Z3_mk_string_symbol(z3_, "ctrl_c"), false);
    Z3_solver_set_params(z3_, solver.get(), settings.get());
    if (Z3_get_error_code(z3_) != Z3_OK) return {.cost = limit};
    Z3_solver_assert(z3_, solver.get(), translation.root());
    const Z3_lbool found = Z3_solver_check(z3_, solver.get());
    const Int cost = steps_since_last(solver.get());
    if (found == Z3_L_UNDEF) return {.cost = cost};
    if (found == Z3_L_FALSE) return {.answer = Answer::never, .cost = cost};
    return {Answer::sometimes, witness_of(solver.get(), question, translation), cost};
  }

 private:
  using Tactic = std::shared_ptr<std::remove_pointer_t<Z3_tactic>>;

  template <class Object>
  std::shared_ptr<Object> held(Object* object, void (*hold)(Z3_context, Object*),
                               void (*release)(Z3_context, Object*)) {
    if (object == nullptr) throw std::bad_alloc();
    hold(z3_, object);
    return {object, [z3 = z3_, release](Object* own) { release(z3, own); }};
  }

  Tactic held(Z3_tactic tactic) { return held(tactic, Z3_tactic_inc_ref, Z3_tactic_dec_ref); }
  Tactic named(const char* name) { return held(Z3_mk_tactic(z3_, name)); }

  Tactic in_turn(const Tactic& first, const Tactic& second) {
    return held(Z3_tactic_and_then(z3_, first.get(), second.get()));
  }

  Tactic simplifier(const char* option, bool value) {
    const auto settings = held(Z3_mk_params(z3_), Z3_params_inc_ref, Z3_params_dec_ref);
    Z3_params_set_bool(z3_, settings.get(), Z3_mk_string_symbol(z3_, option), value);
    return held(Z3_tactic_using_params(z3_, named("simplify").get(), settings.get()));
  }

  Tactic tactic_for(const Question& question, Int limit) {
    const bool flattens = may_be_flattened(question);
    // Algebra alone, which multiplies polynomials out, settles many a large question.
    if (!may_be_searched(question, limit))
      return flattens ? in_turn(named("simplify"), simplifier("som", true)) : named("skip");
    if (flattens) return named("qfbv");
    return in_turn(simplifier("flat", false), in_turn(named("bit-blast"), named("sat")));
  }

  Int steps_since_last(Z3_solver solver) {
    const auto counts =
        held(Z3_solver_get_statistics(z3_, solver), Z3_stats_inc_ref, Z3_stats_dec_ref);
    const Int earlier = steps_;
    for (unsigned k = 0; k < Z3_stats_size(z3_, counts.get()); ++k) {
      if (Z3_stats_get_key(z3_, counts.get(), k) != std::string_view("rlimit count")) continue;
      steps_ = Z3_stats_is_uint(z3_, counts.get(), k)
                   ? Z3_stats_get_uint_value(z3_, counts.get(), k)
                   : static_cast<Int>(Z3_stats_get_double_value(z3_, counts.get(), k));
    }
    return std::max<Int>(steps_ - earlier, 0);
  }

  Assignment witness_of(Z3_solver solver, const Question& question,
                        const Translation& translation) {
    const auto model = held(Z3_solver_get_model(z3_, solver), Z3_model_inc_ref, Z3_model_dec_ref);
    Assignment witness;
    for (TermId position = 0; position < std::ssize(question.steps); ++position) {
      const Step& step = question.steps[position];
      Z3_ast value = nullptr;
      std::uint64_t bits = 0;
      if (step.connective == Connective::variable &&
          Z3_model_eval(z3_, model.get(), translation.vector_at(position), true, &value) &&
          Z3_get_numeral_uint64(z3_, value, &bits))
        witness[question.variables[static_cast<std::size_t>(step.value)]] = bits;
    }
    return witness;
  }

  Z3_context z3_;
  Int steps_ = 0;
};

Solver::Solver() = default;
Solver::~Solver() = default;

Solution Solver::solve(const Question& question, Int limit) {
  if (const Step& last = question.steps.back(); last.connective == Connective::constant)
    return {last.value != 0 ? Answer::sometimes : Answer::never};
  if (limit <= 0) return {};
  if (!context_) context_ = std::make_unique<Context>();
  return context_->solve(question, limit);
}

}  // namespace tensorcheck::proofs
