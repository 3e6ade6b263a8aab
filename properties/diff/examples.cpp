#include "properties/diff/examples.h"

#include "support/text.h"

namespace tensorcheck::diff {

Example saved_example(const KernelCase& test, Ledger& ledger) {
  const std::string json = case_to_json(test);
  const std::filesystem::path file = ledger.options().destination.directory / "examples" /
                                     (test.problem.name() + "-" + short_hash(json) + ".json");
  ledger.save(file, json);
  // The values would fill the line, and seldom matter here.
  std::vector<std::string> lines = split(describe(test), '\n');
  for (std::string& line : lines) line = line.substr(0, line.find(" = "));
  return {on_one_line(join(lines, "\n")), file};
}

}  // namespace tensorcheck::diff
