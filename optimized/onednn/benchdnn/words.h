#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/tensor/shape.h"

namespace tensorcheck::benchdnn {

/// One argument of benchdnn, with its continuation lines joined.
struct Word {
  enum class Kind { program, driver, reset, batch, option, unknown_option, problem, too_long };

  Kind kind = Kind::problem;
  std::string text;  ///< Without the leading "--".
  Int line = 0;
  Int column = 0;
  Int choices = 1;  ///< How many values of an option multiply the problems.

  std::string_view key() const { return std::string_view(text).substr(0, text.find('=')); }
  std::string value() const;
};

inline constexpr std::size_t max_word_length = 4096;

/// The words of a batch file or a pasted command, without comments. Nothing when there are more
/// than `most`.
std::optional<std::vector<Word>> split_words(std::string_view text, Int most);

}  // namespace tensorcheck::benchdnn
