#include "properties/programs/generator.h"

#include <algorithm>
#include <numeric>

#include "properties/engine/draw.h"
#include "properties/programs/motifs.h"
#include "properties/programs/printer.h"
#include "support/text.h"

namespace tensorcheck::programs {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

/// The shares of sites, in percent, that may go beyond TOSA 1.0, and that start from a large
/// tensor.
constexpr Int extended_percent = 14;
constexpr Int large_percent = 1;
/// Of the programs that `draw` gives.
constexpr Int dynamic_percent = 8;

/// The opening comes in cycles: some programs that are full of sites, then some with one dynamic
/// site. That stands alone since the comparison imports its function anew for each size it tries.
constexpr Int most_sites = 10;
constexpr Int full_programs = 3;
constexpr Int dynamic_programs = 2;

[[noreturn]] void refuse_filters(int release) {
  throw InputError("--op and --dtype leave nothing to draw in the TOSA of LLVM " +
                   std::to_string(release));
}

Int dtype_weight(DType type) {
  if (type == DType::f32 || type == DType::s32) return 4;
  return type == DType::s8 ? 3 : type == DType::boolean ? 2 : 1;
}

Shape draw_shape(Int least_rank, Int most_rank) {
  const Int wanted =
      draw::weighted<Int>({{4, 0}, {22, 1}, {34, 2}, {22, 3}, {15, 4}, {2, 5}, {1, 6}});
  Shape shape(std::clamp(wanted, least_rank, std::max(least_rank, most_rank)));
  const bool large = percent(large_percent);
  for (Int& size : shape) size = large ? one_of<Int>({1, 3, 8, 17, 32, 130}) : draw_size();
  // Between equal sizes, a wrong axis changes the values and leaves the type.
  if (percent(15)) std::ranges::fill(shape, between(2, 3));
  // A mistake that needs a rare value hides in few elements, and more cost next to nothing.
  if (!shape.empty() && percent(65)) {
    Int& size = *std::ranges::max_element(shape);
    const Int others = element_count(shape) / size;
    size = std::max(size, between(8, 24) / others);
  }
  while (element_count(shape) > (large ? 400 : 30)) {
    Int& size = shape[between(0, rank(shape) - 1)];
    size = (size + 1) / 2;
  }
  return shape;
}

std::optional<Int> apply_any(Builder& builder, Int value, bool elementwise = false) {
  const OperatorInfo* const op = builder.operator_for(value, elementwise);
  return op == nullptr ? std::nullopt : builder.apply(*op, value);
}

/// Goes on from `value`, gives earlier values a second user, and chooses the results.
void finish(Builder& builder, Int value) {
  const Int site = value;
  for (Int more = draw::weighted<Int>({{68, 0}, {20, 1}, {8, 2}, {3, 4}, {1, 8}}); more > 0; --more)
    value = apply_any(builder, value).value_or(value);
  List results{value};
  // What follows may drown a wrong value. But some rewrites need it to have no second user.
  if (value != site && percent(60)) results.push_back(site);
  if (percent(15)) {
    const Int earlier = between(0, value - 1);
    const Int user = percent(60) ? apply_any(builder, earlier).value_or(earlier) : earlier;
    const bool dead = user != earlier && percent(15);
    if (!dead) results.push_back(user);
  }
  builder.program().results = results;
}

/// Whether the comparison, which draws the dynamic sizes blindly, will find some that fit: there is
/// only one, or one size suits them all.
bool has_easy_sizes(const Program& program) {
  Program uniform = program;
  Int hidden = 0;
  for (Step& step : uniform.steps) {
    for (Int d = 0; d < rank(step.type.shape) && step.is_argument(); ++d) {
      if (!has_bit(step.hidden, d)) continue;
      step.type.shape[d] = 2;
      ++hidden;
    }
  }
  const auto same_text = [](const Step& a, const Step& b) {
    return a.parameters == b.parameters &&
           type_text(a.type, a.dynamic) == type_text(b.type, b.dynamic);
  };
  return hidden <= 1 ||
         (infer(uniform) && std::ranges::equal(uniform.steps, program.steps, same_text));
}

/// Makes one dimension of the arguments dynamic, or one of a result, whose size is known but not
/// declared.
void hide_dimension(Program& program) {
  Program changed = program;
  std::vector<Step>& steps = changed.steps;
  const auto first = std::ranges::find_if(steps, &Step::is_argument);
  const bool of_arguments = first != steps.end() && percent(85);
  if (first == steps.end() && percent(70)) return;
  const Step& chosen = of_arguments ? *first : steps[one_of(changed.results)];
  if (chosen.type.shape.empty()) return;
  const Int d = between(0, rank(chosen.type.shape) - 1);
  Int others = 1;
  for (Step& step : steps) {
    const bool alike = of_arguments && step.is_argument() &&
                       rank(step.type.shape) == rank(chosen.type.shape) &&
                       step.type.shape[d] == chosen.type.shape[d];
    if (&step == &chosen || (alike && others-- > 0)) step.hidden |= 1 << d;
  }
  if (infer(changed) && has_easy_sizes(changed)) program = std::move(changed);
}

void hide_dimensions(Program& program) {
  for (bool more = true; more; more = percent(30)) hide_dimension(program);
}

}  // namespace

ProgramGenerator::ProgramGenerator(const CampaignOptions& options, int release)
    : palette_{.release = release,
               .dtypes = options.dtypes.empty() ? arithmetic_types() : options.dtypes,
               .families = options.values.empty() ? every<ValueFamily>() : options.values,
               .finite = options.assume_finite} {
  if (const auto type = std::ranges::find_if(options.dtypes, is_storage_only);
      type != options.dtypes.end())
    throw InputError("--dtype: no program has the type " + name(*type));
  Operators wanted;
  try {
    for (const std::string& name : options.ops) wanted.push_back(&operator_named(name));
  } catch (const InputError& error) {
    throw InputError(std::string("--op: ") + error.what());
  }
  for (const OperatorInfo* op : all_operators()) {
    if (release <= op->last_release && (wanted.empty() || std::ranges::count(wanted, op) > 0))
      palette_.operators.push_back(op);
  }
  for (const OperatorInfo* op : palette_.operators) add_to_rotation({op}, op->weight);
  for (const Motif& motif : motifs) {
    Chain chain;
    for (const std::string& name : split(motif.operators, ' '))
      chain.push_back(name == "*" ? nullptr : &operator_named(name));
    add_to_rotation(chain, motif.weight);
  }
  if (rotation_.empty()) refuse_filters(release);
  // Mixed, so that a short run or a shard meets all kinds.
  for (std::size_t i = 1; i < rotation_.size(); ++i)
    std::swap(rotation_[i], rotation_[mix(0, i) % (i + 1)]);
}

void ProgramGenerator::add_to_rotation(const Chain& chain, Int weight) {
  const auto allowed = [&](const OperatorInfo* op) { return op == nullptr || palette_.has(*op); };
  if (std::ranges::all_of(chain, allowed) && !dtypes_for(chain, true).empty())
    rotation_.insert(rotation_.end(), weight, chain);
}

/// Each as often as its weight.
std::vector<DType> ProgramGenerator::dtypes_for(const Chain& chain, bool extended) const {
  std::vector<DType> types;
  for (const DType type : palette_.dtypes) {
    const auto takes = [&](const OperatorInfo* op) {
      // A negation further on reads what a comparison gives, not the type that the chain starts
      // from.
      return !op || op->takes(type, extended) || (op != chain[0] && op->name == "logical_not");
    };
    if (!std::ranges::all_of(chain, takes)) continue;
    types.insert(types.end(), chain[0]->standard.has(type) ? dtype_weight(type) : 2, type);
  }
  return types;
}

Style ProgramGenerator::draw_style(const Chain& chain) const {
  // Rewrites of several operators need an operand that is not constant.
  const Int folded = chain.size() == 1 ? 26 : 6;
  Style style = draw::weighted<Style>(
      {{folded, {100, 100}}, {folded, {100, 20}}, {44, {55, 50}}, {12, {0, 50}}});
  // Only beyond TOSA are there unsigned operands, which a comparison may take for signed ones.
  const bool compares = chain.size() == 1 && chain[0]->name.starts_with("greater");
  style.extended = percent(compares ? 50 : extended_percent) || dtypes_for(chain, false).empty();
  const auto overflows = [](const OperatorInfo* op) { return op == nullptr || op->overflows; };
  style.modest = percent(std::ranges::any_of(chain, overflows) ? 92 : 25);
  return style;
}

TensorType ProgramGenerator::draw_input(const Chain& chain, bool extended,
                                        const std::optional<TensorType>& shared) const {
  Int least_rank = 0;
  Int most_rank = usual_max_rank;
  for (const OperatorInfo* op : chain) {
    if (op == nullptr) continue;
    least_rank = std::max(least_rank, op->least_rank);
    most_rank = std::min(most_rank, op->most_rank);
  }
  if (chain[0]->name == "transpose" && percent(95)) least_rank = std::max<Int>(least_rank, 2);
  const DType type = one_of(dtypes_for(chain, extended));
  const bool shares = shared && shared->dtype == type && rank(shared->shape) >= least_rank &&
                      rank(shared->shape) <= most_rank;
  return shares ? *shared : TensorType{type, draw_shape(least_rank, most_rank)};
}

std::optional<Program> ProgramGenerator::try_chain(const Chain& chain,
                                                   const std::optional<TensorType>& shared) const {
  const Style style = draw_style(chain);
  Builder builder(palette_, style);
  const TensorType input = draw_input(chain, style.extended, shared);
  std::optional<Int> value =
      style.constant_percent < 100 && percent(90) ? builder.argument(input) : builder.leaf(input);
  if (percent(12)) value = apply_any(builder, *value);
  for (std::size_t i = 0; i < chain.size() && value; ++i) {
    const OperatorInfo* const next = i + 1 < chain.size() ? chain[i + 1] : nullptr;
    value = chain[i] == nullptr ? apply_any(builder, *value, true)
                                : builder.apply(*chain[i], *value, next ? next->name : "");
  }
  if (!value) return std::nullopt;
  finish(builder, *value);
  return std::move(builder.program());
}

Program ProgramGenerator::draw_site(std::uint64_t seed, Int number,
                                    const std::optional<TensorType>& shared) const {
  // Under a filter some chains cannot be built, but their first operator alone mostly can.
  constexpr Int patience = 20;
  constexpr Int most_tries = 1000;
  // Each round starts elsewhere, so that no chain keeps its place in a program or a shard.
  const std::size_t start = mix(seed, number / rotation_.size()) % rotation_.size();
  const Chain& chain = rotation_[(start + number) % rotation_.size()];
  for (Int tries = 0; tries < most_tries; ++tries) {
    std::optional<Program> site = try_chain(tries < patience       ? chain
                                            : tries < 2 * patience ? Chain{chain[0]}
                                                                   : one_of(rotation_),
                                            tries == 0 ? shared : std::nullopt);
    if (site) return *std::move(site);
  }
  refuse_filters(palette_.release);
}

Program ProgramGenerator::draw(std::uint64_t seed, Int index) const {
  Program program;
  draw::draw_case(seed, index, [&] {
    program = draw_site(seed, index, std::nullopt);
    if (percent(dynamic_percent)) hide_dimensions(program);
  });
  return program;
}

std::vector<Program> ProgramGenerator::draw_sites(std::uint64_t seed, Int index) const {
  if (index >= opening_programs) return {draw(seed, index)};
  const Int cycle = index / (full_programs + dynamic_programs);
  const Int place = index % (full_programs + dynamic_programs);
  std::vector<Program> sites;
  std::optional<TensorType> shared;
  draw::draw_case(seed, index, [&] {
    if (place >= full_programs) {
      const Int number = cycle * dynamic_programs + place - full_programs;
      return hide_dimensions(sites.emplace_back(draw_site(~seed, number, std::nullopt)));
    }
    for (Int i = 0; i < most_sites; ++i) {
      const Int number = (cycle * full_programs + place) * most_sites + i;
      const std::optional<TensorType> input =
          first_argument(sites.emplace_back(draw_site(seed, number, shared)));
      if (!shared && input && is_float(input->dtype)) shared = input;
    }
  });
  // The comparison gives the largest floats, and whole tensors of NaN, to the first argument.
  std::ranges::stable_partition(
      sites, [&](const Program& site) { return first_argument(site) == shared; });
  return sites;
}

}  // namespace tensorcheck::programs
