#include "properties/diff/programs/optimizers.h"

namespace tensorcheck::diff {

Result result_for(const Pair<std::string>& commands, const CampaignOptions& options) {
  const auto side = [&](const std::string& command) {
    const programs::Identity identity =
        programs::identity_of({command, options.timeout, options.assume_finite}, options.timeout);
    return ComparedSubject{command, identity.subject, identity.version};
  };
  const Comparison comparison{side(commands.base), side(commands.head)};
  return {.command = "diff",
          .subject = commands.head,
          .version = comparison.head.version,
          .comparison = comparison};
}

Standing unsteady() { return {Status::undetermined, "a failure did not repeat in the same way"}; }

Handling handling_of(const Standing& standing, const std::string& treatment) {
  if (standing.status == Status::unsupported) return {true, standing.reason};
  return {false, treatment};
}

}  // namespace tensorcheck::diff
