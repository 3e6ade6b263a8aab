// The operators of tensor that take or put a part. An index as a last operand moves the
// offsets: each becomes its remainder by the offset plus one, and so stays in bounds.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "properties/engine/draw.h"
#include "properties/programs/linalg/operators.h"
#include "support/text.h"

namespace tensorcheck::programs::linalg {
namespace {

using draw::between;
using draw::percent;

constexpr Key offsets{.name = "offsets", .per_axis = 1};
/// `open_size` takes a whole dimension.
constexpr Key slice_sizes{.name = "sizes", .kind = Key::Kind::extents, .per_axis = 1};
constexpr Key slice_strides{.name = "strides", .neutral = 1, .per_axis = 1};
/// 1 for each dimension of size 1 that the part does not have.
constexpr Key dropped{.name = "rank-reduced", .per_axis = 1};
/// Offsets and strides are constant values instead of attributes.
constexpr Key by_value{.name = "by-value"};

void draw_motion(Builder& builder, Step& step) {
  if (percent(builder.program().is_region ? 70 : 12))
    step.operands.push_back(builder.argument(index_type()));
  if (percent(15)) step.parameters[by_value] = {1};
}

void require_motion(const Operands& operands, std::size_t others) {
  require(operands.types.size() == others || operands.types.back() == index_type(),
          "only an index moves the offsets");
}

/// Draws a slice of `whole`, and gives the type of the part. A `leading` one only cuts ends off.
Type draw_slice(Step& step, const Type& whole, bool leading) {
  const bool drops = percent(25);
  Shape part;
  for (const Key& key : {offsets, slice_sizes, slice_strides, dropped}) step.parameters[key] = {};
  for (const Int room : whole.shape) {
    const bool all = percent(45);
    const Int offset = all || leading ? 0 : between(0, room - 1);
    const Int stride = all || leading || percent(70) ? 1 : between(2, 3);
    const Int size = all ? room : between(1, (room - offset - 1) / stride + 1);
    const bool is_dropped = size == 1 && drops && percent(80);
    step.parameters[offsets].push_back(offset);
    step.parameters[slice_sizes].push_back(all && !is_dropped ? open_size : size);
    step.parameters[slice_strides].push_back(stride);
    step.parameters[dropped].push_back(is_dropped ? 1 : 0);
    if (!is_dropped) part.push_back(size);
  }
  return whole.with_shape(part);
}

/// Takes the place that `earlier` has, or one beside it.
void copy_slice(Step& step, const Step& earlier) {
  step.parameters = earlier.parameters;
  if (earlier.operands.size() > (earlier.op->name == "tensor.insert_slice" ? 2 : 1))
    step.operands.push_back(earlier.operands.back());
  const Key& key = percent(60) ? offsets : slice_strides;
  List& list = step.parameters.at(key);
  if (list.empty() || percent(70)) return;
  Int& entry = list[between(0, std::ssize(list) - 1)];
  entry += entry > key.neutral ? -1 : 1;
}

/// The shape of the part. Sizes that reach too far are cut.
Shape part_shape(Step& step, const Type& whole) {
  Shape part;
  for (const Key& key : {offsets, slice_sizes, slice_strides, dropped}) entries(step, key, whole);
  for (Int d = 0; d < rank(whole.shape); ++d) {
    const Int offset = step.parameters[offsets][d];
    const Int stride = step.parameters[slice_strides][d];
    Int& size = step.parameters[slice_sizes][d];
    require(offset < whole.shape[d] && (size != open_size || (offset == 0 && stride == 1)),
            "the slice leaves its tensor");
    size = std::min(size, (whole.shape[d] - offset - 1) / stride + 1);
    require(step.parameters[dropped][d] == 0 || size == 1, "only a size of 1 is dropped");
    if (step.parameters[dropped][d] == 0) part.push_back(size == open_size ? whole.shape[d] : size);
  }
  return part;
}

/// For each dimension of the part, that of the whole.
List kept_axes(const Step& step) {
  List axes = axes_up_to(std::ssize(step.parameters.at(dropped)));
  std::erase_if(axes, [&](Int d) { return step.parameters.at(dropped)[d] != 0; });
  return axes;
}

/// The entries of a parameter as values or as numbers. `moved` by the last operand, they are
/// values.
std::string entries_text(Statement& s, const Key& key, bool as_values, bool moved = false) {
  std::vector<std::string> texts;
  for (const Int entry : s.step.parameters.at(key)) {
    texts.push_back(moved && entry > 0 ? index_operation(s, "remui", s.operands.back().name,
                                                         index_constant(s, entry + 1))
                    : as_values        ? index_constant(s, entry)
                                       : std::to_string(entry));
  }
  return "[" + join(texts, ", ") + "]";
}

/// "[offsets] [sizes] [strides]". `size_text` spells a dimension of the part.
std::string slice_text(Statement& s, bool moved, const std::function<std::string(Int)>& size_text) {
  const bool as_values = s.step.number(by_value) != 0;
  std::vector<std::string> sizes(s.step.parameters.at(dropped).size(), "1");
  const List kept = kept_axes(s.step);
  for (Int d = 0; d < std::ssize(kept); ++d) sizes[kept[d]] = size_text(d);
  const std::string starts = entries_text(s, offsets, as_values, moved);
  return fmt::format("{} [{}] {}", starts, join(sizes, ", "),
                     entries_text(s, slice_strides, as_values));
}

void draw_extract_slice(Builder& builder, Step& step) {
  const auto earlier = builder.producer(step.operands[0], "tensor.insert_slice");
  if (earlier && percent(65)) return copy_slice(step, *earlier);
  // Rewrites look for a slice that takes padding off again.
  const bool is_padded = builder.producer(step.operands[0], "linalg.unpack") ||
                         builder.producer(step.operands[0], "tensor.pad");
  const Type part = draw_slice(step, builder.type(step.operands[0]), percent(is_padded ? 65 : 30));
  step.hidden = draw_hidden(rank(part.shape), 5);
  draw_motion(builder, step);
}

Type extract_slice_type(Step& step, const Operands& operands) {
  require_motion(operands, 1);
  return operands[0].with_shape(part_shape(step, operands[0]));
}

Int extract_slice_dynamic(const Step& step, const Program& program) {
  const List kept = kept_axes(step);
  Int dynamic = 0;
  for (Int d = 0; d < std::ssize(kept); ++d) {
    if (step.parameters.at(slice_sizes)[kept[d]] == open_size &&
        has_bit(dynamic_of(step, program), kept[d]))
      dynamic |= Int{1} << d;
  }
  return dynamic;
}

void spell_extract_slice(Statement& s) {
  const Int following = extract_slice_dynamic(s.step, s.program);
  const std::string slice = slice_text(s, s.operands.size() > 1, [&](Int d) {
    const Int size = s.step.type.shape[d];
    return has_bit(following, d)        ? size_of(s, 0, kept_axes(s.step)[d])
           : has_bit(s.step.dynamic, d) ? index_constant(s, size)
                                        : std::to_string(size);
  });
  s.write(fmt::format("tensor.extract_slice {}{} : {} to {}", s.operands[0].name, slice,
                      s.operands[0].type, s.result_types()));
}

/// Puts `value` somewhere in a new tensor that is large enough.
void draw_surroundings(Builder& builder, Step& step, const Type& part) {
  Shape whole;
  const Int added = percent(25) ? between(0, rank(part.shape)) : -1;
  const bool fills = percent(20);
  for (const Key& key : {offsets, slice_sizes, slice_strides, dropped}) step.parameters[key] = {};
  for (Int d = 0; d < rank(part.shape) + (added < 0 ? 0 : 1); ++d) {
    const Int size = d == added ? 1 : part.shape[added >= 0 && d > added ? d - 1 : d];
    const bool tight = fills || percent(50);
    const Int offset = tight ? 0 : between(0, 2);
    const Int stride = tight || percent(75) ? 1 : 2;
    step.parameters[offsets].push_back(offset);
    step.parameters[slice_sizes].push_back(size);
    step.parameters[slice_strides].push_back(stride);
    step.parameters[dropped].push_back(d == added ? 1 : 0);
    whole.push_back(offset + (size - 1) * stride + 1 + (tight ? 0 : between(0, 1)));
  }
  const Type type = part.with_shape(whole);
  const Int kind = between(0, 9);
  step.operands.push_back(
      kind < 2 ? builder.append("tensor.empty", {}, {.type = type})
      : kind < 5
          ? builder.append("linalg.fill", {builder.leaf(type.element(), {0})}, {.type = type})
          : builder.operand(type));
}

void draw_insert_slice(Builder& builder, Step& step) {
  const Int value = step.operands[0];
  const Type type = builder.type(value);
  const auto taken = builder.latest("tensor.extract_slice");
  const auto put = builder.producer(value, "tensor.insert_slice");
  if (taken && taken->type == type && percent(75)) {
    const Int source = taken->operands[0];
    step.operands.push_back(percent(75) ? source : builder.operand(builder.type(source)));
    return copy_slice(step, *taken);
  }
  if (put && percent(40)) {
    step.operands = {builder.operand(builder.type(put->operands[0])), value};
    return copy_slice(step, *put);
  }
  if (percent(50)) {
    step.operands = {builder.operand(draw_slice(step, type, percent(30))), value};
  } else {
    draw_surroundings(builder, step, type);
  }
  draw_motion(builder, step);
}

Type insert_slice_type(Step& step, const Operands& operands) {
  require_motion(operands, 2);
  require(operands[0] == operands[1].with_shape(part_shape(step, operands[1])),
          "the part does not fit the slice");
  step.hidden = 0;
  return operands[1];
}

Int destination_dynamic(const Step& step, const Program& program) {
  return dynamic_of(step, program, 1);
}

void spell_insert_slice(Statement& s) {
  const std::string slice = slice_text(s, s.operands.size() > 2, [&](Int d) {
    return has_bit(dynamic_of(s.step, s.program), d) ? size_of(s, 0, d)
                                                     : std::to_string(s.input.shape[d]);
  });
  s.write(fmt::format("tensor.insert_slice {} into {}{} : {} into {}", s.operands[0].name,
                      s.operands[1].name, slice, s.operands[0].type, s.operands[1].type));
}

void draw_extract(Builder& builder, Step& step) {
  const Int whole = step.operands.back();
  const auto earlier = builder.producer(whole, "tensor.insert");
  List& place = step.parameters[offsets];
  for (const Int size : builder.type(whole).shape) place.push_back(between(0, size - 1));
  if (earlier && percent(50)) place = earlier->parameters.at(offsets);
  if (percent(25)) step.operands.push_back(builder.argument(index_type()));
}

void fit_place(Step& step, const Type& whole) {
  List& place = entries(step, offsets, whole);
  for (Int d = 0; d < rank(whole.shape); ++d) place[d] = std::min(place[d], whole.shape[d] - 1);
}

Type extract_type(Step& step, const Operands& operands) {
  require_motion(operands, 1);
  fit_place(step, operands[0]);
  return operands[0].element();
}

void spell_extract(Statement& s) {
  const std::string place = entries_text(s, offsets, true, s.operands.size() > 1);
  s.write(fmt::format("tensor.extract {}{} : {}", s.operands[0].name, place, s.operands[0].type));
}

void draw_insert(Builder& builder, Step& step) {
  const Int value = step.operands[0];
  const Type type = builder.type(value);
  step.operands = is_scalar(type)
                      ? List{value, builder.leaf(tensor_of(type, draw_sizes(between(0, 3))))}
                      : List{builder.leaf(type.element()), value};
  draw_extract(builder, step);
}

Type insert_type(Step& step, const Operands& operands) {
  require_motion(operands, 2);
  require(operands[0] == operands[1].element(), "the element has another type");
  fit_place(step, operands[1]);
  step.hidden = 0;
  return operands[1];
}

void spell_insert(Statement& s) {
  const std::string place = entries_text(s, offsets, true, s.operands.size() > 2);
  s.write(fmt::format("tensor.insert {} into {}{} : {}", s.operands[0].name, s.operands[1].name,
                      place, s.operands[1].type));
}

constexpr auto slice_table = [] {
  OperatorInfo insert =
      on_tensors("tensor.insert", 2, draw_insert, insert_type, spell_insert, destination_dynamic);
  insert.containers = {Container::tensor, Container::scalar};
  return std::array{
      insert,
      on_tensors("tensor.extract", 3, draw_extract, extract_type, spell_extract, no_dynamic),
      on_tensors("tensor.extract_slice", 8, draw_extract_slice, extract_slice_type,
                 spell_extract_slice, extract_slice_dynamic, 1),
      on_tensors("tensor.insert_slice", 6, draw_insert_slice, insert_slice_type, spell_insert_slice,
                 destination_dynamic)};
}();

}  // namespace

std::span<const OperatorInfo> slice_operators() { return slice_table; }

}  // namespace tensorcheck::programs::linalg
