#include "cli/limit_flags.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/campaign_options.h"
#include "reference/vocabulary/limits.h"

namespace tensorcheck {
namespace {

/// A number, with K, M, G or T for a power of 1,024.
void apply_limit(Limit which, std::string text) {
  const auto suffix =
      text.size() < 2 ? std::string_view::npos
                      : std::string_view("KMGT").find(static_cast<char>(std::toupper(text.back())));
  const int shift = suffix == std::string_view::npos ? 0 : 10 * static_cast<int>(suffix + 1);
  if (shift > 0) text.pop_back();
  const Int ceiling = rule_of(which).ceiling;
  const Int number = integer_flag(option_of(which), text, 1, ceiling);
  if (number > ceiling >> shift)
    throw InputError(fmt::format("{}: the most that it takes is {}", option_of(which), ceiling));
  set_limit(which, number << shift);
}

}  // namespace

void declare_limits(CLI::App& command) {
  for (const Limit which : every<Limit>()) {
    command
        .add_option_function<std::string>(
            option_of(which), [which](const std::string& text) { apply_limit(which, text); },
            rule_of(which).meaning)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->group("Limits");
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
