#pragma once

#include <string>
#include <vector>

#include "reference/formula/syntax.h"

namespace tensorcheck::notation {

struct Token {
  enum class Kind { number, name, text, sign, end };

  Kind kind = Kind::end;
  std::string word;
  Place place;
};

/// The last is of the kind `end`. A new line outside brackets is the sign ";", unless the line ends
/// in an operator. Throws Mistake.
std::vector<Token> tokens_of(Text text);

}  // namespace tensorcheck::notation
