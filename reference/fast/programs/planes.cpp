#include "reference/fast/programs/planes.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>
#include <vector>

#include "reference/tensor/limits.h"
#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

std::uint64_t raw_bits(double number) { return std::bit_cast<std::uint64_t>(number); }

Int nans_among(const double* numbers, Int count) {
  Int found = 0;
  for (Int i = 0; i < count; ++i) found += std::isnan(numbers[i]) ? 1 : 0;
  return found;
}

Int flags_from(double least, const double* flags, Int count) {
  Int found = 0;
  for (Int i = 0; i < count; ++i) found += flags[i] >= least ? 1 : 0;
  return found;
}

/// Whether each is `Bound::exactly` its value, down to the sign of a zero.
bool are_exactly_their_values(const Stretch& elements, Int count) {
  std::uint64_t differences = 0;
  for (Int i = 0; i < count; ++i) {
    const double value = elements.value[i];
    const bool nan = std::isnan(value);
    differences |= raw_bits(elements.low[i]) ^ raw_bits(nan ? infinity : value);
    differences |= raw_bits(elements.high[i]) ^ raw_bits(nan ? -infinity : value);
  }
  if (differences != 0) return false;
  if (elements.flags == nullptr) return nans_among(elements.value, count) == 0;
  for (Int i = 0; i < count; ++i) {
    differences |=
        raw_bits(elements.flags[i]) ^ raw_bits(std::isnan(elements.value[i]) ? nan_flag : 0);
  }
  return differences == 0;
}

void write_exact_ends(const double* value, Int count, double* low, double* high) {
  for (Int i = 0; i < count; ++i) low[i] = std::isnan(value[i]) ? infinity : value[i];
  for (Int i = 0; i < count; ++i) high[i] = std::isnan(value[i]) ? -infinity : value[i];
}

void write_exact_flags(const double* value, Int count, double* flags) {
  for (Int i = 0; i < count; ++i) flags[i] = std::isnan(value[i]) ? nan_flag : 0;
}

struct SparePlane {
  double* numbers;
  std::size_t bytes;
};

/// Smaller blocks stay with the allocator; see `keep_freed_memory`.
constexpr std::size_t least_spare_bytes = std::size_t{1} << 24;
thread_local int plane_reusers = 0;
thread_local std::vector<SparePlane> spare_planes;

void free_spare_planes() {
  for (const SparePlane& spare : std::exchange(spare_planes, {})) std::free(spare.numbers);
}

double* memory_for_plane(std::size_t bytes) {
  if (const auto spare = std::ranges::find(spare_planes, bytes, &SparePlane::bytes);
      spare != spare_planes.end()) {
    double* const numbers = spare->numbers;
    spare_planes.erase(spare);
    return numbers;
  }
  // So that they never add to the most memory that planes take at one time.
  if (bytes >= least_spare_bytes) free_spare_planes();
  require_memory(static_cast<double>(bytes));
  void* const block = std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  // With small pages, the faults would take longer than any operator.
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  if (void* start = block; std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return static_cast<double*>(block);
}

}  // namespace

Plane::Plane(Int count) {
  const std::size_t bytes = (count + 2 * most_lanes) * sizeof(double);
  numbers_ = {memory_for_plane(bytes), Release{bytes}};
  std::fill_n(data() + count, 2 * most_lanes, 0);
}

void Plane::Release::operator()(double* numbers) const {
  if (plane_reusers > 0 && bytes >= least_spare_bytes) {
    spare_planes.push_back({numbers, bytes});
  } else {
    std::free(numbers);
  }
}

PlaneReuse::PlaneReuse() { ++plane_reusers; }

void PlaneReuse::give_back() { free_spare_planes(); }

PlaneReuse::~PlaneReuse() {
  if (--plane_reusers == 0) free_spare_planes();
}

Scratch::Scratch(Int count) : stride_(count + most_lanes), numbers_(4 * stride_) {
  std::fill_n(value(), 4 * stride_, 0);
}

void Scratch::set(Int i, const Bound& bound) const {
  value()[i] = bound.value;
  low()[i] = bound.low;
  high()[i] = bound.high;
  flags()[i] = (bound.nan ? nan_flag : 0) + (bound.unpredictable ? unpredictable_flag : 0);
}

void Planes::append(const Stretch& elements, Int count) {
  const Int first = filled_;
  std::copy_n(elements.value, count, value_.data() + first);
  if (low_.data() == nullptr && elements.low != nullptr &&
      !vectorized<are_exactly_their_values>(elements, count))
    add_ends();
  if (low_.data() != nullptr && elements.low == nullptr) write_exact(first, count);
  if (low_.data() != nullptr && elements.low != nullptr) {
    std::copy_n(elements.low, count, low_.data() + first);
    std::copy_n(elements.high, count, high_.data() + first);
    if (elements.flags != nullptr && vectorized<flags_from>(nan_flag, elements.flags, count) > 0) {
      add_flags();
      std::copy_n(elements.flags, count, flags_.data() + first);
      has_unpredictable_ = has_unpredictable_ ||
                           vectorized<flags_from>(unpredictable_flag, elements.flags, count) > 0;
    } else if (flags_.data() != nullptr) {
      std::fill_n(flags_.data() + first, count, 0);
    }
  }
  filled_ += count;
}

void Planes::add_ends() {
  low_ = Plane(count_);
  high_ = Plane(count_);
  write_exact(0, filled_);
}

void Planes::add_flags() {
  if (flags_.data() != nullptr) return;
  flags_ = Plane(count_);
  std::fill_n(flags_.data(), filled_, 0);
}

/// The other planes of elements that are exactly the values that are there.
void Planes::write_exact(Int first, Int count) {
  const double* const value = value_.data() + first;
  vectorized<write_exact_ends>(value, count, low_.data() + first, high_.data() + first);
  if (vectorized<nans_among>(value, count) > 0) add_flags();
  if (flags_.data() != nullptr) vectorized<write_exact_flags>(value, count, flags_.data() + first);
}

}  // namespace tensorcheck::fast
