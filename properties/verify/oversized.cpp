#include "properties/verify/oversized.h"

#include "properties/verify/inputs.h"
#include "reference/interpreter/interpreter.h"

namespace tensorcheck {
namespace {

std::optional<std::string> limit_passed_by(const Function& function, std::uint64_t seed) {
  try {
    check_limits(draw_instances(function, function.signature(), seed, 1)[0]);
    return std::nullopt;
  } catch (const LimitError& error) {
    return error.what();
  } catch (const InputError&) {
    return std::nullopt;  // Its comparison reports this.
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

}  // namespace

Refusals refuse_oversized(const std::vector<Function>& functions, std::uint64_t seed) {
  const std::vector<Calls> calls = calls_among(functions);
  std::vector<bool> called(functions.size());
  for (const Calls& each : calls) {
    for (const std::size_t callee : each.callees) called[callee] = true;
  }
  Refusals outcomes(functions.size());
  for (std::size_t root = 0; root < functions.size(); ++root) {
    if (called[root] || !calls[root].multiplies) continue;
    const std::optional<std::string> cause = limit_passed_by(functions[root], seed);
    if (!cause) continue;
    const std::string part = "it is a part of @" + functions[root].name() +
                             ", which is past a limit; --function judges it alone";
    for (std::vector<std::size_t> left{root}; !left.empty();) {
      const std::size_t i = left.back();
      left.pop_back();
      if (outcomes[i] || !(calls[i].multiplies || functions[i].is_private())) continue;
      outcomes[i] = {.function = functions[i].name(),
                     .status = Status::unsupported,
                     .reason = i == root ? *cause : part,
                     .malformed = i == root};
      left.insert(left.end(), calls[i].callees.begin(), calls[i].callees.end());
    }
  }
  return outcomes;
}

}  // namespace tensorcheck
