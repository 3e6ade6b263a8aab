#pragma once

#include <functional>
#include <string>
#include <vector>

#include "optimized/onednn/benchdnn/words.h"
#include "optimized/reading.h"

namespace tensorcheck::benchdnn {

/// A descriptor with all that is in force there, or a mistake.
struct Statement {
  std::string place;
  std::string error;
  std::string driver;
  std::string descriptor;
  std::vector<const Word*> options;
};

/// Goes through a file and its --batch files as benchdnn would. What they expand to is counted
/// first: past the limit, the one statement is that error.
void for_each_statement(const std::string& text, const std::string& file, const std::string& driver,
                        const Reading& reading, const std::function<void(const Statement&)>& visit);

}  // namespace tensorcheck::benchdnn
