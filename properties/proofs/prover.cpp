#include "properties/proofs/prover.h"

#include <algorithm>
#include <set>

#include "properties/proofs/premises.h"
#include "properties/proofs/solver.h"
#include "properties/proofs/symbolic_arguments.h"

namespace tensorcheck::proofs {
namespace {

/// Writing a formula down takes about as long as so many steps of the solver.
constexpr Int steps_for_each_term = 4;
/// A term takes about 150 bytes.
constexpr Int most_terms = Int{1} << 23;
/// Where so many counterexamples do not replay, the others will not either.
constexpr int most_replays = 4;

/// Whether an operator that breaks its conditions spoils the whole graph.
bool is_all_or_nothing(const Graph& graph) {
  return graph.numerics.accuracy == Accuracy::tosa && !graph.numerics.has_poison;
}

/// Whether `a` implies `b` by their form alone.
bool plainly_implies(Term a, Term b) {
  if (a.is_zero() || a.id == b.id) return true;
  const std::vector<TermId> wider = alternatives(b);
  return std::ranges::includes(wider, alternatives(a));
}

/// One way in which the claim could fail.
struct Goal {
  Term truth;
  Premises* premises;
  bool refutes = true;  ///< Otherwise it only stands in the way of a proof.
};

}  // namespace

class Prover::Encoded {
 public:
  /// An overflow in the rewritten graph is judged by what it wraps to.
  Encoded(const Claim& claim, Int limit)
      : claim_(claim),
        steps_left_(limit),
        terms_(std::min(limit / steps_for_each_term, most_terms)),
        arguments_(*claim.source, terms_),
        source_(run_symbolically(*claim.source, arguments_.values(),
                                 {claim.source->numerics.integers_wrap, claim.narrows_to}, terms_)),
        rewritten_(run_symbolically(*claim.rewritten, arguments_.values(), {}, terms_)) {}

  bool prove(const Replay& replay) {
    const Term never = terms_.truth(false);
    const Term open = source_.open | rewritten_.open;
    const Term unjudged = source_.undefined | open;
    const Term spoiled = is_all_or_nothing(*claim_.source) ? source_.meets_unpredictable : never;
    const Term spoils =
        is_all_or_nothing(*claim_.rewritten) ? rewritten_.meets_unpredictable : never;
    Premises both_run(unjudged | rewritten_.undefined);
    Premises source_is_sound(unjudged | spoiled);
    Premises source_is_judged(unjudged);
    Premises source_runs(source_.undefined);

    bool complete = source_.complete && rewritten_.complete;
    std::vector<Goal> goals;
    for (const auto& [own, other] : claim_.outputs) {
      const SymbolicValue& expected = source_.values[own];
      const SymbolicValue& actual = rewritten_.values[other];
      complete = complete && expected && actual;
      for (Int i = 0; expected && actual && i < expected->size(); ++i)
        goals.push_back({differs((*expected)[i], (*actual)[i]), &both_run});
    }
    // Once TOSA has given up on a graph, its lowering may do anything.
    const bool is_lowered = claim_.rewritten->numerics.has_poison;
    for (const TermId cause : alternatives(rewritten_.undefined))
      goals.push_back({{&terms_, cause}, is_lowered ? &source_is_sound : &source_is_judged});
    for (const TermId cause : alternatives(spoils))
      goals.push_back({{&terms_, cause}, &source_is_sound});
    if (complete) goals.push_back({open, &source_runs, false});
    std::erase_if(goals, [](const Goal& goal) {
      return goal.truth.is_zero() || goal.premises->exclude(goal.truth.id);
    });
    return rule_out(goals, replay) && complete;
  }

  std::optional<std::vector<Tensor>> defining_input(std::size_t output) {
    const SymbolicValue& value = source_.values[claim_.outputs[output].first];
    if (!value) return std::nullopt;
    Term promised = terms_.truth(false);
    for (const Element& element : value->elements) promised |= ~element.unpredictable;
    const Term unjudged = source_.undefined | source_.open;
    const Solution found = ask(Question(promised & ~unjudged), steps_left_ / 2);
    if (found.answer != Answer::sometimes) return std::nullopt;
    return arguments_.tensors(found.witness);
  }

 private:
  static Term differs(Element expected, Element actual) {
    Term wrong = ~equal(expected.value, actual.value);
    if (!plainly_implies(actual.unpredictable, expected.unpredictable))
      wrong |= actual.unpredictable;
    return wrong & ~expected.unpredictable;
  }

  Solution ask(const Question& question, Int limit) {
    Solution solution = solver_.solve(question, limit);
    steps_left_ -= solution.cost;
    return solution;
  }

  /// Whether none of the goals can hold.
  bool rule_out(const std::vector<Goal>& goals, const Replay& replay) {
    struct Kind {
      Question question;
      std::vector<std::pair<const Goal*, bool>> members;  ///< With `Excerpt::is_whole`.
    };
    std::vector<Kind> kinds;
    std::map<std::vector<Step>, std::size_t> positions;
    for (const Goal& goal : goals) {
      const Premises::Excerpt excerpt = goal.premises->around(goal.truth);
      Question question(excerpt.truth);
      const auto [entry, fresh] = positions.try_emplace(question.steps, kinds.size());
      if (fresh) kinds.push_back({std::move(question)});
      kinds[entry->second].members.emplace_back(&goal, excerpt.is_whole);
    }
    bool proved = true;
    for (const Kind& kind : kinds) {
      // A hard question leaves something for an easy one after it.
      const Solution first = ask(kind.question, steps_left_ / (&kind == &kinds.back() ? 1 : 2));
      if (first.answer == Answer::unknown) proved = false;
      if (first.answer != Answer::sometimes) continue;
      for (const auto& [goal, is_whole] : kind.members) {
        const Term whole = goal->truth & goal->premises->all();
        const bool is_answered = is_whole && goal == kind.members[0].first;
        const Solution own = is_answered ? first : ask(Question(whole), steps_left_);
        if (own.answer == Answer::never) continue;
        proved = false;
        if (own.answer == Answer::unknown || !goal->refutes) break;
        if (replays(own, whole, replay) || ++failed_replays_ == most_replays) return false;
      }
    }
    return proved;
  }

  /// The interpreter excuses some differences where the source has broken a condition too, so a
  /// second try keeps clear of that.
  bool replays(const Solution& found, Term goal, const Replay& replay) {
    if (replay(arguments_.tensors(found.witness))) return true;
    if (source_.meets_unpredictable.is_zero()) return false;
    const Solution clean = ask(Question(goal & ~source_.meets_unpredictable), steps_left_);
    return clean.answer == Answer::sometimes && replay(arguments_.tensors(clean.witness));
  }

  Claim claim_;
  Int steps_left_;
  Terms terms_;
  SymbolicArguments arguments_;
  SymbolicRun source_;
  SymbolicRun rewritten_;
  Solver solver_;
  int failed_replays_ = 0;
};

Prover::Prover(const Claim& claim, Int limit) {
  try {
    encoded_ = std::make_unique<Encoded>(claim, limit);
  } catch (const TooLarge&) {
    encoded_.reset();
  }
}

Prover::~Prover() = default;

bool Prover::prove(const Replay& replay) {
  try {
    return encoded_ && encoded_->prove(replay);
  } catch (const TooLarge&) {
    return false;
  }
}

std::optional<std::vector<Tensor>> Prover::defining_input(std::size_t output) {
  try {
    return encoded_ ? encoded_->defining_input(output) : std::nullopt;
  } catch (const TooLarge&) {
    return std::nullopt;
  }
}

}  // namespace tensorcheck::proofs
