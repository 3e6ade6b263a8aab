#pragma once

#include <optional>
#include <string>

#include "reference/graph/problem.h"

namespace tensorcheck::onednn {

/// One problem of a batch file or a log, or why there is none.
struct Entry {
  std::string place;  ///< "file:line:column".
  std::string name;   ///< Of the layer, if the file gives one.
  std::optional<Family> family;
  std::optional<Problem> problem;
  std::string unsupported;  ///< Valid, but beyond tensorcheck.
  std::string error;        ///< Malformed or past a limit.

  /// From --impl and --skip-impl, as `Execution::implementation` spells it; empty for no filter.
  std::string implementation;
  std::string logged_implementations;  ///< A comma list of those that ran.
  Int threads = 1;
  std::string isa;  ///< Empty when it is not known.
};

/// Sets the entry's problem to what `parse` returns, or else says why it has none.
template <class Parse>
void set_problem(Entry& entry, Parse parse) {
  try {
    entry.problem = parse();
  } catch (const InputError& error) {
    entry.error = error.what();
  } catch (const Unsupported& reason) {
    entry.unsupported = reason.what();
  }
}

}  // namespace tensorcheck::onednn
