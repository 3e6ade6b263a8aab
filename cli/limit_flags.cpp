#include "cli/limit_flags.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/campaign_options.h"
#include "reference/tensor/limits.h"

namespace tensorcheck {
namespace {

constexpr std::string_view suffixes = "KMGT";

/// A number, with K, M, G or T for a power of 1,024.
void apply_limit(Limit which, std::string text) {
  const auto suffix = text.size() < 2 ? std::string_view::npos
                                      : suffixes.find(static_cast<char>(std::toupper(text.back())));
  const int shift = suffix == std::string_view::npos ? 0 : 10 * static_cast<int>(suffix + 1);
  if (shift > 0) text.pop_back();
  const Int ceiling = rule_of(which).ceiling;
  const Int number = integer_flag(option_of(which), text, 1, ceiling);
  if (number > ceiling >> shift)
    throw InputError(fmt::format("{}: the most that it takes is {}", option_of(which), ceiling));
  set_limit(which, number << shift);
}

std::string usual_text(Limit which) {
  if (which == Limit::memory) return "3/4 of the machine's";
  const auto brief = [](Int number) {
    std::size_t power = 0;
    for (; number % 1024 == 0 && power < suffixes.size(); ++power) number /= 1024;
    return fmt::format("{}{}", number, power == 0 ? "" : suffixes.substr(power - 1, 1));
  };
  std::string usual = brief(rule_of(which).usual);
  if (which != Limit::elements) return usual;
  return fmt::format("{}, and {} in a program", usual, brief(program_element_limit()));
}

}  // namespace

void declare_limits(CLI::App& command) {
  for (const Limit which : every<Limit>()) {
    command
        .add_option_function<std::string>(
            option_of(which), [which](const std::string& text) { apply_limit(which, text); },
            fmt::format("{} (default {})", rule_of(which).meaning, usual_text(which)))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->group("Limits (a number may end in K, M, G or T)");
  }
}

std::vector<std::string> take_limits(const std::vector<std::string>& arguments) {
  const std::vector<Limit> limits = every<Limit>();
  std::vector<std::string> rest;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::size_t equals = arguments[i].find('=');
    const auto which = std::ranges::find(limits, arguments[i].substr(0, equals), option_of);
    if (which == limits.end()) {
      rest.push_back(arguments[i]);
    } else if (equals != std::string::npos) {
      apply_limit(*which, arguments[i].substr(equals + 1));
    } else if (++i < arguments.size()) {
      apply_limit(*which, arguments[i]);
    } else {
      throw InputError(option_of(*which) + " needs a number");
    }
  }
  return rest;
}

}  // namespace tensorcheck
