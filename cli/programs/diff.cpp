#include "cli/optimizer_flags.h"
#include "properties/diff/programs/programs.h"

namespace tensorcheck {

Result diff_programs(const std::string& base, const std::string& head,
                     const std::vector<std::string>& files, const CampaignOptions& options) {
  if (files.empty()) return diff::diff_drawn_programs({base, head}, options);
  if (!options.ops.empty() || !options.dtypes.empty() || options.schedule.cases)
    throw InputError("--op, --dtype and --cases do not apply to given programs");
  return diff::diff_given_programs({base, head}, files, options);
}

}  // namespace tensorcheck
