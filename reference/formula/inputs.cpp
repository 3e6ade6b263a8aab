#include "reference/formula/inputs.h"

#include <algorithm>
#include <cmath>

namespace tensorcheck {
namespace {

using notation::Expression;
using notation::operation;
using notation::TensorDeclaration;

constexpr std::size_t most_inputs = 64;
constexpr std::size_t most_size_names = 32;

Expression literal(Int number, const notation::Place& place) {
  return {.kind = Expression::Kind::number, .place = place, .number = static_cast<double>(number)};
}

void check_declaration(const TensorDeclaration& tensor, const std::vector<std::string>& sizes) {
  if (std::ranges::count(sizes, tensor.name.word) > 0)
    tensor.name.place.fail("'" + tensor.name.word + "' names both an input and a size");
  if (tensor.type.kind != Expression::Kind::absent && !type_named(tensor.type.word)) {
    tensor.type.place.fail("'" + tensor.type.word +
                           "' is not one of the types: " + spellings(DType()));
  }
  if (std::ssize(tensor.sizes) > usual_max_rank)
    tensor.name.place.fail("it has more than " + std::to_string(usual_max_rank) + " dimensions");
  for (const std::vector<Expression>* numbers : {&tensor.sizes, &tensor.range}) {
    for (const Expression& number : *numbers) {
      if (notation::SizeExpression(number, sizes).is_condition())
        number.place.fail("expected a number, not a comparison");
    }
  }
}

}  // namespace

std::optional<DType> type_named(const std::string& word) {
  static const std::map<std::string, std::string> aliases{
      {"float32", "f32"},    {"fp32", "f32"},
      {"float", "f32"},      {"float16", "f16"},
      {"fp16", "f16"},       {"half", "f16"},
      {"bfloat16", "bf16"},  {"float64", "f64"},
      {"fp64", "f64"},       {"double", "f64"},
      {"int", "s32"},        {"long", "s64"},
      {"e4m3", "f8_e4m3"},   {"fp8_e4m3", "f8_e4m3"},
      {"f8e4m3", "f8_e4m3"}, {"float8_e4m3fn", "f8_e4m3"},
      {"e5m2", "f8_e5m2"},   {"fp8_e5m2", "f8_e5m2"},
      {"f8e5m2", "f8_e5m2"}, {"float8_e5m2", "f8_e5m2"},
      {"e2m1", "f4_e2m1"},   {"fp4", "f4_e2m1"},
      {"f4", "f4_e2m1"},     {"float8_e8m0fnu", "e8m0"}};
  if (const auto alias = aliases.find(word); alias != aliases.end())
    return find_named<DType>(alias->second);
  if (word.starts_with("uint")) return find_named<DType>("u" + word.substr(4));
  if (word.starts_with("int")) return find_named<DType>("s" + word.substr(3));
  return find_named<DType>(word.starts_with('i') ? "s" + word.substr(1) : word);
}

DeclaredInputs::DeclaredInputs(const std::string& text)
    : list_(notation::parse_declarations({"inputs", text})) {
  std::vector<std::string> names;
  for (const TensorDeclaration& tensor : list_) {
    if (std::ranges::count(names, tensor.name.word) > 0)
      tensor.name.place.fail("'" + tensor.name.word + "' is declared twice");
    names.push_back(tensor.name.word);
    for (const Expression& size : tensor.sizes) notation::add_names(size, size_names_);
    if (names.size() > most_inputs || size_names_.size() > most_size_names) {
      tensor.name.place.fail("this is past the limit of " + std::to_string(most_inputs) +
                             " inputs and " + std::to_string(most_size_names) + " named sizes");
    }
  }
  for (const TensorDeclaration& tensor : list_) check_declaration(tensor, size_names_);
}

Constraints DeclaredInputs::constraints(const std::string& where) const {
  std::vector<Expression> implied;
  for (const TensorDeclaration& tensor : list_) {
    for (const Expression& size : tensor.sizes) {
      if (size.kind == Expression::Kind::name) continue;
      const Expression one = literal(1, size.place);
      implied.push_back(operation(">=", {size, one}, size.place));
      implied.push_back(operation(
          "==", {operation("%", {size, one}, size.place), literal(0, size.place)}, size.place));
    }
    if (!tensor.range.empty())
      implied.push_back(operation("<=", tensor.range, tensor.range[0].place));
  }
  return {where, size_names_, implied};
}

double DeclaredInputs::value_of(const Expression& expression, const NamedSizes& sizes) const {
  std::vector<notation::Span> spans;
  for (const std::string& name : size_names_) {
    if (!sizes.contains(name)) throw InputError("the size " + name + " has no value");
    spans.push_back({static_cast<double>(sizes.at(name)), static_cast<double>(sizes.at(name))});
  }
  return notation::SizeExpression(expression, size_names_).over(spans).low;
}

std::vector<TensorType> DeclaredInputs::types(const NamedSizes& sizes) const {
  std::vector<TensorType> types;
  for (const TensorDeclaration& tensor : list_) {
    if (tensor.type.kind == Expression::Kind::absent)
      tensor.name.place.fail("it needs a type and sizes, as in " + tensor.name.word +
                             ": f32[M, N]");
    TensorType& type = types.emplace_back(TensorType{*type_named(tensor.type.word)});
    for (const Expression& size : tensor.sizes) {
      const double value = value_of(size, sizes);
      if (!(value >= 0 && value < 0x1p53) || value != std::floor(value))
        size.place.fail("this size is " + number_text(value));
      type.shape.push_back(static_cast<Int>(value));
    }
  }
  return types;
}

std::optional<ValueRange> DeclaredInputs::range(Int input, const NamedSizes& sizes) const {
  const TensorDeclaration& tensor = list_[input];
  if (tensor.range.empty()) return std::nullopt;
  const ValueRange given{value_of(tensor.range[0], sizes), value_of(tensor.range[1], sizes)};
  const ValueRange range = given.within(*type_named(tensor.type.word));
  if (!(range.least <= range.greatest))
    tensor.range[0].place.fail("no value of " + tensor.type.word + " lies in this range");
  return range;
}

NamedSizes DeclaredInputs::sizes_of(const std::vector<TensorType>& types) const {
  if (types.size() != list_.size()) {
    throw InputError("inputs: it names " + std::to_string(list_.size()) + " tensors, and " +
                     std::to_string(types.size()) + " were given");
  }
  std::vector<Expression> equations;
  std::vector<Wish> wishes;
  for (std::size_t i = 0; i < types.size(); ++i) {
    const TensorDeclaration& tensor = list_[i];
    if (tensor.type.kind == Expression::Kind::absent) continue;
    const auto refuse = [&](const notation::Place& place) {
      place.fail("this does not fit the tensor that was given, " + to_string(types[i]));
    };
    if (type_named(tensor.type.word) != types[i].dtype) refuse(tensor.type.place);
    if (tensor.sizes.size() != types[i].shape.size()) refuse(tensor.name.place);
    for (std::size_t d = 0; d < tensor.sizes.size(); ++d) {
      const Expression& size = tensor.sizes[d];
      const Int given = types[i].shape[d];
      equations.push_back(operation("==", {size, literal(given, size.place)}, size.place));
      if (size.kind == Expression::Kind::name &&
          std::ranges::count(wishes, size.word, &Wish::name) == 0)
        wishes.push_back({size.word, given, given, given});
      if (!Constraints("", size_names_, equations).nearest(wishes)) refuse(size.place);
    }
  }
  return Constraints("", size_names_, equations).nearest(wishes).value();
}

}  // namespace tensorcheck
