#include "reference/fast/tile.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <ranges>
#include <utility>

#include "reference/fast/im2col.h"
#include "support/vector_code.h"

namespace tensorcheck::fast {
namespace {

/// The gathered matrix of a block stays in the second-level cache, as floats and as doubles.
constexpr Int block_elements = 1 << 15;
constexpr Int least_depth = 16;

/// Grows and never shrinks, so that the blocks of a thread cost no allocation.
std::span<float> first(std::vector<float>& buffer, Int count) {
  if (std::ssize(buffer) < count) buffer.resize(count);
  return std::span(buffer).first(count);
}

/// Whether the terms of a row of the dense factor lie side by side.
bool lies_in_rows(const Block& block, Int channel_stride) {
  return channel_stride == block.taps || block.depth == block.taps;
}

void copy_dense(const float* from, Int row_stride, Int channel_stride, const Block& block) {
  const Int rows = block.strip.rows;
  const Int depth = block.depth;
  const Int taps = block.taps;
  float* __restrict const to = block.dense_copy.data();
  for (Int row = 0; row < rows; ++row, from += row_stride) {
    if (lies_in_rows(block, channel_stride)) {
      std::memcpy(to + row * depth, from, depth * sizeof(float));
    } else if (taps == 1) {
      for (Int k = 0; k < depth; ++k) to[row * depth + k] = from[k * channel_stride];
    } else {
      for (Int k = 0, channel = 0; k < depth; k += taps, ++channel)
        std::copy_n(from + channel * channel_stride, taps, to + row * depth + k);
    }
  }
}

}  // namespace

RowReader::RowReader(std::span<const float> tensor, Offsets offsets)
    : tensor_(tensor),
      offsets_(std::move(offsets)),
      contiguous_(
          std::ranges::adjacent_find(offsets_.columns, [](Int a, Int b) { return b != a + 1; }) ==
          offsets_.columns.end()),
      copy_(contiguous_ ? 0 : offsets_.columns.size()) {}

std::span<const float> RowReader::row(Int row) {
  const std::vector<Int>& columns = offsets_.columns;
  const float* const start = &tensor_[offsets_.rows[row]];
  if (contiguous_) {
    constexpr Int ahead = 4;
    if (row + ahead < std::ssize(offsets_.rows))
      prefetch(tensor_, offsets_.rows[row + ahead] + columns[0], columns.size());
    return {start + columns[0], columns.size()};
  }
  if (has_constant_rows()) {
    std::ranges::fill(copy_, start[columns[0]]);
  } else {
    for (std::size_t j = 0; j < columns.size(); ++j) copy_[j] = start[columns[j]];
  }
  return copy_;
}

Tile::Tile(const Contraction& contraction, Box box)
    : contraction_(&contraction), box_(std::move(box)) {
  for (const Int d : contraction.column_dimensions()) columns_ *= box_.size[d];
  std::vector<Int> dense_strides;
  std::vector<Int> gathered_strides;
  for (const Motion& motion : contraction.motions) {
    dense_strides.push_back(motion.dense);
    gathered_strides.push_back(motion.gathered);
  }
  const std::vector<Int> batches = contraction.batch_dimensions();
  const std::vector<Int> dense = offsets_along(batches, dense_strides);
  const std::vector<Int> gathered = offsets_along(batches, gathered_strides);
  const Int end = box_.start[contraction.row] + box_.size[contraction.row];
  Int next_row = 0;
  for (std::size_t batch = 0; batch < dense.size(); ++batch) {
    for (Int row = box_.start[contraction.row]; row < end;) {
      const Int group = row / contraction.group_rows;
      const Int in_group = row % contraction.group_rows;
      const Int rows = std::min(contraction.group_rows - in_group, end - row);
      strips_.push_back({next_row,
                         rows,
                         {dense[batch] + group * contraction.group.dense +
                              in_group * dense_strides[contraction.row],
                          gathered[batch] + group * contraction.group.gathered}});
      row += rows;
      next_row += rows;
    }
  }
}

std::vector<Int> Tile::offsets_along(const std::vector<Int>& dimensions,
                                     const std::vector<Int>& strides) const {
  Shape sizes;
  std::vector<Int> steps;
  Int start = 0;
  for (const Int d : dimensions) {
    sizes.push_back(box_.size[d]);
    steps.push_back(strides[d]);
    start += box_.start[d] * strides[d];
  }
  std::vector<Int> offsets = strided_offsets(sizes, steps);
  for (Int& offset : offsets) offset += start;
  return offsets;
}

Offsets Tile::offsets(const std::vector<Int>& strides) const {
  return {offsets_along(joined(contraction_->batch_dimensions(), {contraction_->row}), strides),
          offsets_along(contraction_->column_dimensions(), strides)};
}

Index Tile::index_of(Int element) const {
  Index index = box_.start;
  const std::vector<Int> order =
      joined(joined(contraction_->batch_dimensions(), {contraction_->row}),
             contraction_->column_dimensions());
  for (const Int d : order | std::views::reverse) {
    index[d] += element % box_.size[d];
    element /= box_.size[d];
  }
  return index;
}

std::vector<Int> Tile::terms() const {
  const Contraction& product = *contraction_;
  std::vector<Int> terms{product.slides.empty() ? product.terms() : product.channels};
  Int d = std::ssize(product.motions);
  for (const Slide& slide : product.slides) {
    std::vector<Int> taps(box_.size[d]);
    for (Int i = 0; i < box_.size[d]; ++i) {
      for (Int tap = 0; tap < slide.taps; ++tap)
        taps[i] += slide.cell(box_.start[d] + i, tap) ? 1 : 0;
    }
    for (const Int outer : std::exchange(terms, {})) {
      for (const Int count : taps) terms.push_back(outer * count);
    }
    ++d;
  }
  // They repeat along the other dimensions.
  const Int period = std::ssize(terms);
  terms.resize(columns_);
  for (Int j = period; j < columns_; ++j) terms[j] = terms[j - period];
  return terms;
}

void Tile::find_cells(Int first_tap, Int taps, std::vector<std::int32_t>& cells) const {
  const std::vector<Slide>& slides = contraction_->slides;
  const Int first_slide = std::ssize(contraction_->motions);
  std::vector<Int> plain = contraction_->column_dimensions();
  plain.resize(plain.size() - slides.size());
  std::vector<Int> strides;
  strides.reserve(first_slide);
  for (const Motion& motion : contraction_->motions) strides.push_back(motion.gathered);
  const std::vector<Int> starts = offsets_along(plain, strides);

  cells.resize(taps * columns_);
  // By slide and by tap along it, since many taps of the block have those in common.
  std::vector<std::map<Int, std::vector<std::int32_t>>> known(slides.size());
  for (Int t = 0; t < taps; ++t) {
    std::int32_t* const row = &cells[t * columns_];
    std::ranges::copy(starts, row);
    Int filled = std::ssize(starts);
    Int inner_taps = contraction_->taps;
    for (Int s = 0; s < std::ssize(slides); ++s) {
      const Slide& slide = slides[s];
      inner_taps /= slide.taps;
      const Int tap = (first_tap + t) / inner_taps % slide.taps;
      const Int size = box_.size[first_slide + s];
      std::vector<std::int32_t>& along = known[s][tap];
      for (Int i = std::ssize(along); i < size; ++i) {
        const std::optional<Int> cell = slide.cell(box_.start[first_slide + s] + i, tap);
        along.push_back(cell ? *cell * slide.stride : -1);
      }
      // Each cell so far becomes `size` of them; from the back, none is overwritten too early.
      for (Int j = filled - 1; j >= 0; --j) {
        const std::int32_t outer = row[j];
        for (Int i = 0; i < size; ++i)
          row[j * size + i] = (outer | along[i]) < 0 ? -1 : outer + along[i];
      }
      filled *= size;
    }
  }
}

Motion Tile::term_start(const Block& block, Int k) const {
  const Int channel = block.first_channel + k / block.taps;
  return {block.strip.start.dense + channel * contraction_->channel.dense + block.first_tap +
              k % block.taps,
          block.strip.start.gathered + channel * contraction_->channel.gathered};
}

void Tile::for_each_block(std::span<const float> dense, std::span<const float> gathered,
                          const std::function<void(const Block&)>& visit, Copies copies) const {
  thread_local std::vector<float> dense_buffer;
  thread_local std::vector<float> gathered_buffer;
  const Contraction& product = *contraction_;
  const Int depth = std::clamp(block_elements / columns_, least_depth, most_block_depth);
  std::vector<std::int32_t> cells;
  for (Int first_tap = 0; first_tap < product.taps; first_tap += depth) {
    const Int taps = std::min(depth, product.taps - first_tap);
    find_cells(first_tap, taps, cells);
    const Im2col im2col(cells, columns_, product.channel.gathered);
    for (const Strip& strip : strips_) {
      for (Int channel = 0; channel < product.channels; channel += depth / taps) {
        const Int count = std::min(depth / taps, product.channels - channel) * taps;
        Block block{.strip = strip,
                    .first_channel = channel,
                    .first_tap = first_tap,
                    .taps = taps,
                    .depth = count,
                    .earlier_terms = first_tap * product.channels + channel * taps,
                    .cells = cells};
        const Motion start = term_start(block, 0);
        block.dense = {&dense[start.dense], strip.rows, count, product.motions[product.row].dense};
        if (copies.dense || !lies_in_rows(block, product.channel.dense)) {
          block.dense_copy = first(dense_buffer, strip.rows * count);
          vectorized<copy_dense>(block.dense.data, block.dense.stride, product.channel.dense,
                                 block);
          block.dense = {block.dense_copy.data(), strip.rows, count};
        }
        if (const std::optional<Matrix> view = im2col.in_place(&gathered[start.gathered], count);
            view && !copies.gathered) {
          block.gathered = *view;
        } else {
          block.gathered_copy = first(gathered_buffer, count * columns_);
          im2col.gather(&gathered[start.gathered], block.gathered_copy);
          block.gathered = {block.gathered_copy.data(), count, columns_};
        }
        visit(block);
      }
    }
  }
}

std::vector<Box> tile_boxes(const Contraction& contraction, Int rows, Int columns) {
  Shape extents = contraction.shape;
  narrow(extents, joined(contraction.batch_dimensions(), {contraction.row}), rows);
  narrow(extents, contraction.column_dimensions(), columns);
  return boxes_of(contraction.shape, extents);
}

}  // namespace tensorcheck::fast
