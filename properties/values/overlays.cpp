#include "properties/values/overlays.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace tensorcheck {
namespace {

std::uint64_t nan_bits(NanKind kind, DType type, std::uint64_t random) {
  const std::uint64_t sign = std::uint64_t{1} << (bit_width(type) - 1);
  const std::uint64_t fraction = (std::uint64_t{1} << (float_format(type).precision - 1)) - 1;
  const std::uint64_t exponent = (sign - 1) & ~fraction;
  const std::uint64_t quiet = std::bit_floor(fraction);
  switch (kind) {
    case NanKind::quiet: return exponent | quiet;
    case NanKind::lowest_bit: return exponent | 1;
    case NanKind::all_bits: return exponent | fraction;
    case NanKind::negative_quiet: return sign | exponent | quiet;
    case NanKind::negative_lowest_bit: return sign | exponent | 1;
    case NanKind::negative_all_bits: return sign | exponent | fraction;
    case NanKind::drawn: break;
  }
  return (random & sign) | exponent | std::max<std::uint64_t>(random & fraction, 1);
}

}  // namespace

void lay_stretches(const Fill& fill, Int first, Tensor& part) {
  if (fill.stretches.empty()) return;
  const auto [length, stride] = fill.rows;
  // Along the row where it is contiguous, and else across the rows, whose stretches take turns.
  const Int run = stride == 1 ? length : stride;
  const Int count = std::ssize(fill.stretches);
  for (Int i = 0; i < part.size();) {
    const Int flat = first + i;
    Int position = flat / stride % length;
    Int turn = (flat / stride / length * stride + flat % stride) % count;
    for (const Int end = i + std::min(part.size() - i, run - flat % run); i < end; ++i) {
      const Stretch& stretch = fill.stretches[turn];
      if (stretch.covers(position)) part.set(i, stretch.value);
      if (stride == 1) {
        ++position;
      } else if (++turn == count) {
        turn = 0;
      }
    }
  }
}

void vary_nans(const Fill& fill, Int first, Tensor& part) {
  static_assert(std::endian::native == std::endian::little);
  if (fill.nans.empty() || !is_float(part.dtype())) return;
  const std::size_t size = byte_size(part.dtype());
  for (Int i = 0; i < part.size(); ++i) {
    if (!std::isnan(part.at(i))) continue;
    std::uint64_t bits =
        nan_bits(fill.nans[(first + i) % fill.nans.size()], part.dtype(), mix(0, first + i));
    // Without an infinity there is no payload to choose.
    if (!float_format(part.dtype()).has_infinity) bits |= encode_float(NAN, part.dtype());
    std::memcpy(part.bytes().data() + i * size, &bits, size);
  }
}

}  // namespace tensorcheck
