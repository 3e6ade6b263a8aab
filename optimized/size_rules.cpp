#include "optimized/size_rules.h"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <utility>

#include "support/text.h"

namespace tensorcheck {
namespace {

using notation::Expression;

/// No user can spell this, so the pattern's sizes never meet those of `inputs`.
std::string internal_name(const std::string& size) { return "#" + size; }

bool is_one_size(const std::string& axis) {
  return std::isalpha(static_cast<unsigned char>(axis[0])) != 0 &&
         axis.find(' ') == std::string::npos;
}

/// `expression` with `meaning(name)` in place of each name that has one.
Expression substituted(Expression expression, const auto& meaning) {
  if (expression.kind == Expression::Kind::name) return meaning(expression);
  for (Expression& operand : expression.operands) operand = substituted(operand, meaning);
  return expression;
}

Expression of_pattern(const std::string& text) {
  return substituted(notation::parse_expressions({"where", text}).at(0), [](Expression size) {
    size.word = internal_name(size.word);
    return size;
  });
}

Int size_along(const std::string& axis, const NamedSizes& sizes) {
  if (is_one_size(axis)) return sizes.at(internal_name(axis));
  std::vector<std::string> names;
  std::vector<notation::Span> spans;
  for (const auto& [name, size] : sizes) {
    names.push_back(name);
    spans.push_back({static_cast<double>(size), static_cast<double>(size)});
  }
  return static_cast<Int>(notation::SizeExpression(of_pattern(axis), names).over(spans).low);
}

/// 0 stands for all, which is no size.
Primitive with_explicit_sizes(Primitive primitive) {
  if (auto* const rope = std::get_if<Rope>(&primitive.op);
      rope != nullptr && !primitive.operands[0].shape.empty())
    rope->rotated = rope->rotated_in(primitive.operands[0].shape);
  return primitive;
}

/// Parameters first, since other sizes must be their multiples.
std::vector<std::string> sizes_in(const SizePattern& pattern) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& axis) {
    if (is_one_size(axis) && std::ranges::count(names, axis) == 0) names.push_back(axis);
  };
  if (pattern.parameters.contains("G")) add("G");
  for (const SizePattern::Operand& operand : pattern.operands)
    std::ranges::for_each(operand.axes, add);
  for (const auto& [name, value] : pattern.parameters) add(name);
  return names;
}

}  // namespace

SizeRules::SizeRules(const Scope& scope, const Primitive& primitive)
    : SizeRules(scope, primitive, listed_rank(primitive)) {}

SizeRules::SizeRules(const Scope& scope, Primitive primitive, Int dimensions)
    : scope_(scope),
      primitive_(with_explicit_sizes(std::move(primitive))),
      dimensions_(dimensions),
      pattern_(size_pattern(scope, primitive_, dimensions)),
      inputs_(scope.inputs),
      own_names_(sizes_in(pattern_)) {
  inputs_.list().empty() ? bind_usual_names() : bind_names_of_inputs();
  std::vector<std::string> names = declared_names();
  std::erase_if(names, [&](const std::string& name) { return meanings_.contains(name); });
  std::ranges::transform(own_names_, std::back_inserter(names), internal_name);
  constraints_ = {"", names, conditions()};
}

void SizeRules::bind_usual_names() {
  meanings_ = pattern_.aliases;
  for (const std::string& name : declared_names())
    meanings_.emplace(name, std::ranges::count(own_names_, name) > 0 ? name : "1");
}

void SizeRules::bind_names_of_inputs() {
  for (Int i = 0; i < std::ssize(inputs_.list()); ++i) {
    const notation::TensorDeclaration& tensor = inputs_.list()[i];
    if (i >= std::ssize(pattern_.operands))
      tensor.name.place.fail("the operator takes no further input");
    const auto& [axes, broadcasts] = pattern_.operands[i];
    const bool may_be_shorter = broadcasts || (scope_.family == Family::rope && i > 0);
    if (tensor.sizes.size() > axes.size() || (tensor.sizes.size() < axes.size() && !may_be_shorter))
      tensor.name.place.fail("it needs " + std::to_string(axes.size()) + " dimensions");
    for (Int d = 1; d <= std::ssize(tensor.sizes); ++d) {
      const Expression& size = tensor.sizes.end()[-d];
      if (size.kind != Expression::Kind::name) continue;
      const std::string& meaning = meanings_.emplace(size.word, axes.end()[-d]).first->second;
      // A mask [B, S] would be taken for [T, S], with B == T.
      if (meaning != axes.end()[-d] &&
          std::count(axes.begin(), axes.end() - std::ssize(tensor.sizes), meaning) > 0)
        size.place.fail("inputs line up from their last axis, so " + size.word + " would be " +
                        axes.end()[-d] + " here; write 1 for each axis between");
    }
    if (scope_.family == Family::matmul && i < 2 && tensor.sizes.size() < 2)
      tensor.name.place.fail("it needs 2 dimensions at least");
    if (tensor.name.word == "out") tensor.name.place.fail("'out' is the name of the result");
  }
}

Expression SizeRules::in_own_sizes(const Expression& declared) const {
  return substituted(declared, [&](const Expression& name) {
    return meanings_.contains(name.word) ? of_pattern(meanings_.at(name.word)) : name;
  });
}

std::vector<Expression> SizeRules::conditions() const {
  std::vector<Expression> list;
  std::ranges::transform(pattern_.conditions, std::back_inserter(list), of_pattern);
  for (Int i = 0; i < std::ssize(inputs_.list()); ++i) add_equations(i, list);
  for (const Expression& condition : notation::parse_expressions({"where", scope_.where}))
    list.push_back(in_own_sizes(condition));
  return list;
}

void SizeRules::add_equations(Int operand, std::vector<Expression>& conditions) const {
  const notation::TensorDeclaration& tensor = inputs_.list()[operand];
  const auto& [axes, broadcasts] = pattern_.operands[operand];
  const Int count = std::ssize(tensor.sizes);
  // A product's matrices do not broadcast.
  const Int fixed = scope_.family == Family::matmul && operand < 2 ? 2 : 0;
  for (Int d = 1; d <= count; ++d) {
    const Expression& size = tensor.sizes[count - d];
    const bool is_unit = size.kind == Expression::Kind::number && size.number == 1;
    if (broadcasts && d > fixed && is_unit) continue;
    conditions.push_back(
        notation::operation("==", {in_own_sizes(size), of_pattern(axes.end()[-d])}, size.place));
  }
}

std::vector<Wish> SizeRules::sizes() const {
  NamedSizes values;
  for (const auto& [name, value] : pattern_.parameters) values[name] = *value;
  for (std::size_t i = 0; i < pattern_.operands.size(); ++i) {
    const Shape& shape = primitive_.operands[i].shape;
    const std::vector<std::string>& axes = pattern_.operands[i].axes;
    for (Int d = 1; d <= std::min(rank(shape), std::ssize(axes)); ++d) {
      Int& value = values.try_emplace(axes.end()[-d], 1).first->second;
      if (value == 1) value = shape.end()[-d];
    }
  }
  std::vector<Wish> wishes;
  wishes.reserve(own_names_.size());
  for (const std::string& name : own_names_) {
    const Int value = values.at(name);
    wishes.push_back(
        {internal_name(name), value, std::min<Int>(value, 1), std::max(value, largest_named_size)});
  }
  return wishes;
}

std::vector<Wish> SizeRules::fixed_sizes() const {
  std::vector<Wish> wishes = sizes();
  for (Wish& wish : wishes) wish.least = wish.most = wish.value;
  return wishes;
}

std::vector<std::string> SizeRules::declared_names() const {
  return inputs_.list().empty() ? split(pattern_.names, ' ') : inputs_.size_names();
}

NamedSizes SizeRules::declared_sizes() const { return as_declared(solve(fixed_sizes()).value()); }

NamedSizes SizeRules::as_declared(const NamedSizes& solved) const {
  NamedSizes declared;
  for (const std::string& name : declared_names())
    declared[name] =
        meanings_.contains(name) ? size_along(meanings_.at(name), solved) : solved.at(name);
  return declared;
}

/// A name that stands only within an expression, as in 2 * Q, goes first. The search would
/// otherwise have to try each value of the axis in turn.
std::optional<NamedSizes> SizeRules::solve(std::vector<Wish> wishes) const {
  NamedSizes wanted;
  for (const Wish& wish : wishes) wanted[wish.name] = wish.value;
  for (std::size_t i = 0; i < inputs_.list().size(); ++i) {
    const std::vector<Expression>& declared = inputs_.list()[i].sizes;
    for (Int d = 1; d <= std::ssize(declared); ++d) {
      std::vector<std::string> names;
      notation::add_names(declared.end()[-d], names);
      for (const std::string& name : names) {
        if (!meanings_.contains(name) && std::ranges::count(wishes, name, &Wish::name) == 0)
          wishes.insert(wishes.begin(),
                        {name, size_along(pattern_.operands[i].axes.end()[-d], wanted)});
      }
    }
  }
  return constraints_.nearest(std::move(wishes));
}

std::vector<std::pair<std::string, Wish>> SizeRules::shown_sizes() const {
  std::vector<std::pair<std::string, Wish>> shown;
  const std::vector<std::string> names = declared_names();
  for (std::size_t i = 0; const Wish& size : sizes()) {
    const std::string& own = own_names_[i++];
    // The first name that means it alone, such as M for M0 when there is no M1.
    const auto name = std::ranges::find_if(names, [&](const std::string& one) {
      return meanings_.contains(one) && meanings_.at(one) == own;
    });
    if (name != names.end()) {
      shown.emplace_back(*name, size);
    } else if (std::ranges::count(names, own) == 0) {
      shown.emplace_back(own, size);
    }
  }
  std::ranges::stable_sort(shown, {}, [&](const auto& size) {
    const std::string stem = size.first.substr(0, size.first.find_first_of("0123456789"));
    return std::min(std::ranges::find(names, size.first), std::ranges::find(names, stem));
  });
  return shown;
}

bool SizeRules::hold() const {
  const std::optional<Primitive> same = nearest(fixed_sizes());
  const auto padded = [](const TensorSpec& spec) { return with_rank(spec.shape, usual_max_rank); };
  return same && std::ranges::equal(same->operands, primitive_.operands, {}, padded, padded);
}

/// An operand goes on broadcasting where it did.
Shape SizeRules::shape_of(Int operand, const NamedSizes& before, const NamedSizes& sizes) const {
  const auto& [axes, broadcasts] = pattern_.operands[operand];
  const bool is_bias = primitive_.is_product() && operand == 2;
  Shape shape = primitive_.operands[operand].shape;
  for (Int d = 1; d <= rank(shape); ++d) {
    const std::string& axis = axes.end()[-d];
    Int& size = shape.end()[-d];
    if (!broadcasts || size != 1 || (size_along(axis, before) == 1 && !(is_bias && d > 1)))
      size = size_along(axis, sizes);
  }
  return shape;
}

std::optional<Primitive> SizeRules::nearest(const std::vector<Wish>& wishes) const {
  const std::optional<NamedSizes> sizes = solve(wishes);
  if (!sizes) return std::nullopt;
  Primitive primitive = primitive_;
  for (const auto& [name, value] : size_pattern(scope_, primitive, dimensions_).parameters)
    *value = sizes->at(internal_name(name));
  NamedSizes before;
  for (const Wish& wish : this->sizes()) before[wish.name] = wish.value;
  const std::vector<TensorType> declared = inputs_.types(as_declared(*sizes));
  for (Int i = 0; i < std::ssize(primitive.operands); ++i) {
    TensorSpec& operand = primitive.operands[i];
    const Shape shape = declared.empty() ? shape_of(i, before, *sizes) : declared[i].shape;
    if (rank(shape) != rank(operand.shape)) operand.layout = {};
    operand.shape = shape;
  }
  if (auto* const rope = std::get_if<Rope>(&primitive.op))
    rope->rotated %= primitive.operands[0].shape.back();
  try {
    primitive.derive_results();
    primitive.validate();
  } catch (const InputError&) {
    return std::nullopt;
  }
  return primitive;
}

bool sizes_hold(const Scope& scope, const Primitive& primitive) {
  // A list of operands has any length, unless `inputs` names them.
  const std::size_t declared = DeclaredInputs(scope.inputs).list().size();
  return (declared == 0 || declared == primitive.operands.size()) &&
         SizeRules(scope, primitive).hold();
}

}  // namespace tensorcheck
