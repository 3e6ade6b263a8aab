#include "support/cpu_info.h"

#include <fstream>
#include <map>

#include "support/text.h"

namespace tensorcheck {
namespace {

using Facts = std::map<std::string, std::string>;

Facts read_first_processor() {
  std::ifstream info("/proc/cpuinfo");
  Facts facts;
  for (std::string line; std::getline(info, line) && !line.empty();) {
    if (const std::size_t colon = line.find(": "); colon != std::string::npos)
      facts.emplace(line.substr(0, line.find_first_of("\t:")), line.substr(colon + 2));
  }
  return facts;
}

const Facts& first_processor() {
  static const Facts facts = read_first_processor();
  return facts;
}

}  // namespace

std::string cpu_model() {
  const Facts& facts = first_processor();
  if (facts.contains("model name")) return facts.at("model name");
  // Arm's kernel names no model, only the numbers of the maker and the part.
  std::vector<std::string> parts;
  for (const std::string key : {"CPU implementer", "CPU part"}) {
    if (facts.contains(key)) parts.push_back(key + " " + facts.at(key));
  }
  return join(parts, ", ");
}

std::vector<std::string> cpu_flags() {
  const Facts& facts = first_processor();
  for (const char* key : {"flags", "Features"}) {
    if (facts.contains(key)) return split(facts.at(key), ' ');
  }
  return {};
}

}  // namespace tensorcheck
