#include "reports/invocation.h"

#include <fmt/core.h>

#include "support/text.h"

namespace tensorcheck {

std::string Invocation::fingerprint() const {
  std::string text = fmt::format("{}\n{}\n{}\n", command, subject, seed);
  for (const auto& [flag, value] : settings) text += fmt::format("{}={}\n", flag, value);
  return short_hash(text);
}

std::string Invocation::processor() const {
  const std::string model = cpu.empty() ? "unknown CPU" : cpu;
  return cpu_isa.empty() ? model : fmt::format("{} ({})", model, cpu_isa);
}

}  // namespace tensorcheck
