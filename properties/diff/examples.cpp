#include "properties/diff/examples.h"

#include "support/text.h"

namespace tensorcheck::diff {

std::string save_example(const KernelCase& test, Ledger& ledger) {
  const std::string json = case_to_json(test);
  const std::filesystem::path file = ledger.options().destination.directory / "examples" /
                                     (test.problem.name() + "-" + short_hash(json) + ".json");
  ledger.save(file, json);
  return file;
}

Example saved_example(const KernelCase& test, const BackendInfo& subject, Ledger& ledger) {
  // The values would fill the line, and seldom matter here.
  return {on_one_line(outline_of(test, Vocabulary::of(test.problem, subject))),
          save_example(test, ledger)};
}

}  // namespace tensorcheck::diff
