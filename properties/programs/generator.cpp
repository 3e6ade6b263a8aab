#include "properties/programs/generator.h"

#include <algorithm>
#include <numeric>

#include "properties/engine/draw.h"
#include "properties/programs/printer.h"
#include "support/text.h"

namespace tensorcheck::programs {
namespace {

using draw::between;
using draw::one_of;
using draw::percent;

/// The share of sites, in percent, that may go beyond the specification.
constexpr Int extended_percent = 14;

/// The opening comes in cycles: some programs that are full of sites, then some with one dynamic
/// site. That stands alone since the comparison imports its function anew for each size it tries.
constexpr Int full_programs = 3;
constexpr Int dynamic_programs = 2;

[[noreturn]] void refuse_filters(const Palette& palette) {
  throw InputError("--op and --dtype leave nothing to draw in " +
                   syntax_name(*palette.dialect, palette.release));
}

Int dtype_weight(DType type) {
  if (type == DType::f32 || type == DType::s32) return 4;
  return type == DType::s8 ? 3 : type == DType::boolean ? 2 : 1;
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
  // A fold of several results may get any of them wrong.
  const std::vector<Step>& steps = builder.program().steps;
  const Int whole = steps[site].part > 0 ? steps[site].operands[0] : site;
  for (Int other = whole; other <= whole + std::ssize(steps[whole].further); ++other) {
    if (other != site && percent(60)) results.push_back(other);
  }
  if (value > 0 && percent(15)) {
    const Int earlier = between(0, value - 1);
    const Int user = percent(60) ? apply_any(builder, earlier).value_or(earlier) : earlier;
    const bool dead = user != earlier && percent(15);
    if (!dead) results.push_back(user);
  }
  builder.program().results = results;
}

}  // namespace

ProgramGenerator::ProgramGenerator(const DrawnDialect& dialect, const CampaignOptions& options,
                                   int release)
    : palette_{.dialect = &dialect,
               .release = release,
               .dtypes = options.dtypes.empty() ? arithmetic_types() : options.dtypes,
               .families = options.values.empty() ? every<ValueFamily>() : options.values,
               .finite = options.assume_finite} {
  if (const auto type = std::ranges::find_if(options.dtypes, is_storage_only);
      type != options.dtypes.end())
    throw InputError("--dtype: no program has the type " + name(*type));
  if (!dialect.patterns.empty()) {
    if (!options.dtypes.empty())
      throw InputError("--dtype does not apply to " + std::string(dialect.title));
    palette_.operators = dialect.operators;
    wanted_by_patterns_ = options.ops;
    for (const std::string& op : options.ops)
      draw::draw_case(options.seed, 0, [&] { draw_pattern(0, {op}); });
    return;
  }
  Operators wanted;
  try {
    for (const std::string& name : options.ops) wanted.push_back(&dialect.operator_named(name));
  } catch (const InputError& error) {
    throw InputError(std::string("--op: ") + error.what());
  }
  for (const OperatorInfo* op : dialect.operators) {
    if (op->is_in(release) && (wanted.empty() || std::ranges::count(wanted, op) > 0))
      palette_.operators.push_back(op);
  }
  for (const OperatorInfo* op : palette_.operators) add_to_rotation({{op}}, op->weight);
  for (const Motif& motif : dialect.motifs) {
    Chain chain;
    for (const std::string& name : split(motif.operators, ' '))
      chain.push_back(name == "*" ? nullptr : &dialect.operator_named(name));
    add_to_rotation({chain, motif.draw}, motif.weight);
  }
  if (rotation_.empty()) refuse_filters(palette_);
  // Mixed, so that a short run or a shard meets all kinds.
  for (std::size_t i = 1; i < rotation_.size(); ++i)
    std::swap(rotation_[i], rotation_[mix(0, i) % (i + 1)]);
}

void ProgramGenerator::add_to_rotation(const Plan& plan, Int weight) {
  const auto allowed = [&](const OperatorInfo* op) { return op == nullptr || palette_.has(*op); };
  const Chain chain = plan.draw == nullptr ? plan.chain : Chain{plan.chain[0]};
  if (std::ranges::all_of(plan.chain, allowed) && !dtypes_for(chain, true).empty())
    rotation_.insert(rotation_.end(), weight, {chain, plan.draw});
}

/// Each as often as its weight.
std::vector<DType> ProgramGenerator::dtypes_for(const Chain& chain, bool extended) const {
  const auto changes = [](const OperatorInfo* op) { return op && op->changes_element_type; };
  const auto last = std::find_if(chain.begin(), chain.end() - 1, changes);
  std::vector<DType> types;
  for (const DType type : palette_.dtypes) {
    const auto takes = [&](const OperatorInfo* op) { return !op || op->takes(type, extended); };
    if (!std::all_of(chain.begin(), last + 1, takes)) continue;
    types.insert(types.end(), chain[0]->standard.has(type) ? dtype_weight(type) : 2, type);
  }
  return types;
}

Style ProgramGenerator::draw_style(const Chain& chain) const {
  // Rewrites of several operators need an operand that is not constant.
  const Int folded = chain.size() == 1 ? 26 : 6;
  Style style = draw::weighted<Style>(
      {{folded, {100, 100}}, {folded, {100, 20}}, {44, {55, 50}}, {12, {0, 50}}});
  style.extended = percent(extended_percent) || dtypes_for(chain, false).empty();
  const auto overflows = [](const OperatorInfo* op) { return op == nullptr || op->overflows; };
  style.modest = percent(std::ranges::any_of(chain, overflows) ? 92 : 25);
  if (palette_.dialect->vary_style != nullptr) palette_.dialect->vary_style(style, chain);
  return style;
}

Type ProgramGenerator::draw_input(const Chain& chain, bool extended,
                                  const std::optional<Type>& shared) const {
  Int least_rank = 0;
  Int most_rank = usual_max_rank;
  for (const OperatorInfo* op : chain) {
    if (op == nullptr) continue;
    least_rank = std::max(least_rank, op->least_rank);
    most_rank = std::min(most_rank, op->most_rank);
  }
  Type type{one_of(dtypes_for(chain, extended)), draw_shape(least_rank, most_rank)};
  if (palette_.dialect->vary_input != nullptr) palette_.dialect->vary_input(type, chain);
  const bool shares =
      shared && shared->element() == type.element() && shared->container == type.container &&
      rank(shared->shape) >= std::max(least_rank, std::min<Int>(rank(type.shape), 2)) &&
      rank(shared->shape) <= most_rank;
  return shares ? *shared : type;
}

std::optional<Program> ProgramGenerator::try_plan(const Plan& plan,
                                                  const std::optional<Type>& shared) const {
  const Chain& chain = plan.chain;
  const Style style = draw_style(chain);
  Builder builder(palette_, style);
  const Type input = draw_input(chain, style.extended, shared);
  try {
    std::optional<Int> value =
        style.constant_percent < 100 && percent(90) ? builder.argument(input) : builder.leaf(input);
    if (plan.draw != nullptr) {
      value = plan.draw(builder, *value);
    } else if (percent(12)) {
      value = apply_any(builder, *value);
    }
    for (std::size_t i = 0; i < chain.size() && value && plan.draw == nullptr; ++i) {
      const OperatorInfo* const next = i + 1 < chain.size() ? chain[i + 1] : nullptr;
      value = chain[i] == nullptr ? apply_any(builder, *value, true)
                                  : builder.apply(*chain[i], *value, next ? next->name : "");
    }
    if (!value) return std::nullopt;
    finish(builder, *value);
  } catch (const ShapeError&) {
    return std::nullopt;
  }
  return std::move(builder.program());
}

Program ProgramGenerator::draw_site(std::uint64_t seed, Int number,
                                    const std::optional<Type>& shared) const {
  // Under a filter some chains cannot be built, but their first operator alone mostly can.
  constexpr Int patience = 20;
  constexpr Int most_tries = 1000;
  // Each round starts elsewhere, so that no chain keeps its place in a program or a shard.
  const std::size_t start = mix(seed, number / rotation_.size()) % rotation_.size();
  const Plan& plan = rotation_[(start + number) % rotation_.size()];
  for (Int tries = 0; tries < most_tries; ++tries) {
    std::optional<Program> site = try_plan(tries < patience       ? plan
                                           : tries < 2 * patience ? Plan{{plan.chain[0]}}
                                                                  : one_of(rotation_),
                                           tries == 0 ? shared : std::nullopt);
    if (site) return *std::move(site);
  }
  refuse_filters(palette_);
}

Program ProgramGenerator::draw_pattern(Int number, const std::vector<std::string>& ops) const {
  constexpr Int most_tries = 5000;
  const DrawnDialect& dialect = *palette_.dialect;
  for (Int tries = 0; tries < most_tries; ++tries) {
    Builder builder(palette_, {});
    Program& program = builder.program();
    program.pattern = &dialect.patterns[number % std::ssize(dialect.patterns)];
    try {
      program.results.push_back(program.pattern->draw(builder));
    } catch (const ShapeError&) {
      continue;
    }
    const auto is_there = [&](const std::string& op) {
      const std::string prefix =
          op.find('.') == std::string::npos ? std::string(dialect.name) + "." : "";
      return matches(join({"*[\" ]", prefix, op, "[\" (]*"}, ""), program_text(program));
    };
    if (ops.empty() || std::ranges::any_of(ops, is_there)) return std::move(program);
    ++number;
  }
  throw InputError("--op: no drawn program has " + join(ops, " or "));
}

Program ProgramGenerator::draw(std::uint64_t seed, Int index) const {
  Program program;
  draw::draw_case(seed, index, [&] {
    program = palette_.dialect->patterns.empty() ? draw_site(seed, index, std::nullopt)
                                                 : draw_pattern(index, wanted_by_patterns_);
    if (palette_.dialect->hide != nullptr && percent(palette_.dialect->hiding_percent))
      palette_.dialect->hide(program);
  });
  return program;
}

std::vector<Program> ProgramGenerator::draw_sites(std::uint64_t seed, Int index) const {
  const DrawnDialect& dialect = *palette_.dialect;
  const Int most_sites = dialect.most_sites;
  if (index >= opening_programs || most_sites == 1) return {draw(seed, index)};
  const Int cycle = index / (full_programs + dynamic_programs);
  const Int place = index % (full_programs + dynamic_programs);
  std::vector<Program> sites;
  std::optional<Type> shared;
  draw::draw_case(seed, index, [&] {
    if (place >= full_programs) {
      const Int number = cycle * dynamic_programs + place - full_programs;
      sites.push_back(draw_site(~seed, number, std::nullopt));
      const auto hide = dialect.hide_in_opening != nullptr ? dialect.hide_in_opening : dialect.hide;
      if (hide != nullptr) hide(sites[0]);
      return;
    }
    for (Int i = 0; i < most_sites; ++i) {
      const Int number = (cycle * full_programs + place) * most_sites + i;
      const std::optional<Type> input =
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
