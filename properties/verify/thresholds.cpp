#include "properties/verify/thresholds.h"

#include <algorithm>
#include <cmath>

#include "properties/values/fill.h"

namespace tensorcheck {
namespace {

constexpr Int phases = 3;
constexpr Int most_rounds = 1 << 12;

/// For each value, at most how many different thresholds the constants behind it give.
std::vector<Int> variety_of(const Graph& graph) {
  std::vector<Int> variety(graph.types.size(), 1);
  for (const Node& node : graph.body.nodes) {
    Int most = 1;
    if (const auto* constant = std::get_if<Constant>(&node.action)) {
      const Tensor& tensor = *constant->tensor;
      if (tensor.size() > 1 && !is_splat(tensor)) most = tensor.size();
    }
    const bool joins = node.op() != nullptr && kernel_if<Concat>(*node.op()) != nullptr;
    for (const ValueId operand : node.operands) {
      most = joins ? most + variety[operand] : std::max(most, variety[operand]);
    }
    for (const ValueId result : node.results) variety[result] = std::min(most, most_rounds);
  }
  return variety;
}

bool has_threshold(const Unary& unary) {
  using enum UnaryFunction;
  return unary.function == clip || unary.function == relu || unary.function == sign;
}

/// Whether something may happen where the operands are equal. For integers, every operator with a
/// constant has such a place: a quotient's first step, a mask's first carry.
bool has_threshold(const Operator& op, bool floats, bool other_varies) {
  const auto* binary = kernel_if<Binary>(op);
  if (const auto* word = std::get_if<WordOperation>(&op))
    return !is_unary(word->function) &&
           (!other_varies || word->function >= WordFunction::max_signed);
  if (binary == nullptr) return std::holds_alternative<Remainder>(op);
  using enum BinaryFunction;
  if (binary->function >= max && binary->function <= ne) return true;
  return !other_varies && (!floats || binary->function == sub);
}

/// How many entries operand `operand` of `node` picks from, or 0.
Int entries_of(const ComparedGraph& side, const Node& node, std::size_t operand) {
  const Graph& graph = *side.graph;
  if (std::holds_alternative<Table>(*node.op()) && operand == 0) {
    return element_count(graph.types[node.operands[1]].shape);
  }
  const bool indexes = std::holds_alternative<Gather>(*node.op()) && operand == 1;
  // With one more on each side, which a guard may have to keep out.
  return indexes ? graph.types[node.operands[0]].shape[1] + 2 : 0;
}

/// An integer whose product with `scale` is as near to a half as a few tries find, and is at most
/// `largest`.
long double near_tie(long double scale, Int largest, std::uint64_t seed) {
  constexpr int tries = 64;
  long double best = 0;
  long double least_miss = 1;
  for (int i = 0; i < tries; ++i) {
    const long double tie = static_cast<Int>(mix(seed, i) % (2 * largest)) - largest + 0.5L;
    const long double x = std::nearbyint(tie / scale);
    if (const long double miss = std::abs(x * scale - tie); miss < least_miss) {
      least_miss = miss;
      best = x;
    }
  }
  return best;
}

/// The results stay within 8 bits, and in even turns the operands do too.
Targets rescale_ties(Steering& steering, const Node& node, const Shape& shape, Int turn,
                     std::uint64_t seed) {
  constexpr long double small = 100;
  const Shape channels = shape.empty() ? Shape{1} : shape;
  Targets targets = steering.elements(node.operands[1], channels);
  const Targets shifts = steering.elements(node.operands[2], channels);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const long double scale = std::ldexp(targets[i], -static_cast<int>(shifts[i]));
    const auto largest =
        static_cast<Int>(std::clamp(turn % 2 == 0 ? small * scale : small, 1.0L, small));
    targets[i] = scale > 0 ? near_tie(scale, largest, mix(mix(seed, turn), i)) : 0;
  }
  return targets;
}

}  // namespace

ThresholdInputs::ThresholdInputs(const Changes& changes, const Numerics& numerics,
                                 std::uint64_t seed)
    : numerics_(numerics), seed_(seed) {
  std::vector<Meeting> meetings;
  for (const ComparedGraph* side : {&changes.source, &changes.rewritten}) {
    sides_.emplace_back(*side);
    add_meetings(sides_.size() - 1, meetings);
  }
  // A short run gets as far as the first few.
  std::ranges::sort(meetings, {}, [&](const Meeting& one) {
    return mix(mix(seed, one.side), one.node->results[0]);
  });
  if (meetings.empty()) return;
  altered_ = {altered_numbers(changes.source, changes.rewritten),
              altered_numbers(changes.rewritten, changes.source)};
  std::vector<Meeting> first;
  for (Meeting meeting : meetings) {
    const Int altered = altered_[meeting.side].elements;
    if (altered == 0 || meeting.turns <= altered) continue;
    meeting.turns = altered;
    meeting.only_altered = true;
    first.push_back(meeting);
  }
  add_rounds(std::move(first));
  add_rounds(std::move(meetings));
}

void ThresholdInputs::add_rounds(std::vector<Meeting> meetings) {
  for (Int turn = 0; !meetings.empty() && rounds() < most_rounds; ++turn) {
    for (Int phase = 0; phase < phases; ++phase) {
      for (const Meeting& meeting : meetings) {
        if (!meeting.sweeps) rounds_.push_back({meeting, turn, phase});
      }
    }
    // A reduction meets its target only when all of its operands do.
    for (const Meeting& meeting : meetings) rounds_.push_back({meeting, turn, std::nullopt});
    std::erase_if(meetings, [&](const Meeting& one) { return one.turns <= turn + 1; });
  }
}

void ThresholdInputs::add_meetings(std::size_t side, std::vector<Meeting>& meetings) const {
  constexpr Int rescale_turns = 8;
  const auto& [compared, steerable] = sides_[side];
  const Graph& graph = *compared->graph;
  const std::vector<Int> variety = variety_of(graph);
  for (const Node& node : graph.body.nodes) {
    if (node.op() == nullptr || compared->shared[node.results[0]]) continue;
    const Operator& op = *node.op();
    for (std::size_t k = 0; k < std::min<std::size_t>(node.operands.size(), 2); ++k) {
      const Int free = steerable[node.operands[k]];
      if (free == 0) continue;
      const auto turns_for = [&](Int targets) { return (targets + free - 1) / free; };
      const Int entries = entries_of(*compared, node, k);
      Int turns = turns_for(entries);
      if (const auto* unary = kernel_if<Unary>(op)) {
        turns = !has_threshold(*unary) ? 0 : unary->function == UnaryFunction::clip ? 2 : 1;
      } else if (std::holds_alternative<Rescale>(op)) {
        turns = k == 0 ? rescale_turns : 0;
      } else if (node.operands.size() == 2) {
        const ValueId other = node.operands[1 - k];
        if (has_threshold(op, is_float(graph.types[other].dtype), compared->varies[other])) {
          turns = variety[other] == 1
                      ? 1
                      : turns_for(element_count(graph.types[node.results[0]].shape));
        }
      }
      if (turns == 0) continue;
      meetings.push_back({side, &node, k, turns, entries > 0});
      break;
    }
  }
}

bool ThresholdInputs::is_altered(std::size_t side, long double number) const {
  return !std::isnan(number) && altered_[side].numbers.contains(number);
}

std::vector<Int> ThresholdInputs::altered_entries(Steering& steering, const Meeting& meeting,
                                                  Int entries) const {
  const bool table = std::holds_alternative<Table>(*meeting.node->op());
  const ValueId values = meeting.node->operands[1 - meeting.operand];
  const Shape& shape = sides_[meeting.side].side->graph->types[values].shape;
  const Targets numbers = steering.elements(values, shape);
  std::vector<Int> altered;
  for (Int i = 0; i < std::ssize(numbers); ++i) {
    const Int entry = table ? i : i / shape[2] % (entries - 2) + 1;
    if (is_altered(meeting.side, numbers[i]) && (altered.empty() || altered.back() != entry))
      altered.push_back(entry);
  }
  return altered;
}

std::vector<Tensor> ThresholdInputs::aim(Int round, std::vector<Tensor> inputs) const {
  const auto& [meeting, turn, phase] = rounds_[round];
  const auto& [compared, steerable] = sides_[meeting.side];
  const Graph& graph = *compared->graph;
  const Node& node = *meeting.node;
  const ValueId steered = node.operands[meeting.operand];
  const Shape& shape = graph.types[steered].shape;
  Steering steering(sides_[meeting.side], numerics_, std::move(inputs));
  Targets targets(element_count(shape));
  if (const Int entries = entries_of(*compared, node, meeting.operand)) {
    const bool table = std::holds_alternative<Table>(*node.op());
    const DType type = graph.types[steered].dtype;
    // A table of 16 bits has an entry for each 128 numbers.
    const Int spacing = table && !is_8bit(type) ? 128 : 1;
    const Int first = table ? static_cast<Int>(min_integer(type)) : -1;
    const std::vector<Int> altered =
        meeting.only_altered ? altered_entries(steering, meeting, entries) : std::vector<Int>();
    for (Int i = 0; i < std::ssize(targets); ++i) {
      const Int entry = altered.empty() ? (turn * steerable[steered] + i) % entries
                                        : altered[(turn + i) % altered.size()];
      targets[i] = first + entry * spacing;
    }
  } else if (const auto* unary = kernel_if<Unary>(*node.op())) {
    const bool clips = unary->function == UnaryFunction::clip;
    for (Int i = 0; clips && i < std::ssize(targets); ++i) {
      targets[i] = (i / phases + turn) % 2 == 0 ? unary->alpha : unary->beta;
    }
  } else if (std::holds_alternative<Rescale>(*node.op())) {
    targets = rescale_ties(steering, node, shape, turn, seed_);
  } else {
    const Shape& both = graph.types[node.results[0]].shape;
    targets = steering.elements(node.operands[1 - meeting.operand], both);
    for (long double& target : targets) {
      if (meeting.only_altered && !is_altered(meeting.side, target)) target = std::nanl("");
    }
    steering.steer_operand(node, meeting.operand, targets, turn, phase);
    return std::move(steering.inputs());
  }
  steering.steer(steered, targets, turn, phase);
  return std::move(steering.inputs());
}

}  // namespace tensorcheck
