#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "properties/values/fill.h"

namespace tensorcheck::rewrites {

/// Each choice that a generator made, counted from its simplest option. Any list gives a valid
/// program, so a case shrinks by lowering its entries.
using Choices = std::vector<Int>;
std::vector<Choices> simpler_choices(const Choices& choices);

struct Value {
  std::string name;
  Shape shape;
  std::string element = "f32";

  /// "tensor<2x3xf32>", or "none" for that element.
  std::string type() const;
};

/// Writes one function as text, and makes the choices on the way.
class FunctionWriter {
 public:
  /// Draws its choices, so it works only inside `draw::draw_case`.
  FunctionWriter() = default;
  explicit FunctionWriter(Choices replayed) : replayed_(std::move(replayed)), replays_(true) {}

  // The simplest options are `low`, false and the first.
  Int between(Int low, Int high);
  bool percent(Int chance);
  template <class T>
  T one_of(std::initializer_list<T> options) {
    return options.begin()[between(0, std::ssize(options) - 1)];
  }
  /// Whether to break this precondition of the pass. A program breaks one at most.
  bool misses(std::string_view precondition, Int chance = 12);

  /// "dense<...> : tensor<...>".
  static std::string dense(const Tensor& tensor);
  /// Of f32: ones, small integers or full mantissas; with `nonzero`, at least 1/4 in size.
  Tensor numbers(const Shape& shape, bool nonzero = false);
  Tensor integers(const TensorType& type, Int low, Int high);

  Value argument(Shape shape, std::string element = "f32");
  /// An operation in generic form. `attributes` go between its braces.
  Value op(std::string_view name, const std::vector<Value>& operands, const std::string& attributes,
           Shape shape, std::string element = "f32");
  /// An operation `name` whose attribute `value` holds `tensor`.
  Value constant(std::string_view name, const Tensor& tensor);
  /// An operation in any form: `text` is all that follows its "=".
  Value line(const std::string& text, Shape shape, std::string element = "f32");
  void result(const Value& value) { results_.push_back(value); }

  std::string function(std::string_view name) const;
  const Choices& choices() const { return made_; }
  const std::string& missed() const { return missed_; }

 private:
  Int choose(Int most, Int drawn);

  Choices replayed_;
  bool replays_ = false;
  Choices made_;
  std::string missed_;
  std::vector<Value> arguments_;
  std::vector<Value> results_;
  std::vector<std::string> lines_;
};

}  // namespace tensorcheck::rewrites
