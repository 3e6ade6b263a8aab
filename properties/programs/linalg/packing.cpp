// linalg.pack and linalg.unpack, which write into a `tensor.empty`.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "properties/engine/draw.h"
#include "properties/programs/features.h"
#include "properties/programs/linalg/operators.h"
#include "support/text.h"

namespace tensorcheck::programs::linalg {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

/// The dimensions of the unpacked form that have tiles, in the order of the tiles.
constexpr Key tiled{.name = "inner_dims_pos", .kind = Key::Kind::permutation};
/// Of a pack. An unpack takes them from its operand.
constexpr Key tiles{.name = "tiles", .neutral = 1};
/// Empty where it is not spelled.
constexpr Key outer_order{.name = "outer_dims_perm", .kind = Key::Kind::permutation};
/// Of an unpack: how much of each last tile is left out.
constexpr Key trimmed{.name = "trimmed"};

Int tile_count(const Step& step) { return std::ssize(step.parameters.at(tiled)); }

/// For each outer dimension of the packed form, that of the unpacked one.
List outer_axes(const Step& step, Int unpacked_rank) {
  const List& order = step.parameters.at(outer_order);
  const List& positions = step.parameters.at(tiled);
  require((order.empty() || std::ssize(order) == unpacked_rank) &&
              std::ranges::max(positions) < unpacked_rank,
          "the layout has another rank");
  return order.empty() ? axes_up_to(unpacked_rank) : order;
}

/// Which tile a dimension of the unpacked form has.
std::optional<Int> tile_of(const Step& step, Int axis) {
  const List& positions = step.parameters.at(tiled);
  const auto found = std::ranges::find(positions, axis);
  return found == positions.end() ? std::nullopt : std::optional(found - positions.begin());
}

void draw_layout(Step& step, Int unpacked_rank, Int count) {
  List& positions = step.parameters[tiled] = draw::permutation(unpacked_rank);
  positions.resize(count);
  if (percent(50)) std::ranges::sort(positions);
  step.parameters[outer_order] = percent(40)   ? draw::permutation(unpacked_rank)
                                 : percent(20) ? axes_up_to(unpacked_rank)
                                               : List();
}

/// Takes the layout of the operation that this one undoes, or nearly that.
void copy_layout(Step& step, const Step& undone, Int unpacked_rank) {
  for (const Key& key : {tiled, outer_order}) step.parameters[key] = undone.parameters.at(key);
  if (percent(12)) std::ranges::reverse(step.parameters[tiled]);
  if (percent(12)) step.parameters[outer_order] = draw::permutation(unpacked_rank);
}

std::string layout_text(const Step& step, const std::vector<std::string>& sizes) {
  const List& order = step.parameters.at(outer_order);
  return fmt::format("{}inner_dims_pos = [{}] inner_tiles = [{}]",
                     order.empty() ? "" : "outer_dims_perm = [" + list_text(order) + "] ",
                     list_text(step.parameters.at(tiled)), join(sizes, ", "));
}

void draw_pack(Builder& builder, Step& step) {
  const Type type = builder.type(step.operands[0]);
  const Int axes = rank(type.shape);
  List& sizes = step.parameters[tiles];
  if (const auto undone = builder.latest("linalg.unpack");
      undone && undone->type.shape == type.shape && percent(75)) {
    copy_layout(step, *undone, axes);
    const Shape packed = builder.type(undone->operands[0]).shape;
    sizes.assign(packed.begin() + axes, packed.end());
  } else {
    draw_layout(step, axes, between(1, std::min<Int>(axes, 2)));
    for (const Int d : step.parameters[tiled])
      sizes.push_back(one_of<Int>({1, 2, 2, 3, 4, type.shape[d], type.shape[d]}));
  }
  bool fills_tiles = true;
  for (Int t = 0; t < tile_count(step); ++t)
    fills_tiles = fills_tiles && type.shape[step.parameters[tiled][t]] % sizes[t] == 0;
  if (!fills_tiles || percent(20)) {
    const auto fill = builder.producer(step.operands[0], "linalg.fill");
    const auto pad = builder.producer(step.operands[0], "tensor.pad");
    step.operands.push_back(fill && percent(50)  ? fill->operands[0]
                            : pad && percent(50) ? pad->operands[1]
                                                 : builder.leaf(type.element(), {0}));
  }
  step.hidden = draw_hidden(axes + tile_count(step), 4);
}

Type pack_type(Step& step, const Operands& operands) {
  const Shape& unpacked = operands[0].shape;
  const List& sizes = step.parameters.at(tiles);
  const bool pads = operands.types.size() > 1;
  require(!pads || operands[1] == operands[0].element(), "the padding has another type");
  Shape shape;
  for (const Int axis : outer_axes(step, rank(unpacked))) {
    const std::optional<Int> tile = tile_of(step, axis);
    const Int size = tile ? sizes[*tile] : 1;
    require(pads || unpacked[axis] % size == 0, "the tiles need padding");
    shape.push_back((unpacked[axis] + size - 1) / size);
  }
  shape.insert(shape.end(), sizes.begin(), sizes.end());
  return operands[0].with_shape(shape);
}

Int pack_dynamic(const Step& step, const Program& program) {
  const List axes = outer_axes(step, rank(step.type.shape) - tile_count(step));
  Int dynamic = 0;
  for (Int d = 0; d < std::ssize(axes); ++d)
    dynamic |= has_bit(dynamic_of(step, program), axes[d]) ? Int{1} << d : 0;
  return dynamic;
}

void spell_pack(Statement& s) {
  const Step& step = s.step;
  const List axes = outer_axes(step, rank(s.input.shape));
  const std::string sizes = dynamic_sizes(s, pack_dynamic(step, s.program), [&](Int d) {
    const std::string size = size_of(s, 0, axes[d]);
    const std::optional<Int> tile = tile_of(step, axes[d]);
    return tile ? index_operation(s, "ceildivui", size,
                                  index_constant(s, step.parameters.at(tiles)[*tile]))
                : size;
  });
  std::vector<std::string> tile_texts;
  for (Int d = rank(s.input.shape); d < rank(step.type.shape); ++d) {
    const Int size = step.type.shape[d];
    tile_texts.push_back(has_bit(step.dynamic, d) ? index_constant(s, size) : std::to_string(size));
  }
  const Symbol empty = empty_result(s, step.type, sizes);
  const std::string padding =
      s.operands.size() > 1
          ? fmt::format("padding_value({} : {}) ", s.operands[1].name, s.operands[1].type)
          : "";
  s.write(fmt::format("linalg.pack {} {}{} into {} : {} -> {}", s.operands[0].name, padding,
                      layout_text(step, tile_texts), empty.name, s.operands[0].type, empty.type));
}

void draw_unpack(Builder& builder, Step& step) {
  const Shape packed = builder.type(step.operands[0]).shape;
  List& cuts = step.parameters[trimmed];
  if (const auto undone = builder.latest("linalg.pack");
      undone && undone->type.shape == packed && percent(75)) {
    const Shape before = builder.type(undone->operands[0]).shape;
    copy_layout(step, *undone, rank(before));
    for (Int t = 0; t < tile_count(step); ++t) {
      const Int size = packed[rank(before) + t];
      cuts.push_back(percent(85) ? (size - before[step.parameters[tiled][t]] % size) % size : 0);
    }
  } else {
    const Int count = between(1, std::min<Int>(rank(packed) / 2, 2));
    draw_layout(step, rank(packed) - count, count);
    for (Int d = rank(packed) - count; d < rank(packed); ++d)
      cuts.push_back(percent(35) ? between(0, packed[d] - 1) : 0);
  }
  step.hidden = draw_hidden(rank(packed) - tile_count(step), 4);
}

Type unpack_type(Step& step, const Operands& operands) {
  const Shape& packed = operands[0].shape;
  const Int unpacked_rank = rank(packed) - tile_count(step);
  const List axes = outer_axes(step, unpacked_rank);
  Shape shape(unpacked_rank);
  for (Int d = 0; d < unpacked_rank; ++d) {
    shape[axes[d]] = packed[d];
    if (const std::optional<Int> tile = tile_of(step, axes[d])) {
      const Int size = packed[unpacked_rank + *tile];
      Int& cut = step.parameters.at(trimmed)[*tile];
      cut = std::min(cut, size - 1);
      shape[axes[d]] = packed[d] * size - cut;
    }
  }
  return operands[0].with_shape(shape);
}

Int unpack_dynamic(const Step& step, const Program& program) {
  const List axes = outer_axes(step, rank(step.type.shape));
  const Int packed = dynamic_of(step, program);
  Int dynamic = 0;
  for (Int d = 0; d < std::ssize(axes); ++d) {
    const std::optional<Int> tile = tile_of(step, axes[d]);
    if (has_bit(packed, d) || (tile && has_bit(packed, std::ssize(axes) + *tile)))
      dynamic |= Int{1} << axes[d];
  }
  return dynamic;
}

void spell_unpack(Statement& s) {
  const Step& step = s.step;
  const Int unpacked_rank = rank(step.type.shape);
  const List axes = outer_axes(step, unpacked_rank);
  const std::string sizes = dynamic_sizes(s, unpack_dynamic(step, s.program), [&](Int axis) {
    std::string size = size_of(s, 0, std::ranges::find(axes, axis) - axes.begin());
    if (const std::optional<Int> tile = tile_of(step, axis)) {
      size = index_operation(s, "muli", size, size_of(s, 0, unpacked_rank + *tile));
      if (const Int cut = step.parameters.at(trimmed)[*tile]; cut > 0)
        size = index_operation(s, "subi", size, index_constant(s, cut));
    }
    return size;
  });
  std::vector<std::string> tile_texts;
  for (Int d = unpacked_rank; d < rank(s.input.shape); ++d) {
    tile_texts.push_back(has_bit(dynamic_of(step, s.program), d)
                             ? size_of(s, 0, d)
                             : std::to_string(s.input.shape[d]));
  }
  const Symbol empty = empty_result(s, step.type, sizes);
  s.write(fmt::format("linalg.unpack {} {} into {} : {} -> {}", s.operands[0].name,
                      layout_text(step, tile_texts), empty.name, s.operands[0].type, empty.type));
}

void simplify_packing(const Program& program, Int value, const Offer& offer) {
  offer([&](Program& changed) { changed.steps[value].parameters.at(outer_order).clear(); });
  offer([&](Program& changed) { std::ranges::sort(changed.steps[value].parameters.at(tiled)); });
  offer([&](Program& changed) { changed.steps[value].operands.resize(1); });
  if (tile_count(program.steps[value]) == 1) return;
  offer([&](Program& changed) {
    for (auto& [key, list] : changed.steps[value].parameters) {
      if (key != outer_order) list.pop_back();
    }
  });
}

void describe_packing(Description& d) {
  d.add_if(!std::ranges::is_sorted(d.step.parameters.at(outer_order)), "outer-order");
  d.add_if(!std::ranges::is_sorted(d.step.parameters.at(tiled)), "inner-order");
  d.add_if(d.step.operands.size() > 1, "padding");
}

constexpr auto packing_table = [] {
  std::array table{
      on_tensors("linalg.pack", 6, draw_pack, pack_type, spell_pack, pack_dynamic, 1),
      on_tensors("linalg.unpack", 6, draw_unpack, unpack_type, spell_unpack, unpack_dynamic, 2)};
  for (OperatorInfo& op : table) {
    op.first_release = 21;
    op.simplify = simplify_packing;
    op.describe = describe_packing;
  }
  return table;
}();

}  // namespace

std::span<const OperatorInfo> packing_operators() { return packing_table; }

}  // namespace tensorcheck::programs::linalg
