#include "properties/programs/linalg/forms.h"

#include <fmt/core.h>

#include <algorithm>

#include "properties/engine/draw.h"
#include "support/text.h"

namespace tensorcheck::programs::linalg {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

constexpr Key window_strides{.name = "strides", .neutral = 1};
constexpr Key window_dilations{.name = "dilations", .neutral = 1};
/// How a matrix product departs from its usual maps.
constexpr Key departures{
    .name = "maps", .kind = Key::Kind::flags, .words = "transposes-a transposes-b broadcasts-b"};

const Form& form_of(const Step& step) {
  return *std::ranges::find(forms, step.op->name, &Form::name);
}

bool takes_own_maps(const Form& form) {
  return form.name == "linalg.matmul" || form.name == "linalg.batch_matmul";
}

std::vector<AffineMap> maps_of(const Form& form, const Step& step) {
  const Int loops = *std::ranges::max_element(form.indices) - '0' + 1;
  const auto entry = [&](const Key& key, Int window) {
    return step.parameters.contains(key) ? step.parameters.at(key)[window] : 1;
  };
  std::vector<AffineMap> maps;
  Int windows = 0;
  for (const std::string& operand : split(form.indices, ' ')) {
    AffineMap& map = maps.emplace_back(AffineMap{loops});
    if (operand == "-") continue;
    for (const std::string& digits : split(operand, ',')) {
      List& factors = map.results.emplace_back(AffineIndex{List(loops)}).factors;
      factors[digits[0] - '0'] = digits.size() == 1 ? 1 : entry(window_strides, windows);
      if (digits.size() > 1) factors[digits[1] - '0'] = entry(window_dilations, windows++);
    }
  }
  const Int departed = step.number(departures);
  if (has_bit(departed, 2)) maps[1] = picking(loops, {loops - 1});
  for (const Int k : {0, 1}) {
    std::vector<AffineIndex>& results = maps[k].results;
    if (has_bit(departed, k) && results.size() > 1)
      std::iter_swap(results.rbegin(), results.rbegin() + 1);
  }
  return maps;
}

/// Mostly `element` itself or a wider type, in which sums stay defined.
Type draw_accumulator(const Type& element) {
  if (percent(55) || element.is_index) return element;
  if (is_float(element.dtype)) return Type{one_of({DType::f32, DType::f32, DType::f64})}.element();
  return percent(20) ? Type{DType::f32}.element() : integer_type(one_of({8, 16, 32, 32, 32, 64}));
}

void draw_form(Builder& builder, Step& step) {
  const Form& form = form_of(step);
  const int release = builder.palette().release;
  if (takes_own_maps(form) && release >= 21 && percent(40))
    step.parameters[departures] = {percent(80) ? between(1, 3) : between(4, 5)};
  if ((form.name == "linalg.matmul" || (takes_own_maps(form) && release >= 22)) && percent(25))
    step.parameters[cast_key] = {1};
  draw_maps(form, step);
  draw_product_operands(builder, step, form);
}

Type product_type(Step& step, const Operands& operands) {
  require(std::ssize(operands.types) == input_count(step) + 1, "a sum needs its destination");
  const Type result = nest_type(step, operands);
  require(!result.is_index, "named operators do not compute with an index");
  for (Int k = 0; k < input_count(step); ++k) {
    require(is_scalar(operands[k]) == (k >= 2), "only zero points are scalars");
    require_convertible(operands[k], result);
  }
  return result;
}

Type form_type(Step& step, const Operands& operands) {
  const Form& form = form_of(step);
  step.maps = maps_of(form, step);
  const Type result = product_type(step, operands);
  const bool on_integers = form.is_quantized() || form.name.ends_with("unsigned");
  for (const Type& type : operands.types)
    require(!on_integers || !is_float(type.dtype), "it takes only integers");
  require(result.dtype != DType::boolean || (!form.pools() && !form.is_quantized()),
          "truth values only add and multiply");
  return result;
}

void spell_form(Statement& s) {
  for (const Key& key : {window_dilations, window_strides}) {
    const auto found = s.step.parameters.find(key);
    if (found == s.step.parameters.end()) continue;
    s.attribute(key.name, fmt::format("dense<[{}]> : tensor<{}xi64>", list_text(found->second),
                                      found->second.size()));
  }
  write_named(s, s.step.number(departures) != 0 ? maps_text(s.step.maps) : "");
}

void draw_contract(Builder& builder, Step& step) {
  step.maps = draw_contraction_maps(rank(builder.type(step.operands[0]).shape));
  if (percent(25)) step.parameters[cast_key] = {1};
  draw_product_operands(builder, step, forms[0]);
}

Type contract_type(Step& step, const Operands& operands) {
  require(std::ranges::all_of(step.maps, is_projection), "the maps must only pick loops");
  const List summed = loops_missing_from(step.maps[2]);
  require(!summed.empty(), "nothing is contracted");
  for (Int loop = 0; loop < step.maps[2].dimensions; ++loop) {
    const auto uses = [&](Int k) { return std::ranges::count(loops_of(step.maps[k]), loop); };
    require(uses(0) + uses(1) + uses(2) >= 2, "a loop belongs to one operand alone");
  }
  return product_type(step, operands);
}

void spell_contract(Statement& s) { write_named(s, maps_text(s.step.maps)); }

std::vector<OperatorInfo> product_table() {
  OperatorInfo contract =
      structured("linalg.contract", 4, draw_contract, contract_type, spell_contract);
  contract.least_rank = 1;
  contract.first_release = 21;
  std::vector<OperatorInfo> table{contract};
  for (const Form& form : forms) {
    OperatorInfo op = structured(form.name, form.weight, draw_form, form_type, spell_form);
    op.least_rank = op.most_rank = form.input_rank();
    if (form.is_quantized() || form.name.ends_with("unsigned")) op.standard = integers;
    if (form.name.ends_with("nchw_fchw_q") || form.name.find("nhwgc") != std::string_view::npos)
      op.first_release = 20;
    table.push_back(op);
  }
  return table;
}

}  // namespace

Int Form::input_rank() const {
  return std::ranges::count(indices.substr(0, indices.find(' ')), ',') + 1;
}

void draw_maps(const Form& form, Step& step) {
  const AffineMap plain = maps_of(form, step)[0];
  const Int windows = std::ranges::count(loops_of(plain), -1);
  // The convolutions without channels have neither.
  if (windows > 0 && windows < std::ssize(plain.results)) {
    for (const Key& key : {window_strides, window_dilations}) {
      for (Int& entry : step.parameters[key] = List(windows))
        entry = one_of<Int>({1, 1, 1, 2, 2, 3});
    }
  }
  step.maps = maps_of(form, step);
}

std::vector<AffineMap> draw_contraction_maps(Int rank) {
  require(rank > 0, "nothing can be contracted");
  const Int loops = rank + between(0, 2);
  const List names = percent(50) ? draw::permutation(loops) : axes_up_to(loops);
  const Int surely_summed = between(0, rank - 1);
  std::array<List, 3> picked;
  for (Int d = 0; d < loops; ++d) {
    // Each loop is in all three operands, or missing from one.
    const Int missing = d >= rank ? 0 : d == surely_summed ? 2 : one_of<Int>({1, 1, 1, 2, -1, -1});
    for (Int k = 0; k < 3; ++k) {
      if (k != missing) picked[k].push_back(names[d]);
    }
  }
  for (const Int k : {1, 2}) {
    if (percent(50)) picked[k] = permuted(picked[k], draw::permutation(std::ssize(picked[k])));
  }
  return {picking(loops, picked[0]), picking(loops, picked[1]), picking(loops, picked[2])};
}

void draw_product_operands(Builder& builder, Step& step, const Form& form) {
  const Type first = builder.type(step.operands[0]);
  const Shape trips = draw_trips(step, first.shape);
  const Type result = form.is_quantized() ? integer_type(32) : draw_accumulator(first.element());
  const Type second = tensor_of(percent(85) ? first : result, reach_of(step.maps[1], trips));
  step.operands.push_back(draw_input(builder, second));
  while (std::ssize(step.operands) < input_count(step))
    step.operands.push_back(builder.leaf(result, {0, 1, -128}));
  draw_destination(builder, step, tensor_of(result, reach_of(step.maps.back(), trips)), true);
}

std::span<const OperatorInfo> product_operators() {
  static const std::vector<OperatorInfo> table = product_table();
  return table;
}

}  // namespace tensorcheck::programs::linalg
