#pragma once

// Bounds with an array for each member, which vector code can read. An array that would say nothing
// is left out, so that an exact element takes 8 bytes where a `Bound` takes 40.

#include <cstddef>
#include <memory>

#include "reference/bounds/bound.h"

namespace tensorcheck::fast {

/// No vector has more doubles.
inline constexpr Int most_lanes = 8;
/// So many elements of a few operands stay in the first cache.
inline constexpr Int elements_at_once = 256;

/// An array that is not initialized. Two vectors that start in it may reach past its end.
class Plane {
 public:
  Plane() = default;
  /// Throws LimitError when too large.
  explicit Plane(Int count);

  /// Null for one that was made by default.
  double* data() const { return numbers_.get(); }

 private:
  struct Release {
    std::size_t bytes;
    void operator()(double* numbers) const;
  };
  std::unique_ptr<double, Release> numbers_{nullptr, Release{0}};
};

/// While one lives, its thread keeps the memory of very large planes for the next ones of that
/// size. The allocator would hand it back to the system, which has to clear it again.
class PlaneReuse {
 public:
  PlaneReuse();
  PlaneReuse(const PlaneReuse&) = delete;
  PlaneReuse& operator=(const PlaneReuse&) = delete;
  ~PlaneReuse();

  /// Frees what has been kept so far.
  static void give_back();
};

/// `Bound::nan` and `Bound::unpredictable` are added up as doubles, so that all planes are alike.
inline constexpr double nan_flag = 1;
inline constexpr double unpredictable_flag = 2;

/// Elements that follow each other.
struct Stretch {
  const double* value = nullptr;
  const double* low = nullptr;  ///< This and the rest are null if each is `Bound::exactly`.
  const double* high = nullptr;
  const double* flags = nullptr;  ///< Null if all would be 0.

  Stretch from(Int i) const {
    const auto at = [i](const double* plane) { return plane == nullptr ? nullptr : plane + i; };
    return {value + i, at(low), at(high), at(flags)};
  }
  Bound operator[](Int i) const {
    if (low == nullptr) return Bound::exactly(value[i]);
    const double flag = flags == nullptr ? 0 : flags[i];
    return {.value = value[i],
            .low = low[i],
            .high = high[i],
            .nan = flag == nan_flag || flag > unpredictable_flag,
            .unpredictable = flag >= unpredictable_flag};
  }
};

/// Room for a few elements, with all planes.
class Scratch {
 public:
  explicit Scratch(Int count);

  double* value() const { return numbers_.data(); }
  double* low() const { return value() + stride_; }
  double* high() const { return value() + 2 * stride_; }
  double* flags() const { return value() + 3 * stride_; }
  Stretch stretch() const { return {value(), low(), high(), flags()}; }
  void set(Int i, const Bound& bound) const;

 private:
  Int stride_;
  Plane numbers_;
};

/// The elements of a tensor, filled in order. It takes on a plane when an element first needs it.
class Planes {
 public:
  /// Throws LimitError when too large, as `append` does.
  explicit Planes(Int count) : count_(count), value_(count) {}

  void append(const Stretch& elements, Int count);

  Stretch stretch() const { return {value_.data(), low_.data(), high_.data(), flags_.data()}; }
  bool has_unpredictable() const { return has_unpredictable_; }

 private:
  void add_ends();
  void add_flags();
  void write_exact(Int first, Int count);

  Int count_;
  Int filled_ = 0;
  Plane value_;
  Plane low_;
  Plane high_;
  Plane flags_;
  bool has_unpredictable_ = false;
};

}  // namespace tensorcheck::fast
