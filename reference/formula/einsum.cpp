#include <algorithm>

#include "reference/formula/functions.h"

namespace tensorcheck::notation {
namespace {

/// A tensor with a letter for each axis.
struct Lettered {
  Array array;
  std::string letters;
};

/// Those of `letters` that `others` has, or lacks.
std::string letters_in(std::string letters, const std::string& others, bool present = true) {
  std::erase_if(letters, [&](char c) { return (others.find(c) != std::string::npos) != present; });
  return letters;
}

class Contraction {
 public:
  explicit Contraction(Writer& writer) : writer_(writer) {}

  Lettered lettered(const Value& value, const std::string& letters) {
    const Shape shape = writer_.shape(value);
    if (shape.size() != letters.size())
      throw ShapeError("'" + letters + "' does not fit " + to_string(shape));
    for (std::size_t d = 0; d < shape.size(); ++d) {
      require(std::ranges::count(letters, letters[d]) == 1, "an operand has a letter twice");
      if (sizes_.try_emplace(letters[d], shape[d]).first->second != shape[d])
        throw ShapeError(std::string("the letter ") + letters[d] + " stands for two sizes");
    }
    return {writer_.array(value), letters};
  }

  /// With its axes in the order of `groups`, and those of each group as one.
  Array grouped(const Lettered& x, const std::vector<std::string>& groups) {
    std::vector<Int> permutation;
    Shape shape;
    for (const std::string& group : groups) {
      for (const char letter : group)
        permutation.push_back(static_cast<Int>(x.letters.find(letter)));
      shape.push_back(element_count(shape_of(group)));
    }
    return writer_.reshape(writer_.transpose(x.array, permutation), shape);
  }

  /// Sums over all but the `needed` letters.
  Lettered summed(const Lettered& x, const std::string& needed) {
    const std::string kept = letters_in(needed, x.letters);
    const std::string others = letters_in(x.letters, needed, false);
    Array rows = grouped(x, {kept, others});
    if (!others.empty()) rows = writer_.apply(Reduce{ReduceKind::sum, {1}}, {rows});
    return {writer_.reshape(rows, shape_of(kept)), kept};
  }

  Lettered product(const Lettered& a, const Lettered& b, const std::string& needed) {
    const std::string shared = letters_in(a.letters, b.letters);
    const std::string batch = letters_in(shared, needed);
    const std::string inner = letters_in(shared, needed, false);
    const std::string rows = letters_in(a.letters, shared, false);
    const std::string columns = letters_in(b.letters, shared, false);
    const Array y =
        writer_.product(grouped(a, {batch, rows, inner}), grouped(b, {batch, inner, columns}));
    return {writer_.reshape(y, shape_of(batch + rows + columns)), batch + rows + columns};
  }

 private:
  Shape shape_of(const std::string& letters) const {
    Shape shape;
    for (const char letter : letters) shape.push_back(sizes_.at(letter));
    return shape;
  }

  Writer& writer_;
  std::map<char, Int> sizes_;
};

}  // namespace

Array einsum(Writer& writer, const std::string& subscripts, const Tuple& operands) {
  std::string rest = letters_in(subscripts, " ", false);
  const std::size_t arrow = rest.find("->");
  require(arrow != std::string::npos && rest.find('.') == std::string::npos,
          "the subscripts need '->' and a letter for each axis");
  const std::string result = rest.substr(arrow + 2);
  rest.resize(arrow);
  require(std::ranges::count(rest, ',') + 1 == std::ssize(operands),
          "the subscripts are for another number of operands");
  for (const char letter : result) {
    require(letter != ',' && std::ranges::count(result, letter) == 1 &&
                rest.find(letter) != std::string::npos,
            "each letter of the result must be that of an operand, and stand once");
  }
  Contraction contraction(writer);
  std::optional<Lettered> so_far;
  for (const Value& operand : operands) {
    const std::string letters = rest.substr(0, rest.find(','));
    rest.erase(0, letters.size() + 1);
    const Lettered next = contraction.lettered(operand, letters);
    so_far = so_far ? contraction.product(*so_far, next, rest + result) : next;
  }
  return contraction.summed(*so_far, result).array;
}

}  // namespace tensorcheck::notation
