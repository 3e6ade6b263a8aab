#include "reference/fast/im2col.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

using Tap = Im2col::Tap;

/// Starting a run takes about as long as gathering so many cells one by one.
constexpr Int run_overhead = 6;

Int usual_step(std::span<const std::int32_t> cells) {
  const auto pair = std::ranges::adjacent_find(cells, [](Int a, Int b) { return a >= 0 && b > a; });
  return pair == cells.end() ? 1 : pair[1] - pair[0];
}

Tap tap_of(std::span<const std::int32_t> cells, Int step) {
  const Int columns = std::ssize(cells);
  Tap tap;
  for (std::int32_t j = 0; j < columns;) {
    if (cells[j] < 0) {
      tap.padding.push_back(j++);
      continue;
    }
    const std::int32_t first = j;
    for (Int cell = cells[j]; j < columns && cells[j] == cell; cell += step) ++j;
    if (tap.runs.empty() ||
        cells[first] != tap.runs.back().cell + (first - tap.runs.back().column) * step)
      tap.runs.push_back({first, cells[first], 0});
    tap.runs.back().count = j - tap.runs.back().column;
  }
  return tap;
}

/// Loads with a known step are faster than a gather.
void copy_run(const float* from, Int step, Int count, float* __restrict to) {
  if (step == 1) {
    std::memcpy(to, from, count * sizeof(float));
  } else if (step == 2) {
    for (Int j = 0; j < count; ++j) to[j] = from[2 * j];
  } else {
    for (Int j = 0; j < count; ++j) to[j] = from[j * step];
  }
}

void gather_runs(const float* from, Int channel_stride, std::span<const Tap> taps, Int step,
                 Int columns, std::span<float> matrix) {
  constexpr Int ahead = 2;
  const Int channel_elements = columns * std::ssize(taps);
  for (Int left = std::ssize(matrix) / channel_elements; left > 0; --left, from += channel_stride) {
    float* to = matrix.last(left * channel_elements).data();
    for (const Tap& tap : taps) {
      for (const auto [column, cell, count] : tap.runs) {
        if (left > ahead && taps.size() == 1 && step <= 2) {
          const std::span next(from + ahead * channel_stride + cell, (count - 1) * step + 1);
          prefetch(next, 0, next.size());
        }
        copy_run(from + cell, step, count, to + column);
      }
      for (const Int column : tap.padding) to[column] = 0;
      to += columns;
    }
  }
}

void gather_cells(const float* from, Int channel_stride, std::span<const std::int32_t> cells,
                  std::span<float> matrix) {
  for (; !matrix.empty(); matrix = matrix.subspan(cells.size()), from += channel_stride) {
    float* __restrict const to = matrix.data();
    for (std::size_t j = 0; j < cells.size(); ++j) {
      // Without a branch, since padding may come at any turn.
      const auto bits = std::bit_cast<std::int32_t>(from[std::max(cells[j], 0)]);
      to[j] = std::bit_cast<float>(cells[j] < 0 ? 0 : bits);
    }
  }
}

/// This order uses each cache line whole.
void gather_transposed(const float* from, std::span<const std::int32_t> cells,
                       std::span<float> to) {
  const Int columns = std::ssize(cells);
  const Int rows = std::ssize(to) / columns;
  for (Int j = 0; j < columns; ++j) {
    for (Int k = 0; k < rows; ++k) to[k * columns + j] = cells[j] < 0 ? 0 : from[cells[j] + k];
  }
}

}  // namespace

Im2col::Im2col(std::span<const std::int32_t> cells, Int columns, Int channel_stride)
    : cells_(cells), columns_(columns), channel_stride_(channel_stride), step_(usual_step(cells)) {
  const Int middle = std::ssize(cells) / columns / 2;
  const Int runs = std::ssize(tap_of(cells.subspan(middle * columns, columns), step_).runs);
  if (runs > 1 && runs * run_overhead > columns) return;
  taps_.reserve(cells.size() / columns);
  for (; !cells.empty(); cells = cells.subspan(columns))
    taps_.push_back(tap_of(cells.first(columns), step_));
}

std::optional<Matrix> Im2col::in_place(const float* from, Int rows) const {
  if (step_ != 1 || taps_.size() != 1 || taps_[0].runs.size() != 1 || !taps_[0].padding.empty())
    return std::nullopt;
  return Matrix{from + cells_[0], rows, columns_, channel_stride_};
}

void Im2col::gather(const float* from, std::span<float> to) const {
  if (channel_stride_ == 1 && std::ssize(cells_) == columns_)
    return vectorized<gather_transposed>(from, cells_, to);
  if (taps_.empty()) return vectorized<gather_cells>(from, channel_stride_, cells_, to);
  vectorized<gather_runs>(from, channel_stride_, taps_, step_, columns_, to);
}

}  // namespace tensorcheck::fast
