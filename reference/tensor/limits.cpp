#include "reference/tensor/limits.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "reference/tensor/error.h"

namespace tensorcheck {
namespace {

constexpr Int endless = Int{1} << 62;
/// Asking the system costs more than a smaller request can matter.
constexpr double least_checked_bytes = 1 << 24;

/// 0 where the usual one holds.
std::array<Int, static_cast<std::size_t>(Limit::work) + 1> chosen{};

Int& chosen_for(Limit which) { return chosen.at(static_cast<std::size_t>(which)); }

Int resident_bytes() {
  Int mapped = 0;
  Int resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace

const LimitRule& rule_of(Limit which) {
  static const std::array<LimitRule, chosen.size()> rules{{
      {"The size of a file that is read whole", "bytes", Int{1} << 30, endless},
      {"The depth of brackets in a file", "levels", 200, 1000},
      {"The dimensions of a tensor", "dimensions", usual_max_rank, 20},
      {"The elements of a tensor", "elements", Int{1} << 28, (Int{1} << 31) - 1},
      {"The memory for a case or a program", "bytes of memory",
       sysconf(_SC_PHYS_PAGES) / 4 * 3 * sysconf(_SC_PAGESIZE), endless},
      {"The depth of calls and regions", "calls and regions within one another", 100, 1000},
      {"The operations of a function, with its calls inlined", "operations", Int{1} << 19,
       Int{1} << 30},
      {"The trips of all loops in one run of a program", "loop trips", Int{1} << 17, endless},
      {"The multiply-adds in one run of a program", "multiply-adds in one run", Int{1} << 35,
       endless},
  }};
  return rules.at(static_cast<std::size_t>(which));
}

std::string option_of(Limit which) {
  std::string option = "--max-" + name(which);
  std::ranges::replace(option, '_', '-');
  return option;
}

Int limit(Limit which) { return chosen_for(which) != 0 ? chosen_for(which) : rule_of(which).usual; }

void set_limit(Limit which, Int value) { chosen_for(which) = value; }

Int program_element_limit() {
  return limit(Limit::elements) / (chosen_for(Limit::elements) != 0 ? 1 : 8);
}

std::string past_limit(Limit which) { return past_limit(which, limit(which)); }

std::string past_limit(Limit which, Int value) {
  return "past the limit of " + std::to_string(value) + " " + rule_of(which).unit +
         (value < rule_of(which).ceiling ? ", which " + option_of(which) + " raises"
                                         : ", the most that " + option_of(which) + " takes");
}

void require_memory(double bytes) {
  if (bytes < least_checked_bytes ||
      bytes + static_cast<double>(resident_bytes()) <= static_cast<double>(limit(Limit::memory)))
    return;
  throw LimitError("a further " + std::to_string(static_cast<Int>(bytes / (1 << 20))) +
                   " MiB would be " + past_limit(Limit::memory));
}

}  // namespace tensorcheck
