#pragma once

namespace tensorcheck {

enum class Interpolation { nearest, linear };
constexpr const char* spellings(Interpolation) { return "nearest linear"; }

}  // namespace tensorcheck
