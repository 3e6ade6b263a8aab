#include "properties/diff/examples.h"

#include "support/files.h"
#include "support/text.h"

namespace tensorcheck::diff {

Example saved_example(const KernelCase& test, const std::filesystem::path& directory) {
  const std::string json = case_to_json(test);
  const std::filesystem::path file =
      directory / "examples" / (name(family_of(test.problem)) + "-" + short_hash(json) + ".json");
  write_file(file, json);
  // The values would fill the line, and seldom matter here.
  std::vector<std::string> lines = split(describe(test), '\n');
  for (std::string& line : lines) line = line.substr(0, line.find(" = "));
  return {on_one_line(join(lines, "\n")), file};
}

}  // namespace tensorcheck::diff
