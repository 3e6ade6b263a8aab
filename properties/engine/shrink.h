#pragma once

#include <rapidcheck/Seq.h>
#include <rapidcheck/Shrinkable.h>
#include <rapidcheck/seq/Create.h>
#include <rapidcheck/seq/Transform.h>
#include <rapidcheck/shrinkable/Create.h>
#include <rapidcheck/shrinkable/Operations.h>

#include <functional>
#include <utility>

#include "properties/engine/options.h"
#include "support/interrupts.h"

namespace tensorcheck {

/// `value` with its tree of ever simpler variants, for RapidCheck.
template <class Case, class Simpler>
rc::Shrinkable<Case> shrinkable(Case value, Simpler simpler) {
  return rc::shrinkable::shrinkRecur(std::move(value), [simpler](const Case& parent) {
    return rc::seq::fromContainer(simpler(parent));
  });
}

/// The simplest case that still fails, or the best one found within `limit`.
template <class Case, class Simpler>
Case shrink(Case failing, Simpler simpler, const std::function<bool(const Case&)>& fails,
            Seconds limit) {
  const auto start = Clock::now();
  const auto fails_in_time = [&](const Case& candidate) {
    return Clock::now() - start < limit && !interrupted() && fails(candidate);
  };
  return rc::shrinkable::findLocalMin(shrinkable(std::move(failing), simpler), fails_in_time).first;
}

}  // namespace tensorcheck
