#include "properties/programs/arith/terms.h"

#include <algorithm>
#include <cctype>

#include "properties/engine/draw.h"
#include "properties/programs/arith/dialect.h"
#include "properties/programs/arith/operators.h"
#include "support/text.h"

namespace tensorcheck::programs::arith {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

struct Term {
  std::string head;
  std::vector<Term> operands;  ///< None for a leaf.

  Int size() const {
    Int count = 1;
    for (const Term& operand : operands) count += operand.size();
    return count;
  }
};

/// Takes one term off the front of `text`.
Term take_term(std::string_view& text) {
  const auto take = [&](std::string_view token) {
    const bool found = text.starts_with(token);
    if (found) text.remove_prefix(token.size());
    return found;
  };
  Term term{std::string(text.substr(0, text.find_first_of("(,)")))};
  take(term.head);
  for (bool more = take("("); more; more = !take(")") && take(", "))
    term.operands.push_back(take_term(text));
  return term;
}

class TermDrawer {
 public:
  /// It slips at the node that comes in this place, if there is one.
  TermDrawer(Builder& builder, Variables variables, Int slip_place)
      : builder_(&builder), variables_(std::move(variables)), until_slip_(slip_place) {}

  /// A leaf has the type `wanted`, and a cast gives it if it can.
  Int draw(const Term& term, const std::optional<Type>& wanted) {
    const bool slips = until_slip_-- == 0;
    const bool detours = slips && percent(40);
    const Int value = term.operands.empty()
                          ? leaf(term.head, wanted.value_or(input_type()), slips && !detours)
                          : operation(term, wanted, slips && !detours);
    return detours ? detour(value) : value;
  }

 private:
  Type input_type() const { return builder_->type(variables_.at('x')); }

  Int leaf(const std::string& name, const Type& wanted, bool slips) {
    const char letter = name[0];
    const bool is_truth = letter == 'p' || letter == 'q';
    const Type type = is_truth ? input_type().with_element(integer_type(1)) : wanted;
    if (slips) return builder_->operand(type, edges_of(*builder_, type));
    if (std::isalpha(letter) == 0) return builder_->constant(type, {parse_real(name)});
    if (letter == 'c') return edge_constant(*builder_, type);
    if (letter == 'b') {
      const Number share = between(50, 100) * (percent(50) ? 0.01L : -0.01L);
      return builder_->constant(type, {share * highest_value(type)});
    }
    if (letter == 'w') return builder_->constant(type, {static_cast<Number>(input_type().width())});
    if (!variables_.contains(letter)) {
      variables_[letter] = letter == 'k'   ? nonzero_constant(*builder_, type)
                           : letter == 's' ? shift_constant(*builder_, type)
                                           : builder_->argument(type);
    }
    return variables_[letter];
  }

  /// Any operator of the palette that takes `value` and `fits`.
  const OperatorInfo& any_operator(Int value,
                                   const std::function<bool(const OperatorInfo&)>& fits) const {
    const Type type = builder_->type(value);
    Operators found;
    for (const OperatorInfo* op : builder_->palette().operators) {
      const bool wrong_dialect = op->name.starts_with("index.") && !type.is_index;
      if (op->takes(type, false) && !wrong_dialect && fits(*op))
        found.insert(found.end(), op->weight, op);
    }
    require(!found.empty(), "no operator fits");
    return *one_of(found);
  }

  const OperatorInfo& chosen_operator(const std::string& head, const List& operands) {
    if (head == "*") {
      return any_operator(operands[0], [&](const OperatorInfo& op) {
        return op.elementwise && (operands.size() == 1 || !is_unary(op));
      });
    }
    Operators allowed;
    for (const std::string& name : split(head, '|')) {
      const OperatorInfo& op = builder_->palette().dialect->operator_named(name);
      if (builder_->palette().has(op)) allowed.push_back(&op);
    }
    require(!allowed.empty(), "the palette lacks an operator");
    const OperatorInfo*& choice = choices_[head];
    if (choice == nullptr || percent(35)) choice = one_of(allowed);
    return *choice;
  }

  Int operation(const Term& term, const std::optional<Type>& wanted, bool slips) {
    Step step;
    std::optional<Type> sibling;
    for (std::size_t k = 0; k < term.operands.size(); ++k) {
      const Term& operand = term.operands[k];
      const bool is_first_of_two = k == 0 && term.operands.size() == 2;
      step.operands.push_back(draw(operand, is_first_of_two ? wanted : sibling));
      const bool is_condition = k == 0 && term.head == "select";
      if (!is_condition) sibling = builder_->type(step.operands.back());
    }
    step.op = &chosen_operator(term.head, step.operands);
    if (slips && step.operands.size() > 1 && percent(50)) {
      std::iter_swap(step.operands.rbegin(), step.operands.rbegin() + 1);
    } else if (slips) {
      step.op = &any_operator(step.operands[0], [rule = step.op->infer](const OperatorInfo& op) {
        return op.infer == rule;
      });
    }
    require(step.op->takes(builder_->type(step.operands[0]), false), "the type does not fit");
    if (wanted) step.type = wanted->element();
    if (step.op->draw != nullptr) step.op->draw(*builder_, step);
    return builder_->append(std::move(step));
  }

  /// `value`, changed by one more operator or by a trip through another type.
  Int detour(Int value) {
    const Type type = builder_->type(value);
    if (builder_->palette().has(dialect().operator_named("trunci")) && percent(15)) {
      const Int away = converted(*builder_, value, draw_element_type(), percent(50));
      return converted(*builder_, away, type, percent(50));
    }
    const bool unary = percent(65);
    const OperatorInfo& op = any_operator(value, [&](const OperatorInfo& candidate) {
      return unary ? is_unary(candidate) : candidate.elementwise && !candidate.changes_element_type;
    });
    return builder_->apply(op, value).value_or(value);
  }

  Builder* builder_;
  Variables variables_;
  Int until_slip_;
  std::map<std::string, const OperatorInfo*> choices_;
};

void collect_operators(const Term& term, std::vector<std::string>& names) {
  if (term.operands.empty()) return;
  for (const Term& operand : term.operands) collect_operators(operand, names);
  if (term.head != "*") names.push_back(split(term.head, '|')[0]);
}

}  // namespace

Int draw_term(Builder& builder, std::string_view term, Variables variables, Likeness likeness) {
  const Term root = take_term(term);
  const Int slip_place = likeness == Likeness::exact ? -1 : between(0, root.size() - 1);
  return TermDrawer(builder, std::move(variables), slip_place).draw(root, std::nullopt);
}

std::string operators_of_term(std::string_view term) {
  std::vector<std::string> names;
  collect_operators(take_term(term), names);
  return join(names, " ");
}

}  // namespace tensorcheck::programs::arith
