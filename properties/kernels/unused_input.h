#pragma once

// What the user has asked for and the run has not done. A clean result must not cover it.

#include <functional>
#include <string>
#include <vector>

#include "properties/kernels/checker.h"
#include "properties/kernels/given_cases.h"

namespace tensorcheck {

/// Beside other input they are errors. Alone they are notes, which say why nothing was judged.
void name_unused(const std::vector<std::string>& messages, bool beside_other_input, Result& result);

/// Names each --op and --dtype that no kernel of a plugin declares.
void name_undeclared(const BackendInfo& backend, const CampaignOptions& options, Result& result);

/// After a run: names each word of --impl that fits no implementation of any of the `checkers`.
/// A short run or a shard may have missed one, so it is looked for on the cases that `draw` gives
/// before it is blamed.
void name_unfit_words(const Pins& pins, const std::vector<Checker*>& checkers,
                      const std::function<KernelCase(Int index)>& draw, Result& result);
void name_unfit_words(const Pins& pins, const std::vector<Checker*>& checkers,
                      const std::vector<GivenCase>& cases, Result& result);

/// Notes the kernels that a log names for `given` and that are not among the `judged` ones, and a
/// saved case's instruction set that is missing.
void note_stand_ins(const GivenCase& given, const std::vector<std::string>& judged,
                    const BackendInfo& backend, Result& result);

}  // namespace tensorcheck
