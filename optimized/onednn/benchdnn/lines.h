#pragma once

#include <string>
#include <string_view>

#include "reference/tensor/shape.h"

namespace tensorcheck::benchdnn {

/// Picks benchdnn's lines out of a log, where any other output may surround them.
class LinePicker {
 public:
  /// For a line that oneDNN has not printed. The numbers must not decrease.
  void take_line(std::string_view line, Int number);

  /// How many of the lines name a driver or a problem.
  Int statements() const { return statements_; }
  /// A batch file in which the picked lines have their numbers.
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  Int lines_ = 0;
  Int statements_ = 0;
  bool continued_ = false;
};

}  // namespace tensorcheck::benchdnn
