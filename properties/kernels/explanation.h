#pragma once

#include <string>

#include "properties/kernels/evidence.h"

namespace tensorcheck {

/// A sentence that names the contract words which would each let a wrong result pass, or "".
///
/// A word must also explain what the kernel gets wrong on further values and sizes, some of them
/// aimed at the contract with that word, since a loose bound passes many a real fault by chance.
/// It names none if that takes longer than `limit`, or than three seconds if that is more.
std::string explanation_of(const Witness& smallest, const Witness& first, Checker& checker,
                           Seconds limit);

}  // namespace tensorcheck
