#pragma once

#include <string>
#include <vector>

#include "properties/engine/campaign.h"
#include "properties/rewrites/trial.h"

namespace tensorcheck::rewrites {

/// Programs for each of `patterns` in turn, with one of the operators of `options` if that names
/// any. The arguments must outlive it. Throws InputError for an operator that no program has.
CaseSource<RewriteCase> drawn_rewrites(const std::vector<Pattern>& patterns,
                                       const std::string& dialect, const CampaignOptions& options);

}  // namespace tensorcheck::rewrites
