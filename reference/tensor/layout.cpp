#include "reference/tensor/layout.h"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "reference/tensor/error.h"

namespace tensorcheck {
namespace {

constexpr Int max_block_elements = 1 << 16;

Int block_size(const std::vector<Block>& blocks, Int dimension) {
  Int size = 1;
  for (const Block& block : blocks) size *= block.dimension == dimension ? block.size : 1;
  return size;
}

Int elements_in(const std::vector<Block>& blocks) {
  Int size = 1;
  for (const Block& block : blocks) {
    require(block.size > 0 && block.size <= max_block_elements / size,
            "a block size is out of range");
    size *= block.size;
  }
  return size;
}

std::vector<Int> row_major(Int rank) {
  std::vector<Int> order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Int dimension_of(char letter) { return std::tolower(static_cast<unsigned char>(letter)) - 'a'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

Shape Placement::padded(const Shape& shape) const {
  Shape result = shape;
  for (Int d = 0; d < rank(shape); ++d) {
    const Int block = block_size(blocks, d);
    result[d] = (shape[d] + block - 1) / block * block;
  }
  return result;
}

std::vector<Int> Placement::offsets(const Shape& shape) const {
  std::vector<Int> result(allocatable_count(shape));
  if (result.empty()) return result;
  Int filled = 1;
  for (Int d = rank(shape) - 1; d >= 0; --d) {
    for (Int i = 1; i < shape[d]; ++i) {
      Int rest = i;
      Int offset = 0;
      Int step = 1;
      for (Int b = std::ssize(blocks) - 1; b >= 0; step *= blocks[b--].size) {
        if (blocks[b].dimension != d) continue;
        offset += rest % blocks[b].size * step;
        rest /= blocks[b].size;
      }
      offset += rest * strides[d];
      for (Int j = 0; j < filled; ++j) result[i * filled + j] = result[j] + offset;
    }
    filled *= shape[d];
  }
  return result;
}

Int Placement::extent(const Shape& shape) const {
  if (element_count(shape) == 0) return 0;
  Int length = elements_in(blocks);
  const Shape whole = padded(shape);
  for (Int d = 0; d < rank(shape); ++d) {
    length = std::max(length, whole[d] / block_size(blocks, d) * strides[d]);
  }
  return length;
}

Layout Layout::channels_last(Int rank) { return from_tag("axb", rank); }

Layout Layout::from_tag(std::string_view tag, Int rank) {
  if (tag == "any") return {.any = true};
  const auto malformed = [&] {
    return ShapeError("'" + std::string(tag) + "' is not a layout of rank " + std::to_string(rank));
  };
  const std::string_view outer(tag.begin(), std::ranges::find_if(tag, is_digit));
  const bool elastic = outer.find('x') != std::string_view::npos;
  Layout layout;
  for (const char letter : outer) {
    if (letter != 'x') {
      if (!elastic || dimension_of(letter) < rank || dimension_of(letter) >= usual_max_rank) {
        layout.order.push_back(dimension_of(letter));
      }
      continue;
    }
    for (Int d = 0; d < rank; ++d) {
      const auto names_it = [&](char other) { return dimension_of(other) == d; };
      if (std::ranges::none_of(outer, names_it)) layout.order.push_back(d);
    }
  }
  Int size = 0;
  for (const char c : tag.substr(outer.size())) {
    if (is_digit(c) && size <= max_block_elements) {
      size = size * 10 + (c - '0');
      continue;
    }
    if (size == 0 || dimension_of(c) < 0 || dimension_of(c) >= rank) throw malformed();
    layout.blocks.push_back({dimension_of(c), size});
    size = 0;
  }
  if (size != 0 || !std::ranges::is_permutation(layout.order, row_major(rank))) throw malformed();
  return layout.normalized();
}

Layout Layout::from_strides(const std::vector<Int>& strides, const Shape& shape) {
  require(strides.size() == shape.size(), "there must be one stride for each dimension");
  Layout layout{.order = row_major(rank(shape)), .gaps = std::vector<Int>(shape.size())};
  // Of two dimensions with one stride, that of size 1 lies inside.
  std::ranges::stable_sort(layout.order, std::greater(),
                           [&](Int d) { return std::pair(strides[d], shape[d] > 1); });
  Int dense = 1;
  for (Int position = rank(shape) - 1; position >= 0; --position) {
    const Int d = layout.order[position];
    require(strides[d] >= 0 && strides[d] <= max_parameter, "a stride is out of range");
    if (strides[d] < dense && shape[d] > 1) throw Unsupported("overlapping or interleaved strides");
    layout.gaps[d] = std::max<Int>(strides[d] - dense, 0);
    dense = (dense + layout.gaps[d]) * std::max<Int>(shape[d], 1);
  }
  return layout.normalized();
}

std::string Layout::tag(Int rank) const {
  if (any) return "any";
  std::string text;
  for (const Int d : full_order(rank)) {
    text += static_cast<char>((block_size(blocks, d) > 1 ? 'A' : 'a') + d);
  }
  for (const Block& block : blocks) {
    text += std::to_string(block.size);
    text += static_cast<char>('a' + block.dimension);
  }
  return text;
}

std::vector<Int> Layout::full_order(Int rank) const {
  return order.empty() ? row_major(rank) : order;
}

Layout Layout::normalized() const {
  Layout layout = *this;
  if (order == row_major(std::ssize(order))) layout.order.clear();
  if (std::ranges::count(gaps, 0) == std::ssize(gaps)) layout.gaps.clear();
  return layout;
}

Layout Layout::without(Int dimension) const {
  Layout layout = *this;
  std::erase(layout.order, dimension);
  for (Int& d : layout.order) d -= d > dimension ? 1 : 0;
  std::erase_if(layout.blocks, [&](const Block& block) { return block.dimension == dimension; });
  for (Block& block : layout.blocks) block.dimension -= block.dimension > dimension ? 1 : 0;
  if (!gaps.empty()) layout.gaps.erase(layout.gaps.begin() + dimension);
  return layout.normalized();
}

Placement Layout::place(const Shape& shape) const {
  const std::vector<Int> nesting = full_order(rank(shape));
  require(std::ranges::is_permutation(nesting, row_major(rank(shape))) &&
              (gaps.empty() || gaps.size() == shape.size()),
          "a layout does not suit the rank of its tensor");
  for (const Block& block : blocks) {
    require(block.dimension >= 0 && block.dimension < rank(shape), "a block has no dimension");
  }
  Placement placement{.strides = std::vector<Int>(shape.size()), .blocks = blocks};
  Int stride = elements_in(blocks);
  const Shape whole = placement.padded(shape);
  for (Int position = rank(shape) - 1; position >= 0; --position) {
    const Int d = nesting[position];
    const Int gap = gaps.empty() ? 0 : gaps[d];
    require(gap >= 0 && gap <= max_parameter, "a gap in a layout is out of range");
    placement.strides[d] = stride + gap;
    stride = allocatable_count({stride + gap, std::max<Int>(whole[d] / block_size(blocks, d), 1)});
  }
  return placement;
}

}  // namespace tensorcheck
